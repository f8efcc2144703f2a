#include "description.h"

#include <ctype.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdlib.h>

#include "measure/formula.h"

enum { LONGEST_NAME = 31, LONGEST_FORMULA = 200 };

/* A size is a key of rows. These are the other keys, or the words that they end in. */
static const char taken_keys[] =
    " op variant diag type uplo nb kl ku storage batch seconds gflops residual passed peer "
    "lookahead"
    " transfers device threads runs percent count bytes code case file builtin only fault message"
    " warnings method evaluations failures speedup gap chosen ";

static __attribute__((format(printf, 3, 4))) void demand(const Operation *operation, bool holds,
                                                         const char *format, ...)
{
    if (holds)
        return;
    char fault[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    refuse("%s: %s", operation_path(operation), fault);
}

static bool is_word(const char *text, const char *marks)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(marks, *at))
            return false;
    return isalpha((unsigned char)*text);
}

Text description_name_of(const char *path)
{
    Text name = {0};
    text_print(&name, "%.*s", (int)(strlen(basename(path)) - strlen(".c")), basename(path));
    return name;
}

bool description_is_name(const char *name)
{
    return is_word(name, "-_") && strlen(name) <= LONGEST_NAME;
}

static bool is_line(const char *text)
{
    for (const char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            return false;
    json_t *const valid = json_string(text);
    json_decref(valid);
    return valid;
}

/* ---- Operands ---- */

static bool is_structure(FLAG_Structure structure)
{
    return structure == FLAG_GENERAL || (structure >= FLAG_LOWER && structure <= FLAG_HERMITIAN);
}

static void validate_structure(const Operation *operation, const FLAG_Operand *operand)
{
    const char *name = operand->name;
    const FLAG_Structure before = operand->structure,
                         after = operand->becomes ? operand->becomes : before;
    const bool square = strcmp(operand->rows, operand->columns) == 0;
    demand(operation, is_structure(before) && is_structure(after),
           "the structure of %s must be FLAG_GENERAL, FLAG_LOWER, FLAG_UPPER, FLAG_SYMMETRIC or "
           "FLAG_HERMITIAN",
           name);
    demand(operation, structure_uplo(before) == structure_uplo(after),
           "the .becomes of %s must lie in the same triangle as its .structure", name);
    demand(operation, square || (!structure_is_mirrored(before) && !structure_is_mirrored(after)),
           "%s is symmetric or Hermitian, so its rows and columns must be the same formula", name);
    demand(operation, operand->elements != FLAG_INTEGERS || (!before && !operand->band),
           "%s holds integers, so it must be a general dense matrix", name);
    demand(operation,
           !operand->band || (operand == operation->operands && operand_is_read(operand)),
           "%s is a band, so it must be the first operand, and an input", name);
    demand(operation, !operand->band || !before || structure_is_mirrored(before),
           "the band %s must be general, symmetric or Hermitian; --kl 0 or --ku 0 makes it "
           "triangular",
           name);
}

static void validate_operand(const Operation *operation, const FLAG_Operand *operand)
{
    const char *name = operand->name;
    demand(operation, is_word(name, "_") && strlen(name) <= LONGEST_NAME && strcmp(name, "nb") != 0,
           "the name of operand %d must be a short C name, and not nb",
           (int)(operand - operation->operands) + 1);
    for (const FLAG_Operand *other = operation->operands; other < operand; other++)
        demand(operation, strcmp(other->name, name) != 0, "two operands are called %s", name);
    demand(operation, operand->rows && operand->columns,
           "%s needs its rows and columns, as in {\"%s\", \"n\", \"1\", FLAG_IN}", name, name);
    demand(operation, strlen(operand->rows) + strlen(operand->columns) <= LONGEST_FORMULA,
           "the shape of %s is too long a formula", name);
    demand(operation, operand->access >= FLAG_IN && operand->access <= FLAG_IN_WORK,
           "%s needs FLAG_IN, FLAG_OUT, FLAG_IN_OUT, FLAG_WORK or FLAG_IN_WORK after its shape",
           name);
    demand(operation,
           operand->elements == FLAG_SCALARS || operand->elements == FLAG_REALS ||
               operand->elements == FLAG_INTEGERS || operand->elements == FLAG_COMPLEXES,
           "the elements of %s must be FLAG_SCALARS, FLAG_REALS, FLAG_COMPLEXES or FLAG_INTEGERS",
           name);
    validate_structure(operation, operand);
}

static void validate_operands(const Operation *operation)
{
    demand(operation, operation->operands->name, "the description has no .operands");
    demand(operation, !operation->operands[FLAG_MAX_OPERANDS].name,
           "an operation takes up to %d operands", FLAG_MAX_OPERANDS);
    bool has_result = false;
    for (const FLAG_Operand *operand = operation->operands; operand->name; operand++) {
        validate_operand(operation, operand);
        has_result |= operand_is_result(operand);
    }
    demand(operation, has_result, "no operand is FLAG_OUT or FLAG_IN_OUT, so there is no result");
}

/* ---- Sizes ---- */

static double known_size(void *sizes, const char *name)
{
    return sizes_find(sizes, name) < 0 ? NAN : 0;
}

static void validate_sizes(const Operation *operation)
{
    Sizes sizes = operation_sizes(operation);
    demand(operation, !sizes.fault,
           "\"%s\" is no shape. A shape is a formula as in \"n\", \"1\", \"min(m, n)\" or \"2 * k "
           "+ 1\". An operation has up to %d sizes, with names of up to %d letters",
           sizes.fault ? sizes.fault : "", MAX_SIZES, SIZE_NAME_BYTES - 1);
    demand(operation, sizes.count > 0, "no operand has a size with a name, such as n");
    for (int k = 0; k < sizes.count; k++) {
        const char *name = sizes.name[k], *last = strrchr(name, '_');
        char word[SIZE_NAME_BYTES + 2];
        snprintf(word, sizeof word, " %s ", last ? last + 1 : name);
        demand(operation, !strstr(taken_keys, word),
               "the size %s needs another name, since the results have a column %s", name,
               last ? "that ends so" : name);
    }
    const char *condition = operation->condition;
    if (condition)
        demand(operation,
               strlen(condition) <= LONGEST_FORMULA &&
                   !isnan(formula_truth(condition, known_size, &sizes)),
               "the .condition \"%s\" must compare sizes that the operands have, as in \"m >= n\"",
               condition);
}

/* ---- Variants ---- */

static void validate_variants(const Operation *operation)
{
    demand(operation, operation->variants->name,
           "the description needs a reference, as in .variants = {FLAG_VARIANT(reference)}");
    demand(operation, !operation->variants[FLAG_MAX_VARIANTS].name,
           "an operation lists up to %d variants", FLAG_MAX_VARIANTS);
    for (const Variant *variant = operation->variants; variant->name; variant++) {
        const char *name = variant->name;
        demand(
            operation, is_word(name, "_") && strcmp(name, "all") != 0 && strcmp(name, "peer") != 0,
            "FLAG_VARIANT takes the name of a function, other than all and peer, not '%s'", name);
        for (const Variant *other = operation->variants; other < variant; other++)
            demand(operation, strcmp(other->name, name) != 0, "the variant %s is listed twice",
                   name);
        if (!variant->function || variant->operands != operation_operand_count(operation)) {
            Text signatures = {0};
            variant_print_signatures(&signatures, operation, name);
            refuse("%s: %s has the wrong signature. A variant is one of%s",
                   operation_path(operation), name, signatures.bytes);
        }
    }
}

void description_validate(const Operation *operation)
{
    demand(operation, description_is_name(operation->name),
           "the operation's .name, which is that of the file by default, must "
           "have " DESCRIPTION_NAME_RULE);
    demand(operation, is_line(operation->summary), "the .summary must be one line of UTF-8");
    validate_operands(operation);
    validate_sizes(operation);
    demand(operation, operation->flops, "the description has no .flops");
    demand(operation, operation->residual, "the description has no .residual");
    validate_variants(operation);
}
