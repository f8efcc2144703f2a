#include "operation.h"

#include "formula.h"

/* ---- Variants ---- */

/* The case for `count` operands passes one for each parameter. */
/* clang-format off */
#define CALL(count, ...) \
    case count: \
        if (variant->kind == FLAG_BLOCKED) \
            return ((FLAG_Error (*)(__VA_ARGS__, FLAG_Dim))variant->function)(FIRST_##count, nb); \
        return ((FLAG_Error (*)(__VA_ARGS__))variant->function)(FIRST_##count);
#define FIRST_1  x[0]
#define FIRST_2  FIRST_1, x[1]
#define FIRST_3  FIRST_2, x[2]
#define FIRST_4  FIRST_3, x[3]
#define FIRST_5  FIRST_4, x[4]
#define FIRST_6  FIRST_5, x[5]
#define FIRST_7  FIRST_6, x[6]
#define FIRST_8  FIRST_7, x[7]
#define FIRST_9  FIRST_8, x[8]
#define FIRST_10 FIRST_9, x[9]
#define FIRST_11 FIRST_10, x[10]
#define FIRST_12 FIRST_11, x[11]
#define FIRST_13 FIRST_12, x[12]
#define FIRST_14 FIRST_13, x[13]
#define FIRST_15 FIRST_14, x[14]
#define FIRST_16 FIRST_15, x[15]
/* clang-format on */

FLAG_Error variant_call(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb)
{
    const FLAG_Obj *const x = operands;
    switch (variant->operands) {
        FLAG_EACH_COUNT(CALL, FLAG_Obj)
    default:
        refuse("%s has no variant's signature", variant->name);
    }
}

void variant_print_signature(Text *text, const Operation *operation, const char *name,
                             FLAG_Variant_kind kind)
{
    text_print(text, "FLAG_Error %s(", name);
    for (int k = 0; operation->operands[k].name; k++)
        text_print(text, "%sFLAG_Obj %s", k > 0 ? ", " : "", operation->operands[k].name);
    text_print(text, "%s)", kind == FLAG_BLOCKED ? ", FLAG_Dim nb" : "");
}

void variant_print_signatures(Text *text, const Operation *operation, const char *name)
{
    for (FLAG_Variant_kind kind = FLAG_BLOCKED; kind <= FLAG_UNBLOCKED; kind++) {
        text_print(text, "\n    ");
        variant_print_signature(text, operation, name, kind);
    }
}

bool variant_takes_threads(const Variant *variant)
{
    return variant->function == (void (*)(void))FLAG_QR_streams;
}

/* ---- Sizes ---- */

int sizes_find(const Sizes *sizes, const char *name)
{
    for (int k = 0; k < sizes->count; k++)
        if (strcmp(sizes->name[k], name) == 0)
            return k;
    return -1;
}

static double note_size(void *context, const char *name)
{
    Sizes *sizes = context;
    if (sizes_find(sizes, name) >= 0)
        return 0;
    if (sizes->count == MAX_SIZES || strlen(name) >= SIZE_NAME_BYTES)
        return NAN;
    snprintf(sizes->name[sizes->count++], SIZE_NAME_BYTES, "%s", name);
    return 0;
}

Sizes operation_sizes(const Operation *operation)
{
    Sizes sizes = {0};
    for (const FLAG_Operand *operand = operation->operands; operand->name; operand++) {
        const char *const formulas[] = {operand->rows, operand->columns};
        for (size_t k = 0; k < LENGTH(formulas) && !sizes.fault; k++)
            if (isnan(formula_value(formulas[k], note_size, &sizes)))
                sizes.fault = formulas[k];
    }
    return sizes;
}

FLAG_Dim *shape_size(const Operation *operation, Shape *shape, const char *name)
{
    if (strcmp(name, "m") == 0)
        return &shape->m;
    if (strcmp(name, "n") == 0)
        return &shape->n;
    const Sizes sizes = operation_sizes(operation);
    const int place = sizes_find(&sizes, name);
    if (place < 0)
        refuse("%s has no size %s", operation->name, name);
    return &shape->more[place];
}

void shape_settle(const Operation *operation, Shape *shape)
{
    const Sizes sizes = operation_sizes(operation);
    if (sizes_find(&sizes, "m") < 0)
        shape->m = shape->n;
    else if (sizes_find(&sizes, "n") < 0)
        shape->n = shape->m;
}

typedef struct Setting {
    const Operation *operation;
    Shape shape;
} Setting;

static double size_in(void *context, const char *name)
{
    Setting *setting = context;
    return (double)*shape_size(setting->operation, &setting->shape, name);
}

/* A size beyond all memory is cut to one that is still refused as too large. */
static FLAG_Dim extent(const char *formula, Setting *setting)
{
    return (FLAG_Dim)fmax(0, fmin(formula_value(formula, size_in, setting), 0x1p62));
}

/* ---- Operands ---- */

Shape operand_shape(const Operation *operation, int k, Shape shape)
{
    Setting setting = {operation, shape};
    shape.m = extent(operation->operands[k].rows, &setting);
    shape.n = extent(operation->operands[k].columns, &setting);
    return shape;
}

bool operand_follows_uplo(const FLAG_Operand *operand)
{
    return operand_uplo(operand) == FLAG_LOWER_TRIANGULAR &&
           strcmp(operand->rows, operand->columns) == 0;
}

FLAG_Datatype operand_datatype(const FLAG_Operand *operand, FLAG_Datatype type)
{
    if (operand->elements == FLAG_SCALARS)
        return type;
    if (operand->elements == FLAG_INTEGERS)
        return FLAG_INT;
    const bool is_single = type == FLAG_FLOAT || type == FLAG_COMPLEX;
    if (operand->elements == FLAG_COMPLEXES)
        return is_single ? FLAG_COMPLEX : FLAG_DOUBLE_COMPLEX;
    return is_single ? FLAG_FLOAT : FLAG_DOUBLE;
}

/* ---- Operations ---- */

int operation_operand_count(const Operation *operation)
{
    int count = 0;
    while (operation->operands[count].name)
        count++;
    return count;
}

bool operation_is_square(const Operation *operation)
{
    const Sizes sizes = operation_sizes(operation);
    return sizes_find(&sizes, "m") < 0 || sizes_find(&sizes, "n") < 0;
}

bool operation_is_factorization(const Operation *operation)
{
    const FLAG_Operand *first = operation->operands;
    for (const FLAG_Operand *operand = first + 1; operand->name; operand++)
        if (operand_is_read(operand))
            return false;
    return first->access == FLAG_IN_OUT && operation_sizes(operation).count == 2;
}

bool operation_has_uplo(const Operation *operation)
{
    for (const FLAG_Operand *operand = operation->operands; operand->name; operand++)
        if (operand_follows_uplo(operand))
            return true;
    return false;
}

/* A name of NULL stands for any. */
static bool has_result(const Operation *operation, const char *name, FLAG_Elements elements)
{
    for (const FLAG_Operand *operand = operation->operands; operand->name; operand++)
        if (operand_is_result(operand) && operand->elements == elements &&
            (!name || strcmp(operand->name, name) == 0))
            return true;
    return false;
}

bool operation_has_pivots(const Operation *operation)
{
    return has_result(operation, "p", FLAG_INTEGERS);
}

bool operation_is_lu(const Operation *operation)
{
    return operation_builtin(operation)->bare && operation_has_pivots(operation);
}

bool operation_reads_pivots(const Operation *operation)
{
    for (const FLAG_Operand *operand = operation->operands; operand->name; operand++)
        if (operand_is_read(operand) && operand->elements == FLAG_INTEGERS &&
            strcmp(operand->name, "p") == 0)
            return true;
    return false;
}

bool operation_has_reflectors(const Operation *operation)
{
    return operation_builtin(operation)->bare && has_result(operation, "t", FLAG_SCALARS);
}

bool operation_is_unique(const Operation *operation)
{
    return !operation->not_unique && !has_result(operation, NULL, FLAG_INTEGERS);
}

bool operation_takes(const Operation *operation, Shape shape)
{
    return !operation->condition ||
           formula_truth(operation->condition, size_in, &(Setting){operation, shape}) == 1;
}

bool operation_takes_type(const Operation *operation, FLAG_Datatype type)
{
    return !operation->real_only || type == FLAG_FLOAT || type == FLAG_DOUBLE;
}

bool operation_takes_batches(const Operation *operation)
{
    const Builtin *builtin = operation_builtin(operation);
    return builtin->bare ? builtin->batch_residual != NULL : !operation_is_banded(operation);
}
