/* Files for tests. The texts are scratch memory. */
#ifndef TEST_FILES_H
#define TEST_FILES_H

#include <stdbool.h>

#define BANNER(kind) "%%MatrixMarket matrix " kind "\n"

/* The path of `name` in a folder that is empty when the case starts and gone when it ends. */
const char *scratch_path(const char *name);

/* Writes a file in that folder, and returns its path. */
const char *scratch_file(const char *name, const char *text);

/* The text of a file, or NULL if there is none. */
const char *file_text(const char *path);

/* The path of a file of outside data, under FLAG_TEST_DATA or ../shared/data. Skips the test when
   that folder is missing. */
const char *data_path(const char *relative);

/* What is known of a matrix in the outside data. */
typedef struct known_matrix {
    const char *path;
    long m, n, nonzeros, kl, ku;
    double frobenius, log_determinant;
    bool positive_definite;
} known_matrix;

/* All of them, up to one with a NULL path. */
const known_matrix *known_matrices(void);

/* Runs a command line, which must succeed, and returns its output. */
const char *must_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* What a program needs on its compiler's command line to load the library of this build. */
#ifdef __SANITIZE_ADDRESS__
#define SANITIZER_FLAGS "-fsanitize=address,undefined"
#else
#define SANITIZER_FLAGS ""
#endif

/* Skips the test unless the machine has this program. */
void require_program(const char *name);

#define assert_contains(text, part)                                                                \
    (strstr(text, part) ? (void)0 : fail_case("\"%s\" lacks \"%s\"", text, part))

#endif
