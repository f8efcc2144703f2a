/* Products, triangles, row swaps and reflectors of batches, at the sizes where a GPU changes its
   method. The host has no such bounds, and takes one type for each size. */
#include <math.h>

#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/qr.h"
#include "support/scratch.h"

#define FOR_EACH_TYPE_AT(type, number)                                                             \
    FOR_EACH_TYPE (type)                                                                           \
        if (on_gpu() || (type) == FLAG_FLOAT + (number) % 4)

/* With so many members, a block takes several, and no kernel is chosen for its short launch. */
enum { MANY = 1103 };

static void try_sized(const char *name, FLAG_Datatype type, const FLAG_Dim size[3], FLAG_Dim count)
{
    trial t = any_trial(find_operation(name), type, 1);
    const bool right = t.side == FLAG_RIGHT;
    t.m = size[right];
    t.n = size[!right];
    t.k = size[2];
    t.last_layout = ATTACHED_STRIDED;
    place_in_batches(count, chance_between(0, count - 1));
    run_trial(t);
}

TEST(products_of_every_size)
{
    static const char *const names[] = {"Gemm", "Gemmt", "Symm", "Hemm", "Herk", "Syr2k", "Her2k"};
    static const FLAG_Dim sizes[][3] = {{1, 1, 1},     {5, 1, 3},    {13, 12, 9},
                                        {1, 70, 90},   {64, 64, 16}, {65, 33, 17},
                                        {130, 70, 41}, {75, 6, 2},   {6, 75, 2}};
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        for (size_t s = 0; s < COUNT(sizes); s++)
            FOR_EACH_TYPE_AT(type, s + kernels)
        for (size_t k = 0; k < (kernels == FLAG_KERNELS_AUTO ? COUNT(names) : 1); k++)
            try_sized(names[k], type, sizes[s], 3);
    }
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_AUTO));
    try_sized("Gemm", any_type(), (FLAG_Dim[]){2, 3, 9000}, 2);
    try_sized("Hemm", any_type(), (FLAG_Dim[]){260, 1, 0}, 2);
    if (on_gpu()) {
        try_sized("Her2k", FLAG_COMPLEX, (FLAG_Dim[]){641, 641, 640}, 2);
        try_sized("Syr2k", FLAG_FLOAT, (FLAG_Dim[]){640, 640, 641}, 2);
        try_sized("Her2k", FLAG_DOUBLE_COMPLEX, (FLAG_Dim[]){401, 401, 400}, 2);
        try_sized("Syr2k", FLAG_DOUBLE, (FLAG_Dim[]){400, 400, 401}, 2);
    }
}

/* A GPU chooses by the work for each multiprocessor. With one, a few members reach warps of each
   width, and tiles that are narrow, wide, whole, cut off and beyond the diagonal. */
static void try_filling_products(void)
{
    static const char *const names[] = {"Gemm", "Gemmt", "Symm", "Hemm", "Herk", "Syr2k", "Her2k"};
    static const FLAG_Dim sizes[][4] = {
        {37, 7, 19, 9}, {23, 22, 23, 9}, {31, 30, 31, 9}, {131, 70, 217, 3}, {152, 136, 208, 2}};
    for (size_t s = 0; s < COUNT(sizes); s++)
        FOR_EACH_TYPE (type)
            for (size_t k = 0; k < COUNT(names); k++)
                try_sized(names[k], type, sizes[s], sizes[s][3]);
    FOR_EACH_TYPE (type)
        try_sized("Hemm", type, (FLAG_Dim[]){200, 13, 0}, 33);
}

TEST(products_that_fill_the_device)
{
    require_gpu();
    run_on_multiprocessors(1, try_filling_products);
}

/* In single precision the factors are split. Large symmetric ones are first copied in full. */
static void try_large_products(void)
{
    static const char *const names[] = {"Gemm", "Symm", "Hemm", "Herk"};
    for (size_t k = 0; k < COUNT(names); k++)
        try_sized(names[k], FLAG_COMPLEX, (FLAG_Dim[]){231, 225, 229}, 3);
    try_sized("Gemm", FLAG_FLOAT, (FLAG_Dim[]){561, 563, 562}, 2);
    try_sized("Hemm", FLAG_DOUBLE_COMPLEX, (FLAG_Dim[]){401, 403, 0}, 2);

    /* The sums of one member's parts overflow, and it alone is done again. */
    enum { N = 224 };
    const FLAG_Obj A = scratch_batch(FLAG_COMPLEX, N, N, 3),
                   C = scratch_batch(FLAG_COMPLEX, N, N, 3);
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_success(FLAG_Scal(FLAG_Scalar(0x1p50), FLAG_Obj_member(A, 1)));
    assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, A, FLAG_ZERO, C));
    for (FLAG_Dim k = 0; k < 3; k++)
        assert_close("C", FLAG_COMPLEX, contents(FLAG_Obj_member(C, k)),
                     filled(N, N, k == 1 ? 0x1p100 * N : N));
}

TEST(products_of_large_members)
{
    require_gpu();
    run_on_multiprocessors(4, try_large_products);
}

/* Tiles count the steps between lines in an int. */
TEST(products_of_members_whose_columns_lie_far_apart)
{
    require_gpu();
    enum { MEMBERS = 3, APART = (1 << 24) + 1 };
    for (FLAG_Dim n = 16; n <= 17; n++) {
        const FLAG_Obj memory = scratch_object(FLAG_FLOAT, (n - 1) * APART + n * MEMBERS, 1);
        const FLAG_Obj C = scratch_batch(FLAG_FLOAT, n, n, MEMBERS);
        FLAG_Obj A;
        assert_success(FLAG_Obj_attach_batch(FLAG_FLOAT, n, n, MEMBERS,
                                             FLAG_Obj_buffer_at_view(memory), 1, APART, n, &A));
        assert_success(FLAG_Set(FLAG_TWO, A));
        assert_success(FLAG_Symm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_ONE, A, A, FLAG_ZERO, C));
        assert_close("C", FLAG_FLOAT, contents(FLAG_Obj_member(C, MEMBERS - 1)),
                     filled(n, n, 4 * (double)n));
        assert_success(FLAG_Obj_free(&A));
        scratch_release();
    }
}

TEST(triangles_of_every_size)
{
    static const FLAG_Dim sizes[][3] = {{1, 1},  {3, 140}, {8, 2},  {9, 9},   {32, 1},   {33, 1},
                                        {45, 9}, {64, 70}, {65, 3}, {100, 8}, {150, 20}, {290, 1}};
    for (size_t s = 0; s < COUNT(sizes); s++)
        FOR_EACH_TYPE_AT(type, s)
        {
            try_sized("Trsm", type, sizes[s], 3);
            try_sized("Trmm", type, sizes[s], 3);
            try_sized("Apply_pivots", type, sizes[s], 3);
        }
    try_sized("Trsm", any_type(), (FLAG_Dim[]){530, 2, 0}, 2);
}

TEST(many_members_share_a_block)
{
    static const char *const names[] = {"Gemm", "Hemm", "Herk",        "Syr2k",
                                        "Trsm", "Trmm", "Apply_pivots"};
    for (size_t k = 0; k < COUNT(names); k++)
        FOR_EACH_TYPE_AT(type, k)
    try_sized(names[k], type, (FLAG_Dim[]){5, 2, 3}, MANY);
}

TEST(reflectors_of_every_size)
{
    static const FLAG_Dim sizes[][3] = {{1, 1, 1},    {8, 8, 3},     {9, 4, 20},  {256, 9, 5},
                                        {257, 40, 3}, {100, 70, 50}, {1025, 5, 2}};
    for (size_t s = 0; s < COUNT(sizes); s++)
        FOR_EACH_TYPE_AT(type, s)
        {
            const FLAG_Dim m = sizes[s][0];
            const FLAG_Trans trans = chance_coin() ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
            place_in_any_batches();
            const operand *A = place(type, backend_layout(), random_dense(m, sizes[s][1]));
            const operand *t = place_taus(type, backend_layout(), A->value);
            const operand *B = place(type, backend_layout(), random_dense(m, sizes[s][2]));
            assert_success(FLAG_QR(A->view, t->view));
            assert_success(FLAG_QR_apply_Q(FLAG_LEFT, trans, A->view, t->view, B->view));
            const bool plain = trans == FLAG_NO_TRANSPOSE;
            const dense turned = times_q(fetch(A), fetch(t), plain ? B->value : fetch(B));
            assert_columns_close("B", type, turned, plain ? fetch(B) : B->value, B->value);
            scratch_release();
        }
}

/* ---- Solves from factors ---- */

static void try_solves(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim sides, FLAG_Dim count)
{
    const FLAG_Uplo uplo = any_uplo();
    const FLAG_Trans trans = FLAG_NO_TRANSPOSE + chance_between(0, 3);
    describe_case("%s, order %ld, %ld sides", type_name(type), n, sides);
    place_in_batches(count, chance_between(0, count - 1));
    const operand *S = place(type, backend_layout(), positive_definite(uplo, n));
    const operand *A = place(type, backend_layout(), random_dense(n, n));
    const FLAG_Obj p = place(FLAG_INT, backend_layout(), filled(n, 1, 0))->view;
    const operand *B = place(type, backend_layout(), random_dense(n, sides));
    const operand *X = place(type, backend_layout(), filled(n, sides, 0));

    assert_success(FLAG_Chol(uplo, S->view));
    assert_success(FLAG_Chol_solve(uplo, S->view, B->view, X->view));
    check_solution(type, hermitian(uplo, S->value), fetch(X), B->value);
    assert_success(FLAG_LU_piv(A->view, p));
    assert_success(FLAG_LU_piv_solvet(trans, A->view, p, B->view, B->view));
    check_solution(type, op(trans, A->value), fetch(B), B->value);
    scratch_release();
}

TEST(solves_of_every_size)
{
    static const FLAG_Dim sizes[][2] = {{1, 1},  {7, 130}, {17, 3},   {32, 1}, {33, 1},
                                        {44, 9}, {97, 6},  {130, 12}, {270, 1}};
    for (size_t s = 0; s < COUNT(sizes); s++)
        FOR_EACH_TYPE_AT(type, s)
    try_solves(type, sizes[s][0], sizes[s][1], 3);
    try_solves(any_type(), 3, 2, MANY);
    try_solves(any_type(), 9, 2, MANY);
    FOR_EACH_TYPE_AT(type, 1)
    try_solves(type, 50, 370, 3);
}

static void try_inverses(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Uplo uplo = any_uplo();
    const FLAG_Diag diag = chance_coin() ? FLAG_UNIT_DIAG : FLAG_NONUNIT_DIAG;
    const dense ones = identity(n, n), small = scaled(1.0 / (double)n, random_dense(n, n));
    describe_case("%s, order %ld", type_name(type), n);
    place_in_batches(count, chance_between(0, count - 1));
    const operand *S = place(type, backend_layout(), positive_definite(uplo, n));
    const operand *T = place(type, backend_layout(), triangle_only(uplo, with_diagonal(2, small)));
    const operand *A = place(type, backend_layout(), random_dense(n, n));
    const FLAG_Obj p = place(FLAG_INT, backend_layout(), filled(n, 1, 0))->view;

    assert_success(FLAG_SPDinv(uplo, S->view));
    check_solution(type, hermitian(uplo, S->value), hermitian(uplo, fetch(S)), ones);
    assert_success(FLAG_Trinv(uplo, diag, T->view));
    check_solution(type, triangular(uplo, diag, T->value), triangular(uplo, diag, fetch(T)), ones);
    assert_success(FLAG_LU_piv(A->view, p));
    assert_success(FLAG_LU_piv_inverse(A->view, p));
    check_solution(type, adjoint(A->value), adjoint(fetch(A)), ones);
    scratch_release();
}

TEST(inverses_of_every_size)
{
    static const FLAG_Dim orders[] = {1, 2, 3, 4, 5, 17, 32, 33, 70};
    for (size_t s = 0; s < COUNT(orders); s++)
        FOR_EACH_TYPE_AT(type, s)
    try_inverses(type, orders[s], 3);
    try_inverses(any_type(), 3, MANY);
    try_inverses(any_type(), 9, MANY);
    if (on_gpu())
        try_inverses(any_type(), 260, 2);
}

static void set_element(FLAG_Obj A, FLAG_Dim member, FLAG_Dim i, FLAG_Dim j, double value)
{
    const FLAG_Obj place = FLAG_Obj_member(FLAG_Obj_view(A, i, j, 1, 1), member);
    assert_success(FLAG_Set(FLAG_Scalar(value), place));
}

TEST(a_solve_tells_what_is_wrong_with_each_member)
{
    enum { MEMBERS = 700 };
    static const FLAG_Dim sizes[][2] = {{4, 3}, {6, 5}, {40, 5}, {40, 35}};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        const FLAG_Datatype type = any_type();
        const FLAG_Dim n = sizes[s][0], sides = sizes[s][1];
        const FLAG_Obj A = scratch_batch(type, n, n, MEMBERS);
        const FLAG_Obj X = scratch_batch(type, n, sides, MEMBERS);
        assert_success(FLAG_Set_to_identity(A));
        assert_success(FLAG_Set(FLAG_ONE, X));
        set_element(A, 301, n - 1, n - 1, 0);
        set_element(A, 301, 1, 1, NAN);
        set_element(A, 302, 2, 2, INFINITY);
        set_element(X, 500, 0, sides - 1, NAN);
        set_element(A, 699, 0, 0, 0);
        assert_error(FLAG_LU_nopiv_solve(A, X, X), FLAG_ERROR_SINGULAR, "column 2 in member 301");

        FLAG_Error codes[MEMBERS];
        FLAG_Dim columns[MEMBERS];
        assert_success(FLAG_Batch_status(A, codes, columns));
        for (FLAG_Dim k = 0; k < MEMBERS; k++) {
            const bool fails = k == 301 || k == 302 || k == 500 || k == 699;
            assert_int_equal(codes[k], fails ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS);
            assert_int_equal(columns[k], k == 301 ? 2 : k == 699);
        }
        assert_close("a neighbour", type, contents(FLAG_Obj_member(X, 300)), filled(n, sides, 1));
        assert_success(FLAG_LU_nopiv_solve(A, X, X));
        scratch_release();
    }
}

/* The copy of the factors is too large to be made at once. */
TEST(an_inverse_names_its_member_in_any_chunk)
{
    enum { N = 70, BAD = 2 };
    const FLAG_Dim count = (FLAG_Dim)FLAG_Batch_bytes() / ((FLAG_Dim)sizeof(double) * N * N) + 9;
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, N, N, count);
    const FLAG_Obj p = scratch_batch(FLAG_INT, N, 1, count);
    assert_success(FLAG_Set_to_identity(A));
    assert_success(FLAG_Scal(FLAG_TWO, A));
    assert_success(FLAG_Set(FLAG_ZERO, p));
    set_element(A, count - BAD, 40, 40, 0);
    assert_int_equal(FLAG_LU_piv_inverse(A, p), FLAG_ERROR_SINGULAR);
    assert_int_equal(FLAG_Status_member(), count - BAD);
    assert_int_equal(FLAG_Status_index(), 41);
    FLAG_Status_clear();
    FLAG_Dim columns[BAD];
    assert_success(FLAG_Batch_status(FLAG_Obj_members(A, count - BAD, BAD), NULL, columns));
    assert_that(columns[0] == 41 && columns[1] == 0);
    for (FLAG_Dim k = 0; k < count; k += count - 1)
        assert_close("an inverse", FLAG_DOUBLE, contents(FLAG_Obj_member(A, k)),
                     scaled(0.5, identity(N, N)));
}

TEST(the_first_step_to_fail_names_its_lowest_member)
{
    enum { MEMBERS = 3000 };
    static const FLAG_Dim heights[] = {3, 40};
    for (size_t s = 0; s < COUNT(heights); s++) {
        const FLAG_Obj p = scratch_batch(FLAG_INT, 3, 1, MEMBERS);
        const FLAG_Obj A = scratch_batch(FLAG_FLOAT, heights[s], 1, MEMBERS);
        assert_success(FLAG_Set(FLAG_ONE, A));
        assert_success(FLAG_Set(FLAG_MINUS_ONE, p));
        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_members(p, 0, 1234)));
        set_element(p, 1234, 0, 0, 0);
        assert_success(FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, A));
        assert_success(FLAG_Set(FLAG_MINUS_ONE, p));
        assert_success(FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, A));
        assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "pivot 2 is out of range in member 1234");
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(products_of_every_size),
        library_test(products_that_fill_the_device),
        library_test(products_of_large_members),
        library_test(products_of_members_whose_columns_lie_far_apart),
        library_test(triangles_of_every_size),
        library_test(many_members_share_a_block),
        library_test(reflectors_of_every_size),
        library_test(solves_of_every_size),
        library_test(inverses_of_every_size),
        library_test(a_solve_tells_what_is_wrong_with_each_member),
        library_test(an_inverse_names_its_member_in_any_chunk),
        library_test(the_first_step_to_fail_names_its_lowest_member),
    };
    return RUN_TESTS(tests, argc, argv);
}
