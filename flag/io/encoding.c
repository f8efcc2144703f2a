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

/* It is the form whose first character is a byte-order mark, or one of Latin-1. */
const char *flag_wide_encoding(const char *bytes, size_t count)
{
    static const char *const forms[] = {"UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE"};
    for (size_t k = 0; k < 4; k++) {
        const size_t width = k < 2 ? 4 : 2;
        uint32_t first = 0;
        size_t length = 1;
        if (count >= width &&
            u32_conv_from_encoding(forms[k], iconveh_error, bytes, width, NULL, &first, &length) &&
            (first == 0xFEFF || (first > 0 && first <= 0xFF)))
            return forms[k];
    }
    return NULL;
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
