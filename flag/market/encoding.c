#include "encoding.h"

#include <pthread.h>
#include <string.h>
#include <uniconv.h>

#define NARROW_ENCODINGS "autodetect_flag"

/* gnulib's uniconv_register_autodetect, which libunistring has but does not declare. Its predefined
   "autodetect_utf8" has ISO-8859-1 in place of Windows-1252, and so no euro sign. */
int libunistring_uniconv_register_autodetect(const char *name, const char *const *encodings);

static void register_encodings(void)
{
    /* Text that is spelled "UTF-8", like the target, would be copied unchecked. */
    static const char *const encodings[] = {"UTF8", "WINDOWS-1252", NULL};
    libunistring_uniconv_register_autodetect(NARROW_ENCODINGS, encodings);
}

char *flag_to_utf8(const char *string)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_encodings);

    /* Without the NUL, a last letter of Windows-1252 would pass for UTF-8 that is cut short. */
    size_t size = 0;
    return (char *)u8_conv_from_encoding(NARROW_ENCODINGS, iconveh_error, string,
                                         strlen(string) + 1, NULL, NULL, &size);
}
