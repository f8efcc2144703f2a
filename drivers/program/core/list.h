/* The values of options that take a list. A mistake ends the program with the option's name. */
#ifndef DRIVERS_LIST_H
#define DRIVERS_LIST_H

#include "program.h"

enum { MAX_LIST = 1024 };

typedef struct List {
    int count;
    FLAG_Dim value[MAX_LIST];
} List;

/* A name for a constant. An array of them ends with a NULL name. */
typedef struct Choice {
    const char *name;
    int value;
} Choice;

extern const Choice type_names[]; /* s, d, c and z */

void list_append(List *list, const char *option, FLAG_Dim value);

FLAG_Dim list_largest(const List *list); /* or 0, if that is larger */

/* Gives each of the comma-separated items of `text` to `parse`, which appends to the list. */
typedef void ItemParser(List *list, const char *option, const char *item, const void *context);
List list_parse(const char *option, const char *text, ItemParser *parse, const void *context);

/* Items are numbers from `least` up, or ranges FROM:TO:STEP. */
List list_of_numbers(const char *option, const char *text, FLAG_Dim least);

/* The value of an option that takes one whole number. */
FLAG_Dim one_number(const char *option, const char *text, FLAG_Dim least, FLAG_Dim most);

/* Two positive numbers with an x between, as in the example. */
typedef struct Pair {
    int x, y;
} Pair;
Pair one_pair(const char *option, const char *text, const char *example);

/* Items are names of choices, or "all". */
List list_of_choices(const char *option, const char *text, const Choice *choices);

/* An option's text, or its default. */
const char *given_or(const char *given, const char *otherwise);

/* Between one choice's name and its value. */
int choice_value(const char *option, const char *name, const Choice *choices);
const char *choice_name(int value, const Choice *choices);

#endif
