/* From a pencil to one matrix, by the Cholesky factor L of its B. */

#include "catalog.h"
#include "measure/matrix.h"
#include "measure/products.h"
#include "measure/residual.h"

/* clang-format off */
#define PENCIL HERMITIAN("A", FLAG_IN_OUT), {"L", "n", "n", FLAG_IN, .structure = FLAG_LOWER}

#define CHECKED_BY(of) \
    .residual = (of), \
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE, .batch_residual = (of)}
/* clang-format on */

static void randomize(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[1]);
    require(FLAG_Chol(FLAG_LOWER_TRIANGULAR, in[1]));
}

/* C = op(L) A op(L)^H. Overwrites A and L. */
static double of_congruence(bool adjoint, FLAG_Obj L, FLAG_Obj A, FLAG_Obj C)
{
    const FLAG_Kernels kernels = residual_use_cublas();
    require(FLAG_Trmm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR,
                      adjoint ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                      FLAG_ONE, L, A));
    FLAG_Set_kernels(kernels);
    if (adjoint)
        require(FLAG_Conjugate(L));
    return residual_of_products(&(Product){adjoint ? FLAG_Obj_transposed(L) : L, A}, 1, NULL, C);
}

/* ---- With the inverse ---- */

static FLAG_Error with_inverse(FLAG_Obj A, FLAG_Obj L)
{
    return FLAG_Eig_gest(FLAG_INVERSE, FLAG_LOWER_TRIANGULAR, A, L);
}

static double residual_with(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return of_congruence(false, in[1], out[0], in[0]);
}

const Operation eig_gest_operation = {
    .name = "eig-gest",
    .summary = "reduction of A x = lambda B x to standard form, A := inv(L) A inv(L)^H",
    .operands = {PENCIL},
    .flops = cube_of,
    .randomize = randomize,
    .variants = {DEFAULT(with_inverse), EIG_GEST_VARIANTS(BLK, UNB)},
    .goal = "A := inv(L) A inv(L)^H, in the lower triangle. The diagonal of L is real.",
    .blocked_hint =
        "FLAG_Eig_gest_diag(FLAG_INVERSE, A11, L11, W) does that to the diagonal block.",
    .unblocked_hint = "FLAG_Inv_scal divides the diagonal element alpha11 by lambda11, twice.",
    CHECKED_BY(residual_with),
};

/* ---- With none ---- */

static FLAG_Error without_inverse(FLAG_Obj A, FLAG_Obj L)
{
    return FLAG_Eig_gest(FLAG_NO_INVERSE, FLAG_LOWER_TRIANGULAR, A, L);
}

static double residual_without(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return of_congruence(true, in[1], in[0], out[0]);
}

const Operation eig_gest_no_inverse_operation = {
    .name = "eig-gest-noinv",
    .summary = "reduction of A B x = lambda x to standard form, A := L^H A L",
    .operands = {PENCIL},
    .flops = cube_of,
    .randomize = randomize,
    .variants = {DEFAULT(without_inverse), EIG_GEST_NOINV_VARIANTS(BLK, UNB)},
    .goal = "A := L^H A L, in the lower triangle. The diagonal of L is real.",
    .blocked_hint =
        "FLAG_Eig_gest_diag(FLAG_NO_INVERSE, A11, L11, W) does that to the diagonal block.",
    .unblocked_hint = "FLAG_Scal multiplies the diagonal element alpha11 by lambda11, twice.",
    CHECKED_BY(residual_without),
};
