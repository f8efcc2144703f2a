#include "diagonals.h"

#include <math.h>

#include "band.h"
#include "chance.h"
#include "element.h"
#include "harness.h"
#include "scratch.h"

diagonals zero_diagonals(FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku)
{
    const size_t count = (size_t)((kl + ku + 1) * n + 1);
    return (diagonals){n, kl, ku, scratch_memory(count * sizeof(double complex))};
}

diagonals random_diagonals(FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku)
{
    const diagonals A = zero_diagonals(n, kl, ku);
    FOR_EACH_ON_BAND (i, j, A) {
        const double re = chance_real(), im = chance_real();
        const FLAG_Dim partner = kl > 0 && ku > 0 && (i ^ 1) < n ? i ^ 1 : i;
        const double boost = kl != ku && j == partner ? 2.0 + (double)(kl + ku) : 0.0;
        *on_band(A, i, j) = re + boost + im * I;
    }
    return A;
}

diagonals shooting_matrix(FLAG_Dim n)
{
    const double h = 0.3, decay = exp(-h / 6);
    const double E[2][2] = {{decay * cosh(h), decay * sinh(h)}, {decay * sinh(h), decay * cosh(h)}};
    const diagonals A = zero_diagonals(n, 2, 1);
    *on_band(A, 0, 0) = *on_band(A, n - 1, n - 1) = 1;
    for (FLAG_Dim i = 1; i < n - 1; i++) {
        const FLAG_Dim left = (i - 1) / 2 * 2;
        *on_band(A, i, left) = -E[i - 1 - left][0];
        *on_band(A, i, left + 1) = -E[i - 1 - left][1];
        *on_band(A, i, i + 1) = 1;
    }
    return A;
}

FLAG_Obj place_diagonals(FLAG_Datatype type, diagonals A)
{
    const FLAG_Dim ld = A.kl + A.ku + 1;
    void *image = poisoned_buffer(type, ld * A.n + 1);
    FOR_EACH_ON_BAND (i, j, A) {
        store(type, image, A.ku + i - j + j * ld, *on_band(A, i, j));
        *on_band(A, i, j) = load(type, image, A.ku + i - j + j * ld);
    }
    const FLAG_Obj band = scratch_band(type, A.n, A.n, A.kl, A.ku);
    assert_success(FLAG_Copy_buffer_to_band(A.kl, A.ku, image, ld, band));
    return band;
}

/* NaN wins. */
static double larger(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

double band_backward_error(FLAG_Trans trans, diagonals A, dense X, dense B, bool by_rows)
{
    const bool conjugates = trans == FLAG_CONJ_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE;
    const dense R = copy_of(B), norms = filled(A.n, 1, 0);
    FOR_EACH_ON_BAND (i, j, A) {
        const FLAG_Dim row = transposes(trans) ? j : i, column = transposes(trans) ? i : j;
        const double complex a = conjugates ? conj(*on_band(A, i, j)) : *on_band(A, i, j);
        at(norms, row, 0)->value += cabs(a);
        for (FLAG_Dim q = 0; q < X.n; q++)
            at(R, row, q)->value -= a * at(X, column, q)->value;
    }
    const double norm = max_norm(norms);
    double error = 0;
    for (FLAG_Dim q = 0; q < X.n; q++) {
        const double size = max_norm(window(X, 0, q, X.m, 1));
        for (FLAG_Dim i = 0; i < A.n; i++)
            error = larger(error, cabs(at(R, i, q)->value) / size /
                                      (by_rows ? creal(at(norms, i, 0)->value) : norm));
    }
    return error;
}
