#include "notation.h"

#include <string.h>

#include "core/list.h"
#include "view.h"

typedef enum Modifier {
    TRANSPOSED = 1,
    CONJUGATED = 2,
    ADJOINT = TRANSPOSED | CONJUGATED,
    INVERTED = 4,
    TRIANGLE = 8, /* the one that `uplo` names, or the lower one */
    VECTOR = 16,  /* counts as a column, whichever way it lies */
    DIVISOR = 32,
    PERMUTATION = 64, /* the one that the pivots make of rows */
    REFLECTORS = 128, /* their product, with the scalars in t */
    DIAGONAL = 256,   /* the matrix that has the vector on its diagonal */
    ELEMENTWISE = 512
} Modifier;

typedef struct Factor {
    const char *argument;
    unsigned modifiers;
    const char *option; /* the argument that may transpose or conjugate it */
} Factor;

typedef enum Shape {
    PRODUCT,      /* output := alpha factors */
    SUM,          /* output := beta output + alpha factors, where beta is 1 if the call has none */
    MIRRORED_SUM, /* with a second product, in which the arguments change places */
    VECTOR_SUM,   /* SUM and PRODUCT for an output that is a vector */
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
    {"Gemm Gemmt ", "C", SUM,     .factor = {{"A", 0, "transa"}, {"B", 0, "transb"}}},
    {"Symm Hemm ",  "C", SUM,     .factor = {{"A", 0, NULL},     {"B", 0, NULL}}},
    {"Syrk ",       "C", SUM,     .factor = {{"A", 0, "trans"},  {"A", TRANSPOSED, "trans"}}},
    {"Herk ",       "C", SUM,     .factor = {{"A", 0, "trans"},  {"A", ADJOINT, "trans"}}},
    {"Syr2k ",      "C", MIRRORED_SUM, .factor = {{"A", 0, "trans"},  {"B", TRANSPOSED, "trans"}}},
    {"Her2k ",      "C", MIRRORED_SUM, .factor = {{"A", 0, "trans"},  {"B", ADJOINT, "trans"}}},
    {"Trmm ",       "B", PRODUCT, .factor = {{"A", TRIANGLE, "trans"},            {"B", 0, NULL}}},
    {"Trsm ",       "B", PRODUCT, .factor = {{"A", TRIANGLE | INVERTED, "trans"}, {"B", 0, NULL}}},

    {"Gemv Gemvc ", "y", VECTOR_SUM,     .factor = {{"A", 0, "trans"}, {"x", VECTOR, "conjx"}}},
    {"Symv Hemv ",  "y", VECTOR_SUM,     .factor = {{"A", 0, NULL},    {"x", VECTOR, NULL}}},
    {"Trmv ",       "x", VECTOR_PRODUCT, .factor = {{"A", TRIANGLE, "trans"},            {"x", VECTOR, NULL}}},
    {"Trsv ",       "x", VECTOR_PRODUCT, .factor = {{"A", TRIANGLE | INVERTED, "trans"}, {"x", VECTOR, NULL}}},
    {"Ger Gerc ",   "A", SUM, .factor = {{"x", VECTOR, "conjx"}, {"y", VECTOR | TRANSPOSED, "conjy"}}},
    {"Syr ",        "A", SUM, .factor = {{"x", VECTOR, NULL},    {"x", VECTOR | TRANSPOSED, NULL}}},
    {"Her Herc ",   "A", SUM, .factor = {{"x", VECTOR, "conj"},  {"x", VECTOR | ADJOINT, "conj"}}},
    {"Syr2 ",       "A", MIRRORED_SUM, .factor = {{"x", VECTOR, NULL},    {"y", VECTOR | TRANSPOSED, NULL}}},
    {"Her2 ",       "A", MIRRORED_SUM, .factor = {{"x", VECTOR, NULL},    {"y", VECTOR | ADJOINT, NULL}}},

    {"Dot Dotc ",           "rho", PRODUCT, .factor = {{"x", VECTOR | TRANSPOSED, "conj"}, {"y", VECTOR, NULL}}},
    {"Dots Dotcs ",         "rho", SUM,     .factor = {{"x", VECTOR | TRANSPOSED, "conj"}, {"y", VECTOR, NULL}}},
    {"Axpy Axpyt ",         "B",   SUM,     .factor = {{"A", 0, "trans"}}},
    {"Copy Copyt ",         "B",   PRODUCT, .factor = {{"A", 0, "trans"}}},
    {"Copyr ",              "B",   PRODUCT, .factor = {{"A", TRIANGLE, NULL}}},
    {"Set ",                "A",   PRODUCT, .factor = {{"alpha", 0, NULL}}},
    {"Scal ",               "A",   PRODUCT, .factor = {{"A", 0, NULL}}},
    {"Scalc ",              "A",   PRODUCT, .factor = {{"alpha", 0, "conj"}, {"A", 0, NULL}}},
    {"Inv_scal Inv_scalc ", "A",   PRODUCT, .factor = {{"A", 0, NULL}, {"alpha", DIVISOR, "conj"}}},

    {"Apply_diag_matrix ",     "A", PRODUCT, .factor = {{"x", DIAGONAL, "conj"},            {"A", 0, NULL}}},
    {"Apply_inv_diag_matrix ", "A", PRODUCT, .factor = {{"x", DIAGONAL | INVERTED, "conj"}, {"A", 0, NULL}}},

    {"Shift_diag ",        "A", SUM,     .factor = {{"sigma", 0, "conj"}}, "", " I"},
    {"Scal_elemwise ",     "B", PRODUCT, .factor = {{"B", 0, NULL}, {"A", ELEMENTWISE, "trans"}}},
    {"Inv_scal_elemwise ", "B", PRODUCT, .factor = {{"B", 0, NULL}, {"A", ELEMENTWISE | DIVISOR, "trans"}}},
    {"Transpose ",         "A", PRODUCT, .factor = {{"A", TRANSPOSED, NULL}}},
    {"Conjugate ",         "A", PRODUCT, .factor = {{"A", CONJUGATED, NULL}}},
    {"Nrm2 ",           "norm", PRODUCT, .factor = {{"x", 0, NULL}}, "||", "||"},
    {"Trace ",         "trace", PRODUCT, .factor = {{"A", 0, NULL}}, "trace(", ")"},

    {"Symmetrize ",   "A", PRODUCT, .factor = {{"A", TRIANGLE, NULL}}, "symmetric(", ")"},
    {"Hermitianize ", "A", PRODUCT, .factor = {{"A", TRIANGLE, NULL}}, "hermitian(", ")"},

    {"Sqrt ",            "alpha", PRODUCT, {{"alpha", 0, NULL}},   "sqrt(", ")", .second_output = NULL},
    {"Invert ",          "alpha", PRODUCT, {{"alpha", 0, "conj"}}, "1 / ", "", .second_output = NULL},
    {"Absolute_square ", "alpha", PRODUCT, {{"alpha", 0, NULL}},   "|", "|^2", .second_output = NULL},
    {"Chol_leaf ",       "A",     PRODUCT, {{"A", 0, NULL}},       "chol(", ")", .second_output = NULL},
    {"Trinv_leaf ",      "A",     PRODUCT, .factor = {{"A", TRIANGLE | INVERTED, NULL}}},
    {"Ttmm_leaf ",       "A",     PRODUCT, .factor = {{"A", TRIANGLE | ADJOINT, NULL}, {"A", TRIANGLE, NULL}}},

    {"LU_nopiv_leaf ",   "A",     PRODUCT, {{"A", 0, NULL}}, "lu(", ")", .second_output = NULL},
    {"LU_piv_leaf ",     "A",     PRODUCT, {{"A", 0, NULL}}, "lu(", ")", .second_output = "p"},
    {"Amax ",            "index", PRODUCT, {{"x", 0, NULL}}, "amax(", ")", .second_output = NULL},
    {"Apply_pivots ",    "A",     PRODUCT, .factor = {{"p", PERMUTATION, "trans"}, {"A", 0, NULL}}},
    {"Divide_by_pivot ", "x",     PRODUCT, .factor = {{"x", 0, NULL}, {"alpha", DIVISOR, NULL}}},

    {"QR_leaf QR_steps ", "A", PRODUCT, {{"A", 0, NULL}}, "qr(", ")", .second_output = "t"},
    {"Househ Househ_explicit ", "x", PRODUCT, {{"x", 0, NULL}}, "househ(", ")", .second_output = "tau"},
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
            call.term[call.count++].view = FLAG_Trace_argument(event, j);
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

static const Term *term_of(const Call *call, const FLAG_Argument *argument)
{
    for (int k = 0; k < call->count; k++)
        if (call->term[k].view == argument)
            return &call->term[k];
    return NULL;
}

static void print_argument(Text *text, const Call *call, const FLAG_Argument *argument)
{
    const Term *term = term_of(call, argument);
    const char *word = choice_name(argument->constant, constant_names);
    if (term || word)
        text_print(text, "%s", term ? term->name : word);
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
    return named && term_of(call, find_argument(call, formula->output));
}

static const Formula *formula_of(const Call *call)
{
    for (const Formula *formula = formulas; formula < formulas + LENGTH(formulas); formula++)
        if (!call->is_refused && applies(formula, call))
            return formula;
    return NULL;
}

static unsigned modifiers_of(const Call *call, Factor factor)
{
    const int option = constant_of(call, factor.option);
    const Term *term = term_of(call, find_argument(call, factor.argument));
    unsigned modifiers = factor.modifiers;
    if (option == FLAG_TRANSPOSE || option == FLAG_CONJ_TRANSPOSE)
        modifiers ^= TRANSPOSED;
    if (option == FLAG_CONJ_TRANSPOSE || option == FLAG_CONJ_NO_TRANSPOSE ||
        option == FLAG_CONJUGATE)
        modifiers ^= CONJUGATED;
    if ((modifiers & VECTOR) && term && term->is_row)
        modifiers ^= TRANSPOSED;
    const bool is_complex = call->is_complex && !(modifiers & PERMUTATION);
    return is_complex ? modifiers : modifiers & ~(unsigned)CONJUGATED;
}

/* What stands before a factor. */
static const char *operator_of(unsigned modifiers)
{
    if (modifiers & ELEMENTWISE)
        return modifiers & DIVISOR ? "./ " : ".* ";
    return modifiers & DIVISOR ? "/ " : "";
}

/* As in FLAME, trilu and triuu are triangles with a unit diagonal. */
static void print_factor(Text *text, const Call *call, Factor factor)
{
    const unsigned modifiers = modifiers_of(call, factor);
    const bool conj = (modifiers & ADJOINT) == CONJUGATED;
    text_print(text, "%s%s", operator_of(modifiers), conj ? "conj(" : "");
    if (modifiers & TRIANGLE)
        text_print(text, "%s%s(",
                   constant_of(call, "uplo") == FLAG_UPPER_TRIANGULAR ? "triu" : "tril",
                   constant_of(call, "diag") == FLAG_UNIT_DIAG ? "u" : "");
    if (modifiers & (PERMUTATION | REFLECTORS))
        text_print(text, "%c(", modifiers & PERMUTATION ? 'P' : 'Q');
    const FLAG_Argument *argument = find_argument(call, factor.argument);
    const bool spread = modifiers & DIAGONAL && !argument->diagonal;
    text_print(text, "%s", spread ? "diag(" : "");
    print_argument(text, call, argument);
    if (modifiers & REFLECTORS) {
        text_print(text, ", ");
        print_argument(text, call, find_argument(call, "t"));
    }
    text_print(text, "%s%s", spread || modifiers & (TRIANGLE | PERMUTATION | REFLECTORS) ? ")" : "",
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

static void print_product(Text *text, const Call *call, const Formula *formula, bool lies,
                          bool mirrored)
{
    const bool reversed = lies || constant_of(call, "side") == FLAG_RIGHT;
    for (int k = 0; k < 2 && formula->factor[k].argument; k++) {
        const int place = reversed ? 1 - k : k;
        Factor factor = formula->factor[place];
        factor.argument = formula->factor[mirrored ? 1 - place : place].argument;
        factor.modifiers ^= lies ? TRANSPOSED : 0;
        text_print(text, "%s", k > 0 ? " " : "");
        print_factor(text, call, factor);
    }
}

/* The formula for a vector that lies is the transpose of that for a column. */
static void print_formula(Text *text, const Call *call, const Formula *formula)
{
    const Term *output = notation_output(call);
    const FLAG_Argument *beta = find_argument(call, "beta");
    const bool adds =
        formula->shape >= SUM && formula->shape <= VECTOR_SUM && !(beta && is_value(beta, 0));
    const bool lies = formula->shape >= VECTOR_SUM && output->is_row;

    const Term *second = term_of(call, find_argument(call, formula->second_output));
    text_print(text, "%s%s%s := ", output->name, second ? ", " : "", second ? second->name : "");
    if (adds) {
        print_coefficient(text, call, beta, true);
        text_print(text, "%s", output->name);
    }
    for (int mirror = 0; mirror <= (formula->shape == MIRRORED_SUM); mirror++) {
        print_coefficient(text, call,
                          is_factor(formula, "alpha") ? NULL : find_argument(call, "alpha"),
                          !adds && !mirror);
        text_print(text, "%s", formula->before ? formula->before : "");
        print_product(text, call, formula, lies, mirror);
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
        const Term *term = term_of(call, argument);
        text_print(text, "%s", j > 0 ? ", " : "");
        if (!argument->constant && !(term && strcmp(term->name, argument->name) == 0))
            text_print(text, "%s = ", argument->name);
        print_argument(text, call, argument);
    }
    text_print(text, ")");
}

bool notation_has_formula(const Call *call)
{
    return formula_of(call);
}

const Term *notation_empty_term(const Call *call)
{
    for (const Term *term = call->term; term < call->term + call->count; term++)
        if (view_is_empty(term->view))
            return term;
    return NULL;
}

/* The headers name a call's output by the first of these names that it has. */
const Term *notation_output(const Call *call)
{
    static const char *const outputs[] = {"norm",  "norms", "dots", "trace", "sum",
                                          "index", "X",     "C",    "B",     "A"};
    const Formula *formula = formula_of(call);
    const Term *output = formula ? term_of(call, find_argument(call, formula->output)) : NULL;
    for (size_t k = 0; !output && k < LENGTH(outputs); k++)
        output = term_of(call, find_argument(call, outputs[k]));
    return output ? output : &call->term[call->count - 1];
}

static bool is_named(const Call *call, const char *name)
{
    return strcmp(call->event->name, name) == 0;
}

bool notation_writes(const Call *call, const Term *term)
{
    const Formula *formula = formula_of(call);
    return term == notation_output(call) || is_named(call, "FLAG_Swap") ||
           is_named(call, "FLAG_LDL_panel") || strstr(call->event->name, "_panel_fused") ||
           (formula && term->view == find_argument(call, formula->second_output));
}

/* In the BLAS, `uplo` speaks of A unless the call has a C and no side. */
FLAG_Uplo notation_triangle(const Call *call, const Term *term)
{
    if ((is_named(call, "FLAG_LDL_panel") || is_named(call, "FLAG_Tridiag_panel_fused")) &&
        term->view == find_argument(call, "A"))
        return FLAG_LOWER_TRIANGULAR;
    if ((is_named(call, "FLAG_Sylv_leaf") && term->view != find_argument(call, "C")) ||
        is_named(call, "FLAG_Lyap_leaf"))
        return FLAG_UPPER_TRIANGULAR;
    const bool mirrors = is_named(call, "FLAG_Symmetrize") || is_named(call, "FLAG_Hermitianize");
    const char *name = find_argument(call, "C") && !find_argument(call, "side") ? "C" : "A";
    return formula_of(call) && !mirrors && term->view == find_argument(call, name)
               ? (FLAG_Uplo)constant_of(call, "uplo")
               : 0;
}

/* A leaf stands for the call that the user wrote, FLAG_Chol_diag or its like. */
void notation_print_name(Text *text, const FLAG_Event *call)
{
    const char *leaf = strstr(call->name, "_leaf");
    if (leaf && call->range && strcmp(call->range, FLAG_RANGE_DIAGONAL) == 0)
        text_print(text, "%.*s_%s", (int)(leaf - call->name), call->name,
                   strstr(call->name, "_piv_") || strstr(call->name, "_QR_") ? "panel" : "diag");
    else
        text_print(text, "%s", call->name);
}
