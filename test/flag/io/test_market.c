/* Reading and writing Matrix Market files. */
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/dense.h"
#include "support/harness.h"
#include "support/program/files.h"
#include "support/scratch.h"

#define GENERAL BANNER("coordinate real general")
#define SYMMETRIC BANNER("coordinate real symmetric")
#define ARRAY BANNER("array real general")

static FLAG_Obj read_object(const char *path)
{
    FLAG_Obj *A = scratch_memory(sizeof *A);
    assert_success(FLAG_Obj_read(path, A));
    scratch_own(A);
    return *A;
}

static size_t bytes_of(FLAG_Obj A)
{
    return (size_t)(FLAG_Obj_length(A) * FLAG_Obj_width(A)) *
           FLAG_Obj_datatype_size(FLAG_Obj_datatype(A));
}

static void *elements_of(FLAG_Obj A)
{
    void *elements = scratch_memory(bytes_of(A));
    assert_success(FLAG_get_from_Obj(&A, elements));
    return elements;
}

static double complex element_at(const double *elements, bool is_complex, FLAG_Dim k)
{
    return is_complex ? elements[2 * k] + elements[2 * k + 1] * I : elements[k];
}

/* A small matrix, by rows. */
typedef struct small {
    FLAG_Datatype type;
    FLAG_Dim m, n;
    double complex rows[9];
} small;

static void assert_reads_as(const char *path, const small *expected)
{
    const FLAG_Obj A = read_object(path);
    assert_that(FLAG_Obj_datatype(A) == expected->type);
    assert_that(FLAG_Obj_length(A) == expected->m && FLAG_Obj_width(A) == expected->n);
    const double *rows = elements_of(FLAG_Obj_transposed(A));
    for (FLAG_Dim k = 0; k < expected->m * expected->n; k++)
        assert_that(element_at(rows, FLAG_Obj_is_complex(A), k) == expected->rows[k]);
}

#define REAL(m, n, ...)                                                                            \
    {                                                                                              \
        FLAG_DOUBLE, m, n,                                                                         \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define COMPLEX(m, n, ...)                                                                         \
    {                                                                                              \
        FLAG_DOUBLE_COMPLEX, m, n,                                                                 \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

TEST(every_format_field_and_symmetry)
{
    static const struct {
        const char *text;
        small matrix;
    } cases[] = {
        {ARRAY "2 3\n1\n2\n3\n4\n5\n6\n", REAL(2, 3, 1, 3, 5, 2, 4, 6)},
        {BANNER("array integer symmetric") "3 3\n1\n2\n3\n4\n5\n6\n",
         REAL(3, 3, 1, 2, 3, 2, 4, 5, 3, 5, 6)},
        {BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n",
         REAL(3, 3, 0, -1, -2, 1, 0, -3, 2, 3, 0)},
        {BANNER("array complex hermitian") "2 2\n1 0\n2 3\n4 0\n",
         COMPLEX(2, 2, 1, 2 - 3 * I, 2 + 3 * I, 4)},
        {BANNER("array complex general") "1 2\n1 2\n3 4\n", COMPLEX(1, 2, 1 + 2 * I, 3 + 4 * I)},
        {GENERAL "3 2 2\n3 1 0.5\n1 2 -2\n", REAL(3, 2, 0, -2, 0, 0, 0.5, 0)},
        {GENERAL "1 1 3\n1 1 1\n1 1 2\n1 1 0.25\n", REAL(1, 1, 3.25)},
        {SYMMETRIC "2 2 3\n1 1 1\n2 1 2\n2 1 3\n", REAL(2, 2, 1, 5, 5, 0)},
        {SYMMETRIC "2 2 2\n1 2 7\n2 2 1\n", REAL(2, 2, 0, 7, 7, 1)},
        {BANNER("coordinate pattern symmetric") "2 2 2\n2 1\n2 2\n", REAL(2, 2, 0, 1, 1, 1)},
        {BANNER("coordinate complex symmetric") "2 2 1\n2 1 1 2\n",
         COMPLEX(2, 2, 0, 1 + 2 * I, 1 + 2 * I, 0)},
        {BANNER("coordinate complex skew-symmetric") "2 2 1\n2 1 1 2\n",
         COMPLEX(2, 2, 0, -1 - 2 * I, 1 + 2 * I, 0)},
        {BANNER("coordinate complex hermitian") "2 2 1\n1 2 1 2\n",
         COMPLEX(2, 2, 0, 1 + 2 * I, 1 - 2 * I, 0)},
        {ARRAY "1 6\n1.5D+02\n-.25d-1\n+3.\n0.5+103\n1e-310\n1E2\n",
         REAL(1, 6, 150, -0.025, 3, 0.5e103, 1e-310, 100)},
        {BANNER("array unsigned-integer general") "1 2\n7\n18446744073709551615\n",
         REAL(1, 2, 7, 0x1p64)},
        {BANNER("coordinate double symmetric") "2 2 1\n2 1 0.1\n", REAL(2, 2, 0, 0.1, 0.1, 0)},
        {BANNER("array float general") "1 1\n1E-1\n", REAL(1, 1, 0.1)},
        {"%%MatrixMarket vector array real general\n3\n4\n5\n6\n", REAL(3, 1, 4, 5, 6)},
        {"%%MatrixMarket vector coordinate complex general\n3 1\n2 4 5\n",
         COMPLEX(3, 1, 0, 4 + 5 * I, 0)},
        {BANNER("array real skew-symmetric") "3 3\n0\n1\n2\n0\n3\n0\n",
         REAL(3, 3, 0, -1, -2, 1, 0, -3, 2, 3, 0)},
        {BANNER("array real skew-symmetric") "3 3\n0\n1\n2\n",
         REAL(3, 3, 0, 0, -1, 0, 0, -2, 1, 2, 0)},
        {GENERAL "2 1 0\n", REAL(2, 1, 0, 0)},
        {ARRAY "0 3\n", REAL(0, 3, 0)},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        describe_case("%s", cases[k].text);
        assert_reads_as(scratch_file("A.mtx", cases[k].text), &cases[k].matrix);
    }
}

static const char clean[] = GENERAL "2 2 2\n1 1 1.5\n2 1 -2\n";
static const small clean_matrix = REAL(2, 2, 1.5, 0, -2, 0);

TEST(files_as_people_save_them)
{
    const char *const texts[] = {
        "%%MatrixMarket matrix coordinate real general\r\n2 2 2\r\n1 1 1.5\r\n2 1 -2\r\n",
        "%%MatrixMarket matrix coordinate real general\r2 2 2\r1 1 1.5\r2 1 -2\r",
        "\xEF\xBB\xBF" GENERAL "2 2 2\n1 1 1.5\n2 1 -2",
        "%%matrixmarket MATRIX\tCoordinate REAL General \n\t2\t2 2\n1  1\t1.5 \n2\xC2\xA0 1 "
        "-2\n\x1A",
        "\n" GENERAL "% caf\xE9\n\n2 2 2 % sizes\n\n1 1 1.5\n  % more\n2 1 -2\n\n\n% the end",
        "\xEF\xBB\xBF" GENERAL "% \x81\x40 in Shift JIS\n2 2 2\n1\xA0 1 1.5\n2 1 -2\xA0",
        scratch_text("%s%%%100000s\n2 2 2\n1 1 1.5\n2 1 -2\n", GENERAL, "a long comment"),
    };
    for (size_t k = 0; k < COUNT(texts); k++) {
        describe_case("%s", texts[k]);
        assert_reads_as(scratch_file("A.mtx", texts[k]), &clean_matrix);
    }
}

TEST(wide_encodings_with_and_without_a_byte_order_mark)
{
    const char *const encodings[] = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    const char *path = scratch_path("A.mtx");
    for (size_t k = 0; k < 2 * COUNT(encodings); k++) {
        const char *text = scratch_text("%s%s%% \u010A\r\n2 2 2\r\n1 1 1.5\r\n2 1 -2\r\n",
                                        k % 2 ? "\uFEFF" : "", GENERAL);
        describe_case("%s: %s", encodings[k / 2], text);
        must_run("iconv -f UTF-8 -t %s %s >%s", encodings[k / 2], scratch_file("plain", text),
                 path);
        assert_reads_as(path, &clean_matrix);

        FLAG_Obj A;
        must_run("truncate -s -1 %s", path);
        assert_error(FLAG_Obj_read(path, &A), FLAG_ERROR_FILE, path, "cut short");
    }
}

TEST(gzip_whole_cut_and_damaged)
{
    const char *plain = scratch_file("A.mtx", clean), *path = scratch_path("packed");
    FLAG_Obj A;
    must_run("gzip <%s >%s", plain, path);
    assert_reads_as(path, &clean_matrix);

    /* The last eight bytes are the checksum and the length: every entry is there without them. */
    must_run("gzip <%s | head -c -4 >%s", plain, path);
    assert_error(FLAG_Obj_read(path, &A), FLAG_ERROR_FILE, path, "gzip data is cut short");
    must_run("{ gzip <%s | head -c -8; printf 12345678; } >%s", plain, path);
    assert_error(FLAG_Obj_read(path, &A), FLAG_ERROR_FILE, path, "gzip", "damaged");
}

TEST(a_bad_file_names_its_line_and_cause)
{
    const struct {
        const char *text;
        int line;
        const char *cause;
    } cases[] = {
        {"", 1, "empty"},
        {"1,2\n3,4\n", 1, "not a Matrix Market file"},
        {BANNER("array real"), 1, "FORMAT FIELD SYMMETRY"},
        {BANNER("dense real general"), 1, "'dense'"},
        {BANNER("array quaternion general"), 1, "'quaternion'"},
        {BANNER("array real upper"), 1, "'upper'"},
        {BANNER("array pattern general"), 1, "pattern"},
        {GENERAL "% only a comment\n", 2, "truncated"},
        {GENERAL "2 2\n", 2, "ROWS COLUMNS ENTRIES"},
        {GENERAL "-2 2 1\n", 2, "'-2'"},
        {GENERAL "2 99999999999999999999 1\n", 2, "too large"},
        {SYMMETRIC "2 3 0\n", 2, "square"},
        {GENERAL "2 2 3\n1 1 1\n2 2 1\n", 4, "after 2 of 3"},
        {ARRAY "2 2\n1\n2\n3", 5, "after 3 of 4"},
        {GENERAL "2 2 1\r\n1 1 1\r\n\r\n2 2 1\r\n", 5, "more than the 1"},
        {BANNER("array real symmetric") "2 2\n1\n2\n2\n3\n", 6, "more than the 3"},
        {GENERAL "2 3 1\n3 1 1\n", 3, "row 3 is outside 1 to 2"},
        {GENERAL "2 3 1\n1 0 1\n", 3, "column 0 is outside 1 to 3"},
        {GENERAL "2 2 1\n1.5 1 1\n", 3, "'1.5'"},
        {GENERAL "2 2 1\n1 1\n", 3, "ROW COLUMN VALUE"},
        {GENERAL "2 2 1\n1 1 1 2\n", 3, "4 words"},
        {ARRAY "2 2\n1 2\n3 4\n", 3, "2 words"},
        {ARRAY "1 1\n1,5\n", 3, "decimal point"},
        {ARRAY "1 1\n1.5x\n", 3, "'1.5x' is not a number"},
        {ARRAY "1 1\n0x10\n", 3, "not a number"},
        {ARRAY "1 1\n1.5e\n", 3, "not a number"},
        {ARRAY "1 1\n12-345\n", 3, "not a number"},
        {ARRAY "1 1\n\u22121.5\n", 3, "not a number"},
        {ARRAY "1 1\nNaN\n", 3, "not a number"},
        {ARRAY "1 1\n-inf\n", 3, "not finite"},
        {ARRAY "1 1\n1e999\n", 3, "overflows"},
        {ARRAY "1 1\n0.1+999\n", 3, "overflows"},
        {ARRAY "1 1\n1.5D\n", 3, "not a number"},
        {GENERAL "1 1 2\n1 1 1e308\n1 1 1e308\n", 4, "overflows"},
        {BANNER("array integer general") "1 1\n1.5\n", 3, "not an integer"},
        {SYMMETRIC "2 2 2\n2 1 1\n1 2 1\n", 4, "line 3"},
        {BANNER("coordinate real skew-symmetric") "2 2 1\n1 1 1\n", 3, "must be zero"},
        {BANNER("array complex hermitian") "1 1\n1 1\n", 3, "must be real"},
        {BANNER("array unsigned-integer general") "1 1\n-1\n", 3, "not an unsigned integer"},
        {BANNER("array real skew-symmetric") "2 2\n0\n1\n2\n", 5, "must be zero"},
        {BANNER("array real skew-symmetric") "3 3\n0\n1\n2\n0\n", 6, "after 4 of 6"},
        {"%%MatrixMarket vector coordinate real general\n3 1\n2 1 4\n", 3, "'ROW VALUE'"},
        {GENERAL "900 900 3\n1 9 1e308\n1 9 1e308\n2 2 1\n", 4, "overflows"},
        {ARRAY "1 1\n1\xE9", 3, "'1?\?' is not a number"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        FLAG_Obj A;
        describe_case("%s", cases[k].text);
        assert_error(FLAG_Obj_read(scratch_file("bad.mtx", cases[k].text), &A), FLAG_ERROR_FILE,
                     scratch_text("bad.mtx:%d: ", cases[k].line), cases[k].cause);
        assert_error(FLAG_Obj_free(&A), FLAG_ERROR_OBJECT, "FLAG_Obj_free");
    }
}

TEST(a_size_that_cannot_fit_is_refused_from_the_header)
{
    FLAG_Obj A;
    assert_error(
        FLAG_Obj_read(scratch_file("A.mtx", GENERAL "3000000 3000000 1\nnever read\n"), &A),
        FLAG_ERROR_MEMORY, "A.mtx:2", "needs 72000000000000 bytes", "bytes are free");
    assert_error(FLAG_Obj_read(scratch_file("A.mtx", ARRAY "4294967296 4294967296\n"), &A),
                 FLAG_ERROR_MEMORY, "needs 147573952589676412928 bytes");
}

static long peak_bytes(void)
{
    struct rusage usage;
    assert_that(getrusage(RUSAGE_SELF, &usage) == 0);
    return 1024 * usage.ru_maxrss;
}

/* The entries of the last file lie on different pages of the matrix. */
TEST(a_bad_file_takes_no_memory_for_the_size_that_it_claims)
{
    const char *const files[] = {
        "printf '%s' '" ARRAY "8000 8000\n1\n'",
        "printf '%s' '" BANNER("array real symmetric") "8000 8000\n1\nx\n' | gzip",
        "printf '%s' '" GENERAL "8000 8000 1\n8000 1 1\n1 8000 1\n'",
        "printf '%s' '" GENERAL "8000 8000 999999\n'; for i in $(seq 1 512 8000); do "
        "seq -f \"$i %.0f 1\" 8000; done"};
    FLAG_Error (*const readers[])(const char *, FLAG_Obj *) = {FLAG_Obj_read, FLAG_Obj_read_band,
                                                               FLAG_Obj_read_compact};
    const char *path = scratch_path("A.mtx");
    const long before = peak_bytes();
    for (size_t k = 0; k < COUNT(files); k++) {
        describe_case("%s", files[k]);
        must_run("{ %s; } >%s", files[k], path);
        for (size_t r = 0; r < COUNT(readers); r++) {
            FLAG_Obj A;
            assert_error(readers[r](path, &A), FLAG_ERROR_FILE, "A.mtx");
        }
        assert_that(peak_bytes() - before < 100000000);
    }
}

TEST(zeros_take_no_host_memory)
{
    const long before = peak_bytes();
    const FLAG_Obj A = read_object(scratch_file("A.mtx", GENERAL "12000 12000 1\n12000 1 2.5\n"));
    assert_that(peak_bytes() - before < (long)bytes_of(A) / 2);
    const double *corner = elements_of(FLAG_Obj_view(A, 11998, 0, 2, 2));
    assert_that(corner[0] == 0 && corner[1] == 2.5 && corner[2] == 0 && corner[3] == 0);
}

TEST(bad_paths_and_arguments)
{
    FLAG_Obj A;
    assert_error(FLAG_Obj_read(scratch_path("absent"), &A), FLAG_ERROR_FILE, "absent", "No such");
    assert_error(FLAG_Obj_read(scratch_path(""), &A), FLAG_ERROR_FILE, "directory");
    assert_error(FLAG_Obj_read(NULL, &A), FLAG_ERROR_ARGUMENT, "path");
    assert_error(FLAG_Obj_read("A.mtx", NULL), FLAG_ERROR_ARGUMENT, "A is NULL");
    assert_error(FLAG_Obj_write(scratch_path("out"), A), FLAG_ERROR_OBJECT, "object");

    A = read_object(scratch_file("A.mtx", clean));
    assert_error(FLAG_Obj_write(NULL, A), FLAG_ERROR_ARGUMENT, "path");
    assert_error(FLAG_Obj_write(scratch_path("absent/out"), A), FLAG_ERROR_FILE, "absent/out");
    assert_error(FLAG_Obj_write(scratch_path(""), A), FLAG_ERROR_FILE, "directory");
    assert_error(FLAG_Obj_write("/dev/full", A), FLAG_ERROR_FILE, "No space");
    assert_string_equal(must_run("ls -A %s", scratch_path("")), "A.mtx\n");
}

static void assert_round_trip(FLAG_Obj A, const char *name)
{
    assert_success(FLAG_Obj_write(scratch_path(name), A));
    const FLAG_Obj B = read_object(scratch_path(name));
    assert_that(FLAG_Obj_length(B) == FLAG_Obj_length(A) && bytes_of(B) == bytes_of(A));
    assert_that(memcmp(elements_of(A), elements_of(B), bytes_of(A)) == 0);
}

TEST(writing_and_reading_keeps_every_bit)
{
    const FLAG_Obj D = scratch_object(FLAG_DOUBLE, 9, 7);
    const FLAG_Obj Z = scratch_object(FLAG_DOUBLE_COMPLEX, 9, 7);
    assert_success(FLAG_Random_matrix(D));
    assert_success(FLAG_Random_matrix(Z));
    assert_round_trip(D, "D.mtx");
    assert_round_trip(FLAG_Obj_transposed(FLAG_Obj_view(Z, 1, 2, 5, 3)), "Z.mtx.gz");
    must_run("gzip --test %s", scratch_path("Z.mtx.gz"));
    assert_round_trip(scratch_object(FLAG_DOUBLE, 0, 2), "empty.mtx");

    /* More elements than go to the host at once. */
    const FLAG_Obj large = scratch_object(FLAG_DOUBLE, 1100, 1000);
    assert_success(FLAG_Set_to_identity(large));
    assert_round_trip(large, "large.mtx");
}

TEST(each_type_is_written_with_17_digits)
{
    static const struct {
        FLAG_Datatype type;
        double value;
        const char *text;
    } cases[] = {
        {FLAG_FLOAT, 0.1, ARRAY "1 1\n0.10000000149011612\n"},
        {FLAG_DOUBLE, 0.1, ARRAY "1 1\n0.10000000000000001\n"},
        {FLAG_COMPLEX, 0.5, BANNER("array complex general") "1 1\n0.5 0\n"},
        {FLAG_INT, -7, BANNER("array integer general") "1 1\n-7\n"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        const FLAG_Obj A = scratch_object(cases[k].type, 1, 1);
        assert_success(FLAG_Set(FLAG_Scalar(cases[k].value), A));
        assert_success(FLAG_Obj_write(scratch_path("A.mtx"), A));
        assert_string_equal(file_text(scratch_path("A.mtx")), cases[k].text);
    }
}

TEST(a_failed_write_keeps_the_old_file)
{
    const char *path = scratch_file("A.mtx", clean);
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 100, 100);
    assert_success(FLAG_Random_matrix(A));

    struct rlimit limit;
    assert_that(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_that(setrlimit(RLIMIT_FSIZE, &(struct rlimit){50000, limit.rlim_max}) == 0);
    const FLAG_Error error = FLAG_Obj_write(path, A);
    setrlimit(RLIMIT_FSIZE, &limit);

    assert_error(error, FLAG_ERROR_FILE, "A.mtx", "too large");
    assert_string_equal(file_text(path), clean);
    assert_string_equal(must_run("ls -A %s", scratch_path("")), "A.mtx\n");
}

TEST(writing_keeps_links_and_permissions)
{
    const char *path = scratch_file("A.mtx", clean), *link = scratch_path("link");
    assert_that(chmod(path, 0600) == 0 && symlink("A.mtx", link) == 0);
    assert_success(FLAG_Obj_write(link, read_object(path)));
    assert_string_equal(file_text(path), ARRAY "2 2\n1.5\n-2\n0\n0\n");
    assert_string_equal(must_run("stat -c %%a %s; readlink %s", path, link), "600\nA.mtx\n");
}

TEST(writing_follows_links_to_a_new_file)
{
    const FLAG_Obj A = read_object(scratch_file("A.mtx", clean));
    must_run("cd %s && mkdir d && ln -s d/next first && ln -s \"$PWD/d/last\" d/next && "
             "ln -s new.mtx d/last && ln -s loop loop && ln -s nowhere/B.mtx lost",
             scratch_path(""));
    assert_success(FLAG_Obj_write(scratch_path("first"), A));
    assert_string_equal(file_text(scratch_path("d/new.mtx")), ARRAY "2 2\n1.5\n-2\n0\n0\n");
    assert_error(FLAG_Obj_write(scratch_path("loop"), A), FLAG_ERROR_FILE, "symbolic links");
    assert_error(FLAG_Obj_write(scratch_path("lost"), A), FLAG_ERROR_FILE, "No such file");
    assert_string_equal(must_run("find %s -type l | wc -l", scratch_path("")), "5\n");
}

static void restore_locale(void *unused)
{
    (void)unused;
    setlocale(LC_ALL, "C");
    unsetenv("LOCPATH");
}

/* Turkish has a decimal comma, and a capital I that is not the capital of i. */
TEST(the_locale_changes_nothing)
{
    if (access("/usr/share/i18n/locales/tr_TR", R_OK) != 0)
        skip();
    must_run("localedef -i tr_TR -f ISO-8859-9 %s", scratch_path("tr_TR"));
    scratch_defer(restore_locale, NULL);
    setenv("LOCPATH", scratch_path(""), true);
    assert_that(setlocale(LC_ALL, "tr_TR") != NULL);

    const char *path = scratch_file("A.mtx", BANNER("COORDINATE real general") "1 1 1\n1 1 1.5\n");
    assert_success(FLAG_Obj_write(path, read_object(path)));
    assert_string_equal(file_text(path), ARRAY "1 1\n1.5\n");
    assert_string_equal(scratch_text("%g", 1.5), "1,5");
}

static void assert_known_structure(FLAG_Obj A, const known_matrix *known)
{
    assert_that(FLAG_Obj_length(A) == known->m && FLAG_Obj_width(A) == known->n);
    const double *elements = elements_of(A);
    const bool is_complex = FLAG_Obj_is_complex(A);
    long nonzeros = 0, kl = 0, ku = 0;
    double norm = 0;
    FOR_EACH_ENTRY (i, j, *known) {
        const double complex value = element_at(elements, is_complex, i + j * known->m);
        if (value == 0)
            continue;
        nonzeros++;
        kl = i - j > kl ? i - j : kl;
        ku = j - i > ku ? j - i : ku;
        norm = hypot(norm, cabs(value));
    }
    assert_that(nonzeros == known->nonzeros && kl == known->kl && ku == known->ku);
    assert_that(fabs(norm / known->frobenius - 1) < 1e-12);
}

/* The reference has 12 digits. */
static void assert_known_determinant(FLAG_Obj A, const known_matrix *known)
{
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A));
    const double *L = elements_of(A);
    double logarithm = 0;
    for (FLAG_Dim k = 0; k < known->n; k++)
        logarithm += 2 * log(creal(element_at(L, FLAG_Obj_is_complex(A), k + k * known->n)));
    assert_that(fabs(logarithm / known->log_determinant - 1) < 1e-11);
}

TEST(outside_files_match_their_reference)
{
    for (const known_matrix *known = known_matrices(); known->path; known++) {
        describe_case("%s", known->path);
        const FLAG_Obj A = read_object(known->path);
        assert_known_structure(A, known);
        if (known->positive_definite)
            assert_known_determinant(A, known);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_format_field_and_symmetry),
        library_test(files_as_people_save_them),
        library_test(wide_encodings_with_and_without_a_byte_order_mark),
        library_test(gzip_whole_cut_and_damaged),
        library_test(a_bad_file_names_its_line_and_cause),
        library_test(a_size_that_cannot_fit_is_refused_from_the_header),
        library_test(a_bad_file_takes_no_memory_for_the_size_that_it_claims),
        library_test(zeros_take_no_host_memory),
        library_test(bad_paths_and_arguments),
        library_test(writing_and_reading_keeps_every_bit),
        library_test(each_type_is_written_with_17_digits),
        library_test(a_failed_write_keeps_the_old_file),
        library_test(writing_keeps_links_and_permissions),
        library_test(writing_follows_links_to_a_new_file),
        library_test(the_locale_changes_nothing),
        library_test(outside_files_match_their_reference),
    };
    return RUN_TESTS(tests, argc, argv);
}
