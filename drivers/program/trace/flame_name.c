#include "flame_name.h"

#include <ctype.h>
#include <stdio.h>

/* Householder's letters for the elements of a, b, c, ... */
static const char *const greek[] = {
    "alpha", "beta",  "gamma",   "delta", "epsilon", "phi",     "xi",  "eta",   "iota",
    "iota",  "kappa", "lambda",  "mu",    "nu",      "omicron", "pi",  "theta", "rho",
    "sigma", "tau",   "upsilon", "nu",    "omega",   "chi",     "psi", "zeta"};

void flame_name(char *name, size_t bytes, const char *stem, const char *marks, Form form)
{
    const char small[] = {(char)tolower((unsigned char)*stem), '\0'};
    if (form == FORM_PLAIN || *small < 'a' || *small > 'z' || stem[1])
        snprintf(name, bytes, "%.64s_%s", stem, marks);
    else if (form == FORM_ELEMENT)
        snprintf(name, bytes, "%s%s", greek[*small - 'a'], marks);
    else
        snprintf(name, bytes, "%s%s%s", form == FORM_MATRIX ? stem : small, marks,
                 form == FORM_ROW ? "t" : "");
}

const char *flame_window(const FLAG_Operand *operands)
{
    static char stem[2];
    *stem = 'W';
    for (int k = 0; operands[k].name;) {
        const char *name = operands[k].name;
        const bool is_taken = toupper((unsigned char)*name) == *stem && !name[1];
        *stem = (char)(*stem - is_taken);
        k = is_taken ? 0 : k + 1;
    }
    return stem;
}
