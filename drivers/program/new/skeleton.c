#include "skeleton.h"

#include <stdlib.h>
#include <string.h>

#include "factoring.h"
#include "names.h"

typedef struct Skeleton {
    const Loop *loop;
    Names names[FLAG_MAX_OPERANDS];
    const char *step; /* the size of the middle blocks */
    Text text;
} Skeleton;

#define FOR_EACH_PARTITIONED(cut, loop)                                                            \
    FOR_EACH_CUT (cut, loop)                                                                       \
        if ((cut)->how != PART_NONE)

static const Names *names_of(const Skeleton *s, const Cut *cut)
{
    return &s->names[cut - s->loop->cuts];
}

/* ---- Lists of names that are laid out like the matrix ---- */

/* Prints a row of a grid in aligned columns, or as many spaces if there is no such row. */
static void print_row(Text *text, const Grid *grid, int row, const char *prefix)
{
    for (int j = 0; j < grid->columns; j++) {
        size_t width = 0;
        for (int i = 0; i < grid->rows; i++)
            width = strlen(grid->name[i][j]) > width ? strlen(grid->name[i][j]) : width;
        const size_t end = text->length + strlen(prefix) + width + strlen(", ");
        if (row >= 0 && row < grid->rows)
            text_print(text, "%s%s,", prefix, grid->name[row][j]);
        text_print(text, "%*s", (int)(end - text->length), "");
    }
}

static void drop_trailing(Text *text, const char *bytes)
{
    while (strchr(bytes, text->bytes[text->length - 1]))
        text->bytes[--text->length] = '\0';
}

static int line_length(const Text *text)
{
    return (int)strlen(strrchr(text->bytes, '\n') + 1);
}

typedef enum Statement { DECLARATION, PART, REPART, CONT_WITH } Statement;

/* Continues the line with an operand's halves and its thirds side by side, up to the last name. In
   a call, the second row of halves stands level with the last row of thirds. */
static void print_names(Text *text, const Names *names, Statement statement)
{
    const int indent = line_length(text);
    const int rows = statement == PART ? names->halves.rows : names->thirds.rows;
    const bool spread = statement == REPART || statement == CONT_WITH;
    for (int i = 0; i < rows; i++) {
        if (i > 0)
            text_print(text, "\n%*s", indent, "");
        print_row(text, &names->halves,
                  !spread  ? i
                  : i == 1 ? -1
                           : i / 2,
                  statement == PART || statement == CONT_WITH ? "&" : "");
        if (statement != PART) {
            text_print(text, "   ");
            print_row(text, &names->thirds, i, statement == REPART ? "&" : "");
        }
        drop_trailing(text, " ");
    }
    drop_trailing(text, ",");
}

/* ---- The partitioning ---- */

static const struct {
    const char *thirds, *first, *last, *measure;
} forms[] = {[PART_2x2] = {"3x3", "TL", "BR", "min_dim"},
             [PART_2x1] = {"3x1", "TOP", "BOTTOM", "length"},
             [PART_1x2] = {"1x3", "LEFT", "RIGHT", "width"}};

static const char *growing_side(const Skeleton *s, const Cut *cut)
{
    return s->loop->backward ? forms[cut->how].last : forms[cut->how].first;
}

static const char *shrinking_side(const Skeleton *s, const Cut *cut)
{
    return s->loop->backward ? forms[cut->how].first : forms[cut->how].last;
}

static const char *shrinking_part(const Skeleton *s, const Cut *cut)
{
    const Grid *halves = &names_of(s, cut)->halves;
    return s->loop->backward ? halves->name[0][0]
                             : halves->name[halves->rows - 1][halves->columns - 1];
}

static void print_sizes(Text *text, const Cut *cut, const char *size, const char *side)
{
    if (cut->how == PART_2x2)
        text_print(text, ", %s", size);
    text_print(text, ", %s, FLAG_%s);\n", size, side);
}

static void print_start(Skeleton *s)
{
    FOR_EACH_PARTITIONED (cut, s->loop) {
        text_print(&s->text, "    FLAG_Obj ");
        print_names(&s->text, names_of(s, cut), DECLARATION);
        text_print(&s->text, ";\n");
    }
    factoring_print_start(&s->text, s->loop);
    text_print(&s->text, "\n");
    FOR_EACH_PARTITIONED (cut, s->loop) {
        text_print(&s->text, "    FLAG_Part_%s(%s, ", partitioning_name(cut->how),
                   cut->operand->name);
        print_names(&s->text, names_of(s, cut), PART);
        print_sizes(&s->text, cut, "0", growing_side(s, cut));
    }
}

/* The loop goes on while something is left of each operand that bounds it, and so far a step goes.
   By max_dim, a variant for square matrices fails on others, and does not leave them half done. */
static void print_guard(Skeleton *s)
{
    Text step = {0};
    int bounds = 0;
    text_print(&s->text, "\n    while (");
    FOR_EACH_CUT (cut, s->loop)
        if (cut->bounds) {
            const bool square = cut->how == PART_2x2 && is_square(cut->operand);
            text_print(&s->text, "%sFLAG_Obj_%s(%s) > 0", bounds++ > 0 ? " && " : "",
                       square ? "max_dim" : forms[cut->how].measure, shrinking_part(s, cut));
            text_print(&step, "FLAG_Block_size(%s, ", shrinking_part(s, cut));
        }
    text_print(&s->text, ") {\n");
    text_print(&step, "nb");
    while (bounds-- > 0)
        text_print(&step, ")");
    if (s->loop->blocked)
        text_print(&s->text, "        const FLAG_Dim %s = %s;\n\n", s->step, step.bytes);
    free(step.bytes);
}

static void print_repartitioning(Skeleton *s)
{
    FOR_EACH_PARTITIONED (cut, s->loop) {
        text_print(&s->text, "        FLAG_Repart_%s_to_%s(", partitioning_name(cut->how),
                   forms[cut->how].thirds);
        print_names(&s->text, names_of(s, cut), REPART);
        print_sizes(&s->text, cut, s->step, shrinking_side(s, cut));
    }
    if (s->loop->cuts->how != PART_NONE)
        factoring_print_views(&s->text, s->loop, shrinking_part(s, s->loop->cuts), s->step);
}

static void print_continuation(Skeleton *s)
{
    FOR_EACH_PARTITIONED (cut, s->loop) {
        text_print(&s->text, "        FLAG_Cont_with_%s_to_%s(", forms[cut->how].thirds,
                   partitioning_name(cut->how));
        print_names(&s->text, names_of(s, cut), CONT_WITH);
        text_print(&s->text, ", FLAG_%s);\n", growing_side(s, cut));
    }
}

/* ---- The comments ---- */

/* The words may be a user's, and must neither end the comment nor seem to start one. */
static void print_comment_text(Text *text, const char *words, int indent)
{
    for (const char *at = words; *at; at++) {
        text_append(text, at, 1);
        if (*at == '\n')
            text_print(text, "%*s", indent, "");
        else if (strncmp(at, "*/", 2) == 0 || strncmp(at, "/*", 2) == 0)
            text_print(text, " ");
    }
}

/* Appends the parts of the results that the variant may touch, each with ", " before it. */
static void print_result_parts(Text *text, const Skeleton *s)
{
    FOR_EACH_CUT (cut, s->loop) {
        const FLAG_Operand *operand = cut->operand;
        const Grid *halves = &names_of(s, cut)->halves;
        if (!operand_is_result(operand))
            continue;
        if (cut->how == PART_NONE)
            text_print(text, ", %s", operand->name);
        const bool triangle = cut->how == PART_2x2 && operand->structure != FLAG_GENERAL;
        FOR_EACH_PART (i, j, halves)
            if (!triangle || (operand->structure == FLAG_UPPER ? i <= j : i >= j))
                text_print(text, ", %s", halves->name[i][j]);
    }
}

static void print_heading(Skeleton *s)
{
    const Operation *operation = s->loop->operation;
    text_print(&s->text, "#include <flag.h>\n\n/* ");
    print_comment_text(&s->text,
                       given_or(operation->goal, given_or(operation->summary, operation->name)), 3);

    Text parts = {0};
    text_print(&parts, "%s", "");
    print_result_parts(&parts, s);
    const char *last = strrchr(parts.bytes, ',');
    text_print(&s->text, "\n   Invariant: say what");
    if (last != parts.bytes)
        text_print(&s->text, "%.*s and%s hold", (int)(last - parts.bytes - 1), parts.bytes + 1,
                   last + 1);
    else
        text_print(&s->text, "%s holds", last + 1);
    text_print(&s->text, " between iterations. */\n");
    free(parts.bytes);
}

static void print_place_of_updates(Skeleton *s)
{
    const Loop *loop = s->loop;
    const char *hint =
        loop->blocked ? loop->operation->blocked_hint : loop->operation->unblocked_hint;
    text_print(&s->text, "\n        /* The updates that keep the invariant go here.");
    if (hint && loop->usual) {
        text_print(&s->text, "\n           ");
        print_comment_text(&s->text, hint, 11);
    }
    text_print(&s->text, " */\n");
    FOR_EACH_CUT (cut, loop)
        if (cut->how == PART_NONE)
            text_print(&s->text, "        (void)%s; /* It is not partitioned. */\n",
                       cut->operand->name);
    text_print(&s->text, "\n");
}

Text skeleton_of(const Source *source, const Loop *loop)
{
    Skeleton s = {.loop = loop};
    name_parts(loop, s.names);
    s.step = !loop->blocked ? "1" : name_is_used(loop, s.names, "b") ? "block_size" : "b";

    print_heading(&s);
    variant_print_signature(&s.text, loop->operation, source->name,
                            loop->blocked ? FLAG_BLOCKED : FLAG_UNBLOCKED);
    text_print(&s.text, "\n{\n");
    print_start(&s);
    print_guard(&s);
    print_repartitioning(&s);
    print_place_of_updates(&s);
    print_continuation(&s);
    text_print(&s.text, "    }\n");
    factoring_print_end(&s.text, loop);
    text_print(&s.text, "    return FLAG_Status();\n}\n");
    return s.text;
}
