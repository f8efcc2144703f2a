#include "legend.h"

#include <string.h>

typedef enum Trait {
    CODE,
    OP,
    VARIANT,
    RAW,
    DIAG,
    LOOKAHEAD,
    THREADS,
    TYPE,
    UPLO,
    ROWS,
    OTHER_SIZES,
    BATCH,
    STORAGE,
    OTHER_WIDTH,
    TRANSFERS,
    DEVICE,
    SOURCE,
    TRAITS
} Trait;

static const char *word(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

static const char *type_in_words(const char *letter)
{
    static const char *const names[][2] = {
        {"s", "float"}, {"d", "double"}, {"c", "complex"}, {"z", "double complex"}};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        if (strcmp(letter, names[k][0]) == 0)
            return names[k][1];
    return letter;
}

/* A peer may run in another form at each size, so only its first word, its library, names it. In a
 * comparison the code does, and names FLAG's default too. */
static void name_variant(const json_t *row, Label words)
{
    const char *variant = word(row, "variant");
    if (*word(row, "code") && (strcmp(variant, "peer") == 0 || strcmp(variant, "default") == 0))
        return;
    const bool peer = strcmp(variant, "peer") == 0 && *word(row, "peer");
    label_append(words, "", word(row, peer ? "peer" : "variant"));
    if (peer)
        words[strcspn(words, " ")] = '\0';
}

static void name_with_noun(Label words, const char *name, const char *noun)
{
    label_append(words, "", name);
    label_append(words, " ", noun);
}

/* The code of a comparison tells the usual storage of each routine. */
static void name_storage(const json_t *row, Label words)
{
    const char *storage = word(row, "storage"), *code = word(row, "code");
    if (*storage && !strstr(code, storage))
        name_with_noun(words, storage, "storage");
}

static bool is_variant(const json_t *row)
{
    return *word(row, "variant") && strcmp(word(row, "variant"), "peer") != 0;
}

/* Empty if the trait does not apply to the row. */
static void describe(const json_t *row, Trait trait, Label words)
{
    static const char *const keys[TRAITS] = {[CODE] = "code",   [OTHER_WIDTH] = "other_width",
                                             [OP] = "op",       [DIAG] = "diag",
                                             [UPLO] = "uplo",   [DEVICE] = "device",
                                             [SOURCE] = "file", [OTHER_SIZES] = "other_sizes"};
    const json_t *m = json_object_get(row, "m");
    words[0] = '\0';
    if (keys[trait])
        label_append(words, "", word(row, keys[trait]));
    else if (trait == BATCH && json_number_value(json_object_get(row, "batch")) > 0)
        snprintf(words, LABEL_BYTES, "batch of %.0f",
                 json_number_value(json_object_get(row, "batch")));
    else if (trait == VARIANT)
        name_variant(row, words);
    else if (trait == RAW && is_variant(row))
        label_append(words, "", word(row, "peer"));
    else if (trait == THREADS && *word(row, "threads"))
        name_with_noun(words, word(row, "threads"), "threads");
    else if (trait == TYPE)
        label_append(words, "", type_in_words(word(row, "type")));
    else if (trait == LOOKAHEAD && json_is_false(json_object_get(row, "lookahead")))
        label_append(words, "", "no look-ahead");
    else if (trait == TRANSFERS && json_is_true(json_object_get(row, "transfers")))
        label_append(words, "", "with transfers");
    else if (trait == STORAGE)
        name_storage(row, words);
    else if (trait == ROWS && json_is_number(m) && !json_equal(m, json_object_get(row, "n")))
        snprintf(words, LABEL_BYTES, "m = %.0f", json_number_value(m));
}

/* The number of names that came to the group before this one. */
static int place_of(Legend *legend, const char *group, const char *name)
{
    if (!json_object_get(legend->places, group))
        json_object_set_new(legend->places, group, json_object());
    json_t *names = json_object_get(legend->places, group);
    if (!json_object_get(names, name))
        json_object_set_new(names, name, json_integer((json_int_t)json_object_size(names)));
    return (int)json_integer_value(json_object_get(names, name));
}

/* A peer has no strategy and no look-ahead, which does not set the other rows apart. */
static bool find_shared(const json_t *rows, Trait trait, Label shared)
{
    bool first = true;
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        Label words;
        describe(row, trait, words);
        if ((trait == DIAG && !*words) ||
            (trait == LOOKAHEAD && !json_is_boolean(json_object_get(row, "lookahead"))))
            continue;
        if (!first && strcmp(words, shared) != 0)
            return false;
        memcpy(shared, words, sizeof words);
        first = false;
    }
    return true;
}

Legend legend_of(const json_t *rows)
{
    Legend legend = {.places = json_object()};
    for (Trait trait = 0; trait < TRAITS; trait++) {
        Label shared = "";
        if (!find_shared(rows, trait, shared))
            legend.varying |= 1U << trait;
        else if (*shared)
            label_append(legend.shared, ", ", shared);
    }
    for (size_t k = 0; k < json_array_size(rows); k++) {
        Label label;
        legend_name(&legend, json_array_get(rows, k), label);
        if (place_of(&legend, "labels", label) == legend.timed_variants)
            legend.timed_variants++;
    }
    return legend;
}

void legend_free(Legend *legend)
{
    json_decref(legend->places);
}

Look legend_name(Legend *legend, const json_t *row, Label label)
{
    Label first = "", rest = "";
    const unsigned traits = legend->varying ? legend->varying : 1U << VARIANT;
    for (Trait trait = 0; trait < TRAITS; trait++) {
        Label words;
        describe(row, trait, words);
        if ((traits >> trait & 1) && *words)
            label_append(*first ? rest : first, ", ", words);
    }
    label[0] = '\0';
    label_append(label, "", *first ? first : "FLAG");
    if (*rest)
        label_append(label, ", ", rest);
    return (Look){place_of(legend, "colours", first), place_of(legend, "patterns", rest),
                  STROKE_JOINED};
}

Look legend_look(Legend *legend, const char *group, const char *name)
{
    return (Look){.colour = place_of(legend, group, name)};
}
