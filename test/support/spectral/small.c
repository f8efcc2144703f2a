#include "small.h"

#include <flag/eig.h>
#include <flag/svd.h>

#include "residuals.h"
#include "spectra.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"

#define FOR_EACH_CHECKED_MEMBER(k, count)                                                          \
    for (FLAG_Dim k = 0; (k) < (count);                                                            \
         (k) = (k) == SPECTRA - 1 && (count) > SPECTRA ? (count)-1 : (k) + 1)

static FLAG_Obj any_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    return batch_in(backend_layout(), type, m, n, count);
}

static dense member(FLAG_Obj A, FLAG_Dim k)
{
    return contents(FLAG_Obj_member(A, k));
}

static spectrum kind_of(FLAG_Obj A, FLAG_Dim k)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const spectrum kind = (spectrum)((k + m + n) % SPECTRA);
    describe_case("%s, %d x %d, member %d of %d, %s", type_name(FLAG_Obj_datatype(A)), (int)m,
                  (int)n, (int)k, (int)FLAG_Obj_member_count(A), spectrum_name(kind));
    return kind;
}

FLAG_Obj duplicate_batch(FLAG_Obj A)
{
    const FLAG_Obj B = any_batch(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A),
                                 FLAG_Obj_member_count(A));
    assert_success(FLAG_Copy(A, B));
    return B;
}

void try_small_hevd(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Uplo uplo = chance_coin() ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR;
    const FLAG_Obj A = scratch_batch(type, n, n, count);
    assert_success(FLAG_Random_matrix(A));
    FOR_EACH_CHECKED_MEMBER(k, count)
    set_member(A, k, triangle_only(uplo, hermitian_of(kind_of(A, k), type, n)));
    const FLAG_Obj Z = duplicate_batch(A), l = any_batch(real_type(type), n, 1, count);
    const FLAG_Obj alone = any_batch(real_type(type), n, 1, count);
    assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, uplo, Z, l));
    assert_success(FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, uplo, duplicate_batch(A), alone));
    FOR_EACH_CHECKED_MEMBER(k, count)
    {
        kind_of(A, k);
        const dense whole = hermitian(uplo, member(A, k)), values = member(l, k);
        check_eigenpairs(type, whole, values, member(Z, k));
        check_values(type, whole, member(alone, k), values);
    }
    scratch_release();
}

/* Left singular vectors are eigenvectors of -A A^H. */
static void check_one_side(FLAG_Datatype type, dense A, dense s, dense U)
{
    const double scale = max_norm(A) > 0 ? 1 / max_norm(A) : 1;
    const dense B = scaled(scale, A);
    check_eigenpairs(type, product(scaled(-1, B), adjoint(B)),
                     elementwise_product(scaled(scale, s), scaled(-scale, s)), U);
}

void try_small_svd(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Svd_type thin = FLAG_SVD_VECTORS_MIN_COPY, none = FLAG_SVD_VECTORS_NONE;
    const FLAG_Dim r = least(m, n);
    const FLAG_Obj A = scratch_batch(type, m, n, count);
    assert_success(FLAG_Random_matrix(A));
    FOR_EACH_CHECKED_MEMBER(k, count)
    set_member(A, k, general_of(kind_of(A, k), type, m, n));
    const FLAG_Obj U = any_batch(type, m, r, count), V = any_batch(type, n, r, count);
    const FLAG_Obj s = any_batch(real_type(type), r, 1, count);
    const FLAG_Obj alone = any_batch(real_type(type), r, 1, count);
    const bool is_left = chance_coin();
    const FLAG_Obj W = any_batch(type, is_left ? m : n, r, count);
    assert_success(
        FLAG_Svd(is_left ? thin : none, is_left ? none : thin, duplicate_batch(A), s, W, W));
    assert_success(FLAG_Svd(thin, thin, duplicate_batch(A), s, U, V));
    assert_success(FLAG_Svd(none, none, duplicate_batch(A), alone, U, V));
    FOR_EACH_CHECKED_MEMBER(k, count)
    {
        kind_of(A, k);
        const dense a = member(A, k), values = member(s, k);
        check_singular_triplets(type, a, values, member(U, k), member(V, k));
        check_one_side(type, is_left ? a : adjoint(a), values, member(W, k));
        check_values(type, a, member(alone, k), values);
    }
    scratch_release();
}
