/* The drop-in before LAPACKs of other kinds. Each is a stand-in that answers with its own number.
 */
#include "support/program/cli.h"

#define GETRF "void dgetrf_(INT *m, INT *n, double *a, INT *ld, INT *p, INT *info)"
#define GESV                                                                                       \
    "void dgesv_(INT *n, INT *k, double *a, INT *ld, INT *p, double *b, INT *ldb, INT *info)"
#define HEADERS "#include <dlfcn.h>\n#include <setjmp.h>\n#include <stdio.h>\n#include <stdlib.h>\n"

/* Prints the info and the last pivot of diag(1, 1), which FLAG gives as "0 2". */
#define FACTOR                                                                                     \
    GETRF ";\nvoid factor(void) {\n"                                                               \
          "    INT n = 2, p[2] = {-1, -1}, info = -1;\n"                                           \
          "    dgetrf_(&n, &n, (double[]){1, 0, 0, 1}, &n, p, &info);\n"                           \
          "    printf(\"%ld %ld;\", (long)info, (long)p[1]);\n"                                    \
          "}\n"
#define USER FACTOR "int main(void) { factor(); }"

#define ANSWERS(number) GETRF " { *info = " #number "; }\n"
#define FORWARD "((typeof(dgetrf_) *)dlsym(RTLD_DEFAULT, \"dgetrf_\"))(m, n, a, ld, p, info);"

static void compile(const char *output, const char *integer, const char *code, const char *options)
{
    require_program("cc");
    scratch_file("code.c", scratch_text(HEADERS "%s", code));
    cli(0,
        "cc -D_GNU_SOURCE -DINT=%s -fPIC code.c -L'%s' -Wl,-rpath,'%s',--no-as-needed %s -ldl -o "
        "%s",
        integer, build_path("lib"), build_path("lib"), options, output);
}

static void build_library(const char *name, const char *integer, const char *code,
                          const char *needs)
{
    compile(name, integer, code, scratch_text("-shared %s", needs));
}

static void build_program(const char *integer, const char *code, const char *needs)
{
    compile("user", integer, code, scratch_text("%s %s", SANITIZER_FLAGS, needs));
}

/* Runs the program with the drop-in preloaded, and a liblapack.so.3 that answers 3. */
static cli_result run_user(const char *least_order)
{
    build_library("liblapack.so.3", "int", ANSWERS(3), "");
    return cli(0,
               "ASAN_OPTIONS=verify_asan_link_order=0 LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH "
               "FLAG_LAPACK_VERBOSE=1 FLAG_LAPACK_MIN_N=%s LD_PRELOAD='%s' ./user",
               least_order, build_path("lib/libflag_lapack.so"));
}

TEST(a_lapack_with_64_bit_integers_keeps_all_calls)
{
    build_library("wide.so", "long", ANSWERS(64), "");
    build_program("long", USER, "./wide.so");
    const cli_result run = run_user("0");
    assert_string_equal(run.output, "64 -1;");
    assert_string_equal(run.messages,
                        "flag-lapack: dgetrf: next LAPACK (its integers have 64 bits)\n");
}

TEST(each_module_keeps_its_own_lapack)
{
    build_library("wide.so", "long", ANSWERS(64), "");
    build_library("narrow.so", "int", ANSWERS(32), "");
    build_library("first.so", "int", FACTOR, "./narrow.so");
    build_library("second.so", "long", FACTOR, "./wide.so");
    build_program(
        "int",
        "int main(void) {\n"
        "    void (*first)(void) = dlsym(dlopen(\"./first.so\", RTLD_NOW), \"factor\");\n"
        "    void (*second)(void) = dlsym(dlopen(\"./second.so\", RTLD_NOW), \"factor\");\n"
        "    first(), second(), first(), second();\n"
        "}",
        "");
    assert_string_equal(run_user("").output, "32 -1;64 -1;32 -1;64 -1;");
    assert_string_equal(run_user("0").output, "0 2;64 -1;0 2;64 -1;");
}

TEST(a_program_on_the_drop_in_alone_ignores_a_modules_integers)
{
    build_library("wide.so", "long", ANSWERS(64), "");
    build_program("int", FACTOR "int main(void) { dlopen(\"./wide.so\", RTLD_NOW); factor(); }",
                  "-lflag_lapack");
    assert_string_equal(run_user("").output, "3 -1;");
    assert_string_equal(run_user("0").output, "0 2;");
}

TEST(a_lapack_that_forwards_back_is_passed_over)
{
    build_library("forward.so", "int", GETRF " { " FORWARD " }", "");
    build_program("int", USER, "./forward.so");
    assert_string_equal(run_user("").output, "3 -1;");
    assert_string_equal(run_user("0").output, "0 2;");

    build_library("narrow.so", "int", ANSWERS(32), "");
    build_program("int", USER, "./forward.so ./narrow.so");
    assert_string_equal(run_user("").output, "32 -1;");
}

TEST(a_stub_that_answers_nothing_is_passed_over)
{
    build_library("stub.so", "int", GETRF " {}", "");
    build_program("int", USER, "./stub.so");
    assert_string_equal(run_user("").output, "3 -1;");
}

/* The program makes one of gesv's downloads fail: that of the pivots, of A or of B. */
TEST(only_intact_input_goes_to_the_next_lapack)
{
    build_library("lapack.so", "int", GESV " { *info = 70 + (*n > 0 ? a[1] : 0); }", "");
    build_program(
        "int",
        GESV ";\ntypedef struct { char bytes[BYTES]; } Obj;\nstatic int countdown;\n"
             "int FLAG_Copy_object_to_buffer(int t, long i, long j, Obj A, long m, long n,\n"
             "                               void *to, long rs, long cs) {\n"
             "    typeof(FLAG_Copy_object_to_buffer) *copy = dlsym(RTLD_NEXT, __func__);\n"
             "    return copy(t, i, j, A, m, n, --countdown ? to : NULL, rs, cs);\n"
             "}\n"
             "int main(void) {\n"
             "    for (int k = 1, n = 2, p[2], info; k <= 4; k++) {\n"
             "        countdown = k;\n"
             "        dgesv_(&n, &n, (double[]){4, 2, 0, 1}, &n, p, (double[4]){0}, &n, &info);\n"
             "        printf(\"%d;\", info);\n"
             "    }\n"
             "}",
        scratch_text("-DBYTES=%zu -rdynamic ./lapack.so", sizeof(FLAG_Obj)));
    const cli_result run = run_user("0");
    assert_string_equal(run.output, "72;-1010;-1010;0;");
    assert_contains(run.messages, "dgesv failed, and its input is overwritten");
}

/* One child is made while the first context opens, as another thread could, and one afterwards. */
TEST(the_child_of_a_fork_avoids_the_parents_gpu)
{
    build_library("lapack.so", "int", ANSWERS(77), "");
    build_program("int",
                  "#include <sys/wait.h>\n#include <unistd.h>\n" FACTOR
                  "int FLAG_Context_create(int backend, int device, void *context) {\n"
                  "    static int calls;\n"
                  "    if (calls++ == 0 && fork() == 0)\n"
                  "        factor(), fflush(stdout), _exit(0);\n"
                  "    wait(NULL);\n"
                  "    typeof(FLAG_Context_create) *create = dlsym(RTLD_NEXT, __func__);\n"
                  "    return create(backend, device, context);\n"
                  "}\n"
                  "int main(void) {\n"
                  "    factor(), fflush(stdout);\n"
                  "    if (fork() == 0)\n"
                  "        factor(), fflush(stdout), _exit(0);\n"
                  "    wait(NULL);\n"
                  "}",
                  "-rdynamic ./lapack.so");
    assert_string_equal(run_user("0").output, on_gpu() ? "77 -1;0 2;77 -1;" : "77 -1;0 2;0 2;");
}

TEST(flag_takes_a_call_that_keeps_coming_back)
{
    build_library("forward.so", "int", GETRF " { *info = 0; if (*n > 0) " FORWARD " }", "");
    build_program("int", USER, "./forward.so");
    assert_string_equal(run_user("").output, "0 2;");
}

TEST(the_next_lapack_may_call_its_own_routines)
{
    static const char *const integers[] = {"int", "long"};
    for (size_t k = 0; k < COUNT(integers); k++) {
        build_library("lapack.so", integers[k],
                      ANSWERS(77) GESV " { dgetrf_(n, n, a, ld, p, info); }", "");
        build_program(integers[k],
                      GESV ";\nint main(void) {\n"
                           "    INT n = 1, p, info = -1;\n"
                           "    dgesv_(&n, &n, (double[]){1}, &n, &p, (double[]){1}, &n, &info);\n"
                           "    printf(\"%ld\", (long)info);\n"
                           "}",
                      "./lapack.so");
        const cli_result run = run_user("");
        assert_string_equal(run.output, "77");
        assert_contains(run.messages, "flag-lapack: dgetrf");
        assert_null(strstr(run.messages, "0 x 0"));
    }
}

/* As the xerbla of R and of Octave do. */
TEST(calls_that_never_return_are_no_recursion)
{
    build_library("lapack.so", "int",
                  "jmp_buf escape;\n" GETRF " { *info = 77; if (*n < 0) longjmp(escape, 1); }", "");
    build_program("int",
                  FACTOR
                  "extern jmp_buf escape;\nint main(void) {\n"
                  "    for (volatile int k = 0; k < 100; k++)\n"
                  "        if (!setjmp(escape))\n"
                  "            dgetrf_(&(int){-1}, &(int){-1}, 0, &(int){1}, 0, &(int){0});\n"
                  "    factor();\n"
                  "}",
                  "./lapack.so");
    assert_string_equal(run_user("").output, "77 -1;");
}

#define GBTRF                                                                                      \
    "void dgbtrf_(INT *m, INT *n, INT *kl, INT *ku, double *a, INT *ld, INT *p, INT *info)"

TEST(a_band_that_is_narrow_on_either_side_stays_on_the_cpu)
{
    build_library("lapack.so", "int", GBTRF " { *info = 77; }", "");
    build_program("int",
                  GBTRF
                  ";\nint main(void) {\n"
                  "    static double a[200 * 200];\n"
                  "    for (int k = 0, n = 200, p[200], info, w[] = {1, 60, 60, 1}; k < 3; k++) {\n"
                  "        dgbtrf_(&n, &n, &w[k], &w[k + 1], a, &n, p, &info);\n"
                  "        printf(\"%d;\", info);\n"
                  "    }\n"
                  "}",
                  "./lapack.so");
    assert_string_equal(run_user("32").output, "77;1;77;");
}

/* ---- The families ---- */

static const struct {
    const char *prefix, *suffix, *integer;
} families[] = {
    {"", "_", "int"}, {"scipy_##", "_", "int"}, {"scipy_##", "_64_", "long"}, {"", "_64_", "long"}};

/* Builds a program that runs `use()` of each family's module. Each loads a LAPACK of its own, as
   privately as Python's do. In the code, NAME(dgesv) is the family's symbol and FAMILY its number.
 */
static void build_modules(const char *lapack, const char *module)
{
    for (size_t k = 0; k < COUNT(families); k++) {
        const char *names = scratch_text("#define NAME(x) %sx##%s\n#define FAMILY %zu\n"
                                         "#define dgetrf_ NAME(dgetrf)\n",
                                         families[k].prefix, families[k].suffix, k);
        build_library(scratch_text("lapack%zu.so", k), families[k].integer,
                      scratch_text("%s%s", names, lapack), "");
        build_library(scratch_text("module%zu.so", k), families[k].integer,
                      scratch_text("%s%s", names, module), scratch_text("./lapack%zu.so", k));
    }
    build_program("int",
                  "int main(void) {\n"
                  "    for (char name[] = \"./module0.so\"; name[8] < '4'; name[8]++)\n"
                  "        ((void (*)(void))dlsym(dlopen(name, RTLD_NOW), \"use\"))();\n"
                  "}",
                  "");
}

#define GETRS                                                                                      \
    "void NAME(dgetrs)(char *trans, INT *n, INT *k, double *a, INT *ld, INT *p, double *b, INT "   \
    "*ldb, INT *info)"

TEST(each_family_has_its_own_lapack_and_integers)
{
    build_modules(ANSWERS(10 + FAMILY) GETRS " { *info = 0; }",
                  GETRF ";" GETRS ";\nvoid use(void) {\n"
                        "    INT n = 3, p[] = {-1, -1, -1, -1}, info = -1;\n"
                        "    double a[] = {0, 0, 1, 2, 0, 0, 0, 4, 0}, b[] = {4, 12, 1};\n"
                        "    dgetrf_(&n, &n, a, &n, p, &info);\n"
                        "    if (info == 0)\n"
                        "        NAME(dgetrs)(\"N\", &n, &(INT){1}, a, &n, p, b, &n, &info);\n"
                        "    printf(\"%ld\", (long)info);\n"
                        "    for (int k = 0; k < 4 && info == 0; k++)\n"
                        "        printf(\" %ld\", (long)p[k]);\n"
                        "    printf(info == 0 ? \" %g%g%g;\" : \";\", b[0], b[1], b[2]);\n"
                        "}");
    assert_string_equal(run_user("").output, "10;11;12;13;");
    assert_string_equal(run_user("0").output,
                        "0 3 3 3 -1 123;0 3 3 3 -1 123;0 3 3 3 -1 123;0 3 3 3 -1 123;");
}

TEST(each_family_has_its_own_xerbla)
{
    build_modules(
        ANSWERS(0) "void NAME(xerbla)(char *name, INT *argument, size_t length) {\n"
                   "    printf(\"%d %.*s %ld\", FAMILY, (int)length, name, (long)*argument);\n"
                   "}",
        GETRF ";\nvoid use(void) {\n"
              "    INT n = 2, info = 0;\n"
              "    dgetrf_(&n, &n, 0, &(INT){1}, 0, &info);\n"
              "    printf(\" %ld;\", (long)info);\n"
              "}");
    assert_string_equal(run_user("0").output,
                        "0 DGETRF 4 -4;1 DGETRF 4 -4;2 DGETRF 4 -4;3 DGETRF 4 -4;");
}

#define ORMQR                                                                                      \
    "void dormqr_64_(char *side, char *trans, INT *m, INT *n, INT *k, double *a, INT *lda, "       \
    "double *tau, double *c, INT *ldc, double *work, INT *lwork, INT *info, size_t first, size_t " \
    "second)"

/* The stand-in answers with the lengths of its options. */
TEST(only_a_workspace_may_need_more_than_32_bits)
{
    build_library("wide.so", "long", ORMQR " { *info = 10 * first + second; }", "");
    build_program("long",
                  ORMQR
                  ";\nvoid apply(INT ld, INT lwork) {\n"
                  "    INT n = 1, info = -1;\n"
                  "    double a = 1, tau = 2, c = 3, work;\n"
                  "    dormqr_64_(\"L\", \"N\", &n, &n, &n, &a, &ld, &tau, &c, &n, &work, &lwork,\n"
                  "               &info, 1, 1);\n"
                  "    printf(\"%ld %g;\", info, c);\n"
                  "}\n"
                  "int main(void) { apply(1, 1L << 32), apply((1L << 32) + 1, 1); }",
                  "./wide.so");
    assert_string_equal(run_user("0").output, "0 -3;11 3;");
}

TEST(the_next_lapack_says_what_workspace_it_needs)
{
    build_library("wide.so", "long", ORMQR " { *info = 0, *work = 77; }", "");
    build_program("long",
                  ORMQR ";\nint main(void) {\n"
                        "    INT n = 10000, info;\n"
                        "    double work;\n"
                        "    dormqr_64_(\"L\", \"N\", &n, &n, &n, 0, &n, 0, 0, &n, &work, "
                        "&(INT){-1}, &info, 1, 1);\n"
                        "    printf(\"%g\", work);\n"
                        "    dormqr_64_(\"L\", \"N\", &n, &n, &n, 0, &n, 0, 0, &n, &work, "
                        "&(INT){77}, &info, 1, 1);\n"
                        "    printf(\" %ld\", info);\n"
                        "}",
                  "./wide.so");
    assert_string_equal(run_user("").output, "77 0");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_lapack_with_64_bit_integers_keeps_all_calls),
        library_test(each_module_keeps_its_own_lapack),
        library_test(a_program_on_the_drop_in_alone_ignores_a_modules_integers),
        library_test(a_lapack_that_forwards_back_is_passed_over),
        library_test(a_stub_that_answers_nothing_is_passed_over),
        library_test(only_intact_input_goes_to_the_next_lapack),
        library_test(the_child_of_a_fork_avoids_the_parents_gpu),
        library_test(flag_takes_a_call_that_keeps_coming_back),
        library_test(the_next_lapack_may_call_its_own_routines),
        library_test(calls_that_never_return_are_no_recursion),
        library_test(a_band_that_is_narrow_on_either_side_stays_on_the_cpu),
        library_test(each_family_has_its_own_lapack_and_integers),
        library_test(each_family_has_its_own_xerbla),
        library_test(only_a_workspace_may_need_more_than_32_bits),
        library_test(the_next_lapack_says_what_workspace_it_needs),
    };
    return RUN_TESTS(tests, argc, argv);
}
