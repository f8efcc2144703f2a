#include "norm.h"

#include "chunk.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "readback.h"
#include "schedule/submit.h"

enum { STRIP_WIDTH = 512 };

/* How many epsilons of its norm a matrix may lie from its adjoint, and still be factored by
   Cholesky or LDL on request. */
static const double SKEW_OF_ROUNDING = 32.0;

typedef struct structure {
    enum { TRIANGULAR, SYMMETRIC, SKEW } kind;
    FLAG_Uplo uplo;
    FLAG_Diag diag;
    FLAG_Conj conj;
} structure;

/* W := the columns from j on of the matrix for which A stands. */
static void expand(structure s, FLAG_Obj A, FLAG_Dim j, FLAG_Obj W)
{
    const FLAG_Dim n = FLAG_Obj_length(W), b = FLAG_Obj_width(W);
    const FLAG_Obj rows = FLAG_Obj_view(A, j, 0, b, n);
    const FLAG_Trans turn = s.conj == FLAG_CONJUGATE ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE;
    FLAG_Copy(FLAG_Obj_view(A, 0, j, n, b), W);
    if (s.kind == SKEW) {
        FLAG_Axpyt(turn, FLAG_MINUS_ONE, rows, W);
        return;
    }

    const bool lower = s.uplo == FLAG_LOWER_TRIANGULAR;
    const FLAG_Dim first = lower ? 0 : j + b, count = lower ? j : n - first;
    const FLAG_Obj not_stored = FLAG_Obj_view(W, first, 0, count, b);
    const FLAG_Obj on_diagonal = FLAG_Obj_view(W, j, 0, b, b);
    if (s.kind == SYMMETRIC) {
        (s.conj == FLAG_CONJUGATE ? FLAG_Hermitianize : FLAG_Symmetrize)(s.uplo, on_diagonal);
        FLAG_Copyt(turn, FLAG_Obj_view(rows, 0, first, b, count), not_stored);
    } else {
        FLAG_Triangularize(s.uplo, s.diag, on_diagonal);
        FLAG_Set(FLAG_ZERO, not_stored);
    }
}

/* Reads a workspace of one element, and ends it. */
static double take_norm(flag_call *call, FLAG_Obj *norm)
{
    const double value = flag_read_real(call, *norm);
    flag_workspace_free(norm);
    return value;
}

static FLAG_Obj make_norm(flag_call *call)
{
    return flag_workspace(call, flag_type_real(call->type), 1, 1);
}

static void find_by_strips(flag_call *call, structure s, FLAG_Obj A, FLAG_Obj norm)
{
    const FLAG_Dim n = FLAG_Obj_length(A), strips = (n + STRIP_WIDTH - 1) / STRIP_WIDTH;
    FLAG_Obj W = flag_workspace_for(call, A, call->type, n, flag_min(n, STRIP_WIDTH));
    FLAG_Obj norms =
        flag_workspace_for(call, A, flag_type_real(call->type), 1, strips > 1 ? strips : 0);
    for (FLAG_Dim k = 0; k < strips && flag_ok(call); k++) {
        const FLAG_Dim j = k * STRIP_WIDTH;
        const FLAG_Obj strip = FLAG_Obj_view(W, 0, 0, n, flag_min(n - j, STRIP_WIDTH));
        expand(s, A, j, strip);
        FLAG_Norm1(strip, strips == 1 ? norm : FLAG_Obj_view(norms, 0, k, 1, 1));
    }
    if (strips != 1 && flag_ok(call))
        FLAG_Norm1(norms, norm);
    flag_workspace_free(&norms);
    flag_workspace_free(&W);
}

static void find_structured(flag_call *call, structure s, FLAG_Obj A, FLAG_Obj norm)
{
    if (!flag_ok(call))
        return;
    const FLAG_Dim n = FLAG_Obj_length(A);
    if (!FLAG_Obj_is_batch(A)) {
        find_by_strips(call, s, A, norm);
        return;
    }
    for (flag_chunk c = flag_first_chunk(call, A, n * flag_min(n, STRIP_WIDTH)); flag_has_chunk(&c);
         flag_next_chunk(&c))
        find_by_strips(&c.call, s, flag_chunk_of(&c, A), flag_chunk_of(&c, norm));
}

void flag_find_general_norm(flag_call *call, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj norm)
{
    if (flag_ok(call))
        call->error = (FLAG_Obj_is_band(A) ? FLAG_Band_norm1 : FLAG_Norm1)(
            flag_transposes(trans) ? FLAG_Obj_transposed(A) : A, norm);
}

void flag_find_triangular_norm(flag_call *call, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                               FLAG_Obj A, FLAG_Obj norm)
{
    if (flag_ok(call) && flag_transposes(trans)) {
        A = FLAG_Obj_transposed(A);
        uplo = uplo == FLAG_LOWER_TRIANGULAR ? FLAG_UPPER_TRIANGULAR : FLAG_LOWER_TRIANGULAR;
    }
    find_structured(call, (structure){.kind = TRIANGULAR, .uplo = uplo, .diag = diag}, A, norm);
}

void flag_find_symmetric_norm(flag_call *call, FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A,
                              FLAG_Obj norm)
{
    find_structured(call, (structure){.kind = SYMMETRIC, .uplo = uplo, .conj = conj}, A, norm);
}

void flag_find_skew_norm(flag_call *call, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj norm)
{
    if (FLAG_Obj_is_band(A))
        flag_band_skew_norm(call, flag_band_matrix(call, "A", A), norm);
    else
        find_structured(call, (structure){.kind = SKEW, .conj = conj}, A, norm);
}

void flag_find_any_skew(flag_call *call, FLAG_Obj A, FLAG_Obj skew)
{
    if (FLAG_Obj_is_band(A))
        flag_find_skew_norm(call, FLAG_CONJUGATE, A, skew);
    else
        flag_submit_norm(call, OP_MAX_SKEW, flag_resolve(call, "A", A), skew);
}

double flag_general_norm(flag_call *call, FLAG_Trans trans, FLAG_Obj A)
{
    FLAG_Obj norm = make_norm(call);
    flag_find_general_norm(call, trans, A, norm);
    return take_norm(call, &norm);
}

bool flag_is_hermitian(flag_call *call, FLAG_Obj A)
{
    FLAG_Obj skew = make_norm(call);
    flag_find_any_skew(call, A, skew);
    return take_norm(call, &skew) == 0.0;
}

double flag_skew_of_rounding(FLAG_Datatype type)
{
    return SKEW_OF_ROUNDING * flag_epsilon(type);
}

static double skew_norm(flag_call *call, FLAG_Conj conj, FLAG_Obj A)
{
    FLAG_Obj norm = make_norm(call);
    flag_find_skew_norm(call, conj, A, norm);
    return take_norm(call, &norm);
}

bool flag_check_hermitian(flag_call *call, FLAG_Obj A, double norm)
{
    const double skew = skew_norm(call, FLAG_CONJUGATE, A);
    if (skew > flag_skew_of_rounding(call->type) * norm)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "Cholesky needs a Hermitian A, but |A - A^H| is %.2g times |A|",
                       skew / norm);
    return flag_ok(call);
}

FLAG_Conj flag_check_symmetry(flag_call *call, FLAG_Obj A, double norm)
{
    const double most = flag_skew_of_rounding(call->type) * norm;
    if (flag_type_is_complex(call->type) && skew_norm(call, FLAG_CONJUGATE, A) <= most)
        return FLAG_CONJUGATE;
    const double skew = skew_norm(call, FLAG_NO_CONJUGATE, A);
    if (skew > most)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "LDL needs a Hermitian or symmetric A, but |A - A^T| is %.2g times |A|",
                       skew / norm);
    return FLAG_NO_CONJUGATE;
}

double flag_largest_in_band(flag_call *call, flag_band a)
{
    FLAG_Obj largest = make_norm(call);
    flag_band_norm(call, OP_MAX_ABS, a, largest);
    return take_norm(call, &largest);
}

/* By bisection, on whether anything lies beyond a diagonal. A stays where it is. */
static FLAG_Dim lower_width(flag_call *call, flag_view a)
{
    FLAG_Dim least = 0, most = flag_is_empty(a) ? 0 : a.m - 1;
    while (least < most && flag_ok(call)) {
        const FLAG_Dim kl = (least + most) / 2;
        const flag_band beyond = {.whole = flag_block(a, kl + 1, 0, a.m - kl - 1, a.n),
                                  .kl = most - kl - 1};
        if (flag_largest_in_band(call, beyond) == 0.0)
            most = kl;
        else
            least = kl + 1;
    }
    return most;
}

FLAG_Obj flag_narrowest_band(flag_call *call, FLAG_Obj A)
{
    const flag_view a = flag_matrix(call, "A", A);
    const FLAG_Dim kl = lower_width(call, a), ku = lower_width(call, flag_transposed(a));
    return flag_ok(call) ? FLAG_Obj_as_band(A, kl, ku) : A;
}
