#include "band_batch.h"

#include <math.h>

#include "method.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

static void *memory_of_nan(FLAG_Datatype type, FLAG_Dim count)
{
    const FLAG_Obj memory = scratch_object(type, count, 1);
    assert_success(FLAG_Set(FLAG_Scalar(NAN), memory));
    return FLAG_Obj_buffer_at_view(memory);
}

static FLAG_Obj empty_bands(FLAG_Datatype type, band_home home, band_size s, FLAG_Dim count,
                            FLAG_Dim fill)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    const FLAG_Dim ld = s.kl + s.ku + fill + 1, step = home == INTERLEAVED_BANDS ? count : 1;
    if (home == CREATED_BANDS)
        assert_success(FLAG_Obj_create_band_batch(type, s.m, s.n, s.kl, s.ku, count, A));
    else
        assert_success(FLAG_Obj_attach_band_batch(
            type, s.m, s.n, s.kl, s.ku + fill, count, memory_of_nan(type, ld * s.n * count), step,
            ld * step, home == INTERLEAVED_BANDS ? 1 : ld * s.n, A));
    scratch_own(A);
    return FLAG_Obj_as_band(*A, s.kl, s.ku);
}

FLAG_Obj place_bands(FLAG_Datatype type, band_home home, const diagonals *A, FLAG_Dim count,
                     FLAG_Dim fill)
{
    const band_size s = A->size;
    const FLAG_Dim ld = A->rows.m;
    void *buffer = poisoned_buffer(type, ld * s.n * count);
    for (FLAG_Dim k = 0; k < count; k++)
        FOR_EACH_IN_BAND (i, j, A[k]) {
            const FLAG_Dim e = s.ku + i - j + (j + k * s.n) * ld;
            store(type, buffer, e, *band_at(A[k], i, j));
            *band_at(A[k], i, j) = load(type, buffer, e);
        }
    const FLAG_Obj bands = empty_bands(type, home, s, count, fill);
    assert_success(FLAG_Copy_buffer_to_band(s.kl, s.ku, buffer, ld, bands));
    return bands;
}

static FLAG_Obj batch_of_nan(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count,
                             bool interleaved)
{
    void *memory = memory_of_nan(type, m * n * count);
    return interleaved ? scratch_attached_batch(type, m, n, count, memory, count, m * count, 1)
                       : scratch_attached_batch(type, m, n, count, memory, 1, m, m * n);
}

FLAG_Obj random_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count, bool interleaved)
{
    const FLAG_Obj A = batch_of_nan(type, m, n, count, interleaved);
    assert_success(FLAG_Random_matrix(A));
    return A;
}

void try_band_batch(factorization kind, FLAG_Datatype type, band_home home, band_size size,
                    FLAG_Dim count)
{
    diagonals *A = scratch_memory((size_t)count * sizeof *A);
    for (FLAG_Dim k = 0; k < count; k++)
        A[k] = regular_band(kind, size);
    size = A->size;
    band_case all = {kind, type, BAND_STORAGE, any_uplo(), .A = *A};
    all.F = place_bands(type, home, A, count, kind == BAND_CHOL ? 0 : size.kl);
    all.steps = scratch_batch(kind == BAND_LU ? FLAG_INT : type, least(size.m, size.n), 1, count);

    const bool solves = size.m == size.n || (kind == BAND_QR && size.m > size.n);
    const FLAG_Trans trans = FLAG_NO_TRANSPOSE + (kind == BAND_LU ? chance_between(0, 3) : 0);
    const FLAG_Obj X = random_batch(type, size.n, chance_between(1, 3), count, chance_coin());
    const FLAG_Obj B = batch_of_nan(type, size.m, FLAG_Obj_width(X), count, chance_coin());
    if (solves)
        assert_success(FLAG_Gbmm(trans, FLAG_ONE, all.F, X, FLAG_ZERO, B));

    if (kind == BAND_CHOL) { /* the other half holds NaN */
        const FLAG_Obj L = all.uplo == FLAG_LOWER_TRIANGULAR ? all.F : FLAG_Obj_transposed(all.F);
        for (FLAG_Dim offset = 1; offset <= size.kl; offset++)
            assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_diagonal(L, offset)));
    }
    assert_success(factor_band(&all, BY_ALGORITHM, 0));
    if (solves) {
        assert_success(FLAG_Set(FLAG_Scalar(NAN), X));
        assert_success(solve_band(&all, trans, B, X));
    }
    for (FLAG_Dim k = 0; k < count; k += 1 + count / 8) {
        band_case one = all;
        one.A = A[k];
        one.F = FLAG_Obj_member(all.F, k);
        one.steps = FLAG_Obj_member(all.steps, k);
        check_band_factors(&one);
        if (solves)
            check_band_product(type, trans, A[k], contents(FLAG_Obj_member(X, k)),
                               contents(FLAG_Obj_member(B, k)));
    }
    scratch_release();
}

tridiagonals random_tridiagonals(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim sides, FLAG_Dim count,
                                 bool interleaved)
{
    describe_case("%s, order %ld, %ld sides, %ld members%s", type_name(type), n, sides, count,
                  interleaved ? ", interleaved" : "");
    tridiagonals s = {.X = batch_of_nan(type, n, sides, count, interleaved)};
    s.dl = random_batch(type, n, 1, count, interleaved);
    s.d = random_batch(type, n, 1, count, interleaved);
    s.du = random_batch(type, n, 1, count, interleaved);
    s.B = random_batch(type, n, sides, count, interleaved);
    assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(s.dl, 0, 0, 1, 1)));
    assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(s.du, n - 1, 0, 1, 1)));
    return s;
}

FLAG_Error solve_tridiagonals(tridiagonals s)
{
    return FLAG_Tridiagonal_solve(s.dl, s.d, s.du, s.B, s.X);
}

static dense member_of(FLAG_Obj A, FLAG_Dim k)
{
    return contents(duplicate(FLAG_Obj_is_batch(A) ? FLAG_Obj_member(A, k) : A));
}

void check_tridiagonal(tridiagonals s, FLAG_Dim k)
{
    const FLAG_Dim n = FLAG_Obj_length(s.d);
    const dense terms[] = {member_of(s.dl, k), member_of(s.d, k), member_of(s.du, k)};
    const diagonals T = filled_band((band_size){n, n, 1, 1}, 0);
    FOR_EACH_IN_BAND (i, j, T)
        *band_at(T, i, j) = at(terms[1 + j - i], i, 0)->value;
    const double error =
        band_backward_error(FLAG_NO_TRANSPOSE, T, member_of(s.X, k), member_of(s.B, k), false);
    if (!(error <= THRESHOLD * epsilon(FLAG_Obj_datatype(s.X))))
        fail_case("member %ld has a backward error of %g", k, error);
}
