/* A tour of the kernels of the BLAS, for compute-sanitizer. */

#include "core/context.h"
#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
TEST(operations)
{
    try_each_operation(0);
}

TEST(reductions_over_several_blocks)
{
    static const char *const names[] = {"Amax",          "Asum",         "Nrm2",       "Dot",
                                        "Max_abs_value", "Column_norms", "Column_dots"};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(names); i++)
            run_trial(sized_trial(find_operation(names[i]), type, 9000, 2, 1));
}

/* Threads hold several elements, and blocks sum several columns. */
TEST(many_elements)
{
    FOR_EACH_TYPE (type) {
        run_trial(sized_trial(find_operation("Ger"), type, 731, 731, 1));
        run_trial(sized_trial(find_operation("Scal_elemwise"), type, 731, 731, 1));
        run_trial(sized_trial(find_operation("Column_dots"), type, 9, 4200, 1));
    }
}

static void try_product(FLAG_Datatype type, const layout where[2], FLAG_Dim m, FLAG_Dim n,
                        FLAG_Dim k)
{
    describe_case("%s, kernels %d, %s by %s", type_name(type), FLAG_Get_kernels(),
                  layout_name(where[0]), layout_name(where[1]));
    const operand *A = place(type, where[0], random_dense(m, k));
    const operand *B = place(type, where[1], random_dense(k, n));
    operand *C = place(type, ODD_COLUMNS, random_dense(m, n));
    expect(C, sum(product(A->value, B->value), C->value));
    assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A->view, B->view,
                             FLAG_ONE, C->view));
    check_operands();
}

/* The depth is cut into slices. */
TEST(tiled_products)
{
    static const layout layouts[][2] = {
        {ALIGNED_COLUMNS, ODD_ROWS}, {ODD_COLUMNS, ALIGNED_COLUMNS}, {ALIGNED_ROWS, ODD_COLUMNS}};
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(layouts); i++) {
                try_product(type, layouts[i], 131, 19, 410);
                scratch_release();
            }
}

/* The blocks of a cluster share the depth. */
TEST(small_products)
{
    FOR_EACH_TYPE (type)
        run_trial(sized_trial(find_operation("Herk"), type, 19, 19, 1100));
}

TEST(tiled_updates)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            run_trial(sized_trial(find_operation("Herk"), type, 131, 131, 40));
}

/* On Hopper. The second product has sums that overflow, and goes to double precision. */
TEST(split_products)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_COMPLEX; type += 2) {
        run_trial(sized_trial(find_operation("Herk"), type, 131, 131, 170));
        const operand *A = place(type, ODD_ROWS, scaled(0x1p50, random_dense(131, 130)));
        operand *C = place(type, ODD_COLUMNS, filled(131, 131, 0));
        expect(C, product(A->value, adjoint(A->value)));
        assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_ONE, A->view, A->view,
                                 FLAG_ZERO, C->view));
        check_operands();
        scratch_release();
    }

    /* Blocks take runs of tiles, which the L2 cache adds. */
    const FLAG_Obj A = scratch_object(FLAG_FLOAT, 4224, 128), B = FLAG_Obj_view(A, 0, 0, 2048, 128);
    const FLAG_Obj C = scratch_object(FLAG_FLOAT, 4224, 2048);
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_success(FLAG_Set(FLAG_Scalar(-128), C));
    assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, A, B, FLAG_ONE, C));
    assert_that(norm_by(FLAG_Max_abs_value, C) == 0);
}

/* The mixed solve, which alone asks for these, would need an order of thousands. */
TEST(products_in_half_precision)
{
    FLAG_Context *context = scratch_context(FLAG_BACKEND_CUDA);
    assert_success(FLAG_Set_context(context));
    context->device.low_precision = true;
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_COMPLEX; type += 2)
        try_product(type, (const layout[]){ODD_COLUMNS, ODD_ROWS}, 259, 257, 261);
}

TEST(triangular_solves)
{
    static const FLAG_Dim shapes[][2] = {{140, 1}, {260, 2},   {270, 5},   {260, 9},
                                         {50, 35}, {7, 16385}, {35, 16385}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++) {
            trial t = sized_trial(find_operation("Trsm"), type, shapes[i][0], shapes[i][1], 1);
            t.side = FLAG_LEFT;
            run_trial(t);
        }
}

TEST(many_exchanges_in_long_columns)
{
    enum { N = 2048, PIVOTS = 130 };
    static const FLAG_Datatype types[] = {FLAG_FLOAT, FLAG_DOUBLE, FLAG_DOUBLE_COMPLEX};
    const dense offsets = filled(PIVOTS, 1, 0);
    for (FLAG_Dim i = 0; i < PIVOTS; i++)
        at(offsets, i, 0)->value = (double)chance_between(0, N - 1 - i);
    const FLAG_Obj p = place(FLAG_INT, ALIGNED_COLUMNS, offsets)->view;
    for (size_t i = 0; i < COUNT(types); i++) {
        const FLAG_Obj A = random_object(types[i], N, N), last = FLAG_Obj_view(A, 0, N - 2, N, 2);
        const dense expected = permuted(FLAG_NO_TRANSPOSE, offsets, contents(last));
        assert_success(FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, A));
        assert_close("P A", types[i], contents(last), expected);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(operations),        gpu_test(reductions_over_several_blocks),
        gpu_test(many_elements),     gpu_test(tiled_products),
        gpu_test(small_products),    gpu_test(tiled_updates),
        gpu_test(split_products),    gpu_test(products_in_half_precision),
        gpu_test(triangular_solves), gpu_test(many_exchanges_in_long_columns),
    };
    return RUN_TESTS(tests, argc, argv);
}
