/* What the commands ask of an operation. All that they know of it is in its description, which
   <flag/operation.h> explains, so it need not be one of those in operations/catalog.h. */
#ifndef DRIVERS_OPERATION_H
#define DRIVERS_OPERATION_H

#include "core/list.h"
#include "core/program.h"
#include "core/text.h"
#include "problem.h"

/* ---- Variants ---- */

typedef FLAG_Variant Variant;

/* Make a Variant of the algorithm that users call, and of a line in variants/variants.h. */
/* clang-format off */
#define DEFAULT(f) {.name = "default", FLAG_FUNCTION(f), .kind = FLAG_DEFAULT}
#define VARIANT_OF(KIND, is_tall, word, program, operands, f) \
    {word, FLAG_FUNCTION(f), .kind = (KIND), .driver = #program, .tall = (is_tall)},
#define BLK(...)      VARIANT_OF(FLAG_BLOCKED, false, __VA_ARGS__)
#define UNB(...)      VARIANT_OF(FLAG_UNBLOCKED, false, __VA_ARGS__)
#define TALL_BLK(...) VARIANT_OF(FLAG_BLOCKED, true, __VA_ARGS__)
#define TALL_UNB(...) VARIANT_OF(FLAG_UNBLOCKED, true, __VA_ARGS__)
/* clang-format on */

/* All but the default. */
#define FOR_EACH_VARIANT(variant, operation)                                                       \
    for (const Variant *(variant) =                                                                \
             (operation)->variants + ((operation)->variants->kind == FLAG_DEFAULT);                \
         (variant)->name; (variant)++)

static inline const Variant *operation_reference(const Operation *operation)
{
    return operation->variants;
}

/* Calls its function, not its adapter. An unblocked one ignores nb. */
FLAG_Error variant_call(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb);

/* Append the signature that a variant with this name has, and both kinds', each on a new line. */
void variant_print_signature(Text *text, const Operation *operation, const char *name,
                             FLAG_Variant_kind kind);
void variant_print_signatures(Text *text, const Operation *operation, const char *name);

/* Whether FLAG_Set_thread_block shapes its kernels. */
bool variant_takes_threads(const Variant *variant);

/* ---- Operands ---- */

static inline bool operand_is_read(const FLAG_Operand *operand)
{
    return operand->access != FLAG_OUT && operand->access != FLAG_WORK;
}

static inline bool operand_is_result(const FLAG_Operand *operand)
{
    return operand->access == FLAG_OUT || operand->access == FLAG_IN_OUT;
}

/* The triangle that a variant may touch, or 0 for a general matrix. */
static inline FLAG_Uplo structure_uplo(FLAG_Structure structure)
{
    return structure == FLAG_GENERAL ? 0
           : structure == FLAG_UPPER ? FLAG_UPPER_TRIANGULAR
                                     : FLAG_LOWER_TRIANGULAR;
}

static inline bool structure_is_mirrored(FLAG_Structure structure)
{
    return structure == FLAG_SYMMETRIC || structure == FLAG_HERMITIAN;
}

static inline FLAG_Uplo operand_uplo(const FLAG_Operand *operand)
{
    return structure_uplo(operand->structure);
}

/* Whether --uplo upper stores it transposed. */
bool operand_follows_uplo(const FLAG_Operand *operand);

FLAG_Datatype operand_datatype(const FLAG_Operand *operand, FLAG_Datatype type);

/* That of operand k, in a problem of that shape. */
Shape operand_shape(const Operation *operation, int k, Shape shape);

/* ---- Operations ---- */

/* Where its peer is found: by its name, as cuBLAS's form of a building block, or nowhere. */
typedef enum PeerKind { PEER_BY_NAME, PEER_CUBLAS, PEER_NONE } PeerKind;

/* The shapes that users bring, for the benchmark's random cases: any, more rows than columns, a
   size k that counts right-hand sides and is usually 1, operands that are all vectors, or a size k
   that counts the diagonals of a band. */
typedef enum Proportions {
    ANY_SHAPE,
    TALL_SHAPE,
    FEW_RIGHT_SIDES,
    LONG_VECTORS,
    NARROW_BAND
} Proportions;

/* That last k, where it is not given. */
static inline FLAG_Dim narrow_width(FLAG_Dim n)
{
    enum { USUAL = 32, SHARE = 4 };
    return n < SHARE ? 1 : n / SHARE < USUAL ? n / SHARE : USUAL;
}

/* What the program knows of an operation besides its description. */
typedef struct FLAG_Builtin {
    const char *path; /* of the user's file that describes it */

    /* Its functions get the operands as they are stored, without copies. `randomize` fills all of
       the inputs, and `residual` spares them. */
    bool bare;

    bool solves;      /* it has the operands A, b and x, and x starts as b, as LAPACK wants it */
    bool iterates;    /* a run leaves the number of its steps in the operand `steps` */
    bool may_miss;    /* a form of its peer may miss the accuracy, and then does not compete */
    bool no_leaves;   /* its variants factor no block, so the strategies are all alike */
    bool tunes_apart; /* its call runs none of its variants, so each is tuned as a user's is */
    PeerKind peer;
    Proportions proportions;

    /* Its peers cannot take a matrix by rows as the transposed problem. */
    bool needs_columns;

    /* They can take interleaved members. */
    bool takes_interleaved;

    /* It finds eigenvalues or singular values. The benchmark has other sizes for those, and allows
       them the memory of their peers. */
    bool spectral;

    /* The call for --uplo upper, where a result fills both triangles, so that a transposed view
       would be another problem. It gets the operands as they are. */
    FLAG_Error (*on_upper)(const FLAG_Obj *operands);

    /* For a band, the operation on dense matrices that --compare sets beside it, or NULL. */
    const Operation *dense;

    /* Where the GPU's libraries have no routine, as for a batch, the peer is that of this
       operation, on the operands of the same names. It has no stand-in if this is NULL. */
    const Operation *stand_in;

    /* Makes the other inputs of a bare operation, such as b, for an A from a file. */
    void (*complete)(const FLAG_Obj *in);

    /* The worst residual among the members of a batch, whose result it keeps. With it,
       `randomize` gets a batch whole too. A bare operation takes no batches without it. */
    double (*batch_residual)(const FLAG_Obj *in, const FLAG_Obj *out);

    /* The numerical failure that a zero pivot causes in its column, or FLAG_SUCCESS. */
    FLAG_Error zero_pivot;
} Builtin;

static inline const Builtin *operation_builtin(const Operation *operation)
{
    static const Builtin nothing;
    return operation->builtin ? operation->builtin : &nothing;
}

/* NULL for a built-in operation. */
static inline const char *operation_path(const Operation *operation)
{
    return operation_builtin(operation)->path;
}

static inline bool operation_is_builtin(const Operation *operation)
{
    return !operation_path(operation);
}

/* These three are about its first operand. */
static inline bool operation_is_banded(const Operation *operation)
{
    return operation->operands->band;
}

static inline bool operation_is_triangular(const Operation *operation)
{
    return operand_uplo(operation->operands) == FLAG_LOWER_TRIANGULAR;
}

static inline bool operation_has_rectangle(const Operation *operation)
{
    const FLAG_Operand *first = operation->operands;
    return strcmp(first->rows, "m") == 0 && strcmp(first->columns, "n") == 0;
}

int operation_operand_count(const Operation *operation);

/* Whether it lacks one of the sizes m and n, or both. */
bool operation_is_square(const Operation *operation);

/* Whether it overwrites one m x n matrix, and reads nothing else. Textbooks derive such loops for m
 * = n. Where operands must conform, sizes that differ are the rule. */
bool operation_is_factorization(const Operation *operation);

bool operation_has_uplo(const Operation *operation);       /* whether --uplo applies */
bool operation_has_pivots(const Operation *operation);     /* a result p of integers */
bool operation_is_lu(const Operation *operation);          /* a bare one with such a result */
bool operation_reads_pivots(const Operation *operation);   /* an input p of integers */
bool operation_has_reflectors(const Operation *operation); /* a bare one with a result t */

/* Whether a result must agree with the reference's element by element. */
bool operation_is_unique(const Operation *operation);

bool operation_takes(const Operation *operation, Shape shape); /* by its condition */
bool operation_takes_type(const Operation *operation, FLAG_Datatype type);
bool operation_takes_batches(const Operation *operation);

/* ---- Sizes ---- */

enum { SIZE_NAME_BYTES = 32 };

/* In the order of their first use. */
typedef struct Sizes {
    int count;
    char name[MAX_SIZES][SIZE_NAME_BYTES];
    const char *fault; /* the first formula that is none, or that has a size too many, or NULL */
} Sizes;

Sizes operation_sizes(const Operation *operation);

/* The place of a name among them, or -1. */
int sizes_find(const Sizes *sizes, const char *name);

/* Where a shape keeps one of the operation's sizes. */
FLAG_Dim *shape_size(const Operation *operation, Shape *shape, const char *name);

/* If the operation has only one of m and n, gives the other its value. */
void shape_settle(const Operation *operation, Shape *shape);

/* ---- Problems ---- */

/* The size, the width of a band and the block size that are timed when none is given, as the values
 * of options. They depend on the backend. */
const char *problem_default_size(void);
const char *problem_default_width(void);
const char *problem_default_block_size(void);

/* A problem that takes `input` over as its first operand, whose shape must fit. */
Problem problem_create(const Operation *operation, Shape shape, FLAG_Obj input);

/* A problem with random inputs, which are the same whatever ran before. */
Problem problem_create_random(const Operation *operation, FLAG_Datatype type, Shape shape);

/* Moves a band's A, which starts in band storage. Does nothing to a dense one. */
void problem_set_storage(Problem *problem, Storage storage);

/* With the upper triangle, variants get transposed views of the operands that have a lower one. */
void problem_set_uplo(Problem *problem, FLAG_Uplo uplo);

/* That of another operation, which shares the operands of the same names. It is not to be freed. */
Problem problem_as(const Problem *problem, const Operation *operation);

Storage problem_storage(const Problem *problem);

/* problem->nb, or the largest block that its band has room for. */
FLAG_Dim problem_block_size(const Problem *problem);

/* Gives the problem the random inputs of that seed. */
void problem_randomize(const Problem *problem, uint64_t seed);

/* The view of a band that holds a result: one half of it, or all of it with its fill. */
FLAG_Obj problem_band_result(const Problem *problem);

/* No pivot has this value. */
enum { UNWRITTEN_PIVOT = -12345 };

/* Each operand := its input. An output gets NaN, or that value, so that no run gets credit for the
   results of an earlier one. */
void problem_reset(const Problem *problem);

/* Operand k as a variant gets it. */
FLAG_Obj problem_view(const Problem *problem, int k);

/* Runs a variant on the operands, and waits for it. */
FLAG_Error problem_run(const Problem *problem, const Variant *variant);

/* The scaled residual of that result, which it may overwrite. The worst, for a batch. */
double problem_residual(const Problem *problem);

/* The place of a result that holds a NaN, or -1. Not for a batch. */
int problem_result_with_nan(const Problem *problem);

/* The real floating-point operations that a run spends. */
double problem_flops(const Problem *problem);

void problem_free(Problem *problem);

#endif
