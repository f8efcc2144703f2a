#include "category.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <unistr.h>

#include "core/program.h"
#include "numeral.h"

/* Shorter words may be codes, such as the genotypes AA, Aa and aa. */
enum { LEAST_LETTERS = 3 };

enum { SPELLING_LEVEL, SPELLING_ROWS };

/* Accents come apart from their letters, and so sort beside them. */
static char *key_of(const char *text)
{
    size_t length = 0, kept = 0;
    char *key = (char *)u8_casefold((const uint8_t *)text, strlen(text) + 1, NULL, UNINORM_NFKD,
                                    NULL, &length);
    if (!key)
        refuse("no memory for the levels");
    for (size_t k = 0; k < length; k++) {
        const bool is_blank = isspace((unsigned char)key[k]);
        if (!is_blank || kept == 0 || key[kept - 1] != ' ')
            key[kept++] = (char)(is_blank ? ' ' : key[k]);
    }
    return key;
}

static void set_member(json_t **object, const char *key, json_t *value)
{
    *object = *object ? *object : json_object();
    if (json_object_set_new_nocheck(*object, key, value) != 0)
        refuse("no memory for the levels");
}

int category_count(Category *category, const char *text)
{
    const json_t *spelling = json_object_get(category->spellings, text);
    if (!spelling)
        return NO_LEVEL;
    const int number = (int)json_integer_value(json_array_get(spelling, SPELLING_LEVEL));
    json_t *rows = json_array_get(spelling, SPELLING_ROWS);
    json_integer_set(rows, json_integer_value(rows) + 1);

    Level *level = &category->levels[number];
    level->rows++;
    if ((size_t)json_integer_value(rows) > level->spelled) {
        if (!level->name || strcmp(level->name, text) != 0) {
            free(level->name);
            level->name = text_copy(text);
        }
        level->spelled++;
    }
    return number;
}

static int add_level(Category *category, const char *key)
{
    Level *levels = reallocarray(category->levels, (size_t)category->count + 1, sizeof *levels);
    if (!levels)
        refuse("no memory for the levels");
    category->levels = levels;
    levels[category->count] = (Level){.key = text_copy(key)};
    return category->count++;
}

int category_learn(Category *category, const char *text)
{
    char *key = key_of(text);
    const json_t *known = category->is_literal ? NULL : json_object_get(category->keys, key);
    const int alike = known ? (int)json_integer_value(known) : NO_LEVEL;
    const bool joins = known && u8_mbsnlen((const uint8_t *)text, strlen(text)) >= LEAST_LETTERS;
    const int level = joins ? alike : add_level(category, key);
    if (!known)
        set_member(&category->keys, key, json_integer(level));
    set_member(&category->spellings, text, json_pack("[ii]", level, 0));
    free(key);
    return alike;
}

bool category_names_rows(const Category *category)
{
    size_t rows = 0, single = 0;
    for (int k = 0; k < category->count; k++) {
        rows += category->levels[k].rows;
        single += category->levels[k].rows == 1;
    }
    return 2 * single > rows;
}

/* ---- Sorting ---- */

typedef struct Ranked {
    Level level;
    int number;
    double value; /* 0 unless all levels are numbers */
} Ranked;

/* Small letters go before capitals, as in R under an English locale. */
static int by_level(const void *one, const void *other)
{
    const Ranked *a = one, *b = other;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    const int order = strcmp(a->level.key, b->level.key);
    return order != 0 ? order : strcmp(b->level.name, a->level.name);
}

static void level_free(const Level *level)
{
    free(level->name);
    free(level->key);
}

int *category_sort(Category *category)
{
    int *numbers = allocate((size_t)category->count, sizeof *numbers), count = 0;
    Ranked *ranked = allocate((size_t)category->count, sizeof *ranked);
    bool are_numbers = true;
    for (int k = 0; k < category->count; k++) {
        numbers[k] = NO_LEVEL;
        if (category->levels[k].used == 0) {
            level_free(&category->levels[k]);
            continue;
        }
        Mark shown = MARK_NONE;
        ranked[count] = (Ranked){category->levels[k], k, 0};
        are_numbers &=
            numeral_read(category->levels[k].name, MARK_POINT, &ranked[count++].value, &shown);
    }
    for (int k = 0; k < count && !are_numbers; k++)
        ranked[k].value = 0;
    qsort(ranked, (size_t)count, sizeof *ranked, by_level);
    for (int k = 0; k < count; k++) {
        category->levels[k] = ranked[k].level;
        numbers[ranked[k].number] = k;
    }
    category->count = count;
    free(ranked);
    return numbers;
}

const char *category_unit(const Category *category)
{
    const char *unit = NULL;
    for (int k = 0; k < category->count; k++) {
        const char *name = category->levels[k].name, *rest = name + strspn(name, "0123456789.,- ");
        if (rest == name || !*rest || (unit && strcmp(unit, rest) != 0))
            return NULL;
        unit = rest;
    }
    return unit;
}

void category_free(Category *category)
{
    for (int k = 0; k < category->count; k++)
        level_free(&category->levels[k]);
    free(category->levels);
    json_decref(category->spellings);
    json_decref(category->keys);
}
