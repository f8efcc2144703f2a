#include "cublas_library.h"

#include <pthread.h>

#include "library.h"

flag_cublas_functions flag_cublas;
static flag_library library = {.name = "cuBLAS"};

static void load(void)
{
    library.handle = dlopen(LIBRARY_OF_VERSION("cublas", CUBLAS_VER_MAJOR), RTLD_LAZY);
#define FIND(name) *(void **)&flag_cublas.name = flag_library_find(&library, #name);
    CUBLAS_FUNCTIONS(FIND)
}

const char *flag_cublas_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return *library.failure != '\0' ? library.failure : NULL;
}
