/* A decimal number as C or Fortran writes it, in any locale: 1.5e3, 1.5D+03, or 0.15+104, as
   Fortran drops the letter before an exponent of three digits. */
#ifndef FLAG_MARKET_NUMBER_H
#define FLAG_MARKET_NUMBER_H

typedef enum flag_number {
    NUMBER_FINITE,
    NUMBER_INFINITY, /* Inf or Infinity, with any sign and letter case */
    NUMBER_OVERFLOW, /* too large for double precision */
    NUMBER_INVALID   /* any other text, such as NaN, 0x10 or 1,5 */
} flag_number;

/* Says what the whole of `word` is. Unless it is invalid, *value is its value, correctly rounded.
 */
flag_number flag_number_read(const char *word, double *value);

/* What to say after a word that is not a finite number, such as "is not a number". */
const char *flag_number_fault(const char *word);

#endif
