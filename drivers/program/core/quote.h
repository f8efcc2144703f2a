/* Users' names in CSV and JSON, where they stay text whatever bytes they hold. */
#ifndef DRIVERS_QUOTE_H
#define DRIVERS_QUOTE_H

#include <jansson.h>

#include "text.h"

/* Appends a field of CSV, in quotes. An apostrophe goes before a name that a spreadsheet would
   take for a formula. */
void quote_csv(Text *text, const char *name);

/* The same, without the quotes where the name needs none. */
void quote_csv_if_needed(Text *text, const char *name);

/* A JSON string, or null for NULL. In a name that is not UTF-8, the bytes beyond ASCII are spelled
   like \xe9. */
json_t *quote_json(const char *name) __attribute__((returns_nonnull));

/* Adds `value`, which it takes over, under a key that is spelled in the same way. Refuses a key
   that the object has. */
void quote_json_key(json_t *object, const char *name, json_t *value);

#endif
