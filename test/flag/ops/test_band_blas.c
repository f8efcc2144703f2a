/* Filling, copying, measuring and multiplying by bands. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

enum { CASES = 60 };

/* A band of any type, shape and storage, as it is made or through a transposed view. */
typedef struct sample {
    FLAG_Datatype type;
    FLAG_Dim m, n, kl, ku;
    band_storage storage;
    FLAG_Obj A;
    dense value;
} sample;

static FLAG_Dim any_size(void)
{
    return chance_between(0, chance_coin() ? 6 : 150);
}

static FLAG_Dim any_width(void)
{
    return chance_between(0, chance_coin() ? 3 : 70);
}

static sample sample_of(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    sample s = {.type = type, .m = m, .n = n, .kl = any_width()};
    s.ku = any_width();
    s.storage = chance_coin() ? BAND_STORAGE : FULL_STORAGE;
    const bool turned = chance_coin();
    describe_case("%s, %ld x %ld, kl %ld, ku %ld, %s%s", type_name(type), m, n, s.kl, s.ku,
                  storage_name(s.storage), turned ? ", transposed" : "");
    s.value = band_of(s.kl, s.ku, place(type, HOST_COLUMNS, random_dense(m, n))->value);
    s.A = turned ? FLAG_Obj_transposed(
                       place_band(type, s.storage, s.ku, s.kl, op(FLAG_TRANSPOSE, s.value)))
                 : place_band(type, s.storage, s.kl, s.ku, s.value);
    return s;
}

static sample any_sample(void)
{
    const FLAG_Datatype type = any_type();
    const FLAG_Dim m = any_size();
    return sample_of(type, m, chance_coin() ? m : any_size());
}

TEST(copy_keeps_the_band_of_the_target_and_zeros_the_rest)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample a = any_sample();
        operand *D = place(a.type, any_layout(), random_dense(a.m, a.n));
        const sample b = sample_of(a.type, a.m, a.n);
        assert_success(FLAG_Band_copy(a.A, b.A));
        assert_success(FLAG_Band_copy(FLAG_Obj_as_band(b.A, b.kl + 1, b.ku + 1), D->view));
        expect(D, band_of(b.kl, b.ku, a.value));

        const operand *E = place(a.type, any_layout(), random_dense(a.m, a.n));
        assert_success(FLAG_Band_copy(E->view, a.A));
        assert_close("from dense", a.type, band_contents(a.A), band_of(a.kl, a.ku, E->value));
        check_operands();
    }
}

TEST(clearing_touches_one_side_beyond_the_band)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample();
        const FLAG_Dim kl = chance_between(0, s.kl), ku = chance_between(0, s.ku);
        const bool lower = chance_coin();
        const FLAG_Uplo side = lower ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR;
        assert_success(FLAG_Band_clear_beyond(side, FLAG_Obj_as_band(s.A, kl, ku)));
        assert_close("band", s.type, band_contents(s.A),
                     band_of(lower ? kl : s.kl, lower ? s.ku : ku, s.value));

        operand *D = place(s.type, any_layout(), random_dense(s.m, s.n));
        assert_success(FLAG_Band_clear_beyond(side, FLAG_Obj_as_band(D->view, kl, ku)));
        expect(D, band_of(lower ? kl : s.m, lower ? s.n : ku, D->value));
        check_operands();
    }
}

TEST(a_random_band_is_that_of_the_random_matrix)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample();
        const FLAG_Obj D = scratch_object(s.type, s.m, s.n);
        operand *F = place(s.type, any_layout(), filled(s.m, s.n, NAN));
        assert_success(FLAG_Set_seed((uint64_t)k));
        assert_success(FLAG_Random_matrix(D));
        assert_success(FLAG_Set_seed((uint64_t)k));
        assert_success(FLAG_Band_random(s.A));
        assert_success(FLAG_Set_seed((uint64_t)k));
        assert_success(FLAG_Band_random(FLAG_Obj_as_band(F->view, s.kl, s.ku)));
        assert_close("band", s.type, band_contents(s.A), band_of(s.kl, s.ku, contents(D)));
        expect(F, band_within(s.kl, s.ku, contents(D), NAN));
        check_operands();
    }
}

TEST(the_norm_counts_the_band_alone)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample();
        const double wanted = one_norm(s.value);
        assert_that(fabs(norm_by(FLAG_Band_norm1, s.A) - wanted) <=
                    THRESHOLD * epsilon(s.type) * wanted);
        if (s.m == 0 || s.n == 0)
            continue;
        const FLAG_Dim i = chance_between(0, FLAG_Obj_min_dim(s.A) - 1);
        assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(s.A, i, i, 1, 1)));
        assert_that(isnan(norm_by(FLAG_Band_norm1, s.A)));
    }
}

/* A scalar on the host or in an object, with the value that the library sees. */
static FLAG_Obj any_scalar(FLAG_Datatype type, double complex *value)
{
    const double complex values[] = {0, 1, -1, 0.5, is_complex(type) ? 0.25 - 2 * I : -2};
    *value = CHANCE_PICK(values);
    return chance_coin() ? FLAG_Scalar_complex(creal(*value), cimag(*value))
                         : place(type, any_layout(), filled(1, 1, *value))->view;
}

static FLAG_Obj either_way(FLAG_Obj x)
{
    return chance_coin() ? x : FLAG_Obj_transposed(x);
}

TEST(products_match_the_dense_ones)
{
    for (int k = 0; k < 2 * CASES; k++, scratch_release()) {
        const sample s = any_sample();
        const FLAG_Trans trans = chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
        const dense A = op(trans, s.value);
        const bool vectors = chance_coin();
        const FLAG_Dim width = vectors ? 1 : chance_between(0, 11);
        double complex alpha = 0, beta = 0;
        const FLAG_Obj Alpha = any_scalar(s.type, &alpha), Beta = any_scalar(s.type, &beta);
        const operand *B = place(s.type, any_layout(),
                                 alpha == 0 ? filled(A.n, width, NAN) : random_dense(A.n, width));
        operand *C = place(s.type, any_layout(),
                           beta == 0 ? filled(A.m, width, NAN) : random_dense(A.m, width));
        if (vectors) {
            const FLAG_Obj x = either_way(B->view), y = either_way(C->view);
            assert_success(FLAG_Gbmv(trans, Alpha, s.A, x, Beta, y));
        } else {
            assert_success(FLAG_Gbmm(trans, Alpha, s.A, B->view, Beta, C->view));
        }
        expect(C, sum(scaled(alpha, product(A, B->value)), scaled(beta, C->value)));
        check_operands();
    }
}

/* Beyond the band, full storage still has its NaN, and band storage its zeros. */
static void assert_band(sample s, dense expected)
{
    assert_close("band", s.type, band_contents(s.A), band_of(s.kl, s.ku, expected));
    const bool is_full = s.storage == FULL_STORAGE;
    const FLAG_Obj wider =
        is_full ? FLAG_Obj_as_band(s.A, s.m, s.n) : FLAG_Obj_as_band(s.A, s.kl + 1, s.ku + 1);
    const dense stored = band_contents(wider);
    FOR_EACH_ENTRY (i, j, stored)
        if (i - j > s.kl || j - i > s.ku)
            assert_that(is_full ? isnan(creal(at(stored, i, j)->value))
                                : at(stored, i, j)->value == 0);
}

TEST(filling_scaling_and_shifting_keep_within_the_band)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample s = any_sample();
        double complex alpha = 0;
        const FLAG_Obj Alpha = any_scalar(s.type, &alpha);
        assert_success(FLAG_Scal(Alpha, s.A));
        assert_success(FLAG_Inv_scal(FLAG_MINUS_TWO, s.A));
        assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, Alpha, s.A));
        assert_band(s, sum(scaled(-alpha / 2, s.value), scaled(alpha, identity(s.m, s.n))));

        assert_success(FLAG_Set(Alpha, s.A));
        assert_band(s, filled(s.m, s.n, alpha));
        assert_success(FLAG_Set_to_identity(s.A));
        assert_band(s, identity(s.m, s.n));
        operand *trace = place(s.type, any_layout(), filled(1, 1, NAN));
        assert_success(FLAG_Trace(s.A, trace->view));
        expect(trace, filled(1, 1, (double)least(s.m, s.n)));
        check_operands();
    }
}

TEST(a_band_is_scaled_by_its_own_diagonal)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const FLAG_Dim n = any_size();
        const sample s = sample_of(any_type(), n, n);
        const bool left = chance_coin(), divides = chance_coin();
        const dense D = filled(n, n, 0);
        FOR_EACH_ENTRY (i, j, D) {
            const double complex d = at(s.value, left ? i : j, left ? i : j)->value;
            at(D, i, j)->value = divides ? 1 / d : d;
        }
        assert_success((divides ? FLAG_Apply_inv_diag_matrix : FLAG_Apply_diag_matrix)(
            left ? FLAG_LEFT : FLAG_RIGHT, FLAG_NO_CONJUGATE, FLAG_Obj_diagonal(s.A, 0), s.A));
        assert_band(s, elementwise_product(D, s.value));
    }
}

TEST(a_band_is_added_to_a_wider_band_or_a_dense_matrix)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const sample a = any_sample();
        const FLAG_Trans trans = chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
        const dense term = op(trans, a.value);
        const sample b = sample_of(a.type, term.m, term.n);
        const FLAG_Dim kl = least(a.kl, transposes(trans) ? b.ku : b.kl);
        const FLAG_Dim ku = least(a.ku, transposes(trans) ? b.kl : b.ku);
        double complex alpha = 0;
        const FLAG_Obj Alpha = any_scalar(a.type, &alpha);
        assert_success(FLAG_Axpyt(trans, Alpha, FLAG_Obj_as_band(a.A, kl, ku), b.A));
        assert_band(b, sum(scaled(alpha, op(trans, band_of(kl, ku, a.value))), b.value));

        if (k % 3 == 0)
            place_in_any_batches();
        operand *D = place(a.type, any_layout(), random_dense(term.m, term.n));
        assert_success(FLAG_Axpyt(trans, Alpha, a.A, D->view));
        expect(D, sum(scaled(alpha, term), D->value));
        check_operands();

        assert_success(FLAG_Axpy(Alpha, a.A, a.A));
        assert_band(a, sum(scaled(alpha, a.value), a.value));
    }
}

TEST(a_sum_that_would_leave_the_band_is_refused)
{
    const dense value = band_of(2, 1, random_dense(30, 30));
    const FLAG_Obj B = place_band(FLAG_DOUBLE_COMPLEX, BAND_STORAGE, 2, 1, value);
    const FLAG_Obj A = place_band(FLAG_DOUBLE_COMPLEX, BAND_STORAGE, 2, 1, value);
    assert_error(FLAG_Axpyt(FLAG_TRANSPOSE, FLAG_ONE, A, B), FLAG_ERROR_SHAPE, "FLAG_Axpyt",
                 "kl = 2 and ku = 1", "has 1 and 2");
    assert_error(FLAG_Axpy(FLAG_ONE, random_object(FLAG_DOUBLE_COMPLEX, 30, 30), B),
                 FLAG_ERROR_SHAPE, "would not fit");
    assert_error(FLAG_Axpy(FLAG_ONE, FLAG_Obj_view(A, 0, 0, 29, 29), B), FLAG_ERROR_SHAPE,
                 "conform");
    const FLAG_Obj middle = FLAG_Obj_as_band(B, 1, 1);
    assert_error(FLAG_Axpyt(FLAG_TRANSPOSE, FLAG_ONE, middle, middle), FLAG_ERROR_ARGUMENT,
                 "overlaps");
    assert_close("B", FLAG_DOUBLE_COMPLEX, band_contents(B), value);
}

/* A band of ones times a vector of ones counts the elements of each row. */
TEST(long_and_wide_bands_count_their_elements)
{
    const FLAG_Dim shapes[][3] = {{1100000, 1, 1}, {on_gpu() ? 40000 : 3000, 700, 40}};
    for (size_t k = 0; k < COUNT(shapes); k++, scratch_release()) {
        const FLAG_Dim n = shapes[k][0], kl = shapes[k][1], ku = shapes[k][2];
        float *ones = scratch_memory((size_t)(n * (kl + ku + 1)) * sizeof *ones);
        for (FLAG_Dim e = 0; e < n * (kl + ku + 1); e++)
            ones[e] = 1;
        const FLAG_Obj A = scratch_band(FLAG_FLOAT, n, n, kl, ku);
        const FLAG_Obj x = scratch_object(FLAG_FLOAT, n, 1), y = scratch_object(FLAG_FLOAT, n, 1);
        assert_success(FLAG_Copy_buffer_to_band(kl, ku, ones, kl + ku + 1, A));
        assert_success(FLAG_Scal(FLAG_ONE_HALF, FLAG_Obj_transposed(A)));
        assert_success(FLAG_Axpy(FLAG_ONE, A, A));
        assert_success(FLAG_Set(FLAG_ONE, x));
        assert_success(FLAG_Set(FLAG_TWO, FLAG_Obj_view(A, n - ku - 1, n - ku - 1, 1, 1)));
        for (int turned = 0; turned < 2; turned++) {
            const FLAG_Obj V = turned ? FLAG_Obj_transposed(A) : A;
            assert_success(FLAG_Gbmv(FLAG_NO_TRANSPOSE, FLAG_ONE, V, x, FLAG_ZERO, y));
            assert_success(FLAG_get_from_Obj(&y, ones));
            const FLAG_Dim left = turned ? ku : kl, right = turned ? kl : ku;
            for (FLAG_Dim i = 0; i < n; i++)
                assert_that(ones[i] == (i < left ? i : left) + (i + right < n ? right + 1 : n - i) +
                                           (i == n - ku - 1));
            assert_that(norm_by(FLAG_Band_norm1, V) == (turned || kl == ku) + kl + ku + 1);
        }
    }
}

TEST(bad_operands_are_refused)
{
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 40, 30, 2, 1);
    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, 30, 1), y = scratch_object(FLAG_DOUBLE, 40, 1);
    assert_error(FLAG_Gbmv(FLAG_TRANSPOSE, FLAG_ONE, A, x, FLAG_ZERO, y), FLAG_ERROR_SHAPE,
                 "FLAG_Gbmv", "conform", "A is 40 x 30");
    assert_error(FLAG_Gbmv((FLAG_Trans)0, FLAG_ONE, A, x, FLAG_ZERO, y), FLAG_ERROR_ARGUMENT,
                 "trans");
    assert_error(
        FLAG_Gbmm(FLAG_NO_TRANSPOSE, FLAG_ONE, A, scratch_object(FLAG_FLOAT, 30, 1), FLAG_ZERO, y),
        FLAG_ERROR_TYPE, "B is FLAG_FLOAT");
    assert_error(FLAG_Band_copy(A, FLAG_Obj_transposed(A)), FLAG_ERROR_SHAPE, "shape of A");
    assert_error(FLAG_Band_clear_beyond((FLAG_Uplo)0, A), FLAG_ERROR_ARGUMENT, "side");
    assert_error(FLAG_Band_norm1(A, x), FLAG_ERROR_SHAPE, "1 x 1");
    assert_error(FLAG_Band_random(FLAG_Obj_as_band(A, 20, 1)), FLAG_ERROR_SHAPE, "wider");
    assert_error(FLAG_Band_random(FLAG_Obj_view(A, 3, 0, 9, 9)), FLAG_ERROR_SHAPE, "start inside");
    assert_error(FLAG_Band_random(FLAG_Obj_view(A, 30, 0, 9, 9)), FLAG_ERROR_SHAPE, "beyond");
}

TEST(a_result_may_overlap_anything_but_the_band)
{
    const FLAG_Obj A = place_band(FLAG_DOUBLE, BAND_STORAGE, 2, 2, random_dense(30, 30));
    const dense value = band_contents(A);
    const FLAG_Obj corner = FLAG_Obj_view(A, 0, 0, 1, 1), column = FLAG_Obj_view(A, 0, 0, 3, 1);
    assert_error(FLAG_Band_copy(FLAG_Obj_transposed(A), A), FLAG_ERROR_ARGUMENT, "overlaps");
    assert_error(FLAG_Band_norm1(A, corner), FLAG_ERROR_ARGUMENT, "overlaps");
    assert_error(FLAG_Gbmv(FLAG_NO_TRANSPOSE, FLAG_ONE, FLAG_Obj_view(A, 0, 0, 3, 3), column,
                           FLAG_ZERO, column),
                 FLAG_ERROR_ARGUMENT, "overlaps");
    assert_success(FLAG_Band_copy(A, A));
    assert_close("A", FLAG_DOUBLE, band_contents(A), value);

    operand *x = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(30, 1));
    assert_success(FLAG_Gbmv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, x->view, FLAG_ZERO, x->view));
    expect(x, product(value, x->value));
    check_operands();
}

#ifdef FLAG_WITH_CUDA
TEST(a_gpu_does_not_write_a_band_of_the_host_backend)
{
    FLAG_Context *gpu = FLAG_Get_context(), *host = scratch_context(FLAG_BACKEND_HOST);
    assert_success(FLAG_Set_context(host));
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 30, 30, 1, 1);
    assert_success(FLAG_Set_context(gpu));
    assert_error(FLAG_Set(FLAG_ONE, A), FLAG_ERROR_OBJECT, "FLAG_Set", "host backend");
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(copy_keeps_the_band_of_the_target_and_zeros_the_rest),
        library_test(clearing_touches_one_side_beyond_the_band),
        library_test(a_random_band_is_that_of_the_random_matrix),
        library_test(the_norm_counts_the_band_alone),
        library_test(products_match_the_dense_ones),
        library_test(filling_scaling_and_shifting_keep_within_the_band),
        library_test(a_band_is_scaled_by_its_own_diagonal),
        library_test(a_band_is_added_to_a_wider_band_or_a_dense_matrix),
        library_test(a_sum_that_would_leave_the_band_is_refused),
        library_test(long_and_wide_bands_count_their_elements),
        library_test(bad_operands_are_refused),
        library_test(a_result_may_overlap_anything_but_the_band),
        gpu_test(a_gpu_does_not_write_a_band_of_the_host_backend),
    };
    return RUN_TESTS(tests, argc, argv);
}
