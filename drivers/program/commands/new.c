/* flag new: a variant with its partitioning in place, and its updates left to the user. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/command.h"
#include "core/list.h"
#include "core/quote.h"
#include "operations/catalog.h"
#include "try/source.h"

enum { DIRECTION, UNBLOCKED };
enum { FORWARD, BACKWARD };

static const Choice direction_names[] = {{"forward", FORWARD}, {"backward", BACKWARD}, {0}};

/* The quadrant that grows, and the one that shrinks. */
static const char *const grows[] = {[FORWARD] = "TL", [BACKWARD] = "BR"};
static const char *const shrinks[] = {[FORWARD] = "BR", [BACKWARD] = "TL"};

/* The rows of the 3 x 3 partition, as values and as addresses. */
typedef struct Notation {
    const char *blocks[3], *addresses[3];
    const char *step;
} Notation;

static const Notation notations[] = {
    [FLAG_BLOCKED] = {{"A00, A01, A02", "A10, A11, A12", "A20, A21, A22"},
                      {"&A00, &A01, &A02", "&A10, &A11, &A12", "&A20, &A21, &A22"},
                      "b"},
    [FLAG_UNBLOCKED] = {{"A00,  a01,     A02", "a10t, alpha11, a12t", "A20,  a21,     A22"},
                        {"&A00,  &a01,     &A02", "&a10t, &alpha11, &a12t",
                         "&A20,  &a21,     &A22"},
                        "1"},
};

/* An operand that is partitioned beside A, and the views across blocks that go with it. */
typedef struct Vector {
    char name;
    const char *middle;
    const char *merged, *merges;
} Vector;

static const Vector pivots[] = {
    [FLAG_BLOCKED] = {'p', "p1", "AB0, AB1, AB2",
                      "        FLAG_Merge_2x1(A10, A20, &AB0);\n"
                      "        FLAG_Merge_2x1(A11, A21, &AB1);\n"
                      "        FLAG_Merge_2x1(A12, A22, &AB2);\n"},
    [FLAG_UNBLOCKED] = {'p', "pi1", "aB1, AB",
                        "        FLAG_Merge_2x1(alpha11, a21, &aB1);\n"
                        "        FLAG_Merge_1x2(ABL, ABR, &AB);\n"},
};

static const Vector scalars[] = {
    [FLAG_BLOCKED] = {'t', "t1", "AB1, AB2",
                      "        FLAG_Merge_2x1(A11, A21, &AB1);\n"
                      "        FLAG_Merge_2x1(A12, A22, &AB2);\n"},
    [FLAG_UNBLOCKED] = {'t', "tau1", "aB1, AB2",
                        "        FLAG_Merge_2x1(alpha11, a21, &aB1);\n"
                        "        FLAG_Merge_2x1(a12t, A22, &AB2);\n"},
};

/* The part of ABR that a step in a band reaches: the rows of its 2 x 2 partition, and its panel. */
typedef struct Window {
    const char *blocks[2], *addresses[2];
    const char *panel;
} Window;

static const Window windows[] = {
    [FLAG_BLOCKED] = {{"W11, W12", "W21, W22"}, {"&W11, &W12", "&W21, &W22"}, "WB1"},
    [FLAG_UNBLOCKED] = {{"omega11, w12t", "w21,     W22"},
                        {"&omega11, &w12t", "&w21,     &W22"},
                        "wB1"},
};

/* C's keywords up to C23, and the macros and types that come with the compiler and with flag.h. */
static const char taken_names[] =
    " alignas alignof asm auto bool break case char const constexpr continue default do double else"
    " enum extern false float for goto if inline int long nullptr register restrict return short"
    " signed sizeof static static_assert struct switch thread_local true typedef typeof"
    " typeof_unqual union unsigned void volatile while main linux unix offsetof va_list alloca"
    " NULL EOF FILE BUFSIZ ";

static bool has_affixes(const char *name, const char *prefix, const char *suffix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 && strlen(name) >= strlen(suffix) &&
           strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

static void require_free_name(const char *name)
{
    char word[NAME_BYTES + 2];
    snprintf(word, sizeof word, " %s ", name);
    if (has_affixes(name, "FLAG_", ""))
        refuse("names that start with FLAG_ belong to the library; choose another");
    if (strstr(taken_names, word) || dlsym(RTLD_DEFAULT, name) || has_affixes(name, "_", "") ||
        has_affixes(name, "", "_t") || has_affixes(name, "", "_MAX"))
        refuse("the name '%s' is taken or reserved by C or its libraries; choose another", name);
}

/* ---- The text, part by part ---- */

typedef struct Template {
    const Operation *operation;
    const Notation *notation;
    const Vector *vector; /* NULL if A is the only operand */
    FLAG_Variant_kind kind;
    int direction;
} Template;

static void print_band_declarations(Text *text, const Template *form)
{
    const Window *window = &windows[form->kind];
    const bool fills = !operation_is_triangular(form->operation);
    text_print(text, "    FLAG_Obj W, rest,     %s,", window->blocks[0]);
    if (fills)
        text_print(text, "    %s, WB2,", window->panel);
    text_print(text,
               "\n"
               "                          %s;\n"
               "    const FLAG_Dim kl = FLAG_Obj_lower_width(A)%s;\n",
               window->blocks[1], fills ? ", ku = FLAG_Obj_upper_width(A)" : "");
}

static void print_band_start(Text *text, const Template *form)
{
    text_print(text, "\n    FLAG_Band_clear_beyond(FLAG_LOWER_TRIANGULAR, A);\n");
    if (!operation_is_triangular(form->operation))
        text_print(text, "    FLAG_Band_clear_beyond(FLAG_UPPER_TRIANGULAR, A);\n");
}

static void print_window(Text *text, const Template *form)
{
    const Window *window = &windows[form->kind];
    const bool fills = !operation_is_triangular(form->operation);
    const char *b = form->notation->step;
    text_print(text,
               "\n"
               "        /* The window W is all that this step reaches. */\n"
               "        FLAG_Part_2x2(ABR, &W,    &rest,\n"
               "                           &rest, &rest, %s + kl, %s + kl%s, FLAG_TL);\n"
               "        FLAG_Part_2x2(W, %s,\n"
               "                         %s, %s, %s, FLAG_TL);\n",
               b, b, fills ? " + ku" : "", window->addresses[0], window->addresses[1], b, b);
    if (fills)
        text_print(text, "        FLAG_Part_1x2(W, &%s, &WB2, %s, FLAG_LEFT);\n", window->panel, b);
}

static void print_start(Text *text, const Template *form)
{
    const Notation *notation = form->notation;
    const Vector *v = form->vector;
    text_print(text,
               "    FLAG_Obj ATL, ATR,    %s,\n"
               "             ABL, ABR,    %s,\n"
               "                          %s;\n",
               notation->blocks[0], notation->blocks[1], notation->blocks[2]);
    if (v)
        text_print(text,
                   "    FLAG_Obj %cT,    %c0,\n"
                   "             %cB,    %s,\n"
                   "                    %c2;\n",
                   v->name, v->name, v->name, v->middle, v->name);
    if (operation_is_banded(form->operation))
        print_band_declarations(text, form);
    else if (v)
        text_print(text, "    FLAG_Obj %s;\n", v->merged);
    if (v)
        text_print(text, "\n    A = FLAG_Matching_%s(A, %c);\n",
                   operation_has_pivots(form->operation) ? "pivots" : "taus", v->name);
    if (operation_is_banded(form->operation))
        print_band_start(text, form);
    text_print(text,
               "\n"
               "    FLAG_Part_2x2(A, &ATL, &ATR,\n"
               "                     &ABL, &ABR, 0, 0, FLAG_%s);\n",
               grows[form->direction]);
    if (v)
        text_print(text,
                   "    FLAG_Part_2x1(%c, &%cT,\n"
                   "                     &%cB, 0, FLAG_TOP);\n",
                   v->name, v->name, v->name);
}

static void print_repartitioning(Text *text, const Template *form)
{
    const Notation *notation = form->notation;
    const char *const *addresses = notation->addresses;
    const Vector *v = form->vector;
    const char *rest = shrinks[form->direction];
    if (form->kind == FLAG_BLOCKED)
        text_print(text, "        const FLAG_Dim b = FLAG_Block_size(A%s, nb);\n\n", rest);
    text_print(text,
               "        FLAG_Repart_2x2_to_3x3(ATL, ATR,    %s,\n"
               "                                            %s,\n"
               "                               ABL, ABR,    %s, %s, %s, FLAG_%s);\n",
               addresses[0], addresses[1], addresses[2], notation->step, notation->step, rest);
    if (v)
        text_print(text,
                   "        FLAG_Repart_2x1_to_3x1(%cT,    &%c0,\n"
                   "                                      &%s,\n"
                   "                               %cB,    &%c2, %s, FLAG_BOTTOM);\n",
                   v->name, v->name, v->middle, v->name, v->name, notation->step);
    if (operation_is_banded(form->operation))
        print_window(text, form);
    else if (v)
        text_print(text, "\n%s", v->merges);
}

static void print_hint(Text *text, const Template *form)
{
    const char *line = form->kind == FLAG_BLOCKED ? form->operation->blocked_hint
                                                  : form->operation->unblocked_hint;
    text_print(text, "\n        /* The updates that keep the invariant go here.");
    for (int length; *line; line += length + (line[length] == '\n')) {
        length = (int)strcspn(line, "\n");
        text_print(text, "\n           %.*s", length, line);
    }
    text_print(text, " */\n\n");
}

static void print_continuation(Text *text, const Template *form)
{
    const char *const *blocks = form->notation->blocks;
    const Vector *v = form->vector;
    text_print(text,
               "        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    %s,\n"
               "                                                 %s,\n"
               "                                  &ABL, &ABR,    %s, FLAG_%s);\n",
               blocks[0], blocks[1], blocks[2], grows[form->direction]);
    if (v)
        text_print(text,
                   "        FLAG_Cont_with_3x1_to_2x1(&%cT,    %c0,\n"
                   "                                          %s,\n"
                   "                                  &%cB,    %c2, FLAG_TOP);\n",
                   v->name, v->name, v->middle, v->name, v->name);
}

static Text variant_text(const Source *source, FLAG_Variant_kind kind, int direction)
{
    const Operation *operation = source->operation;
    const Vector *vector = operation_has_pivots(operation)       ? &pivots[kind]
                           : operation_has_reflectors(operation) ? &scalars[kind]
                                                                 : NULL;
    const Template form = {operation, &notations[kind], vector, kind, direction};
    Text text = {0};
    text_print(&text,
               "#include <flag.h>\n"
               "\n"
               "/* %s\n"
               "   Invariant: say what ATL, %sABL and ABR hold between iterations. */\n",
               operation->goal, operation_is_triangular(operation) ? "" : "ATR, ");
    source_print_signature(&text, source, kind);
    text_print(&text, "\n{\n");
    print_start(&text, &form);
    text_print(&text, "\n    while (FLAG_Obj_%s_dim(A%s) > 0) {\n",
               operation_is_square(operation) ? "max" : "min", shrinks[direction]);
    print_repartitioning(&text, &form);
    print_hint(&text, &form);
    print_continuation(&text, &form);
    text_print(&text, "    }\n");
    if (operation_is_banded(operation) && operation_has_pivots(operation) && kind == FLAG_BLOCKED)
        text_print(&text, "    FLAG_Band_LU_unswap(A, p, FLAG_Block_size(A, nb));\n");
    text_print(&text, "    return FLAG_Status();\n"
                      "}\n");
    return text;
}

/* ---- The command ---- */

/* An interrupt waits until the file is whole. */
static void write_new_file(const char *path, const Text *text)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        refuse("%s exists already; choose another name, or remove it first", path);
    if (!file)
        refuse("cannot write %s: %s", path, strerror(errno));

    const bool written = fputs(text->bytes, file) >= 0;
    if (fclose(file) != 0 || !written) {
        const int cause = errno;
        unlink(path);
        refuse("cannot write %s: %s", path, strerror(cause));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static ExitCode new_variant(const Arguments *arguments)
{
    const Operation *operation = operation_find_for_variant(arguments->operand[0]);
    const char *name = arguments->operand[1], *given = arguments->option[DIRECTION];
    const int direction = given ? choice_value("--direction", given, direction_names) : FORWARD;
    const FLAG_Variant_kind kind = arguments->option[UNBLOCKED] ? FLAG_UNBLOCKED : FLAG_BLOCKED;
    if ((operation_has_pivots(operation) || operation_has_reflectors(operation)) &&
        direction == BACKWARD)
        refuse("%s finds its %s from the top left, so its variants run forward", operation->name,
               operation_has_pivots(operation) ? "pivots" : "reflectors");
    if (operation_is_banded(operation) && direction == BACKWARD)
        refuse("the window of %s moves from the top left, so its variants run forward",
               operation->name);

    Text path = {0};
    text_print(&path, "%s%s", name, has_affixes(name, "", ".c") ? "" : ".c");
    const Source source = source_of(operation, path.bytes);
    require_free_name(source.name);

    /* clang-format off */
    json_t *record = arguments->format != FORMAT_JSON ? NULL : json_pack("{so ss ss ss ss}",
        "file",      quote_json(path.bytes),
        "op",        operation->name,
        "variant",   source.name,
        "kind",      kind == FLAG_BLOCKED ? "blocked" : "unblocked",
        "direction", choice_name(direction, direction_names));
    /* clang-format on */

    const Text text = variant_text(&source, kind, direction);
    write_new_file(path.bytes, &text);
    if (record)
        report_record(FORMAT_JSON, record);
    else
        printf("Wrote %s. Fill in its updates, then run\n    flag try %s --op %s\n", path.bytes,
               path.bytes, operation->name);
    free(text.bytes);
    free(path.bytes);
    return EXIT_DONE;
}

const Command new_command = {
    .name = "new",
    .operands = "OP NAME",
    .min_operands = 2,
    .max_operands = 2,
    .takes_words = true,
    .summary = "write a variant that is ready to edit",
    .details = "Writes NAME.c, a variant of an operation such as chol, with the partitioning in\n"
               "place and the updates left to you. It never overwrites a file. 'flag try' checks\n"
               "and times the variant.",
    .examples = "  flag new chol my_chol\n"
                "  flag new lu my_lu\n"
                "  flag new qr my_qr\n"
                "  flag new band-lu my_band\n"
                "  flag new trinv my_trinv --direction backward --unblocked",
    .options =
        {
            [DIRECTION] = {"direction", 0, "NAME",
                           "forward from the top left, or backward (forward)"},
            [UNBLOCKED] = {"unblocked", 0, NULL, "one row and column in each iteration"},
        },
    .main = new_variant,
};
