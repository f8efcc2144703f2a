/* Variants for the tests of flag try. Each is the file v.c in the folder of scratch_path. */
#ifndef TEST_WORKBENCH_H
#define TEST_WORKBENCH_H

#include "cli.h"

/* The updates of the right-looking Cholesky. */
#define CHOL_DIAG "FLAG_Chol_diag(A11);"
#define CHOL_TRSM                                                                                  \
    "FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG, "        \
    "FLAG_ONE, A11, A21);"
#define CHOL_HERK                                                                                  \
    "FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, FLAG_ONE, A22);"
#define CHOL_UPDATES CHOL_DIAG CHOL_TRSM CHOL_HERK

/* Has `flag new` write the variant, with an operation and options, and puts in its updates. */
void write_variant(const char *arguments, const char *updates);

/* Replaces the first `old` in the variant. */
void edit_variant(const char *old, const char *replacement);

/* Tries the variant with these options and --json. It must exit with `status` and leave no file
   behind. */
cli_result try_variant(int status, const char *options);

/* The row of a variant that must fail with this fault at this size. */
const json_t *try_faulty_variant(const char *options, const char *fault, int n);

#endif
