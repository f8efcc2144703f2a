#include "loop.h"

#include <ctype.h>
#include <string.h>

/* ---- Sizes, which are the same if their formulas are ---- */

typedef struct Formula {
    char text[256]; /* without spaces */
} Formula;

static Formula formula_of(const char *text)
{
    Formula formula = {{0}};
    for (size_t length = 0; *text && length + 1 < sizeof formula.text; text++)
        if (!isspace((unsigned char)*text))
            formula.text[length++] = *text;
    return formula;
}

static bool same_size(const char *a, const char *b)
{
    return strcmp(formula_of(a).text, formula_of(b).text) == 0;
}

bool has_one_row(const FLAG_Operand *operand)
{
    return same_size(operand->rows, "1");
}

bool has_one_column(const FLAG_Operand *operand)
{
    return same_size(operand->columns, "1");
}

bool is_square(const FLAG_Operand *operand)
{
    return same_size(operand->rows, operand->columns);
}

/* ---- Conformal partitioning ---- */

static bool traverses(const Cut *lead, const char *size)
{
    return (lead->how & PART_2x1 && same_size(size, lead->operand->rows)) ||
           (lead->how & PART_1x2 && same_size(size, lead->operand->columns));
}

/* Whether a loop over `lead` moves along a size. It does along min(m, n) and max(m, n) if along m
   or n, and the former may then run out first. */
static bool moves_along(const Cut *lead, const char *size, bool *may_run_out)
{
    if (traverses(lead, size))
        return true;
    char function[4], a[128], b[128], more;
    if (sscanf(formula_of(size).text, "%3[minax](%127[^,],%127[^)])%c", function, a, b, &more) != 3)
        return false;
    *may_run_out |= strcmp(function, "min") == 0 && traverses(lead, a) != traverses(lead, b);
    return traverses(lead, a) || traverses(lead, b);
}

/* A reduction has fewer reflectors than columns, as "n - k" says, and ends with the last. */
static bool counts_reflectors(const Loop *loop, const Cut *lead, const FLAG_Operand *operand)
{
    char whole[128], rest;
    return operation_is_builtin(loop->operation) && operand_is_result(operand) &&
           sscanf(formula_of(operand->rows).text, "%127[^-]-%c", whole, &rest) == 2 &&
           traverses(lead, whole);
}

static Cut conformal_cut(const Loop *loop, const Cut *lead, const FLAG_Operand *operand)
{
    if (counts_reflectors(loop, lead, operand))
        return (Cut){operand, PART_2x1, true};
    Cut cut = {operand, PART_NONE, false};
    if (moves_along(lead, operand->rows, &cut.bounds))
        cut.how |= PART_2x1;
    if (moves_along(lead, operand->columns, &cut.bounds))
        cut.how |= PART_1x2;
    return cut;
}

/* ---- The user's choice ---- */

const char *partitioning_name(Partitioning how)
{
    return how == PART_2x2 ? "2x2" : how == PART_2x1 ? "2x1" : "1x2";
}

/* A vector is cut along its length, and a band's window moves along its diagonal. */
static bool is_possible(const Operation *operation, const Cut *lead)
{
    if (operation->operands[0].band)
        return lead->operand->band && lead->how == PART_2x2;
    return !(lead->how & PART_2x1 && has_one_row(lead->operand)) &&
           !(lead->how & PART_1x2 && has_one_column(lead->operand));
}

/* The possible ones, by operands, and each with 2x2 first. Returns their number. */
static int list_leads(const Operation *operation, Cut leads[static 3 * FLAG_MAX_OPERANDS])
{
    static const Partitioning order[] = {PART_2x2, PART_2x1, PART_1x2};
    int count = 0;
    for (const FLAG_Operand *operand = operation->operands; operand->name; operand++)
        for (size_t k = 0; k < LENGTH(order); k++) {
            leads[count] = (Cut){operand, order[k], true};
            count += is_possible(operation, &leads[count]);
        }
    return count;
}

/* The default follows the diagonal of a matrix that is square or overwritten by its factors, and
   otherwise the rows of a result. */
static int merit(const Operation *operation, const Cut *lead)
{
    const FLAG_Operand *operand = lead->operand;
    const bool factored = operand == operation->operands && operand->access == FLAG_IN_OUT;
    if (lead->how == PART_2x2)
        return is_square(operand) || factored ? 2 : 0;
    return operand_is_result(operand);
}

static bool is_named(const Cut *lead, const char *choice)
{
    const size_t length = strlen(lead->operand->name);
    if (strncmp(choice, lead->operand->name, length) == 0 && choice[length] == ':')
        choice += length + 1;
    else if (!operand_is_result(lead->operand))
        return false;
    return strcmp(choice, partitioning_name(lead->how)) == 0;
}

static void print_cut(Text *text, const Cut *cut, bool first)
{
    text_print(text, "%s%s:%s", first ? "" : ", ", cut->operand->name, partitioning_name(cut->how));
}

Loop loop_of(const Operation *operation, const char *choice)
{
    Cut leads[3 * FLAG_MAX_OPERANDS];
    const int count = list_leads(operation, leads);
    if (count == 0)
        refuse("the operands of %s are scalars, so there is nothing to partition", operation->name);

    const Cut *usual = leads;
    for (int k = 0; k < count; k++)
        if (merit(operation, &leads[k]) > merit(operation, usual))
            usual = &leads[k];
    const Cut *lead = !choice || strcmp(choice, partitioning_name(usual->how)) == 0 ? usual : NULL;
    for (int k = 0; k < count && !lead; k++)
        if (is_named(&leads[k], choice))
            lead = &leads[k];
    if (!lead) {
        Text possible = {0};
        for (int k = 0; k < count; k++)
            print_cut(&possible, &leads[k], k == 0);
        refuse("--partition: %s has no '%s'; choose one of %s", operation->name, choice,
               possible.bytes);
    }

    Loop loop = {operation, .usual = true};
    for (int k = 0; operation->operands[k].name; k++) {
        const FLAG_Operand *operand = &operation->operands[k];
        loop.cuts[k] = operand == lead->operand ? *lead : conformal_cut(&loop, lead, operand);
        loop.usual &= loop.cuts[k].how == conformal_cut(&loop, usual, operand).how;
    }
    return loop;
}

void loop_print_cuts(Text *text, const Loop *loop)
{
    const size_t start = text->length;
    FOR_EACH_CUT (cut, loop)
        if (cut->how != PART_NONE)
            print_cut(text, cut, text->length == start);
}
