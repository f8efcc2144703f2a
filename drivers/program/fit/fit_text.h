/* The results of flag fit as text. */
#ifndef DRIVERS_FIT_TEXT_H
#define DRIVERS_FIT_TEXT_H

#include <jansson.h>

/* Every kind of fit gives a record, and this prints what it holds. */
void fit_print(const json_t *record);

#endif
