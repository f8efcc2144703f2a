/* FLAME/C drivers read and write through pointers on the CPU, and keep them across calls. */
#include <flag/flame/FLAME.h>

#include "support/harness.h"
#include "support/scratch.h"

TEST(a_scalar_is_written_and_read_around_calls)
{
    const FLA_Obj alpha = scratch_object(FLAG_DOUBLE, 1, 1);
    double *x = FLA_DOUBLE_PTR(alpha);
    for (int k = 2; k < 9; k++) {
        *x = k * k;
        assert_that(FLA_Sqrt(alpha) == FLA_SUCCESS && *x == k);
        assert_that(FLA_Scal(FLA_TWO, alpha) == FLA_SUCCESS && *x == 2 * k);
    }
    assert_that(FLA_Obj_buffer_at_view(alpha) == x);
}

/* The product takes long enough for a call that did not wait to show. */
TEST(pointers_last_across_long_calls)
{
    const dim_t n = on_gpu() ? 2500 : 60;
    const FLA_Obj A = scratch_object(FLAG_DOUBLE, (FLAG_Dim)n, (FLAG_Dim)n);
    const FLA_Obj C = scratch_object(FLAG_DOUBLE, (FLAG_Dim)n, (FLAG_Dim)n);
    FLA_Set(FLA_ONE, A);
    FLA_Obj CTL, CTR, CBL, CBR;
    FLA_Part_2x2(C, &CTL, &CTR, &CBL, &CBR, 1, 1, FLA_BR);
    double *a = FLA_DOUBLE_PTR(A);
    const double *corner = FLA_DOUBLE_PTR(CBR);
    assert_that(corner == FLA_DOUBLE_PTR(C) + (n - 1) * (FLA_Obj_col_stride(C) + 1));
    assert_that(a[(n - 1) * FLA_Obj_col_stride(A) + n - 1] == 1);
    for (int k = 2; k < 5; k++) {
        a[n - 1] = k;
        FLA_Gemm(FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_ONE, A, A, FLA_ZERO, C);
        assert_that(*corner == (double)n - 1 + k * k);
    }
}

/* A loop holds small calls back. */
TEST(each_step_of_a_loop_shows_at_once)
{
    const FLA_Obj x = scratch_object(FLAG_FLOAT, 40, 1);
    float *elements = FLA_FLOAT_PTR(x);
    FLA_Obj xT, xB, x0, chi1, x2;
    FLA_Part_2x1(x, &xT, &xB, 0, FLA_TOP);
    for (int k = 0; FLA_Obj_length(xB) > 0; k++) {
        FLA_Repart_2x1_to_3x1(xT, &x0, &chi1, xB, &x2, 1, FLA_BOTTOM);
        elements[k] = (float)k;
        FLA_Scal(FLA_MINUS_ONE, chi1);
        assert_that(elements[k] == (float)-k);
        FLA_Cont_with_3x1_to_2x1(&xT, x0, chi1, &xB, x2, FLA_TOP);
    }
}

/* Look-ahead holds the update after a leaf back, on either backend. */
TEST(an_update_within_a_blocked_loop_shows_at_once)
{
    enum { N = 200, NB = 64 };
    for (int is_attached = 0; is_attached < 2; is_attached++) {
        FLA_Obj A = scratch_object(FLAG_DOUBLE, N, N);
        double *a = is_attached ? scratch_memory(sizeof *a * N * N) : FLA_DOUBLE_PTR(A);
        if (is_attached) {
            FLA_Obj_create_without_buffer(FLAG_DOUBLE, N, N, &A);
            FLA_Obj_attach_buffer(a, 1, N, &A);
        }
        const double *corner = a + (N - 1) * (FLA_Obj_col_stride(A) + 1);
        FLA_Obj ATL, ATR, ABL, ABR, A00, A01, A02, A10, A11, A12, A20, A21, A22;
        FLA_Set(FLA_ONE, A);
        FLA_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 0, 0, FLA_TL);
        FLA_Repart_2x2_to_3x3(ATL, ATR, &A00, &A01, &A02, &A10, &A11, &A12, ABL, ABR, &A20, &A21,
                              &A22, NB, NB, FLA_BR);
        FLA_Set_to_identity(A11);
        FLAG_Chol_diag(A11);
        FLA_Herk(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A21, FLA_ONE, A22);
        assert_that(*corner == 1 - NB);
        FLA_Cont_with_3x3_to_2x2(&ATL, &ATR, A00, A01, A02, A10, A11, A12, &ABL, &ABR, A20, A21,
                                 A22, FLA_TL);
        assert_success(is_attached ? FLAG_Obj_free(&A) : FLAG_Status());
    }
}

TEST(a_factorization_and_its_pivots_are_read_in_place)
{
    const FLA_Obj A = scratch_object(FLAG_DOUBLE_COMPLEX, 2, 2), p = scratch_object(FLAG_INT, 2, 1);
    dcomplex *a = FLA_DOUBLE_COMPLEX_PTR(A);
    const int *pivots = FLA_INT_PTR(p);
    a[0] = (dcomplex){1, 0}, a[1] = (dcomplex){0, 2}, a[2] = (dcomplex){3, 0},
    a[3] = (dcomplex){4, 0};
    assert_that(FLA_LU_piv(A, p) == FLA_SUCCESS);
    assert_that(pivots[0] == 1 && pivots[1] == 0);
    assert_that(a[0].imag == 2 && a[1].imag == -0.5 && a[3].real == 3 && a[3].imag == 2);
}

TEST(constants_have_values_in_every_type)
{
    assert_that(*FLA_FLOAT_PTR(FLA_ONE_HALF) == 0.5F && *FLA_DOUBLE_PTR(FLA_MINUS_TWO) == -2);
    assert_that(*FLA_INT_PTR(FLA_THREE) == 3);
    assert_that(FLA_COMPLEX_PTR(FLAG_Scalar_complex(1, 2))->imag == 2);
    assert_that(FLA_DOUBLE_COMPLEX_PTR(FLAG_Scalar_complex(1, 2))->imag == 2);
}

TEST(members_and_bands_keep_their_elements)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 3, 3, 5);
    FLAG_Obj band;
    assert_success(FLAG_Obj_create_band(FLAG_DOUBLE, 50, 50, 1, 2, &band));
    assert_success(FLAG_Set(FLAG_TWO, A));
    assert_success(FLAG_Set(FLAG_TWO, FLAG_Obj_diagonal(band, 0)));
    const double *last = FLAG_Obj_expose(FLAG_Obj_view(FLAG_Obj_member(A, 4), 2, 2, 1, 1));
    assert_that(*last == 2);
    assert_success(FLAG_Scal(FLAG_TWO, A));
    assert_success(FLAG_Sync_exposed());
    assert_that(*last == 4);
    assert_that(*(const double *)FLAG_Obj_expose(FLAG_Obj_view(band, 49, 49, 1, 1)) == 2);
    assert_success(FLAG_Obj_free(&band));
    assert_that(FLAG_Obj_expose(band) == NULL);
    assert_error(FLAG_Status(), FLAG_ERROR_OBJECT, "FLAG_Obj_expose");
}

TEST(an_address_for_kernels_stays_valid)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 9, 9);
    const void *on_device = FLAG_Obj_buffer_at_view(A);
    assert_that(FLA_Obj_buffer_at_view(A) == on_device);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_scalar_is_written_and_read_around_calls),
        library_test(pointers_last_across_long_calls),
        library_test(each_step_of_a_loop_shows_at_once),
        library_test(an_update_within_a_blocked_loop_shows_at_once),
        library_test(a_factorization_and_its_pivots_are_read_in_place),
        library_test(constants_have_values_in_every_type),
        library_test(members_and_bands_keep_their_elements),
        library_test(an_address_for_kernels_stays_valid),
    };
    return RUN_TESTS(tests, argc, argv);
}
