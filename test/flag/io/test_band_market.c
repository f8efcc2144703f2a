/* Matrix Market files as bands, and as sparse matrices. */
#include <flag.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/chance.h"
#include "support/factor/band.h"
#include "support/factor/growth.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/program/files.h"
#include "support/scratch.h"

#define GENERAL BANNER("coordinate real general")

typedef FLAG_Error reader(const char *path, FLAG_Obj *A);

static FLAG_Obj read_by(reader *read, const char *path)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    assert_success(read(path, A));
    scratch_own(A);
    return *A;
}

static bool has_widths(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku)
{
    return FLAG_Obj_is_band(A) && FLAG_Obj_lower_width(A) == kl && FLAG_Obj_upper_width(A) == ku;
}

static dense any_contents(FLAG_Obj A)
{
    if (!FLAG_Obj_is_sparse(A))
        return contents(A);
    const FLAG_Obj D = scratch_object(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A));
    assert_success(FLAG_Copy(A, D));
    return contents(D);
}

static void check_readers(const char *path, dense D, FLAG_Dim kl, FLAG_Dim ku)
{
    const FLAG_Obj B = read_by(FLAG_Obj_read_band, path), C = read_by(FLAG_Obj_read_compact, path);
    const bool narrow =
        4 * (kl + ku + 1) <= FLAG_Obj_min_dim(B) && strstr(file_text(path), "array") == NULL;
    assert_that(has_widths(B, kl, ku));
    assert_that(narrow ? has_widths(C, kl, ku) : !FLAG_Obj_is_band(C));
    assert_close("band", FLAG_DOUBLE, contents(B), D);
    assert_close("compact", FLAG_DOUBLE, contents(C), D);
    const FLAG_Obj S = read_by(FLAG_Obj_read_sparse, path);
    assert_that(FLAG_Obj_is_sparse(S));
    assert_close("sparse", FLAG_DOUBLE, any_contents(S), D);
    assert_close("smallest", FLAG_DOUBLE, any_contents(read_by(FLAG_Obj_read_smallest, path)), D);
}

/* Entries come in any order and repeat, and zeros lie anywhere. */
TEST(scattered_entries_make_the_narrowest_band)
{
    for (int k = 0; k < 80; k++, scratch_release()) {
        const FLAG_Dim m = chance_between(1, 70), n = chance_coin() ? m : chance_between(1, 70);
        const FLAG_Dim lower = chance_between(0, 9), upper = chance_between(0, 9);
        const int count = (int)chance_between(0, 400);
        const bool complex_field = chance_coin();
        const dense D = filled(m, n, 0);
        FLAG_Dim kl = 0, ku = 0;
        FILE *file = fopen(scratch_path("A.mtx"), "w");
        assert_that(file != NULL);
        fprintf(file, "%s%ld %ld %d\n",
                complex_field ? BANNER("coordinate complex general") : GENERAL, m, n, count);
        for (int e = 0; e < count; e++) {
            const FLAG_Dim i = chance_between(0, m - 1), j = chance_between(0, n - 1);
            const int value = i - j <= lower && j - i <= upper ? e + 1 : 0;
            fprintf(file, "%ld %ld %s%d\n", i + 1, j + 1, complex_field ? "0 " : "", value);
            at(D, i, j)->value += complex_field ? value * I : value;
            kl = value != 0 && i - j > kl ? i - j : kl;
            ku = value != 0 && j - i > ku ? j - i : ku;
        }
        fclose(file);
        describe_case("%ld x %ld, kl %ld, ku %ld", m, n, kl, ku);
        check_readers(scratch_path("A.mtx"), D, kl, ku);
    }
}

TEST(every_kind_of_file_reads_as_it_does_dense)
{
    static const struct {
        const char *text;
        FLAG_Dim kl, ku;
    } cases[] = {
        {BANNER("array real general") "4 4\n1\n0\n0\n0\n0\n2\n0\n0\n0\n0\n3\n0\n0\n0\n0\n4\n", 0,
         0},
        {BANNER("array real skew-symmetric") "3 3\n1\n0\n3\n", 1, 1},
        {BANNER("coordinate complex hermitian") "20 20 2\n1 3 1 2\n20 20 5 0\n", 2, 2},
        {BANNER("coordinate pattern symmetric") "19 19 2\n3 1\n9 8\n", 2, 2},
        {GENERAL "9 9 3\n2 2 1\n3 2 2\n1 9 3\n", 1, 8},
        {GENERAL "9 9 0\n", 0, 0},
        {GENERAL "0 3 0\n", 0, 0},
        {GENERAL "3 0 0\n", 0, 0},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        describe_case("%s", cases[k].text);
        const char *path = scratch_file("A.mtx", cases[k].text);
        check_readers(path, contents(read_by(FLAG_Obj_read, path)), cases[k].kl, cases[k].ku);
    }
}

TEST(outside_files_have_their_known_widths)
{
    for (const known_matrix *known = known_matrices(); known->path != NULL; known++) {
        describe_case("%s", known->path);
        const FLAG_Obj A = read_by(FLAG_Obj_read_band, known->path);
        assert_that(has_widths(A, known->kl, known->ku));
        if (known->n <= 1000)
            check_readers(known->path, contents(read_by(FLAG_Obj_read, known->path)), known->kl,
                          known->ku);
    }
}

/* Dense, this would take eight terabytes. */
TEST(a_vast_narrow_file_is_read_from_a_gzipped_pipe)
{
    const char *path = scratch_file("A.mtx", GENERAL "1000000 1000000 4\n1000000 999999 2\n"
                                                     "1 1000000 0\n5 6 3\n6 6 -4\n");
    FILE *pipe = popen(scratch_text("gzip --stdout '%s'", path), "r"); /* NOLINT(cert-env33-c) */
    const int input = dup(STDIN_FILENO);
    assert_that(pipe != NULL && dup2(fileno(pipe), STDIN_FILENO) == STDIN_FILENO);
    const FLAG_Obj A = read_by(FLAG_Obj_read_compact, "-");
    dup2(input, STDIN_FILENO);
    close(input);
    assert_that(pclose(pipe) == 0);
    assert_that(has_widths(A, 1, 1) && norm_by(FLAG_Band_norm1, A) == 7);
    assert_close("corner", FLAG_DOUBLE, contents(FLAG_Obj_view(A, 999998, 999998, 2, 2)),
                 MATRIX(2, 2, 0, 0, 2, 0));
}

static void assert_refused(reader *read, const char *text, FLAG_Error code, const char *cause)
{
    FLAG_Obj A;
    assert_error(read(scratch_file("A.mtx", text), &A), code, "FLAG_Obj_read_", cause,
                 code == FLAG_ERROR_MEMORY ? "bytes are free" : "A.mtx");
    assert_error(FLAG_Obj_free(&A), FLAG_ERROR_OBJECT, "FLAG_Obj_free");
}

TEST(what_cannot_fit_is_refused_as_soon_as_that_is_known)
{
    const char *far = GENERAL "3000000 3000000 3\n1 1 1\n3000000 1 1\nnever read\n";
    assert_refused(FLAG_Obj_read_compact, far, FLAG_ERROR_MEMORY,
                   "A.mtx:4: a dense 3000000 x 3000000 matrix needs 72000000000000 bytes");
    assert_refused(FLAG_Obj_read_band, far, FLAG_ERROR_MEMORY,
                   "A.mtx:4: a band of 3000000 x 3000000 with kl = 2999999 and ku = 0 needs");
    assert_refused(FLAG_Obj_read_compact, BANNER("array real general") "3000000 3000000\n",
                   FLAG_ERROR_MEMORY, "A.mtx:2: a dense");
    assert_refused(FLAG_Obj_read_compact, GENERAL "9223372036854775807 9223372036854775807 1\n",
                   FLAG_ERROR_MEMORY, "A.mtx:2: a band");
}

TEST(a_bad_file_leaves_no_band)
{
    assert_refused(FLAG_Obj_read_band, GENERAL "9 9 2\n2 1 1\n", FLAG_ERROR_FILE, "truncated");
    assert_refused(FLAG_Obj_read_compact, GENERAL "9 9 2\n9 1 1\n10 1 1\n", FLAG_ERROR_FILE,
                   "A.mtx:4: row 10");
    assert_refused(FLAG_Obj_read_band, GENERAL "9 9 2\n2 1 1e308\n2 1 1e308\n", FLAG_ERROR_FILE,
                   "A.mtx:4: the sum");
}

TEST(a_band_is_written_as_coordinates)
{
    const char *path = scratch_path("A.mtx");
    FOR_EACH_STORAGE (storage) {
        const dense value = MATRIX(2, 4, 1, 2, 9, 9, 9, 0, 0.5, 9);
        assert_success(FLAG_Obj_write(path, place_band(FLAG_FLOAT, storage, 0, 1, value)));
        assert_string_equal(file_text(path), GENERAL "2 4 4\n1 1 1\n1 2 2\n2 2 0\n2 3 0.5\n");

        const FLAG_Obj A = FLAG_Obj_transposed(
            place_band(FLAG_DOUBLE_COMPLEX, storage, 3, 2, random_dense(40, 50)));
        assert_success(FLAG_Obj_write(path, A));
        check_readers(path, contents(A), 2, 3);
    }
    assert_success(FLAG_Obj_write(path, scratch_band(FLAG_DOUBLE, 0, 2, 1, 1)));
    assert_string_equal(file_text(path), GENERAL "0 2 0\n");
}

/* The first column comes down an entry at a time, so the band grows with each. */
static void write_widening(int n)
{
    must_run("{ printf '%%s' '%s%d %d %d\n'; seq -f '%%.0f 1 1' %d; } >'%s'", GENERAL, n, 8, n, n,
             scratch_path("large.mtx"));
}

static void read_widening(int n)
{
    assert_that(has_widths(read_by(FLAG_Obj_read_band, scratch_path("large.mtx")), n - 1, 0));
}

TEST(time_is_linear_in_entries_that_widen_the_band)
{
    assert_linear_time(write_widening, read_widening, 10000);
}

TEST(the_smallest_storage_follows_the_entries)
{
    const char *far = scratch_file("far.mtx", GENERAL "300000 300000 2\n1 1 5\n300000 1 7\n");
    assert_that(FLAG_Sparse_nonzeros(read_by(FLAG_Obj_read_smallest, far)) == 2);
    const char *near = scratch_file("near.mtx", GENERAL "3000 3000 2\n1 1 5\n2 1 7\n");
    assert_that(has_widths(read_by(FLAG_Obj_read_smallest, near), 1, 0));
    const char *full = scratch_file("full.mtx", GENERAL "2 2 2\n1 2 5\n2 1 7\n");
    assert_close("A", FLAG_DOUBLE, contents(read_by(FLAG_Obj_read_smallest, full)),
                 MATRIX(2, 2, 0, 5, 7, 0));
}

TEST(a_bad_file_leaves_no_sparse_matrix)
{
    const FLAG_Dim live = FLAG_Obj_live_count(NULL, NULL);
    FLAG_Obj A;
    const char *sum = scratch_file("sum.mtx", GENERAL "99 99 2\n9 2 1e308\n9 2 1e308\n");
    assert_error(FLAG_Obj_read_sparse(sum, &A), FLAG_ERROR_FILE, "sum.mtx", "(9, 2) overflows");
    const char *cut = scratch_file("cut.mtx", GENERAL "99 99 2\n9 2 1\n");
    assert_error(FLAG_Obj_read_sparse(cut, &A), FLAG_ERROR_FILE, "cut.mtx");
    const char *vast = scratch_file("vast.mtx", GENERAL "1000000000000000 9 1\n9 2 1\n");
    assert_error(FLAG_Obj_read_sparse(vast, &A), FLAG_ERROR_MEMORY, "vast.mtx", "a sparse");
    assert_that(FLAG_Obj_live_count(NULL, NULL) == live);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(scattered_entries_make_the_narrowest_band),
        library_test(every_kind_of_file_reads_as_it_does_dense),
        library_test(outside_files_have_their_known_widths),
        library_test(a_vast_narrow_file_is_read_from_a_gzipped_pipe),
        library_test(what_cannot_fit_is_refused_as_soon_as_that_is_known),
        library_test(a_bad_file_leaves_no_band),
        library_test(a_band_is_written_as_coordinates),
        library_test(time_is_linear_in_entries_that_widen_the_band),
        library_test(the_smallest_storage_follows_the_entries),
        library_test(a_bad_file_leaves_no_sparse_matrix),
    };
    return RUN_TESTS(tests, argc, argv);
}
