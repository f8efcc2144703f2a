#include "cusparse_library.h"

#include <pthread.h>

#include "library.h"

flag_cusparse_functions flag_cusparse;
static flag_library library = {.name = "cuSPARSE"};

static void load(void)
{
    library.handle = dlopen(LIBRARY_OF_VERSION("cusparse", CUSPARSE_VER_MAJOR), RTLD_LAZY);
#define FIND(name) *(void **)&flag_cusparse.name = flag_library_find(&library, #name);
    CUSPARSE_FUNCTIONS(FIND)
}

const char *flag_cusparse_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return *library.failure != '\0' ? library.failure : NULL;
}
