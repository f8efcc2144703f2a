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

static flag_view view_of(FLAG_Obj A)
{
    flag_view v = flag_dense(FLAG_Obj_buffer_at_view(A), FLAG_Obj_datatype(A), FLAG_Obj_length(A),
                             FLAG_Obj_width(A));
    v.cs = FLAG_Obj_col_stride(A);
    return v;
}

/* The public calls would take all steps. */
static void take_steps(bool is_hermitian, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    describe_case("%s, %ld x %ld", type_name(type), m, n);
    const FLAG_Obj A = random_object(type, m, n), B = duplicate(A);
    const FLAG_Obj tu = scratch_object(type, STEPS, 1), tv = scratch_object(type, STEPS, 1);
    const flag_op op = {.kind = is_hermitian ? OP_TO_TRIDIAGONAL : OP_TO_BIDIAGONAL,
                        .a = view_of(tu),
                        .b = view_of(tv),
                        .c = view_of(A)};
    flag_device *device = &FLAG_Get_context()->device;
    if (!device->backend->fuses_spectral(device, &op))
        skip();
    assert_success(FLAG_Sync());
    assert_success(device->backend->dense.of[op.kind](device, &op));
    assert_success(is_hermitian ? FLAG_Tridiag_panel(B, tu) : FLAG_Bidiag_unb_var1(B, tu, tv));
    const dense expected = contents(B);
    assert_that(distance(contents(A), expected) <= THRESHOLD * epsilon(type) * max_norm(expected));
    scratch_release();
}

TEST(each_form_in_each_type)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 17; n < 150; n *= 2)
            if (n != (type == FLAG_DOUBLE_COMPLEX ? 136 : 34)) {
                take_steps(true, type, n, n);
                take_steps(false, type, n, n);
            }
}

TEST(sums_from_many_blocks)
{
    take_steps(false, FLAG_DOUBLE, 900, 75);
}

TEST(panels_in_shared_memory)
{
    for (int is_hermitian = 0; is_hermitian < 2; is_hermitian++) {
        setenv("FLAG_CUDA_PROPERTIES", "multiprocessors=2", true);
        assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
        unsetenv("FLAG_CUDA_PROPERTIES");
        take_steps(is_hermitian, FLAG_DOUBLE, 140, 140);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(each_form_in_each_type),
        gpu_test(sums_from_many_blocks),
        gpu_test(panels_in_shared_memory),
    };
    return RUN_TESTS(tests, argc, argv);
}
