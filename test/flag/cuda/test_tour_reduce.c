/* The tour of the reductions in one stage, for compute-sanitizer. Each kernel takes a few steps,
   and is held against a loop. */
#include <flag/hess.h>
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

/* The variant leaves the first element as it is. */
static FLAG_Error tridiag_by_loop(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, FLAG_Obj_view(A, 0, 0, 1, 1));
    return FLAG_Tridiag_unb_var1(A, t);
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
    assert_success(kind == OP_TO_TRIDIAGONAL  ? tridiag_by_loop(B, tu)
                   : kind == OP_TO_BIDIAGONAL ? FLAG_Bidiag_unb_var1(B, tu, tv)
                                              : FLAG_Hess_unb_var1(B, tu));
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

TEST(panels_in_strips)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const FLAG_Obj A = random_object(type, 150, 150), B = duplicate(A);
        const FLAG_Obj t = scratch_object(type, STEPS, 1);
        const bool by_rows = is_complex(type);
        assert_success(FLAG_Hess_blk_var1(by_rows ? FLAG_Obj_transposed(A) : A, t, STEPS));
        assert_success(FLAG_Hess_unb_var1(by_rows ? FLAG_Obj_transposed(B) : B, t));
        assert_near(A, B);
        assert_success(FLAG_Random_matrix(A));
        assert_success(FLAG_Copy(A, B));
        assert_success(FLAG_Tridiag_panel(A, t));
        assert_success(tridiag_by_loop(B, t));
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
