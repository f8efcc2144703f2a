/* The variants of the BLAS, against naive loops. */
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"
#include "variants.h"

#define LOWER FLAG_LOWER_TRIANGULAR

/* Places an operation's operands in `x`, and says what the last one should become. */
typedef void instance(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, operand *x[]);

static operand *placed(FLAG_Datatype type, dense value)
{
    return place(type, backend_layout(), value);
}

/* A well-conditioned lower triangle, with NaN above it. */
static dense random_lower(FLAG_Dim n)
{
    return triangle_only(LOWER, sum(random_dense(n, n), scaled((double)n + 2, identity(n, n))));
}

static void gemm(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, operand *x[])
{
    x[0] = placed(type, random_dense(m, k));
    x[1] = placed(type, random_dense(k, n));
    x[2] = placed(type, random_dense(m, n));
    expect(x[2], sum(product(x[0]->value, x[1]->value), x[2]->value));
}

static void symm(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, operand *x[])
{
    (void)k;
    x[0] = placed(type, random_lower(m));
    x[1] = placed(type, random_dense(m, n));
    x[2] = placed(type, random_dense(m, n));
    expect(x[2], sum(product(symmetric(LOWER, x[0]->value), x[1]->value), x[2]->value));
}

static void syrk(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, operand *x[])
{
    (void)m;
    x[0] = placed(type, random_dense(n, k));
    x[1] = placed(type, random_lower(n));
    const dense P = product(x[0]->value, op(FLAG_TRANSPOSE, x[0]->value));
    expect(x[1], triangle_only(LOWER, sum(P, x[1]->value)));
}

static void syr2k(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, operand *x[])
{
    (void)m;
    x[0] = placed(type, random_dense(n, k));
    x[1] = placed(type, random_dense(n, k));
    x[2] = placed(type, random_lower(n));
    const dense P = product(x[0]->value, op(FLAG_TRANSPOSE, x[1]->value));
    expect(x[2], triangle_only(LOWER, sum(sum(P, op(FLAG_TRANSPOSE, P)), x[2]->value)));
}

static void trmm(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, operand *x[])
{
    (void)k;
    x[0] = placed(type, random_lower(m));
    x[1] = placed(type, random_dense(m, n));
    expect(x[1], product(triangular(LOWER, FLAG_NONUNIT_DIAG, x[0]->value), x[1]->value));
}

static void trsm(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, operand *x[])
{
    (void)k;
    x[0] = placed(type, random_lower(m));
    x[1] = placed(type, random_dense(m, n));
    expect(x[1], solved(LOWER, triangular(LOWER, FLAG_NONUNIT_DIAG, x[0]->value), x[1]->value));
}

/* Each line of a list becomes a function that takes the operands as an array. */
#define VIEWS_A_C x[0]->view, x[1]->view
#define VIEWS_L_B x[0]->view, x[1]->view
#define VIEWS_A_B_C x[0]->view, x[1]->view, x[2]->view
#define CALLER(driver, call)                                                                       \
    static FLAG_Error driver(operand *const x[], FLAG_Dim nb __attribute__((unused)))              \
    {                                                                                              \
        return call;                                                                               \
    }
#define BLK_CALLER(name, driver, operands, function) CALLER(driver, function(VIEWS_##operands, nb))
#define UNB_CALLER(name, driver, operands, function) CALLER(driver, function(VIEWS_##operands))

typedef struct variant {
    const char *name;
    FLAG_Error (*call)(operand *const x[], FLAG_Dim nb);
} variant;

static void check_variant(instance *place_operands, const variant *v)
{
    static const struct {
        FLAG_Dim m, n, k, nb;
    } cases[] = {{0, 3, 2, 2}, {3, 0, 2, 2},  {2, 3, 0, 2},  {1, 1, 1, 1},
                 {4, 3, 5, 1}, {8, 12, 4, 4}, {9, 7, 11, 3}, {5, 6, 7, 100}};
    FOR_EACH_TYPE (type)
        for (size_t c = 0; c < COUNT(cases); c++) {
            operand *x[3];
            describe_case("%s, type %d, case %zu", v->name, (int)type, c);
            place_operands(type, cases[c].m, cases[c].n, cases[c].k, x);
            assert_success(v->call(x, cases[c].nb));
            check_operands();
            scratch_release();
        }
}

/* clang-format off */
#define LISTED(name, driver, ...) {#driver, driver},
/* clang-format on */
#define TEST_OF(operation, LIST)                                                                   \
    LIST(BLK_CALLER, UNB_CALLER)                                                                   \
    TEST(operation##_variants)                                                                     \
    {                                                                                              \
        static const variant variants[] = {LIST(LISTED, LISTED)};                                  \
        for (size_t v = 0; v < COUNT(variants); v++)                                               \
            check_variant(operation, &variants[v]);                                                \
    }

TEST_OF(gemm, GEMM_VARIANTS)
TEST_OF(symm, SYMM_VARIANTS)
TEST_OF(syrk, SYRK_VARIANTS)
TEST_OF(syr2k, SYR2K_VARIANTS)
TEST_OF(trmm, TRMM_VARIANTS)
TEST_OF(trsm, TRSM_VARIANTS)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(gemm_variants),  library_test(symm_variants), library_test(syrk_variants),
        library_test(syr2k_variants), library_test(trmm_variants), library_test(trsm_variants),
    };
    return RUN_TESTS(tests, argc, argv);
}
