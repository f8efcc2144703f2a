/* flag eig */
#include <stdlib.h>
#include <string.h>

#include "band_values.h"
#include "matrices/file.h"
#include "measure/matrix.h"
#include "measure/spectral.h"
#include "measure/symmetry.h"
#include "spectrum.h"

enum { VECTORS = FIRST_VECTORS };

/* The objects that the results are views of. */
typedef struct Results {
    FLAG_Obj l, Z;
} Results;

static bool is_hermitian(Spectrum *spectrum, FLAG_Obj A, const char *path)
{
    if (FLAG_Obj_length(A) != FLAG_Obj_width(A)) {
        say("%s is %lld x %lld, but eigenvalues require a square matrix; flag svd takes any", path,
            (long long)FLAG_Obj_length(A), (long long)FLAG_Obj_width(A));
        return spectrum_fail(spectrum, "not_square", EXIT_REFUSED);
    }
    return matrix_is_nearly_hermitian(A, path) ||
           spectrum_fail(spectrum, "not_hermitian", EXIT_REFUSED);
}

static Results create_results(FLAG_Obj A, FLAG_Dim values, FLAG_Dim vectors)
{
    return (Results){matrix_create(FLAG_DOUBLE, values, 1),
                     matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_length(A), vectors)};
}

static void take_results(Spectrum *spectrum, Results results)
{
    const FLAG_Dim first = spectrum_take(spectrum, results.l);
    if (spectrum->has_vectors)
        spectrum->vectors[0] = matrix_columns(results.Z, first, spectrum->count);
}

/* ---- One matrix ---- */

/* At least. The reflectors of a chase make a dense matrix, but a tridiagonal one has none. */
static double room_for(const Spectrum *spectrum, FLAG_Obj A)
{
    enum { DENSE_COPIES = 2, BAND_COPIES = 4 };
    const double n = (double)FLAG_Obj_length(A);
    const double vectors = spectrum->has_vectors ? n * (double)spectrum->count : 0;
    if (!FLAG_Obj_is_band(A))
        return DENSE_COPIES * n * n + 2 * vectors;
    const bool chases = spectrum->has_vectors && FLAG_Obj_lower_width(A) > 1;
    return BAND_COPIES * n * (double)band_diagonals(A) + vectors + (chases ? n * n : 0);
}

static FLAG_Error decompose(FLAG_Obj A, FLAG_Dim first, FLAG_Obj l, const FLAG_Obj *Z)
{
    FLAG_Obj W = FLAG_Obj_is_band(A) ? A : matrix_copy(A);
    const FLAG_Error error = FLAG_Hevd_range(FLAG_LOWER_TRIANGULAR, W, first, l, Z);
    if (!FLAG_Obj_is_band(A))
        FLAG_Obj_free(&W);
    return error;
}

/* The check of a dense matrix without vectors needs all values, which cost little more than one. */
static Results of_matrix(Spectrum *spectrum, FLAG_Obj A)
{
    const bool vectors = spectrum->has_vectors;
    const FLAG_Dim n = FLAG_Obj_length(A);
    const FLAG_Dim count = vectors || FLAG_Obj_is_band(A) ? spectrum->count : n;
    spectrum_require_room(spectrum, A, room_for(spectrum, A));
    const Results r = create_results(A, count, vectors ? count : 0);
    if (!spectrum_succeeds(
            spectrum, decompose(A, count < n ? spectrum->first : 0, r.l, vectors ? &r.Z : NULL)))
        return r;
    spectrum->residual = vectors               ? residual_of_eigenvectors(A, NULL, r.l, r.Z)
                         : FLAG_Obj_is_band(A) ? residual_of_band_values(A, r.l)
                                               : residual_of_eigenvalues(A, r.l);
    take_results(spectrum, r);
    return r;
}

/* ---- A pencil ---- */

/* Its errors are relative to the largest value of all, so the check gets them all. */
static Results of_pencil(Spectrum *spectrum, FLAG_Obj A, FLAG_Obj B)
{
    enum { COPIES = 4 };
    const FLAG_Dim n = FLAG_Obj_length(A);
    spectrum_require_room(spectrum, A, COPIES * (double)n * (double)n);
    const Results r = create_results(A, n, n);
    FLAG_Obj L = matrix_copy(B);
    require(FLAG_Copy(A, r.Z));
    if (spectrum_succeeds(spectrum, FLAG_Hevd_general(FLAG_AX_LBX, FLAG_EVD_WITH_VECTORS,
                                                      FLAG_LOWER_TRIANGULAR, r.Z, L, r.l))) {
        spectrum->residual = residual_of_eigenvectors(A, &B, r.l, r.Z);
        take_results(spectrum, r);
    }
    require(FLAG_Obj_free(&L));
    return r;
}

static FLAG_Obj read_beside(FLAG_Obj *A, const char *a_path, const char *b_path)
{
    FLAG_Obj B = matrix_read_rows(b_path, FLAG_Obj_length(*A), &(bool){false});
    if (FLAG_Obj_length(B) != FLAG_Obj_length(*A) || FLAG_Obj_width(B) != FLAG_Obj_width(*A))
        refuse("%s is %lld x %lld, but %s is %lld x %lld", a_path, (long long)FLAG_Obj_length(*A),
               (long long)FLAG_Obj_width(*A), b_path, (long long)FLAG_Obj_length(B),
               (long long)FLAG_Obj_width(B));
    if (FLAG_Obj_is_complex(*A) || FLAG_Obj_is_complex(B)) {
        matrix_make_complex(A, a_path);
        matrix_make_complex(&B, b_path);
    }
    return B;
}

/* ---- The command ---- */

/* B is NULL for one matrix. */
static ExitCode solve(Spectrum *spectrum, FLAG_Obj A, const FLAG_Obj *B)
{
    spectrum_choose(spectrum, A);
    if (!is_hermitian(spectrum, A, spectrum->path) ||
        (B && !is_hermitian(spectrum, *B, spectrum->arguments->operand[1])))
        return spectrum_end(spectrum);
    Results results = B ? of_pencil(spectrum, A, *B) : of_matrix(spectrum, A);
    const ExitCode code = spectrum_end(spectrum);
    require(FLAG_Obj_free(&results.l));
    require(FLAG_Obj_free(&results.Z));
    return code;
}

static ExitCode eig(const Arguments *arguments)
{
    const char *a_path = arguments->operand[0];
    const char *b_path = arguments->operands > 1 ? arguments->operand[1] : NULL;
    if (b_path && strcmp(a_path, "-") == 0 && strcmp(b_path, "-") == 0)
        refuse("only one of A and B can come from standard input");
    Spectrum spectrum =
        spectrum_begin(arguments, "eigenvalue", false, (const char *[]){"--vectors", NULL});
    FLAG_Obj A = matrix_read_by(b_path ? FLAG_Obj_read : FLAG_Obj_read_compact, a_path);
    FLAG_Obj B = b_path ? read_beside(&A, a_path, b_path) : A;
    const ExitCode code = solve(&spectrum, A, b_path ? &B : NULL);
    require(FLAG_Obj_free(&A));
    if (b_path)
        require(FLAG_Obj_free(&B));
    return code;
}

const Command eig_command = {
    .name = "eig",
    .operands = "A.mtx [B.mtx]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "find the eigenvalues of a Hermitian matrix or pencil",
    .details =
        "Prints the eigenvalues of a symmetric or Hermitian A in ascending order, and checks\n"
        "them. With a positive definite B it solves A x = lambda B x. The vectors are\n"
        "columns in the same order, with X^H X = I or X^H B X = I. Without B, a narrow band\n"
        "stays a band, unless it is a Matrix Market array.\n" MATRIX_FILES_HELP,
    .examples = "  flag eig A.mtx\n"
                "  flag eig A.mtx --plot spectrum.svg --json\n"
                "  flag eig A.csv --largest 10 --vectors X.csv\n"
                "  flag eig stiffness.mtx mass.mtx --smallest 6 --vectors modes.mtx",
    .options = {SPECTRUM_OPTIONS, [VECTORS] = {"vectors", 0, "X.mtx",
                                               "write the vectors here; - is standard output"}},
    .main = eig,
};
