/* The drop-in's routines for eigenvalues, singular values and any rank, with everything sent
   through FLAG, beside those of the next LAPACK. LAPACK's own tests cover the mathematics and the
   checks of arguments. These cover what they leave out. */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "support/dense.h"
#include "support/element.h"
#include "support/program/cli.h"

/* All arguments are addresses, and each routine ignores those beyond its own. */
typedef void Routine(const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *, const void *,
                     const void *, const void *, const void *, const void *);

static void call(void *routine, const void *const a[24])
{
    ((Routine *)routine)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                         a[12], a[13], a[14], a[15], a[16], a[17], a[18], a[19], a[20], a[21],
                         a[22], a[23]);
}

#define CALL(routine, ...) call(routine, (const void *const[24]){__VA_ARGS__})
#define INT(value) (&(const int){value})
#define WIDE(value) (&(const int64_t){value})
#define REAL(value) (&(const double){value})

enum { ROOM = 1 << 17 };

static void *room(void)
{
    return scratch_memory(sizeof(double complex) * ROOM);
}

static void *ours(const char *name)
{
    void *library = dlopen(build_path("lib/libflag_lapack.so"), RTLD_NOW);
    assert_that(library != NULL && dlsym(library, name) != NULL);
    return dlsym(library, name);
}

/* The drop-in is loaded privately, so this LAPACK never calls it. */
static void *theirs(const char *name)
{
    void *library = dlopen("liblapack.so.3", RTLD_NOW);
    if (!library)
        skip();
    return dlsym(library, name);
}

static void *stored(FLAG_Datatype type, dense A, FLAG_Dim ld)
{
    void *array = poisoned_buffer(type, ld * A.n);
    FOR_EACH_ENTRY (i, j, A)
        store(type, array, i + j * ld, at(A, i, j)->value);
    return array;
}

static dense loaded(FLAG_Datatype type, const void *array, FLAG_Dim m, FLAG_Dim n, FLAG_Dim ld)
{
    const dense A = filled(m, n, 0);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = load(type, array, i + j * ld);
    return A;
}

TEST(lapacks_own_programs_pass)
{
    const char *report = must_run("test/lapack '%s' %s sep-small sg-small svd-small 2>&1",
                                  build_path("."), on_gpu() ? "sz" : "sdcz");
    if (strstr(report, "0 passed"))
        skip();
    assert_contains(report, " 0 failed, 0 skipped");
}

/* ---- Eigenvalues ---- */

TEST(an_interval_is_open_below_and_nothing_else_is_written)
{
    const FLAG_Datatype D = FLAG_DOUBLE;
    const dense A = MATRIX(3, 3, 3, NAN, NAN, 0, 1, NAN, 0, 0, 2);
    double *a = stored(D, A, 3), *w = poisoned_buffer(D, 3), *z = poisoned_buffer(D, 12);
    int m = -1, info = -1;
    CALL(ours("dsyevr_"), "V", "V", "L", INT(3), a, INT(3), REAL(1), REAL(3), NULL, NULL, REAL(0),
         &m, w, z, INT(4), NULL, room(), INT(78), room(), INT(30), &info);
    assert_that(info == 0 && m == 2 && w[0] == 2 && w[1] == 3);
    assert_that(fabs(z[2]) == 1 && fabs(z[4]) == 1);
    assert_that(is_poison(D, w, 2) && is_poison(D, z, 3) && is_poison(D, z, 8));
    assert_that(is_poison(D, a, 3));
}

TEST(counts_and_supports_have_the_width_of_the_family)
{
    double a[] = {2, 1, 1, 2}, w[2], z[4];
    int64_t m = -1, info = -1, support[] = {-1, -1, -1, -1}, iwork[20] = {-1};
    CALL(ours("dsyevr_64_"), "V", "A", "U", WIDE(2), a, WIDE(2), NULL, NULL, NULL, NULL, REAL(0),
         &m, w, z, WIDE(2), support, room(), WIDE(52), iwork, WIDE(20), &info);
    assert_that(info == 0 && m == 2 && iwork[0] == 20 && fabs(w[1] - 3) < 1e-14);
    assert_memory_equal(support, ((int64_t[]){1, 2, 1, 2}), sizeof support);
}

TEST(a_pencil_that_is_not_definite_names_its_minor_and_keeps_a)
{
    double a[] = {1, 2, 3, 4}, b[] = {4, 4, 7, 1}, w[2];
    int info = 0;
    CALL(ours("dsygvd_"), INT(1), "V", "L", INT(2), a, INT(2), b, INT(2), w, room(), INT(ROOM),
         room(), INT(ROOM), &info);
    assert_that(info == 4 && b[0] == 2 && b[1] == 2 && b[2] == 7);
    assert_memory_equal(a, ((double[]){1, 2, 3, 4}), sizeof a);
}

/* ---- Singular values ---- */

TEST(a_matrix_that_is_destroyed_changes_and_stays_finite)
{
    for (int first = 0; first < 2; first++) {
        double a[2][2] = {{first, 2}, {first, 2}}, s = 0;
        int info[] = {-1, -1};
        CALL(ours("dgesdd_"), "N", INT(2), INT(1), a[0], INT(2), &s, NULL, INT(1), NULL, INT(1),
             room(), INT(ROOM), room(), &info[0]);
        CALL(ours("dgelsd_"), INT(2), INT(1), INT(1), a[1], INT(2), room(), INT(2), &s, REAL(-1),
             &(int){0}, room(), INT(ROOM), room(), &info[1]);
        for (int k = 0; k < 2; k++)
            assert_that(info[k] == 0 && a[k][0] == !first && a[k][1] == 2);
    }
}

/* ---- What FLAG cannot do ---- */

/* Its results are the bits of the next LAPACK's only if that got the data unharmed. */
typedef struct Outcome {
    double a[4], b[4], values[2], u[4], vt[4];
    int rank, jpvt[2], info;
} Outcome;

static void spoil(void *(*find)(const char *), Outcome outcomes[5])
{
    for (int k = 0; k < 5; k++)
        outcomes[k] = (Outcome){.a = {1, NAN, 2, 3}, .b = {4, 1, 1, 9}};
    const int *two = INT(2), *length = INT(ROOM);
    Outcome *o = outcomes;
    CALL(find("dsyevd_"), "V", "L", two, o->a, two, o->values, room(), length, room(), length,
         &o->info);
    o++;
    CALL(find("dsyevr_"), "N", "A", "L", two, o->a, two, REAL(0), REAL(0), two, two, REAL(0),
         &o->rank, o->values, o->u, two, room(), room(), length, room(), length, &o->info);
    o++;
    CALL(find("dsygvd_"), INT(1), "V", "L", two, o->a, two, o->b, two, o->values, room(), length,
         room(), length, &o->info);
    o++;
    CALL(find("dgesdd_"), "A", two, two, o->a, two, o->values, o->u, two, o->vt, two, room(),
         length, room(), &o->info);
    o++;
    CALL(find("dgelsy_"), two, two, two, o->a, two, o->b, two, o->jpvt, REAL(0.1), &o->rank, room(),
         length, &o->info);
}

TEST(a_nan_gets_the_answer_of_the_next_lapack)
{
    Outcome expected[5], got[5];
    spoil(theirs, expected);
    spoil(ours, got);
    for (int k = 0; k < 5; k++)
        assert_memory_equal(&got[k], &expected[k], sizeof got[k]);
}

/* ---- Workspace ---- */

enum { ANSWERS = 18 };

/* Gives the lengths that the routines ask for. */
static const double *ask(void *(*find)(const char *), const int *m, const int *n, const char *job)
{
    double *x = scratch_memory(sizeof *x * (ANSWERS + 1));
    int lengths[2] = {0}, info = 0;
    const int *ld = INT(*m + *n), *query = INT(-1), *nrhs = INT(70);
    const char *jobz = *job == 'N' ? "N" : "V", *jobvt = *job == 'O' ? "S" : job;
    void *r = room();
    CALL(find("dgesdd_"), job, m, n, r, ld, r, r, ld, r, ld, &x[0], query, r, &info);
    CALL(find("zgesdd_"), job, m, n, r, ld, r, r, ld, r, ld, &x[1], query, r, r, &info);
    CALL(find("dgesvd_"), job, jobvt, m, n, r, ld, r, r, ld, r, ld, &x[2], query, &info);
    CALL(find("zgesvd_"), job, jobvt, m, n, r, ld, r, r, ld, r, ld, &x[3], query, r, &info);
    CALL(find("dgelsy_"), m, n, nrhs, r, ld, r, ld, r, r, r, &x[4], query, &info);
    CALL(find("zgelsy_"), m, n, nrhs, r, ld, r, ld, r, r, r, &x[5], query, r, &info);
    CALL(find("dgelsd_"), m, n, nrhs, r, ld, r, ld, r, r, r, &x[6], query, &lengths[0], &info);
    CALL(find("zgelsd_"), m, n, nrhs, r, ld, r, ld, r, r, r, &x[7], query, &x[9], &lengths[1],
         &info);
    x[10] = lengths[0], x[11] = lengths[1];
    CALL(find("dsyevd_"), jobz, "L", n, r, ld, r, &x[12], query, &lengths[0], query, &info);
    CALL(find("zheevd_"), jobz, "L", n, r, ld, r, &x[13], query, &x[15], query, &lengths[1], query,
         &info);
    x[16] = lengths[0], x[17] = lengths[1];
    assert_int_equal(info, 0);
    return x;
}

/* With "O", LAPACK would like a whole copy of A, but can do without. */
TEST(the_lengths_that_are_advised_suit_the_next_lapack)
{
    static const int sizes[] = {1, 30, 900, 1000, 7000};
    for (size_t k = 0; k < 3 * COUNT(sizes) * COUNT(sizes); k++) {
        const int m = sizes[k / 3 % COUNT(sizes)], n = sizes[k / 3 / COUNT(sizes)];
        const char *job = &"NSA"[k % 3];
        const double *wanted = ask(theirs, &m, &n, job), *advised = ask(ours, &m, &n, job);
        for (int j = 0; j < ANSWERS; j++) {
            describe_case("%c, %d x %d, answer %d: %g for %g", *job, m, n, j, advised[j],
                          wanted[j]);
            assert_that(advised[j] >= wanted[j]);
        }
        scratch_release();
    }
}

TEST(a_length_is_advised_in_full_where_the_caller_can_count_it)
{
    float length = 0;
    int count = 0, info = -1;
    CALL(ours("ssyevd_"), "V", "L", INT(40000), NULL, INT(40000), NULL, &length, INT(-1), &count,
         INT(-1), &info);
    assert_that(info == 0 && length > 2e9 && length < 0x1p31);
    CALL(ours("ssyevd_64_"), "V", "L", WIDE(40000), NULL, WIDE(40000), NULL, &length, WIDE(-1),
         &(int64_t){0}, WIDE(-1), &(int64_t){0});
    assert_that(length > 2 * 40000.0 * 40000.0);
}

/* ---- Least squares ---- */

/* FLAG_Lstsq would scale the columns, and find full rank. */
TEST(rcond_applies_to_the_matrix_as_it_is)
{
    static const struct {
        double rcond;
        int by_svd, by_pivoting;
    } cases[] = {{0x1p-9, 1, 1}, {0x1p-10, 1, 2}, {0x1p-11, 2, 2},
                 {-1, 2, 3},     {0, 2, 3},       {1, 2, 1}};
    const dense A = MATRIX(4, 3, 0x1p-60, 0, 0, 0, 1, 0, 0, 0, 0x1p-10, 0, 0, 0);
    for (size_t k = 0; k < COUNT(cases); k++) {
        double x[2][4] = {{1, 1, 1, 1}, {1, 1, 1, 1}}, s[3];
        int ranks[2], info[2], jpvt[3] = {0};
        describe_case("rcond %g", cases[k].rcond);
        CALL(ours("dgelsd_"), INT(4), INT(3), INT(1), stored(FLAG_DOUBLE, A, 4), INT(4), x[0],
             INT(4), s, &cases[k].rcond, &ranks[0], room(), INT(ROOM), room(), &info[0]);
        CALL(ours("dgelsy_"), INT(4), INT(3), INT(1), stored(FLAG_DOUBLE, A, 4), INT(4), x[1],
             INT(4), jpvt, &cases[k].rcond, &ranks[1], room(), INT(ROOM), &info[1]);
        assert_that(ranks[0] == cases[k].by_svd && ranks[1] == cases[k].by_pivoting);
        assert_that(fabs(s[1] - 0x1p-10) < 1e-15 && jpvt[0] == 2 && jpvt[1] == 3 && jpvt[2] == 1);
        for (int j = 0; j < 2; j++)
            assert_that(info[j] == 0 && fabs(x[j][2] - (ranks[j] > 1 ? 0x1p10 : 0)) < 1e-9);
    }
}

TEST(gelsd_scales_back_the_values_and_the_residual)
{
    for (int exponent = -1040; exponent <= 1020; exponent += 1030) {
        const double unit = ldexp(1, exponent);
        double a[] = {3 * unit, 4 * unit}, b[] = {7 * unit, unit}, s = 0;
        int rank = 0, info = -1;
        CALL(ours("dgelsd_"), INT(2), INT(1), INT(1), a, INT(2), b, INT(2), &s, REAL(-1), &rank,
             room(), INT(ROOM), room(), &info);
        assert_that(info == 0 && rank == 1 && fabs(b[0] - 1) < 1e-14);
        assert_that(fabs(s / unit - 5) < 1e-14 && fabs(fabs(b[1]) / unit - 5) < 1e-14);
    }
}

typedef struct Fit {
    dense T, X;
    int rank, *jpvt;
} Fit;

static Fit fit(void *zgelsy, dense A, dense B, double rcond)
{
    const FLAG_Datatype Z = FLAG_DOUBLE_COMPLEX;
    const int m = (int)A.m, n = (int)A.n, ld = m + n;
    void *a = stored(Z, A, ld), *b = stored(Z, B, ld);
    Fit f = {.jpvt = scratch_memory(sizeof(int) * n)};
    int info = -1;
    f.jpvt[2] = f.jpvt[5] = 1;
    CALL(zgelsy, &m, &n, INT((int)B.n), a, &ld, b, &ld, f.jpvt, &rcond, &f.rank, room(), INT(ROOM),
         room(), &info);
    assert_that(info == 0 && is_poison(Z, b, ld - 1));
    f.T = triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, loaded(Z, a, f.rank, f.rank, ld));
    f.T = elementwise_product(f.T, conjugated(FLAG_CONJUGATE, f.T));
    f.X = loaded(Z, b, n, B.n, ld);
    return f;
}

/* The singular values fall steadily, so only the same estimate gives the same rank. */
static void compare_fits(int m, int n, double rcond)
{
    const int k = (int)least(m, n);
    const dense U = random_dense(m, k), B = random_dense(m, 2);
    FOR_EACH_ENTRY (i, j, U)
        at(U, i, j)->value *= pow(1e-6, (double)j / k);
    const dense A = product(U, random_dense(k, n));
    const Fit expected = fit(theirs("zgelsy_"), A, B, rcond), f = fit(ours("zgelsy_"), A, B, rcond);
    describe_case("%d x %d, rcond %g: rank %d for %d", m, n, rcond, f.rank, expected.rank);
    assert_that(f.rank == expected.rank && f.rank > 2 && f.rank < k);
    assert_memory_equal(f.jpvt, expected.jpvt, sizeof(int) * f.rank);
    assert_that(distance(f.X, expected.X) < 1e-12 / rcond * max_norm(expected.X));
    assert_that(distance(f.T, expected.T) < 1e-12 / rcond * max_norm(expected.T));
}

TEST(gelsy_has_lapacks_rank_and_factors_where_there_is_no_gap)
{
    for (int digits = 2; digits <= 5; digits++) {
        compare_fits(60, 40, pow(10, -digits));
        compare_fits(40, 60, pow(10, -digits));
    }
    compare_fits(300, 300, 1e-7);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(an_interval_is_open_below_and_nothing_else_is_written),
        library_test(counts_and_supports_have_the_width_of_the_family),
        library_test(a_pencil_that_is_not_definite_names_its_minor_and_keeps_a),
        library_test(a_matrix_that_is_destroyed_changes_and_stays_finite),
        library_test(a_nan_gets_the_answer_of_the_next_lapack),
        library_test(the_lengths_that_are_advised_suit_the_next_lapack),
        library_test(a_length_is_advised_in_full_where_the_caller_can_count_it),
        library_test(rcond_applies_to_the_matrix_as_it_is),
        library_test(gelsd_scales_back_the_values_and_the_residual),
        library_test(gelsy_has_lapacks_rank_and_factors_where_there_is_no_gap),
        library_test(lapacks_own_programs_pass),
    };
    setenv("FLAG_LAPACK_MIN_N", "0", true);
    return RUN_TESTS(tests, argc, argv);
}
