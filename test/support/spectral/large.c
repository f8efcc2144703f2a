#include "large.h"

#include "residuals.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

static void check_agreement(FLAG_Obj A, dense actual, dense expected)
{
    const double rounding = (double)FLAG_Obj_max_dim(A) * epsilon(FLAG_Obj_datatype(A));
    assert_that(distance(actual, expected) <= THRESHOLD * rounding * max_norm(expected));
}

void check_svd_of(FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    const FLAG_Obj s = scratch_object(real_type(type), k, 1);
    const FLAG_Obj U = scratch_object(type, FLAG_Obj_length(A), k);
    const FLAG_Obj V = scratch_object(type, FLAG_Obj_width(A), k);
    assert_success(
        FLAG_Svd(FLAG_SVD_VECTORS_MIN_COPY, FLAG_SVD_VECTORS_MIN_COPY, duplicate(A), s, U, V));
    check_large_singular_triplets(A, s, U, V);
    const dense values = contents(s);
    assert_success(FLAG_Svd_largest(duplicate(A), s, NULL, NULL));
    check_agreement(A, contents(s), values);
}

void try_large_hevd(FLAG_Datatype type, FLAG_Dim n)
{
    describe_case("FLAG_Hevd, %s, order %ld", type_name(type), n);
    const FLAG_Obj A = random_object(type, n, n), l = scratch_object(real_type(type), n, 1);
    assert_success(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
    const FLAG_Obj Z = duplicate(A);
    assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, FLAG_LOWER_TRIANGULAR, Z, l));
    check_large_eigenpairs(A, l, Z);
    const dense values = contents(l);
    assert_success(FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, FLAG_UPPER_TRIANGULAR, duplicate(A), l));
    check_agreement(A, contents(l), values);
}

void try_large_svd(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    describe_case("FLAG_Svd, %s, %ld x %ld", type_name(type), m, n);
    check_svd_of(random_object(type, m, n));
}
