#include "small.h"

#include "residuals.h"
#include "spectra.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"

static FLAG_Obj any_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    enum { MOST_FRAMED = 100000 };
    return (m + 4) * (n + 4) * count <= MOST_FRAMED ? batch_in(backend_layout(), type, m, n, count)
                                                    : scratch_batch(type, m, n, count);
}

static FLAG_Dim checked_count(FLAG_Obj A)
{
    return least(FLAG_Obj_member_count(A), SPECTRA);
}

static FLAG_Obj checked_part(FLAG_Obj A)
{
    return FLAG_Obj_members(A, FLAG_Obj_member_count(A) - checked_count(A), checked_count(A));
}

static const dense *checked(FLAG_Obj A)
{
    return members_of(checked_part(A));
}

/* Rounds those members in place. */
static void fill_with(const dense *members, FLAG_Obj A)
{
    assert_success(FLAG_Random_matrix(A));
    assert_success(
        FLAG_Copy(batch_of(FLAG_Obj_datatype(A), members, checked_count(A)), checked_part(A)));
}

static spectrum kind_of(FLAG_Obj A, FLAG_Dim k)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const spectrum kind = (spectrum)((k + m + n) % SPECTRA);
    describe_case("%s, %d x %d, checked member %d of %d, %s", type_name(FLAG_Obj_datatype(A)),
                  (int)m, (int)n, (int)k, (int)FLAG_Obj_member_count(A), spectrum_name(kind));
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
    dense *a = new_members(SPECTRA);
    for (FLAG_Dim k = 0; k < checked_count(A); k++)
        a[k] = triangle_only(uplo, hermitian_of(kind_of(A, k), type, n));
    fill_with(a, A);
    const FLAG_Obj Z = duplicate_batch(A), l = any_batch(real_type(type), n, 1, count);
    const FLAG_Obj alone = any_batch(real_type(type), n, 1, count);
    assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, uplo, Z, l));
    assert_success(FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, uplo, duplicate_batch(A), alone));
    const dense *ls = checked(l), *zs = checked(Z), *values = checked(alone);
    for (FLAG_Dim k = 0; k < checked_count(A); k++) {
        kind_of(A, k);
        const dense whole = hermitian(uplo, a[k]);
        check_eigenpairs(type, whole, ls[k], zs[k]);
        check_values(type, whole, values[k], ls[k]);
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
    dense *a = new_members(SPECTRA);
    for (FLAG_Dim k = 0; k < checked_count(A); k++)
        a[k] = general_of(kind_of(A, k), type, m, n);
    fill_with(a, A);
    const FLAG_Obj U = any_batch(type, m, r, count), V = any_batch(type, n, r, count);
    const FLAG_Obj s = any_batch(real_type(type), r, 1, count);
    const FLAG_Obj alone = any_batch(real_type(type), r, 1, count);
    const bool is_left = chance_coin();
    const FLAG_Obj W = any_batch(type, is_left ? m : n, r, count);
    assert_success(
        FLAG_Svd(is_left ? thin : none, is_left ? none : thin, duplicate_batch(A), s, W, W));
    assert_success(FLAG_Svd(thin, thin, duplicate_batch(A), s, U, V));
    assert_success(FLAG_Svd(none, none, duplicate_batch(A), alone, U, V));
    const dense *ss = checked(s), *us = checked(U), *vs = checked(V);
    const dense *ws = checked(W), *values = checked(alone);
    for (FLAG_Dim k = 0; k < checked_count(A); k++) {
        kind_of(A, k);
        check_singular_triplets(type, a[k], ss[k], us[k], vs[k]);
        check_one_side(type, is_left ? a[k] : adjoint(a[k]), ss[k], ws[k]);
        check_values(type, a[k], values[k], ss[k]);
    }
    scratch_release();
}
