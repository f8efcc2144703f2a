/* The BLAS as operations of flag run. */
#include "support/program/cli.h"
#include "support/program/listed.h"

#define SUBJECT(name, LIST, triangles)                                                             \
    {                                                                                              \
        name, "default" NAMES_OF(LIST), BLOCKED_COUNT(LIST), UNBLOCKED_COUNT(LIST), triangles      \
    }

static const struct {
    const char *name, *variants;
    size_t blocked, unblocked, triangles;
} subjects[] = {SUBJECT("gemm", GEMM_VARIANTS, 1), SUBJECT("symm", SYMM_VARIANTS, 2),
                SUBJECT("syrk", SYRK_VARIANTS, 2), SUBJECT("syr2k", SYR2K_VARIANTS, 2),
                SUBJECT("trmm", TRMM_VARIANTS, 2), SUBJECT("trsm", TRSM_VARIANTS, 2)};

/* Its sizes all differ, so that no two can be confused. */
static const char *run_of(size_t k)
{
    const char *name = subjects[k].name;
    const bool is_update = strncmp(name, "syr", 3) == 0, is_gemm = strcmp(name, "gemm") == 0;
    return scratch_text("flag run %s %s %s %s --json", name, is_update ? "" : "-m 11",
                        is_update || is_gemm ? "-k 5" : "", is_gemm ? "" : "--uplo all");
}

TEST(each_is_listed_and_has_its_drivers)
{
    for (size_t k = 0; k < COUNT(subjects); k++)
        assert_string_equal(
            column_of(cli(0, "flag list %s --json", subjects[k].name).json, "variant"),
            subjects[k].variants);
    const json_t *rows = cli(0, "'%s' -n 9 --json", build_path("drivers/syr2k_unb_var2")).json;
    assert_string_equal(column_of(passed_rows(rows, 1), "variant"), "unb_var2");
}

TEST(the_variants_and_the_peer_pass_in_all_types)
{
    for (size_t k = 0; k < COUNT(subjects); k++) {
        const size_t count = (subjects[k].blocked + 2) * 4 * subjects[k].triangles;
        const json_t *rows =
            passed_rows(cli(0, "%s -n 7 --nb 3 --type all --peer", run_of(k)).json, count);
        assert_string_equal(text_of(json_array_get(rows, count - 1), "variant"), "peer");
        assert_that(number_of(json_array_get(rows, count - 1), "residual") > 0);
    }
}

TEST(empty_operands_pass)
{
    passed_rows(cli(0, "flag run gemm -m 0,2 -n 0,2 -k 0,2 --variant default --peer --json").json,
                16);
}

/* In single precision, this one leaves out one term in 600. */
TEST(the_residual_finds_a_lost_term)
{
    const char *peer = lapack_of(
        "void sgemm_(char *s, char *t, int *m, int *n, int *k, float *alpha, float *a, int *ld,"
        "            float *b, int *ldb, float *beta, float *c, int *ldc) {"
        "  for (int j = 0; j < *n; j++) for (int p = 1; p < *k; p++) for (int i = 0; i < *m; i++)"
        "    c[i + j * *ldc] += A(i, p) * b[p + j * *ldb]; }");
    const json_t *rows = cli(1,
                             "%s flag run gemm -n 40 -k 600 --type s --variant default "
                             "--peer --json",
                             peer)
                             .json;
    assert_that(truth_of(json_array_get(rows, 0), "passed"));
    assert_that(!truth_of(json_array_get(rows, 1), "passed"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_is_listed_and_has_its_drivers),
        library_test(the_variants_and_the_peer_pass_in_all_types),
        library_test(empty_operands_pass),
        library_test(the_residual_finds_a_lost_term),
    };
    return RUN_TESTS(tests, argc, argv);
}
