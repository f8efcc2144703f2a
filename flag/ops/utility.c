/* Filling, reshaping and measuring matrices. */
#include <math.h>

#include "core/constant.h"
#include "core/context.h"
#include "core/operand.h"
#include "core/random.h"
#include "object/band.h"
#include "schedule/submit.h"

static FLAG_Error fill(flag_call *call, double value, flag_view a, flag_region region)
{
    return flag_submit_update(call, OP_FILL, flag_value(value), a, region);
}

static FLAG_Error make_diagonal_real(flag_call *call, flag_view a)
{
    if (!flag_type_is_complex(a.type))
        return call->error;
    return flag_submit(call, (flag_op){.kind = OP_REAL_PART, .c = flag_diagonal(a)});
}

/* The triangle that `uplo` leaves out. */
static flag_region beyond(flag_call *call, FLAG_Uplo uplo)
{
    return flag_triangle(call, uplo) == REGION_LOWER ? REGION_STRICTLY_UPPER
                                                     : REGION_STRICTLY_LOWER;
}

FLAG_Error FLAG_Set(FLAG_Obj alpha, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_band_or_dense(&call, "A", A, true);
    const flag_scalar value = flag_coefficient(&call, "alpha", alpha);
    return flag_submit_within(&call, (flag_op){.kind = OP_FILL, .alpha = value, .c = a.whole}, a);
}

FLAG_Error FLAG_Setr(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_array(&call, "A", A);
    const flag_scalar value = flag_coefficient(&call, "alpha", alpha);
    return flag_submit_update(&call, OP_FILL, value, a,
                              flag_region_transposed(beyond(&call, uplo)));
}

FLAG_Error FLAG_Set_to_identity(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_band_or_dense(&call, "A", A, true);
    flag_submit_within(&call, (flag_op){.kind = OP_FILL, .alpha = flag_value(0.0), .c = a.whole},
                       a);
    return fill(&call, 1.0, flag_diagonal(a.whole), REGION_ALL);
}

FLAG_Error FLAG_Shift_diag(FLAG_Conj conj, FLAG_Obj sigma, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_band_or_dense(&call, "A", A, false).whole;
    const flag_scalar shift =
        flag_conj_scalar(&call, conj, flag_coefficient(&call, "sigma", sigma));
    return flag_submit_update(&call, OP_SHIFT, shift, flag_diagonal(a), REGION_ALL);
}

FLAG_Error FLAG_Triangularize(FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_array(&call, "A", A);
    FLAG_CHECK_CONSTANT(&call, diag, FLAG_NONUNIT_DIAG, FLAG_ZERO_DIAG);
    fill(&call, 0.0, a, beyond(&call, uplo));
    if (diag != FLAG_NONUNIT_DIAG)
        fill(&call, diag == FLAG_UNIT_DIAG ? 1.0 : 0.0, flag_diagonal(a), REGION_ALL);
    return call.error;
}

static FLAG_Error mirror(const char *name, bool hermitian, FLAG_Uplo uplo, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    flag_op op = {.kind = OP_COPY, .c = flag_array(&call, "A", A), .mirrored = true};
    op.a = flag_conj_if(hermitian, flag_transposed(op.c));
    op.region = beyond(&call, uplo);
    flag_check_square(&call, op.c);
    flag_submit(&call, op);
    return hermitian ? make_diagonal_real(&call, op.c) : call.error;
}

FLAG_Error FLAG_Symmetrize(FLAG_Uplo uplo, FLAG_Obj A)
{
    return mirror(__func__, false, uplo, A);
}

FLAG_Error FLAG_Hermitianize(FLAG_Uplo uplo, FLAG_Obj A)
{
    return mirror(__func__, true, uplo, A);
}

FLAG_Error FLAG_Transpose(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_array(&call, "A", A);
    flag_check_square(&call, a);
    return flag_submit(&call, (flag_op){.kind = OP_SWAP,
                                        .a = flag_transposed(a),
                                        .c = a,
                                        .region = REGION_STRICTLY_LOWER,
                                        .mirrored = true});
}

FLAG_Error FLAG_Conjugate(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    if (!flag_type_is_complex(a.type))
        return call.error;
    return flag_submit(&call, (flag_op){.kind = OP_COPY, .a = flag_conj_if(true, a), .c = a});
}

FLAG_Error FLAG_Norm1(FLAG_Obj A, FLAG_Obj norm)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_norm(&call, OP_NORM1, flag_matrix(&call, "A", A), norm);
}

FLAG_Error FLAG_Norm_inf(FLAG_Obj A, FLAG_Obj norm)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_norm(&call, OP_NORM1, flag_transposed(flag_matrix(&call, "A", A)), norm);
}

FLAG_Error FLAG_Norm_frob(FLAG_Obj A, FLAG_Obj norm)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_norm(&call, OP_NORM_FROB, flag_matrix(&call, "A", A), norm);
}

FLAG_Error FLAG_Max_abs_value(FLAG_Obj A, FLAG_Obj norm)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_norm(&call, OP_MAX_ABS, flag_matrix(&call, "A", A), norm);
}

static FLAG_Error randomize(flag_call *call, flag_view a, flag_region region)
{
    if (!flag_ok(call))
        return call->error;
    FLAG_Context *context = call->context;
    const uint64_t seed =
        flag_random_bits(flag_random_bits(context->seed, 0), context->random_matrices++);
    return flag_submit(call, (flag_op){.kind = OP_RANDOM, .c = a, .region = region, .seed = seed});
}

FLAG_Error FLAG_Random_matrix(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    return randomize(&call, flag_matrix(&call, "A", A), REGION_ALL);
}

/* The eigenvalues of the random part lie within 1.7 sqrt(n) of zero. A shift by n would be as
   safe, but would shrink the updates of a factorization until a residual could not tell a wrong
   one from a right one. */
FLAG_Error FLAG_Random_spd_matrix(FLAG_Uplo uplo, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    randomize(&call, a, flag_triangle(&call, uplo));
    make_diagonal_real(&call, a);
    const flag_scalar shift = flag_value(ceil(2.0 * sqrt((double)a.m)) + 4.0);
    return flag_submit_update(&call, OP_SHIFT, shift, flag_diagonal(a), REGION_ALL);
}
