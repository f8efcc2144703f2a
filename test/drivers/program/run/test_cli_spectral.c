/* Eigenvalues and the SVD in flag run and flag bench. */
#include "support/program/cli.h"

TEST(flag_and_its_peer_pass_in_all_types)
{
    static const struct {
        const char *options;
        size_t problems;
    } cases[] = {
        {"eig --uplo all -n 0,1,2,37", 8},       {"eig-values --uplo all -n 0,1,37", 6},
        {"eig-general --uplo all -n 0,1,37", 6}, {"svd -m 0,5,37 -n 1,5,34", 9},
        {"svd-values -m 0,5,37 -n 1,5,34", 9},   {"eig --uplo all -n 3,33 --batch 3", 4},
        {"eig-values -n 3 --batch 3", 1},        {"eig-general --uplo all -n 3,33 --batch 3", 4},
        {"svd -m 3,33 -n 3,7 --batch 3", 4},     {"svd-values -m 3,33 -n 7 --batch 3", 2}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        describe_case("%s", cases[k].options);
        passed_rows(cli(0, "flag run %s --type all --peer --json", cases[k].options).json,
                    cases[k].problems * 4 * 2);
    }
}

/* LAPACK's own results, which FAULT then spoils in the first of so many MEMBERS. */
static const char spoiled_lapack[] =
    "#include <dlfcn.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "#define REAL(name) ((void (*)())dlsym(dlopen(\"liblapack.so.3\", RTLD_NOW), name))\n"
    "#define IS(fault) (strcmp(getenv(\"FAULT\"), fault) == 0)\n"
    "static void spoil(int n, double *w, double *a, int *ld)\n"
    "{ static int calls; const double e = 1e-9, first = w[0];\n"
    "  if (calls++ % atoi(getenv(\"MEMBERS\")) > 0) return;\n"
    "  if (IS(\"value\")) w[3] += e;\n"
    "  if (IS(\"pair\")) { w[2] += e; w[5] -= e; }\n"
    "  if (IS(\"order\")) { w[0] = w[1]; w[1] = first; }\n"
    "  if (IS(\"vector\")) A(2, 3) += e;\n"
    "  for (int i = 0; IS(\"length\") && i < n; i++) A(i, 3) *= 1 + e; }\n"
    "void dsyevd_(char *j, char *u, int *n, double *a, int *ld, double *w, void *x, int *l,\n"
    "             int *y, int *k, int *info)\n"
    "{ REAL(\"dsyevd_\")(j, u, n, a, ld, w, x, l, y, k, info, 1L, 1L);\n"
    "  if (*l > 0) spoil(*n, w, a, ld); }\n"
    "void dsygvd_(int *t, char *j, char *u, int *n, double *a, int *ld, double *b, int *ldb,\n"
    "             double *w, void *x, int *l, int *y, int *k, int *info)\n"
    "{ REAL(\"dsygvd_\")(t, j, u, n, a, ld, b, ldb, w, x, l, y, k, info, 1L, 1L);\n"
    "  if (*l > 0) spoil(*n, w, a, ld); }\n"
    "void dgesdd_(char *j, int *m, int *n, double *a, int *ld, double *w, double *u, int *ldu,\n"
    "             double *v, int *ldv, void *x, int *l, int *y, int *info)\n"
    "{ REAL(\"dgesdd_\")(j, m, n, a, ld, w, u, ldu, v, ldv, x, l, y, info, 1L);\n"
    "  if (*l > 0) spoil(*m, w, u, ldu); }\n";

TEST(the_checks_find_one_wrong_value_or_vector)
{
    static const char *const operations[] = {"eig", "eig-general", "svd", "eig-values",
                                             "svd-values"};
    static const char *const faults[] = {"none", "value", "pair", "order", "vector", "length"};
    enum { WITH_VECTORS = 3, OF_VALUES = 4 };
    const char *lapack = lapack_of(spoiled_lapack);
    for (size_t k = 0; k < COUNT(operations); k++)
        for (size_t f = 0; f < (k < WITH_VECTORS ? COUNT(faults) : OF_VALUES); f++)
            for (int members = 1; members <= 3; members += 2) {
                describe_case("%s, %s, %d", operations[k], faults[f], members);
                const json_t *rows =
                    cli(f > 0,
                        "FAULT=%s MEMBERS=%d %s flag run %s %s -n 9 --backend host --peer --json",
                        faults[f], members, lapack, operations[k], members > 1 ? "--batch 3" : "")
                        .json;
                assert_that(truth_of(json_array_get(rows, 0), "passed"));
            }
}

TEST(the_benchmark_lists_them_and_takes_any_layout)
{
    if (!on_gpu())
        assert_string_equal(
            column_of(passed_rows(cli(0, "flag bench --only eig,svd --json").json, 7), "case"),
            "eig-d-128 eig-values-d-128 eig-general-d-128 batch-eig-d-16-count200 svd-d-128 "
            "svd-values-d-128 batch-svd-d-16-count200");
    const json_t *rows = passed_rows(
        cli(0, "flag bench --quick --json --only eig-upper-rows-z-40,eig-general-rows-c-9,"
               "svd-rows-z-9x50,batch-svd-interleaved-s-7x3-count9,"
               "batch-eig-general-upper-interleaved-d-5-count9")
            .json,
        5);
    assert_contains(column_of(rows, "peer"), on_gpu() ? "gesvdjBatched" : "zgesdd");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(flag_and_its_peer_pass_in_all_types),
        library_test(the_checks_find_one_wrong_value_or_vector),
        library_test(the_benchmark_lists_them_and_takes_any_layout),
    };
    return RUN_TESTS(tests, argc, argv);
}
