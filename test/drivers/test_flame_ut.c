/* The FLAME/C code in test/flame/ut.c, on FLAG and on libflame. */
#include <dlfcn.h>
#include <fenv.h>
#include <math.h>

#include "flame/ut.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/program/shell.h"
#include "support/scratch.h"

/* The inputs and the results lie side by side. libflame leaves flush-to-zero on. */
static dense run_on(const char *library, ut_job job, dense inputs)
{
    void *handle = dlopen(build_path(scratch_text("test/flame-on-%s.so", library)), RTLD_NOW);
    if (handle == NULL)
        fail_case("%s", dlerror());
    ut_runner *run = (ut_runner *)dlsym(handle, "run_ut_job");

    const FLAG_Datatype type = FLAG_FLOAT + job.type;
    char *buffer = poisoned_buffer(type, inputs.m * inputs.n);
    FOR_EACH_ENTRY (i, j, inputs)
        store(type, buffer, i + j * inputs.m, at(inputs, i, j)->value);
    for (int k = 0; k < UT_MATRICES; k++)
        job.matrices[k] = buffer + k * inputs.m * inputs.m * type_size(type);
    fenv_t environment;
    fegetenv(&environment);
    assert_that(run(&job));
    fesetenv(&environment);

    const dense results = filled(inputs.m, inputs.n, 0);
    FOR_EACH_ENTRY (i, j, results)
        at(results, i, j)->value = load(type, buffer, i + j * inputs.m);
    return results;
}

static void compare(const char *routine, FLAG_Datatype type, dense A, int nb)
{
    const ut_job job = {routine, (int)type - FLAG_FLOAT, (int)A.m, (int)A.n, nb, {NULL}};
    const FLAG_Dim order = A.m + A.n - least(A.m, A.n);
    const dense inputs = random_dense(order, UT_MATRICES * order);
    assign(window(inputs, 0, 0, A.m, A.n), A);
    describe_case("%s, %s, %d x %d, nb %d", routine, type_name(type), job.m, job.n, nb);
    const dense ours = run_on("flag", job, inputs), theirs = run_on("libflame", job, inputs);
    assert_success(FLAG_Sync());

    for (int k = 0; k < UT_MATRICES; k++) {
        const dense expected = window(theirs, 0, k * order, order, order);
        const double size = max_norm(expected);
        assert_that(isfinite(size));
        FOR_EACH_ENTRY (i, j, expected)
            at(expected, i, j)->gauge = size;
        assert_close(scratch_text("%c", 'A' + k), type, window(ours, 0, k * order, order, order),
                     expected);
    }
    scratch_release();
}

TEST(qr_and_lq_agree_with_libflame)
{
    static const char *const routines[] = {"Columns", "Rows", "QR", "LQ", "Solve"};
    static const int shapes[][3] = {{1, 1, 1}, {5, 1, 1},   {1, 5, 1},   {9, 9, 1},
                                    {9, 9, 9}, {23, 14, 4}, {14, 23, 7}, {40, 12, 5}};
    for (size_t r = 0; r < COUNT(routines); r++)
        FOR_EACH_TYPE (type)
            for (size_t s = 0; s < COUNT(shapes); s++)
                compare(routines[r], type, steady_input(shapes[s][0], shapes[s][1]), shapes[s][2]);
}

/* LAPACK's reflectors are then the identity, and libflame's are not. */
TEST(a_triangle_is_reflected_as_by_libflame)
{
    FOR_EACH_TYPE (type) {
        compare("QR", type,
                triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, steady_input(7, 7)), 3);
        compare("Columns", type, identity(6, 4), 3);
        compare("LQ", type, identity(4, 6), 3);
        compare("QR", type, filled(5, 5, 0), 2);
    }
}

/* Large elements where the reduced matrix will be, so that rounding hardly moves the reflectors. */
static dense nearly_reduced(FLAG_Dim m, FLAG_Dim n, bool below, bool above)
{
    const dense A = random_dense(m, n);
    FOR_EACH_ENTRY (i, j, A)
        if (i == j ? !(below && above) : (below && i == j + 1) || (above && j == i + 1))
            at(A, i, j)->value += (chance_coin() ? 40 : -40) + 30 * I * chance_real();
    return A;
}

TEST(reductions_agree_with_libflame)
{
    static const int shapes[][3] = {{2, 2, 1}, {6, 6, 6}, {7, 7, 3}, {9, 5, 2}, {5, 9, 2}};
    FOR_EACH_TYPE (type)
        for (size_t s = 0; s < COUNT(shapes); s++) {
            const int m = shapes[s][0], n = shapes[s][1], nb = shapes[s][2];
            compare("Bidiag", type, nearly_reduced(m, n, m < n, m >= n), nb);
            compare("Bidiag_vectors", type, nearly_reduced(m, n, m < n, m >= n), nb);
            if (m == n) {
                compare("Tridiag", type, nearly_reduced(n, n, true, true), nb);
                compare("Hess", type, nearly_reduced(n, n, true, true), nb);
            }
        }
}

/* libflame has no eigenvalues and no SVD in single precision. */
TEST(rotations_and_spectra_agree_with_libflame)
{
    FOR_EACH_TYPE (type)
        compare("Rotations", type, random_dense(11, 8), 3);
    FOR_EACH_DOUBLE_TYPE (type) {
        compare("Hevd", type, random_dense(9, 9), 1);
        compare("Svd", type, random_dense(10, 8), 1);
        compare("Svd", type, random_dense(8, 10), 1);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(qr_and_lq_agree_with_libflame),
        library_test(a_triangle_is_reflected_as_by_libflame),
        library_test(reductions_agree_with_libflame),
        library_test(rotations_and_spectra_agree_with_libflame),
    };
    return RUN_TESTS(tests, argc, argv);
}
