/* The indefinite factorization: sizes, hard matrices, failures and arguments. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/ldl_factors.h"
#include "support/harness.h"
#include "support/scratch.h"

static const FLAG_Dim METHODS[] = {LDL_DEFAULT, LDL_UNBLOCKED, 2, 7, 1000};

TEST(every_option_and_layout)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_UPLO (uplo)
            FOR_EACH_CONJ(conj)
        FOR_EACH_PIVOTING(pivoting)
        try_ldl((ldl_case){type, uplo, conj, pivoting, .A = NULL}, any_layout(),
                chance_between(62, 80), LDL_DEFAULT);
        FOR_EACH_LAYOUT (where)
            try_ldl(any_ldl(type), where, chance_between(2, 12), CHANCE_PICK(METHODS));
    }
}

TEST(every_small_order_and_method)
{
    for (FLAG_Dim n = 0; n <= 35; n++)
        for (size_t k = 0; k < COUNT(METHODS); k++)
            try_ldl(any_ldl(any_type()), backend_layout(), n, METHODS[k]);
}

TEST(larger_matrices)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_KERNELS (kernels) {
            assert_success(FLAG_Set_kernels(kernels));
            try_ldl(any_ldl(type), backend_layout(), on_gpu() ? chance_between(520, 700) : 140,
                    kernels == FLAG_KERNELS_AUTO ? LDL_DEFAULT : chance_between(90, 130));
        }
    }
}

/* A thread has several rows of the first, a member of the second may have several thread blocks,
   and that of the third takes the way of a matrix. */
static void try_large_members(void)
{
    place_in_batches(50, 1);
    try_ldl(any_ldl(FLAG_FLOAT), ALIGNED_COLUMNS, 530, LDL_DEFAULT);
    place_in_batches(2, 1);
    try_ldl(any_ldl(FLAG_DOUBLE_COMPLEX), ALIGNED_COLUMNS, 530, LDL_DEFAULT);
    place_in_batches(1, 0);
    try_ldl(any_ldl(FLAG_FLOAT), ALIGNED_COLUMNS, 1030, LDL_DEFAULT);
}

TEST(batches_of_every_size)
{
    static const FLAG_Dim orders[] = {0,  1,  2,  3,  4,  5,  8,  9,   13, 16,
                                      17, 21, 25, 32, 33, 64, 65, 130, 250};
    for (size_t k = 0; k < COUNT(orders); k++) {
        place_in_any_batches();
        try_ldl(any_ldl(any_type()), any_layout(), orders[k], LDL_DEFAULT);
        place_in_any_batches();
        try_ldl(any_ldl(any_type()), backend_layout(), least(orders[k], 70), CHANCE_PICK(METHODS));
    }
    FOR_EACH_TYPE (type) {
        place_in_batches(150, 141);
        try_ldl(any_ldl(type), backend_layout(), chance_between(3, 10), LDL_DEFAULT);
    }
    if (on_gpu())
        try_large_members();
}

/* The more members there are, the fewer threads each of them gets. */
TEST(crowded_batches)
{
    static const FLAG_Dim orders[] = {3, 6, 11, 19, 35};
    FOR_EACH_TYPE (type) {
        const FLAG_Dim bytes = (FLAG_Dim)type_size(type);
        for (size_t k = 0; k < COUNT(orders); k++) {
            const FLAG_Dim count = (on_gpu() ? 1600000 : 1600) / bytes / orders[k];
            place_in_batches(count, chance_coin() ? count - 1 : chance_between(0, count - 1));
            try_ldl(any_ldl(type), backend_layout(), orders[k], LDL_DEFAULT);
        }
    }
}

/* Alone and in a batch, it has so many blocks of order 2 in two columns, unless that is -1. */
static void try_everywhere(dense (*make)(FLAG_Datatype type, FLAG_Dim n), FLAG_Dim blocks_in_two)
{
    static const FLAG_Dim orders[] = {2, 4, 12, 30, 70};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(orders) * 2; k++) {
            ldl_case c = any_ldl(type);
            const FLAG_Dim n = orders[k / 2];
            if (k % 2 == 1)
                place_in_batches(1, 0);
            place_ldl(&c, backend_layout(), make(type, n));
            assert_success(factor_ldl(&c, k % 2 == 1 ? LDL_DEFAULT : CHANCE_PICK(METHODS)));
            const FLAG_Dim blocks = check_ldl(&c);
            assert_that(blocks_in_two < 0 || blocks == blocks_in_two * n / 2);
            scratch_release();
        }
    }
}

static dense exchange_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    (void)type;
    const dense A = filled(n, n, 0.0);
    for (FLAG_Dim j = 0; j < n; j++)
        at(A, n - 1 - j, j)->value = 1.0;
    return A;
}

static dense kkt_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    (void)type;
    const FLAG_Dim k = (n + 2) / 3, corner = chance_coin() ? 0 : n - k;
    const dense A = random_dense(n, n);
    assign(window(A, corner, corner, k, k), filled(k, k, 0.0));
    assign(window(A, corner == 0 ? k : 0, corner == 0 ? k : 0, n - k, n - k),
           identity(n - k, n - k));
    return A;
}

static dense dominant_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    (void)type;
    return with_diagonal(-3.0 * (double)n, random_dense(n, n));
}

/* A rook goes through all of its columns. */
static dense rising_chain(FLAG_Datatype type, FLAG_Dim n)
{
    (void)type;
    const dense A = filled(n, n, 0.0);
    for (FLAG_Dim j = 0; j + 1 < n; j++)
        at(A, j + 1, j)->value = (double)(j + 1);
    return A;
}

/* Products of two elements overflow, or vanish. */
static dense scaled_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    const int exponent = is_single(type) ? 110 : 1000;
    return scaled(ldexp(1.0, chance_coin() ? exponent : -exponent), random_dense(n, n));
}

/* Its elements have no reciprocals. */
static dense subnormal_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    return scaled(ldexp(1.0, is_single(type) ? -140 : -1060), exchange_matrix(type, n));
}

static dense graded_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    const dense A = random_dense(n, n);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value *= pow(epsilon(type), (double)(2 * n - i - j) / (double)n);
    return A;
}

TEST(hard_matrices)
{
    try_everywhere(exchange_matrix, 1);
    try_everywhere(dominant_matrix, 0);
    try_everywhere(rising_chain, 1);
    try_everywhere(subnormal_matrix, 1);
    try_everywhere(kkt_matrix, -1);
    try_everywhere(scaled_matrix, -1);
    try_everywhere(graded_matrix, -1);
}

/* What is left of the matrix after a few steps is rounding error, or zero. */
TEST(a_matrix_of_low_rank_is_factored)
{
    for (int k = 0; k < 16; k++) {
        ldl_case c = any_ldl(any_type());
        const dense B = random_dense(k % 2 == 0 ? 20 : 70, 3),
                    D = MATRIX(3, 3, 0, 1, 0, 1, 0, 0, 0, 0, -1);
        const dense mirror = conjugated(c.conj, op(FLAG_TRANSPOSE, B));
        place_ldl(&c, backend_layout(), product(product(B, D), mirror));
        const FLAG_Error error = factor_ldl(&c, CHANCE_PICK(METHODS));
        assert_that(error == FLAG_SUCCESS || error == FLAG_ERROR_SINGULAR);
        FLAG_Status_clear();
        check_ldl(&c);
        scratch_release();
    }
}

static void assert_singular_at(FLAG_Error error, FLAG_Dim column)
{
    assert_that(FLAG_Status_index() == column);
    assert_error(error, FLAG_ERROR_SINGULAR, "singular");
}

TEST(the_first_zero_pivot_is_reported)
{
    for (int k = 0; k < 30; k++) {
        ldl_case c = any_ldl(any_type());
        const FLAG_Dim n = chance_between(1, k % 2 == 0 ? 12 : 75), j = chance_between(0, n - 1);
        const dense A = dominant_matrix(c.type, n);
        for (FLAG_Dim zero = j; zero < n; zero += 5) {
            assign(window(A, zero, 0, 1, n), filled(1, n, 0.0));
            assign(window(A, 0, zero, n, 1), filled(n, 1, 0.0));
        }
        place_ldl(&c, backend_layout(), A);
        assert_singular_at(factor_ldl(&c, CHANCE_PICK(METHODS)), j + 1);
        check_ldl(&c);
        scratch_release();
    }
}

TEST(imaginary_parts_of_a_hermitian_diagonal_count_as_zeros)
{
    static const FLAG_Dim orders[] = {3, 12, 40, 150, 300};
    for (size_t k = 0; k < 4 * COUNT(orders); k++) {
        ldl_case c = any_ldl(k % 2 == 0 ? FLAG_COMPLEX : FLAG_DOUBLE_COMPLEX);
        const FLAG_Dim n = least(orders[k / 4], on_gpu() ? 300 : 70);
        c.conj = FLAG_CONJUGATE;
        if (k % 4 == 3)
            place_in_batches(2, 1);
        place_ldl(&c, backend_layout(), random_dense(n, n));
        assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar_complex(0, NAN), c.A->view));
        assert_success(factor_ldl(&c, k % 4 < 2 ? CHANCE_PICK(METHODS) : LDL_DEFAULT));
        check_ldl(&c);
        scratch_release();
    }
}

TEST(a_nan_or_an_infinity_fails)
{
    for (int k = 0; k < 40; k++) {
        ldl_case c = any_ldl(any_type());
        const FLAG_Dim n = chance_between(1, k % 2 == 0 ? 12 : 75), j = chance_between(0, n - 1);
        const dense A = random_dense(n, n);
        const FLAG_Dim i = chance_coin() ? j : chance_between(j, n - 1);
        place_ldl(&c, backend_layout(), A);
        const bool is_lower = c.uplo == FLAG_LOWER_TRIANGULAR;
        assert_success(
            FLAG_Set(FLAG_Scalar(chance_coin() ? NAN : INFINITY),
                     FLAG_Obj_view(c.A->view, is_lower ? i : j, is_lower ? j : i, 1, 1)));
        assert_error(factor_ldl(&c, CHANCE_PICK(METHODS)), FLAG_ERROR_SINGULAR, "singular");
        const dense p = fetch(c.p);
        for (FLAG_Dim step = 0; step < n; step++)
            assert_in_range((FLAG_Dim)creal(at(p, step, 0)->value), 0, n - 1 - step);
        scratch_release();
    }
}

static void try_bad_members(FLAG_Datatype type, FLAG_Dim n)
{
    enum { MEMBERS = 5, GOOD = 2 };
    ldl_case c = any_ldl(type);
    place_in_batches(MEMBERS, GOOD);
    place_ldl(&c, backend_layout(), dominant_matrix(type, n));
    const FLAG_Obj late = FLAG_Obj_member(c.A->view, GOOD - 1);
    FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(late, n - 1, n - 1, 1, 1));
    FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(FLAG_Obj_member(c.A->view, GOOD + 1), 0, 0, 1, 1));
    const FLAG_Error error = factor_ldl(&c, LDL_DEFAULT);
    assert_that(FLAG_Status_member() == GOOD - 1);
    assert_singular_at(error, n);

    FLAG_Dim columns[MEMBERS];
    assert_success(FLAG_Batch_status(c.A->view, NULL, columns));
    assert_memory_equal(columns, ((FLAG_Dim[]){0, n, 0, 1, 0}), sizeof columns);
    check_ldl(&c);

    FLAG_Set_to_identity(c.A->view);
    assert_success(factor_ldl(&c, LDL_DEFAULT));
    assert_success(FLAG_Batch_status(c.A->view, NULL, columns));
    assert_memory_equal(columns, ((FLAG_Dim[MEMBERS]){0}), sizeof columns);
    scratch_release();
}

TEST(bad_members_leave_the_others_alone)
{
    FOR_EACH_TYPE (type) {
        try_bad_members(type, 3);
        try_bad_members(type, 6);
        try_bad_members(type, 70);
    }
    try_bad_members(FLAG_DOUBLE, 270);
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const FLAG_Conj conj = FLAG_CONJUGATE;
    const FLAG_Obj A = random_object(FLAG_DOUBLE, 4, 4), e = scratch_object(FLAG_DOUBLE, 4, 1);
    const FLAG_Obj p = scratch_object(FLAG_INT, 4, 1), W = scratch_object(FLAG_DOUBLE, 4, 3);
    const dense before = contents(A);
    assert_error(FLAG_LDL((FLAG_Uplo)conj, conj, A, e, p), FLAG_ERROR_ARGUMENT, "uplo");
    assert_error(FLAG_LDL(lower, (FLAG_Conj)lower, A, e, p), FLAG_ERROR_ARGUMENT, "conj");
    assert_error(FLAG_LDL(lower, conj, W, e, p), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_LDL(lower, conj, A, W, p), FLAG_ERROR_SHAPE, "e must");
    assert_error(FLAG_LDL(lower, conj, A, p, p), FLAG_ERROR_TYPE, "e");
    assert_error(FLAG_LDL(lower, conj, A, e, FLAG_Obj_view(p, 0, 0, 3, 1)), FLAG_ERROR_SHAPE, "p");
    assert_error(FLAG_LDL(lower, conj, A, FLAG_Obj_view(A, 0, 0, 4, 1), p), FLAG_ERROR_ARGUMENT,
                 "overlaps");
    assert_error(FLAG_LDL_blk_var1(conj, FLAG_ROOK, A, e, p, 0), FLAG_ERROR_ARGUMENT, "0");
    assert_error(FLAG_LDL_blk_var1(conj, FLAG_ROOK, A, W, p, 2), FLAG_ERROR_SHAPE, "e must");
    assert_error(FLAG_LDL_unb_var1(conj, (FLAG_Pivoting)conj, A, e, p), FLAG_ERROR_ARGUMENT,
                 "pivoting");
    assert_error(FLAG_LDL_panel(conj, FLAG_ROOK, A, e, p, W, W), FLAG_ERROR_ARGUMENT, "overlaps");
    assert_that(distance(before, contents(A)) == 0.0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_option_and_layout),
        library_test(every_small_order_and_method),
        library_test(larger_matrices),
        library_test(batches_of_every_size),
        library_test(crowded_batches),
        library_test(hard_matrices),
        library_test(a_matrix_of_low_rank_is_factored),
        library_test(the_first_zero_pivot_is_reported),
        library_test(imaginary_parts_of_a_hermitian_diagonal_count_as_zeros),
        library_test(a_nan_or_an_infinity_fails),
        library_test(bad_members_leave_the_others_alone),
        library_test(bad_arguments_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
