/* The picture of a command's rows. Their keys decide which charts it has. */
#ifndef DRIVERS_FIGURE_H
#define DRIVERS_FIGURE_H

#include <jansson.h>

/* The keys that figures read. Each list ends with NULL. */
extern const char *const figure_numbers[], *const figure_words[], *const figure_truths[];

/* Refuses a path that is not for an SVG file, or that cannot be written. */
void figure_check(const char *option, const char *path);

/* Rows that failed their check or lack a value are left out, and counted in a warning. */
void figure_save(const json_t *rows, const char *path);

/* The same for a command's own rows. If none passed its check, it only warns. */
void figure_save_results(const json_t *rows, const char *path);

#endif
