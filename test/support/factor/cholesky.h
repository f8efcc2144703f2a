/* The ways to compute a Cholesky factor, matrices to factor, and checks of the result. */
#ifndef TEST_CHOLESKY_H
#define TEST_CHOLESKY_H

#include "method.h"
#include "support/operand.h"

/* The unblocked variants, the blocked ones, and FLAG_Chol. */
#define METHOD_NUMBER(name, driver, operands, function) METHOD_##driver,
/* clang-format off */
enum {
    CHOL_VARIANTS(SKIP_VARIANT, METHOD_NUMBER)
    CHOL_VARIANTS(METHOD_NUMBER, SKIP_VARIANT)
    CHOL,
    METHOD_COUNT,
    UNB_VAR3 = METHOD_chol_unb_var3,
    BLK_VAR1 = METHOD_chol_blk_var1,
    BLK_VAR2 = METHOD_chol_blk_var2,
    BLK_VAR3 = METHOD_chol_blk_var3
};
/* clang-format on */
extern const method methods[METHOD_COUNT];

/* The number of the variant with that name, which follows "FLAG_Chol_". */
int chol_named(const char *variant);

/* Applies the method with that number. */
FLAG_Error factor(int which, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim nb);

/* The `uplo` triangle of a random positive definite matrix, with NaN in the other. It is well
   conditioned, but its diagonal does not dominate, so every update shows in the factor. */
dense positive_definite(FLAG_Uplo uplo, FLAG_Dim n);

/* The same kind of matrix, whole, made by the library. */
FLAG_Obj positive_definite_object(FLAG_Datatype type, FLAG_Dim n);

/* By naive loops: the leading block of that order holds the factor of what A held, with a positive
   diagonal, and nothing outside the triangle has changed. */
void check_factor(FLAG_Uplo uplo, const operand *A, FLAG_Dim order);

/* Factors a random matrix, checks it in that way, and ends the case. */
void try_chol(int which, FLAG_Datatype type, FLAG_Uplo uplo, layout where, FLAG_Dim n, FLAG_Dim nb);

/* For large matrices, by the library's own FLAG_Gemm: F holds the factor of the whole matrix A.
   Overwrites both. */
void check_large_factor(FLAG_Uplo uplo, FLAG_Obj F, FLAG_Obj A);

/* Updates a random factor by rank k, downdates it again, and checks both in that way. */
void try_chol_changes(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim k);

#endif
