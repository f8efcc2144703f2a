/* The tour of the reductions in one stage, for compute-sanitizer. Each kernel takes a few steps,
   and is held against a loop. */
#include <stdlib.h>

#include "core/context.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
enum { STEPS = 3 };

static const flag_op_kind kinds[] = {OP_TO_TRIDIAGONAL, OP_TO_BIDIAGONAL, OP_TO_HESSENBERG};

static flag_view view_of(FLAG_Obj A)
{
    flag_view v = flag_dense(FLAG_Obj_buffer_at_view(A), FLAG_Obj_datatype(A), FLAG_Obj_length(A),
                             FLAG_Obj_width(A));
    v.cs = FLAG_Obj_col_stride(A);
    return v;
}

static void assert_near(FLAG_Obj A, FLAG_Obj B)
{
    const dense expected = contents(B);
    assert_that(distance(contents(A), expected) <=
                THRESHOLD * epsilon(FLAG_Obj_datatype(A)) * max_norm(expected));
}

static FLAG_Error by_loop(flag_op_kind kind, FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    if (kind != OP_TO_TRIDIAGONAL)
        return kind == OP_TO_BIDIAGONAL ? FLAG_Bidiag_unb_var1(A, tu, tv)
                                        : FLAG_Hess_unb_var1(A, tu);
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, FLAG_Obj_view(A, 0, 0, 1, 1)); /* as the kernels do */
    return FLAG_Tridiag_unb_var1(A, tu);
}

/* The public calls would take all steps. */
static void take_steps(flag_op_kind kind, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    describe_case("%s, %ld x %ld", type_name(type), m, n);
    const FLAG_Obj A = random_object(type, m, n), B = duplicate(A);
    const FLAG_Obj tu = scratch_object(type, STEPS, 1), tv = scratch_object(type, STEPS, 1);
    const flag_op op = {.kind = kind,
                        .a = view_of(tu),
                        .b = kind == OP_TO_BIDIAGONAL ? view_of(tv) : (flag_view){0},
                        .c = view_of(A)};
    flag_device *device = &FLAG_Get_context()->device;
    if (!device->backend->fuses_spectral(device, &op))
        skip();
    assert_success(FLAG_Sync());
    assert_success(device->backend->dense.of[op.kind](device, &op));
    assert_success(by_loop(kind, B, tu, tv));
    assert_near(A, B);
    scratch_release();
}

TEST(each_form_in_each_type)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 17; n < 150; n *= 2)
            if (n != (type == FLAG_DOUBLE_COMPLEX ? 136 : 34))
                for (size_t k = 0; k < COUNT(kinds); k++)
                    take_steps(kinds[k], type, n, n);
}

TEST(sums_from_many_blocks)
{
    take_steps(OP_TO_BIDIAGONAL, FLAG_DOUBLE, 900, 75);
    take_steps(OP_TO_HESSENBERG, FLAG_DOUBLE, 900, 75);
}

TEST(panels_in_shared_memory)
{
    for (size_t k = 0; k < COUNT(kinds); k++) {
        setenv("FLAG_CUDA_PROPERTIES", "multiprocessors=2", true);
        assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
        unsetenv("FLAG_CUDA_PROPERTIES");
        take_steps(kinds[k], FLAG_DOUBLE, 140, 140);
    }
}

static FLAG_Error by_panel(flag_op_kind kind, FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    return kind == OP_TO_TRIDIAGONAL  ? FLAG_Tridiag_panel(A, tu)
           : kind == OP_TO_BIDIAGONAL ? FLAG_Bidiag_panel(A, tu, tv)
                                      : FLAG_Hess_blk_var1(A, tu, STEPS);
}

TEST(panels_in_strips)
{
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(kinds); k++) {
            describe_case("%s, kind %d", type_name(type), kinds[k]);
            FLAG_Obj A = random_object(type, 150, 150), B = duplicate(A);
            const FLAG_Obj tu = scratch_object(type, STEPS, 1), tv = scratch_object(type, STEPS, 1);
            if (is_complex(type)) {
                A = FLAG_Obj_transposed(A);
                B = FLAG_Obj_transposed(B);
            }
            assert_success(by_panel(kinds[k], A, tu, tv));
            assert_success(by_loop(kinds[k], B, tu, tv));
            assert_near(A, B);
            scratch_release();
        }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(each_form_in_each_type),
        gpu_test(sums_from_many_blocks),
        gpu_test(panels_in_shared_memory),
        gpu_test(panels_in_strips),
    };
    return RUN_TESTS(tests, argc, argv);
}
