/* The encodings of text. iconv and libunistring decode, by fixed rules: a statistical detector
   would misread a short file with few accents. */
#ifndef FLAG_MARKET_ENCODING_H
#define FLAG_MARKET_ENCODING_H

#include <stddef.h>

/* iconv's name for the form of UTF-16 or UTF-32 that a file with these first bytes has, or NULL. */
const char *flag_wide_encoding(const char *bytes, size_t count);

/* A string in UTF-8 or Windows-1252 as one in UTF-8, for free(), or NULL with errno set. */
char *flag_to_utf8(const char *string);

#endif
