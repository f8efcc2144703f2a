/* The description of an operation and of its variants. All that the commands know of an operation
   is in its Operation, so it need not be one of those in operations/catalog.h. */
#ifndef DRIVERS_OPERATION_H
#define DRIVERS_OPERATION_H

#include "core/list.h"
#include "core/program.h"
#include "problem.h"

enum { MAX_OPERANDS = 3 };

typedef enum VariantKind { VARIANT_blk, VARIANT_unb, VARIANT_default } VariantKind;

typedef struct Variant {
    const char *name;   /* "blk_var3" or "streams" */
    const char *driver; /* "chol_blk_var3" */
    VariantKind kind;
    bool tall; /* it is meant for one tall matrix */
    union {    /* named by the kind and the operands, so that the compiler checks signatures */
        FLAG_Error (*blk_A)(FLAG_Obj A, FLAG_Dim nb);
        FLAG_Error (*unb_A)(FLAG_Obj A);
        FLAG_Error (*blk_A_p)(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb);
        FLAG_Error (*unb_A_t)(FLAG_Obj A, FLAG_Obj t);
        FLAG_Error (*blk_A_t)(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);
        FLAG_Error (*unb_A_p)(FLAG_Obj A, FLAG_Obj p);
    } function;
} Variant;

/* Make a Variant of a line in variants/variants.h. */
/* clang-format off */
#define VARIANT_OF(kind, tall, name, driver, operands, function) \
    {name, #driver, VARIANT_##kind, tall, {.kind##_##operands = (function)}},
#define BLK(...)      VARIANT_OF(blk, false, __VA_ARGS__)
#define UNB(...)      VARIANT_OF(unb, false, __VA_ARGS__)
#define TALL_BLK(...) VARIANT_OF(blk, true, __VA_ARGS__)
#define TALL_UNB(...) VARIANT_OF(unb, true, __VA_ARGS__)
#define VARIANTS(...) ((const Variant[]){__VA_ARGS__ {0}})
/* clang-format on */

typedef struct Operation {
    const char *name;
    const char *summary;
    bool square;
    bool banded;     /* its matrix is a band */
    bool triangular; /* it reads and writes one triangle, and its variants the lower one */
    bool pivots;     /* problem->p is part of the result */
    bool reflectors; /* so is problem->t */
    bool iterates;   /* a run leaves the number of its steps in the first element of problem->p */
    bool may_miss;   /* a form of its peer may miss the accuracy, and then does not compete */

    /* Up to one with a NULL name. NULL if the operation is composed of others. */
    const Variant *variants;

    /* What its entries in a tuning table are for, or 0 if it has none. */
    FLAG_Method method;

    /* For a band, the operation on dense matrices that --compare sets beside it, or NULL. */
    const struct Operation *dense;

    /* The floating-point operations on a real matrix. Those on a band are summed over its steps,
       each of which reaches some rows below the diagonal and some columns to its right. */
    double (*flops)(double m, double n);
    double (*step_flops)(double below, double right);

    /* Fills A with a random input. */
    void (*randomize)(FLAG_Obj A);

    /* Fills b with a right-hand side for A. NULL unless the operation solves a system, whose result
     * is problem->x. */
    void (*right_side)(FLAG_Obj A, FLAG_Obj b);

    /* Whether a matrix from a file is a valid input. If not, says why. */
    bool (*accepts)(FLAG_Obj A, const char *path);

    /* Overwrites problem->A with the result, and waits for it. */
    FLAG_Error (*run)(const Variant *variant, const Problem *problem);

    /* The scaled residual of that result, which it may overwrite. */
    double (*residual)(const Problem *problem);

    /* The worst among the members of a batch, whose result it keeps. NULL unless it takes those. */
    double (*batch_residual)(const Problem *problem);

    /* For users' variants. `flag new` writes the goal and the hints into their comments. */
    const char *operands[MAX_OPERANDS + 1];    /* their names, up to a NULL */
    const char *goal;                          /* NULL if the operation has no variants */
    const char *blocked_hint, *unblocked_hint; /* the call for the diagonal block */

    /* The numerical failure that a zero pivot causes in its column, or FLAG_SUCCESS. */
    FLAG_Error zero_pivot;
} Operation;

#define FOR_EACH_VARIANT(variant, operation)                                                       \
    for (const Variant *(variant) = (operation)->variants; (variant) && (variant)->name;           \
         (variant)++)

/* Stands for the algorithm that users call, such as FLAG_Chol. */
extern const Variant default_variant;

/* Whether FLAG_Set_thread_block shapes its kernels. */
bool variant_takes_threads(const Variant *variant);

/* For the member `accepts` of an operation that takes every matrix. */
bool operation_accepts_all(FLAG_Obj A, const char *path);

/* Runs a blocked or unblocked variant whose one operand is A. */
FLAG_Error variant_run_on(const Variant *variant, FLAG_Obj A, FLAG_Dim nb);

/* Runs a variant whose one operand is the problem's triangle. `algorithm` is the default. */
FLAG_Error variant_run_on_triangle(const Variant *variant, const Problem *problem,
                                   FLAG_Error (*algorithm)(FLAG_Uplo uplo, FLAG_Obj A));

/* The real floating-point operations that the operation spends on A. */
double operation_flops(const Operation *operation, FLAG_Obj A);

/* The size, the width of a band and the block size that are timed when none is given, as the values
 * of options. They depend on the backend. */
const char *problem_default_size(void);
const char *problem_default_width(void);
const char *problem_default_block_size(void);

/* A problem that takes `input` over. */
Problem problem_create(const Operation *operation, FLAG_Obj input);

/* A problem with a random input, which is the same whatever ran before. */
Problem problem_create_random(const Operation *operation, FLAG_Datatype type, Shape shape);

/* Moves a band's A, which starts in band storage. Does nothing to a dense one. */
void problem_set_storage(const Operation *operation, Problem *problem, Storage storage);

Storage problem_storage(const Problem *problem);
Shape problem_shape(const Problem *problem);

/* problem->nb, or the largest block that its band has room for. */
FLAG_Dim problem_block_size(const Problem *problem);

/* Gives the problem the random input of that seed. */
void problem_randomize(const Operation *operation, const Problem *problem, uint64_t seed);

/* A := the input. */
void problem_reset_matrix(const Problem *problem);

/* The view of a band that holds a result: one half of it, or all of it with its fill. */
FLAG_Obj problem_band_result(const Operation *operation, const Problem *problem);

/* No pivot has this value. */
enum { UNWRITTEN_PIVOT = -12345 };

/* Fills p with it and t with NaN, and starts x afresh, so that no run gets credit for the results
 * of an earlier one. */
void problem_reset_vectors(const Operation *operation, const Problem *problem);

/* Applies a residual for lower triangles to the problem's triangle. */
double problem_triangle_residual(const Problem *problem,
                                 double (*of_lower)(FLAG_Obj input, FLAG_Obj A, FLAG_Obj scratch));

void problem_free(Problem *problem);

#endif
