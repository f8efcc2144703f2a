/* flag svd */
#include <math.h>

#include "band_values.h"
#include "matrices/file.h"
#include "measure/band.h"
#include "measure/matrix.h"
#include "measure/spectral.h"
#include "spectrum.h"

enum { LEFT = FIRST_VECTORS, RIGHT };

/* ---- A dense matrix ---- */

/* At least. */
static double room_for(const Spectrum *spectrum, FLAG_Obj A)
{
    const double m = (double)FLAG_Obj_length(A), n = (double)FLAG_Obj_width(A), k = fmin(m, n);
    return m * n + 2 * k * k + (spectrum->has_vectors ? (m + n) * (double)spectrum->count : 0);
}

/* The check needs the vectors of both sides, or else all values. */
static ExitCode of_dense(Spectrum *spectrum, FLAG_Obj A)
{
    const bool vectors = spectrum->has_vectors;
    const FLAG_Dim count = vectors ? spectrum->first + spectrum->count : FLAG_Obj_min_dim(A);
    spectrum_require_room(spectrum, A, room_for(spectrum, A));
    FLAG_Obj s = matrix_create(FLAG_DOUBLE, count, 1), W = matrix_copy(A);
    FLAG_Obj U = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_length(A), vectors ? count : 0);
    FLAG_Obj V = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_width(A), vectors ? count : 0);

    const bool found = spectrum_succeeds(
        spectrum, FLAG_Svd_largest(W, s, vectors ? &U : NULL, vectors ? &V : NULL));
    require(FLAG_Obj_free(&W));
    if (found) {
        spectrum->residual =
            vectors ? residual_of_singular_vectors(A, s, U, V) : residual_of_singular_values(A, s);
        spectrum_take(spectrum, s);
    }
    if (found && vectors) {
        spectrum->vectors[0] = matrix_columns(U, spectrum->first, spectrum->count);
        spectrum->vectors[1] = matrix_columns(V, spectrum->first, spectrum->count);
    }
    const ExitCode code = spectrum_end(spectrum);
    require(FLAG_Obj_free(&s));
    require(FLAG_Obj_free(&U));
    require(FLAG_Obj_free(&V));
    return code;
}

/* ---- A band ---- */

/* The singular values are minus the lowest eigenvalues of the augmented band. Rounding may leave
   those near 0 on its other side. */
static ExitCode of_band(Spectrum *spectrum, FLAG_Obj A)
{
    enum { COPIES = 16 };
    spectrum_require_room(spectrum, A,
                          COPIES * (double)FLAG_Obj_min_dim(A) * (double)band_diagonals(A));
    FLAG_Obj J = band_augmented(A), l = matrix_create(FLAG_DOUBLE, spectrum->count, 1);
    if (spectrum_succeeds(spectrum,
                          FLAG_Hevd_range(FLAG_LOWER_TRIANGULAR, J, spectrum->first, l, NULL))) {
        spectrum->residual = residual_of_band_values(J, l);
        spectrum_take(spectrum, l);
        for (FLAG_Dim k = 0; k < spectrum->count; k++)
            spectrum->values[k] = spectrum->values[k] < 0 ? -spectrum->values[k] : 0;
    }
    require(FLAG_Obj_free(&J));
    require(FLAG_Obj_free(&l));
    return spectrum_end(spectrum);
}

/* The augmented band has twice the order and the width, so a dense matrix is soon faster. */
static bool stays_a_band(FLAG_Obj A)
{
    enum { COLUMNS_PER_DIAGONAL = 32 };
    return COLUMNS_PER_DIAGONAL * band_diagonals(A) <= FLAG_Obj_min_dim(A);
}

/* ---- The command ---- */

static FLAG_Obj read_for(const Spectrum *spectrum)
{
    FLAG_Obj A = matrix_read_by(spectrum->has_vectors ? FLAG_Obj_read : FLAG_Obj_read_compact,
                                spectrum->path);
    if (!FLAG_Obj_is_band(A) || stays_a_band(A))
        return A;
    const FLAG_Obj dense = band_expand(A);
    require(FLAG_Obj_free(&A));
    return dense;
}

static ExitCode svd(const Arguments *arguments)
{
    Spectrum spectrum =
        spectrum_begin(arguments, "singular value", true, (const char *[]){"-u", "-v", NULL});
    FLAG_Obj A = read_for(&spectrum);
    spectrum_choose(&spectrum, A);
    const ExitCode code = (FLAG_Obj_is_band(A) ? of_band : of_dense)(&spectrum, A);
    require(FLAG_Obj_free(&A));
    return code;
}

const Command svd_command = {
    .name = "svd",
    .operands = "A.mtx",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "find the singular values of a matrix",
    .details = "Prints the singular values of A = U S V^H in descending order, and checks them.\n"
               "U and V have a column for each value. Without them, a narrow band stays a band,\n"
               "unless it is a Matrix Market array.\n" MATRIX_FILES_HELP,
    .examples = "  flag svd A.mtx\n"
                "  flag svd A.mtx --plot spectrum.svg --json\n"
                "  flag svd A.npy --largest 10 -u U.npy -v V.npy\n"
                "  flag svd A.mtx --smallest 1 -v -",
    .options = {SPECTRUM_OPTIONS,
                [LEFT] = {"left", 'u', "U.mtx",
                          "write the left vectors here; - is standard output"},
                [RIGHT] = {"right", 'v', "V.mtx", "the same for the right vectors: V, not V^H"}},
    .main = svd,
};
