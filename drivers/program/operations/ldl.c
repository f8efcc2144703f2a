/* The factorization of an indefinite matrix. */

#include "callers.h"
#include "measure/ldl_residual.h"

static double flops(const FLAG_Obj *in)
{
    return chol_operation.flops(in);
}

static double hermitian_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_ldl(FLAG_CONJUGATE, in[0], out[0], out[1], out[2]);
}

static double symmetric_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_ldl(FLAG_NO_CONJUGATE, in[0], out[0], out[1], out[2]);
}

/* clang-format off */
#define FACTORS(kind) \
    .operands = {{"A", "n", "n", FLAG_IN_OUT, .structure = (kind), .becomes = FLAG_LOWER}, \
                 {"e", "n", "1", .access = FLAG_OUT}, \
                 {"p", "n", "1", FLAG_OUT, .elements = FLAG_INTEGERS}}, \
    .flops = flops

#define CHECKED_BY(of, ...) \
    .residual = (of), \
    .builtin = &(const Builtin){.no_leaves = true, .batch_residual = (of), __VA_ARGS__}

#define OBJECTS_hermitian_A_e_p   FLAG_Obj A, FLAG_Obj e, FLAG_Obj p
#define ARGUMENTS_hermitian_A_e_p FLAG_CONJUGATE, FLAG_BUNCH_KAUFMAN, A, e, p
#define OBJECTS_symmetric_A_e_p   OBJECTS_hermitian_A_e_p
#define ARGUMENTS_symmetric_A_e_p FLAG_NO_CONJUGATE, FLAG_BUNCH_KAUFMAN, A, e, p
#define OBJECTS_rook_A_e_p        OBJECTS_hermitian_A_e_p
#define ARGUMENTS_rook_A_e_p      FLAG_CONJUGATE, FLAG_ROOK, A, e, p

#define DESCRIBED_AS(product, conj, pivoting) \
    .goal = "Overwrites the lower triangle of A with L and the diagonal of D, e with the\n" \
            "subdiagonal of D, and p with the pivots, where P A P^T = " product ".", \
    .blocked_hint = HINT(conj, pivoting), .unblocked_hint = HINT(conj, pivoting)
#define HINT(conj, pivoting) \
    "FLAG_LDL_panel(" #conj ", " #pivoting ", A, e, p, L, W) factors the\n" \
    "next columns. L and W are workspace with the rows of ABR and a column more than\n" \
    "the step has. FLAG_Gemmt then updates A22 with their last rows."
/* clang-format on */

static FLAG_Error hermitian(FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    return FLAG_LDL(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, A, e, p);
}

LDL_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

const Operation ldl_operation = {
    .name = "ldl",
    .summary = "factorization of an indefinite Hermitian matrix, with Bunch-Kaufman pivoting",
    FACTORS(FLAG_HERMITIAN),
    .variants = {DEFAULT(hermitian), LDL_VARIANTS(CALLED_BLK, CALLED_UNB)},
    DESCRIBED_AS("L D L^H", FLAG_CONJUGATE, FLAG_BUNCH_KAUFMAN),
    CHECKED_BY(hermitian_residual, .stand_in = &lu_operation),
};

static FLAG_Error symmetric(FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    return FLAG_LDL(FLAG_LOWER_TRIANGULAR, FLAG_NO_CONJUGATE, A, e, p);
}

LDL_SYM_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

const Operation ldl_sym_operation = {
    .name = "ldl-sym",
    .summary = "the same for a symmetric matrix, which differs if it is complex",
    FACTORS(FLAG_SYMMETRIC),
    .variants = {DEFAULT(symmetric), LDL_SYM_VARIANTS(CALLED_BLK, CALLED_UNB)},
    DESCRIBED_AS("L D L^T", FLAG_NO_CONJUGATE, FLAG_BUNCH_KAUFMAN),
    CHECKED_BY(symmetric_residual, .stand_in = &lu_operation),
};

static FLAG_Error rook(FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    return FLAG_LDL_rook(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, A, e, p);
}

LDL_ROOK_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

const Operation ldl_rook_operation = {
    .name = "ldl-rook",
    .summary = "factorization of an indefinite Hermitian matrix, with rook pivoting",
    FACTORS(FLAG_HERMITIAN),
    .variants = {DEFAULT(rook), LDL_ROOK_VARIANTS(CALLED_BLK, CALLED_UNB)},
    DESCRIBED_AS("L D L^H", FLAG_CONJUGATE, FLAG_ROOK),
    CHECKED_BY(hermitian_residual, .peer = PEER_NONE),
};
