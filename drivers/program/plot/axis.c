#include "axis.h"

#include <math.h>
#include <string.h>

#include "row.h"

bool axis_is_size(const char *key)
{
    return strcmp(key, "storage") != 0 && strcmp(key, "kl") != 0 && strcmp(key, "ku") != 0 &&
           strcmp(key, "m") != 0;
}

json_t *axis_sizes(json_t *row)
{
    json_t *const sizes = json_object(), *value;
    const char *key;
    bool after_n = false;
    json_object_foreach (row, key, value) {
        if (strcmp(key, "nb") == 0)
            return sizes;
        if (after_n && axis_is_size(key) && json_is_number(value))
            json_object_set(sizes, key, value);
        after_n |= strcmp(key, "n") == 0;
    }
    json_object_clear(sizes);
    return sizes;
}

static void name_sizes(Label label, json_t *row, const json_t *left_out)
{
    json_t *const sizes = axis_sizes(row), *value;
    const char *key;
    json_object_foreach (sizes, key, value)
        if (!json_object_get(left_out, key))
            label_append_number(label, key, json_number_value(value));
    json_decref(sizes);
}

/* Whether some row's value differs from its `other` one, or from the first row's if that is NULL.
 */
static bool differs(const json_t *rows, const char *key, const char *other)
{
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        const double due =
            other ? row_number(row, other) : row_number(json_array_get(rows, 0), key);
        if (islessgreater(row_number(row, key), due))
            return true;
    }
    return false;
}

/* Bands have their widths for a second axis. */
static const char *name_axis(const json_t *rows, json_t *sizes)
{
    const char *chosen = NULL, *key;
    json_t *value;
    json_object_foreach (sizes, key, value)
        if (!chosen && differs(rows, key, NULL))
            chosen = key;
    if (differs(rows, "m", NULL))
        chosen = "m";
    const bool keeps_n =
        !chosen || differs(rows, "n", NULL) || !isnan(row_number(json_array_get(rows, 0), "kl"));
    return keeps_n ? "n" : chosen;
}

Text axis_choose(json_t *rows)
{
    json_t *const sizes = axis_sizes(json_array_get(rows, 0)), *const following = json_object(),
                  *value;
    const char *const axis = name_axis(rows, sizes), *key;
    json_object_foreach (sizes, key, value)
        if (!differs(rows, key, axis))
            json_object_set(following, key, value);

    for (size_t k = 0; k < json_array_size(rows); k++) {
        json_t *row = json_array_get(rows, k);
        Label words = "";
        if (strcmp(axis, "n") != 0) {
            if (strcmp(axis, "m") != 0)
                label_append_number(words, "m", row_number(row, "m"));
            if (!isnan(row_number(row, "m"))) /* or else the operation has no n either */
                label_append_number(words, "n", row_number(row, "n"));
            json_object_set_new(row, "n", json_real(fmax(row_number(row, axis), 0)));
            json_object_del(row, "m");
        }
        name_sizes(words, row, following);
        json_object_set_new(row, "other_sizes", json_string(words));
    }
    Text name = {0};
    text_print(&name, "%s", axis);
    json_decref(following);
    json_decref(sizes);
    return name;
}
