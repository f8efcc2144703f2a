#include "notation.h"

#include <string.h>

#include "core/list.h"

typedef enum Modifier {
    TRANSPOSED = 1,
    CONJUGATED = 2,
    ADJOINT = TRANSPOSED | CONJUGATED,
    INVERTED = 4,
    TRIANGLE = 8, /* the one that `uplo` names, or the lower one */
    VECTOR = 16,  /* counts as a column, whichever way it lies */
    DIVISOR = 32,
    PERMUTATION = 64, /* the one that the pivots make of rows */
    REFLECTORS = 128  /* their product, with the scalars in t */
} Modifier;

typedef struct Factor {
    const char *argument;
    unsigned modifiers;
    const char *option; /* the argument that may transpose or conjugate it */
} Factor;

typedef enum Shape {
    PRODUCT,    /* output := alpha factors */
    SUM,        /* output := beta output + alpha factors, where beta is 1 if the call has none */
    VECTOR_SUM, /* the same two for an output that is a vector */
    VECTOR_PRODUCT
} Shape;

/* With side = FLAG_RIGHT, the factors change places. */
typedef struct Formula {
    const char *calls; /* without FLAG_, each followed by a space */
    const char *output;
    Shape shape;
    Factor factor[2];
    const char *before, *after; /* a function around the factors */
    const char *second_output;
} Formula;

/* clang-format off */
static const Formula formulas[] = {
    {"Gemm ",       "C", SUM,     .factor = {{"A", 0, "transa"}, {"B", 0, "transb"}}},
    {"Symm Hemm ",  "C", SUM,     .factor = {{"A", 0, NULL},     {"B", 0, NULL}}},
    {"Syrk ",       "C", SUM,     .factor = {{"A", 0, "trans"},  {"A", TRANSPOSED, "trans"}}},
    {"Herk ",       "C", SUM,     .factor = {{"A", 0, "trans"},  {"A", ADJOINT, "trans"}}},
    {"Trmm ",       "B", PRODUCT, .factor = {{"A", TRIANGLE, "trans"},            {"B", 0, NULL}}},
    {"Trsm ",       "B", PRODUCT, .factor = {{"A", TRIANGLE | INVERTED, "trans"}, {"B", 0, NULL}}},

    {"Gemv Gemvc ", "y", VECTOR_SUM,     .factor = {{"A", 0, "trans"}, {"x", VECTOR, "conjx"}}},
    {"Symv Hemv ",  "y", VECTOR_SUM,     .factor = {{"A", 0, NULL},    {"x", VECTOR, NULL}}},
    {"Trmv ",       "x", VECTOR_PRODUCT, .factor = {{"A", TRIANGLE, "trans"},            {"x", VECTOR, NULL}}},
    {"Trsv ",       "x", VECTOR_PRODUCT, .factor = {{"A", TRIANGLE | INVERTED, "trans"}, {"x", VECTOR, NULL}}},
    {"Ger Gerc ",   "A", SUM, .factor = {{"x", VECTOR, "conjx"}, {"y", VECTOR | TRANSPOSED, "conjy"}}},
    {"Syr ",        "A", SUM, .factor = {{"x", VECTOR, NULL},    {"x", VECTOR | TRANSPOSED, NULL}}},
    {"Her Herc ",   "A", SUM, .factor = {{"x", VECTOR, "conj"},  {"x", VECTOR | ADJOINT, "conj"}}},

    {"Dot Dotc ",           "rho", PRODUCT, .factor = {{"x", VECTOR | TRANSPOSED, "conj"}, {"y", VECTOR, NULL}}},
    {"Dots Dotcs ",         "rho", SUM,     .factor = {{"x", VECTOR | TRANSPOSED, "conj"}, {"y", VECTOR, NULL}}},
    {"Axpy Axpyt ",         "B",   SUM,     .factor = {{"A", 0, "trans"}}},
    {"Copy Copyt ",         "B",   PRODUCT, .factor = {{"A", 0, "trans"}}},
    {"Scal ",               "A",   PRODUCT, .factor = {{"A", 0, NULL}}},
    {"Scalc ",              "A",   PRODUCT, .factor = {{"alpha", 0, "conj"}, {"A", 0, NULL}}},
    {"Inv_scal Inv_scalc ", "A",   PRODUCT, .factor = {{"A", 0, NULL}, {"alpha", DIVISOR, "conj"}}},

    {"Sqrt ",            "alpha", PRODUCT, {{"alpha", 0, NULL}},   "sqrt(", ")", NULL},
    {"Invert ",          "alpha", PRODUCT, {{"alpha", 0, "conj"}}, "1 / ",  "", NULL},
    {"Absolute_square ", "alpha", PRODUCT, {{"alpha", 0, NULL}},   "|",     "|^2", NULL},
    {"Chol_leaf ",       "A",     PRODUCT, {{"A", 0, NULL}},       "chol(", ")", NULL},
    {"Trinv_leaf ",      "A",     PRODUCT, .factor = {{"A", TRIANGLE | INVERTED, NULL}}},
    {"Ttmm_leaf ",       "A",     PRODUCT, .factor = {{"A", TRIANGLE | ADJOINT, NULL}, {"A", TRIANGLE, NULL}}},

    {"LU_nopiv_leaf ",   "A",     PRODUCT, {{"A", 0, NULL}}, "lu(",   ")", NULL},
    {"LU_piv_leaf ",     "A",     PRODUCT, {{"A", 0, NULL}}, "lu(",   ")", "p"},
    {"Amax ",            "index", PRODUCT, {{"x", 0, NULL}}, "amax(", ")", NULL},
    {"Apply_pivots ",    "A",     PRODUCT, .factor = {{"p", PERMUTATION, "trans"}, {"A", 0, NULL}}},
    {"Divide_by_pivot ", "x",     PRODUCT, .factor = {{"x", 0, NULL}, {"alpha", DIVISOR, NULL}}},

    {"QR_leaf QR_steps ", "A", PRODUCT, {{"A", 0, NULL}}, "qr(",     ")", "t"},
    {"Househ ",           "x", PRODUCT, {{"x", 0, NULL}}, "househ(", ")", "tau"},
    {"QR_apply_Q ",       "B", PRODUCT, .factor = {{"A", REFLECTORS, "trans"}, {"B", 0, NULL}}},
};

static const Choice constant_names[] = {
    {"left", FLAG_LEFT},                   {"right", FLAG_RIGHT},
    {"lower", FLAG_LOWER_TRIANGULAR},      {"upper", FLAG_UPPER_TRIANGULAR},
    {"no transpose", FLAG_NO_TRANSPOSE},   {"transpose", FLAG_TRANSPOSE},
    {"conjugate", FLAG_CONJ_NO_TRANSPOSE}, {"conjugate transpose", FLAG_CONJ_TRANSPOSE},
    {"no conjugate", FLAG_NO_CONJUGATE},   {"conjugate", FLAG_CONJUGATE},
    {"non-unit", FLAG_NONUNIT_DIAG},       {"unit", FLAG_UNIT_DIAG},
    {"zero diagonal", FLAG_ZERO_DIAG},     {0}};
/* clang-format on */

/* ---- Arguments ---- */

Call notation_call(const FLAG_Event *event)
{
    Call call = {.event = event};
    for (int j = 0; j < event->argument_count && call.count < MAX_VIEWS; j++)
        if (FLAG_Trace_argument(event, j)->matrix)
            call.operand[call.count++].view = FLAG_Trace_argument(event, j);
    return call;
}

static const FLAG_Argument *find_argument(const Call *call, const char *name)
{
    const FLAG_Argument *argument = NULL;
    for (int j = 0; name && (argument = FLAG_Trace_argument(call->event, j)); j++)
        if (strcmp(argument->name, name) == 0)
            break;
    return argument;
}

static int constant_of(const Call *call, const char *name)
{
    const FLAG_Argument *argument = find_argument(call, name);
    return argument ? argument->constant : 0;
}

static const Operand *operand_of(const Call *call, const FLAG_Argument *argument)
{
    for (int k = 0; k < call->count; k++)
        if (call->operand[k].view == argument)
            return &call->operand[k];
    return NULL;
}

static void print_argument(Text *text, const Call *call, const FLAG_Argument *argument)
{
    const Operand *operand = operand_of(call, argument);
    const char *word = choice_name(argument->constant, constant_names);
    if (operand || word)
        text_print(text, "%s", operand ? operand->name : word);
    else if (argument->constant)
        text_print(text, "%d", argument->constant);
    else if (argument->im != 0)
        text_print(text, "(%g%+gi)", argument->re, argument->im);
    else
        text_print(text, "%g", argument->re);
}

static bool is_value(const FLAG_Argument *scalar, double value)
{
    return !scalar->matrix && scalar->re == value && scalar->im == 0;
}

/* ---- Formulas ---- */

static bool applies(const Formula *formula, const Call *call)
{
    const char *name = strchrnul(call->event->name, '_');
    name += *name == '_';
    bool named = false;
    for (const char *at = formula->calls; *at; at = strchr(at, ' ') + 1)
        named |= strncmp(at, name, strlen(name)) == 0 && at[strlen(name)] == ' ';
    for (size_t k = 0; k < LENGTH(formula->factor) && formula->factor[k].argument; k++)
        named = named && find_argument(call, formula->factor[k].argument);
    return named && operand_of(call, find_argument(call, formula->output));
}

static const Formula *formula_of(const Call *call)
{
    for (const Formula *formula = formulas; formula < formulas + LENGTH(formulas); formula++)
        if (applies(formula, call))
            return formula;
    return NULL;
}

static unsigned modifiers_of(const Call *call, Factor factor)
{
    const int option = constant_of(call, factor.option);
    const Operand *operand = operand_of(call, find_argument(call, factor.argument));
    unsigned modifiers = factor.modifiers;
    if (option == FLAG_TRANSPOSE || option == FLAG_CONJ_TRANSPOSE)
        modifiers ^= TRANSPOSED;
    if (option == FLAG_CONJ_TRANSPOSE || option == FLAG_CONJ_NO_TRANSPOSE ||
        option == FLAG_CONJUGATE)
        modifiers ^= CONJUGATED;
    if ((modifiers & VECTOR) && operand && operand->is_row)
        modifiers ^= TRANSPOSED;
    const bool is_complex = call->is_complex && !(modifiers & PERMUTATION);
    return is_complex ? modifiers : modifiers & ~(unsigned)CONJUGATED;
}

/* As in FLAME, trilu and triuu are triangles with a unit diagonal. */
static void print_factor(Text *text, const Call *call, Factor factor)
{
    const unsigned modifiers = modifiers_of(call, factor);
    const bool conj = (modifiers & ADJOINT) == CONJUGATED;
    text_print(text, "%s%s", modifiers & DIVISOR ? "/ " : "", conj ? "conj(" : "");
    if (modifiers & TRIANGLE)
        text_print(text, "%s%s(",
                   constant_of(call, "uplo") == FLAG_UPPER_TRIANGULAR ? "triu" : "tril",
                   constant_of(call, "diag") == FLAG_UNIT_DIAG ? "u" : "");
    if (modifiers & (PERMUTATION | REFLECTORS))
        text_print(text, "%c(", modifiers & PERMUTATION ? 'P' : 'Q');
    print_argument(text, call, find_argument(call, factor.argument));
    if (modifiers & REFLECTORS) {
        text_print(text, ", ");
        print_argument(text, call, find_argument(call, "t"));
    }
    text_print(text, "%s%s", modifiers & (TRIANGLE | PERMUTATION | REFLECTORS) ? ")" : "",
               conj ? ")" : "");

    if (modifiers & (TRANSPOSED | INVERTED))
        text_print(text, "^%s%c", modifiers & INVERTED ? "-" : "",
                   !(modifiers & TRANSPOSED) ? '1'
                   : modifiers & CONJUGATED  ? 'H'
                                             : 'T');
}

/* The sign and the coefficient that open a term. A missing scalar is 1. */
static void print_coefficient(Text *text, const Call *call, const FLAG_Argument *scalar, bool first)
{
    FLAG_Argument size = scalar ? *scalar : (FLAG_Argument){.re = 1};
    const bool negative = !size.matrix && size.im == 0 && size.re < 0;
    size.re = negative ? -size.re : size.re;
    text_print(text, "%s", first ? (negative ? "-" : "") : (negative ? " - " : " + "));
    if (!is_value(&size, 1)) {
        print_argument(text, call, size.matrix ? scalar : &size);
        text_print(text, " ");
    }
}

static bool is_factor(const Formula *formula, const char *argument)
{
    for (size_t k = 0; k < LENGTH(formula->factor) && formula->factor[k].argument; k++)
        if (strcmp(formula->factor[k].argument, argument) == 0)
            return true;
    return false;
}

/* The formula for a vector that lies is the transpose of that for a column. */
static void print_formula(Text *text, const Call *call, const Formula *formula)
{
    const Operand *output = notation_output(call);
    const FLAG_Argument *beta = find_argument(call, "beta");
    const bool adds =
        (formula->shape == SUM || formula->shape == VECTOR_SUM) && !(beta && is_value(beta, 0));
    const bool lies = formula->shape >= VECTOR_SUM && output->is_row;
    const bool reversed = lies || constant_of(call, "side") == FLAG_RIGHT;

    const Operand *second = operand_of(call, find_argument(call, formula->second_output));
    text_print(text, "%s%s%s := ", output->name, second ? ", " : "", second ? second->name : "");
    if (adds) {
        print_coefficient(text, call, beta, true);
        text_print(text, "%s", output->name);
    }
    print_coefficient(text, call, is_factor(formula, "alpha") ? NULL : find_argument(call, "alpha"),
                      !adds);
    text_print(text, "%s", formula->before ? formula->before : "");
    for (int k = 0; k < 2 && formula->factor[k].argument; k++) {
        Factor factor = formula->factor[reversed ? 1 - k : k];
        factor.modifiers ^= lies ? TRANSPOSED : 0;
        text_print(text, "%s", k > 0 ? " " : "");
        print_factor(text, call, factor);
    }
    text_print(text, "%s", formula->after ? formula->after : "");
}

void notation_print(Text *text, const Call *call)
{
    const Formula *formula = formula_of(call);
    if (formula) {
        print_formula(text, call, formula);
        return;
    }
    text_print(text, "%s(", call->event->name);
    for (int j = 0; j < call->event->argument_count; j++) {
        const FLAG_Argument *argument = FLAG_Trace_argument(call->event, j);
        const Operand *operand = operand_of(call, argument);
        text_print(text, "%s", j > 0 ? ", " : "");
        if (!argument->constant && !(operand && strcmp(operand->name, argument->name) == 0))
            text_print(text, "%s = ", argument->name);
        print_argument(text, call, argument);
    }
    text_print(text, ")");
}

bool notation_has_formula(const Call *call)
{
    return formula_of(call);
}

/* The headers name a call's output by the first of these names that it has. */
const Operand *notation_output(const Call *call)
{
    static const char *const outputs[] = {"norm", "sum", "index", "X", "C", "B", "A"};
    const Formula *formula = formula_of(call);
    const Operand *output = formula ? operand_of(call, find_argument(call, formula->output)) : NULL;
    for (size_t k = 0; !output && k < LENGTH(outputs); k++)
        output = operand_of(call, find_argument(call, outputs[k]));
    return output ? output : &call->operand[call->count - 1];
}
