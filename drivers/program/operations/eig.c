/* The eigenvalues of a Hermitian matrix, with their vectors and without, and those of a pencil. The
   flops are the customary counts, whatever the method spends. */

#include "catalog.h"
#include "measure/matrix.h"
#include "measure/spectral.h"

/* clang-format off */
#define EIGENVALUES {"l", "n", "1", FLAG_OUT, .elements = FLAG_REALS}
/* clang-format on */

static void randomize(const FLAG_Obj *in)
{
    matrix_randomize_hermitian(in[0]);
}

/* ---- With vectors ---- */

static double flops(const FLAG_Obj *in)
{
    return 14 * cube_of(in) / 3;
}

static FLAG_Error eig(FLAG_Obj A, FLAG_Obj l)
{
    return FLAG_Hevd(FLAG_EVD_WITH_VECTORS, FLAG_LOWER_TRIANGULAR, A, l);
}

static FLAG_Error eig_upper(const FLAG_Obj *x)
{
    return FLAG_Hevd(FLAG_EVD_WITH_VECTORS, FLAG_UPPER_TRIANGULAR, x[0], x[1]);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_eigenvectors(in[0], NULL, out[1], out[0]);
}

const Operation eig_operation = {
    .name = "eig",
    .summary = "eigenvalues and eigenvectors of a Hermitian matrix",
    .operands = {HERMITIAN("A", FLAG_IN_OUT), EIGENVALUES},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(eig)},
    .not_unique = true,
    .builtin = &(const Builtin){SPECTRAL, .batch_residual = residual, .on_upper = eig_upper},
};

/* ---- Without ---- */

static double flops_values(const FLAG_Obj *in)
{
    return 4 * cube_of(in) / 3;
}

static FLAG_Error eig_values(FLAG_Obj A, FLAG_Obj l)
{
    return FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, FLAG_LOWER_TRIANGULAR, A, l);
}

static double residual_values(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_eigenvalues(in[0], out[1]);
}

const Operation eig_values_operation = {
    .name = "eig-values",
    .summary = "eigenvalues of a Hermitian matrix",
    .operands = {HERMITIAN("A", FLAG_IN_WORK), EIGENVALUES},
    .flops = flops_values,
    .randomize = randomize,
    .residual = residual_values,
    .variants = {DEFAULT(eig_values)},
    .builtin = &(const Builtin){SPECTRAL, .batch_residual = residual_values},
};

/* ---- A pencil ---- */

static double flops_general(const FLAG_Obj *in)
{
    return flops(in) + 7 * cube_of(in) / 3;
}

static void complete_general(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[2]);
}

static void randomize_general(const FLAG_Obj *in)
{
    randomize(in);
    complete_general(in);
}

static FLAG_Error eig_general(FLAG_Obj A, FLAG_Obj l, FLAG_Obj B)
{
    return FLAG_Hevd_general(FLAG_AX_LBX, FLAG_EVD_WITH_VECTORS, FLAG_LOWER_TRIANGULAR, A, B, l);
}

static FLAG_Error eig_general_upper(const FLAG_Obj *x)
{
    return FLAG_Hevd_general(FLAG_AX_LBX, FLAG_EVD_WITH_VECTORS, FLAG_UPPER_TRIANGULAR, x[0], x[2],
                             x[1]);
}

static double residual_general(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_eigenvectors(in[0], &in[2], out[1], out[0]);
}

const Operation eig_general_operation = {
    .name = "eig-general",
    .summary = "eigenvalues and eigenvectors of A x = lambda B x, for a positive definite B",
    .operands = {HERMITIAN("A", FLAG_IN_OUT), EIGENVALUES, HERMITIAN("B", FLAG_IN_WORK)},
    .flops = flops_general,
    .randomize = randomize_general,
    .residual = residual_general,
    .variants = {DEFAULT(eig_general)},
    .not_unique = true,
    .builtin = &(const Builtin){SPECTRAL, .batch_residual = residual_general,
                                .on_upper = eig_general_upper, .complete = complete_general},
};
