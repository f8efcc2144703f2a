#include "diagonals.h"

#include <math.h>

#include "band.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

static FLAG_Dim cut(FLAG_Dim width, FLAG_Dim size)
{
    return width < size ? width : size - (size > 0);
}

diagonals filled_band(band_size size, double complex value)
{
    size.kl = cut(size.kl, size.m);
    size.ku = cut(size.ku, size.n);
    return (diagonals){size, filled(size.kl + size.ku + 1, size.n, value)};
}

diagonals random_band(band_size size)
{
    const diagonals A = filled_band(size, 0);
    FOR_EACH_IN_BAND (i, j, A) {
        const double re = chance_real();
        *band_at(A, i, j) = re + chance_real() * I;
    }
    return A;
}

diagonals diagonals_of(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const diagonals D = filled_band((band_size){FLAG_Obj_length(A), FLAG_Obj_width(A), kl, ku}, 0);
    void *buffer = scratch_memory((size_t)(D.rows.m * D.rows.n + 1) * type_size(type));
    assert_success(FLAG_Copy_band_to_buffer(A, D.size.kl, D.size.ku, buffer, D.rows.m));
    FOR_EACH_ENTRY (i, j, D.rows)
        at(D.rows, i, j)->value = load(type, buffer, i + j * D.rows.m);
    return D;
}

void set_diagonals(diagonals D, FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    void *buffer = scratch_memory((size_t)(D.rows.m * D.rows.n + 1) * type_size(type));
    FOR_EACH_ENTRY (i, j, D.rows)
        store(type, buffer, i + j * D.rows.m, at(D.rows, i, j)->value);
    assert_success(FLAG_Copy_buffer_to_band(D.size.kl, D.size.ku, buffer, D.rows.m, A));
}

dense unpacked_band(diagonals A)
{
    const dense D = filled(A.size.m, A.size.n, 0);
    FOR_EACH_IN_BAND (i, j, A)
        at(D, i, j)->value = *band_at(A, i, j);
    return D;
}

dense band_product(FLAG_Trans trans, diagonals A, dense X)
{
    const bool turned = transposes(trans);
    const bool conjugate = trans == FLAG_CONJ_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE;
    const dense Y = filled(turned ? A.size.n : A.size.m, X.n, 0);
    for (FLAG_Dim k = 0; k < X.n; k++)
        FOR_EACH_IN_BAND (i, j, A) {
            const double complex a = conjugate ? conj(*band_at(A, i, j)) : *band_at(A, i, j);
            at(Y, turned ? j : i, k)->value += a * at(X, turned ? i : j, k)->value;
        }
    return Y;
}

diagonals random_diagonals(FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku)
{
    const diagonals A = filled_band((band_size){n, n, kl, ku}, 0);
    FOR_EACH_IN_BAND (i, j, A) {
        const double re = chance_real(), im = chance_real();
        const FLAG_Dim partner = kl > 0 && ku > 0 && (i ^ 1) < n ? i ^ 1 : i;
        const double boost = kl != ku && j == partner ? 2.0 + (double)(kl + ku) : 0.0;
        *band_at(A, i, j) = re + boost + im * I;
    }
    return A;
}

diagonals shooting_matrix(FLAG_Dim n)
{
    const double h = 0.3, decay = exp(-h / 6);
    const double E[2][2] = {{decay * cosh(h), decay * sinh(h)}, {decay * sinh(h), decay * cosh(h)}};
    const diagonals A = filled_band((band_size){n, n, 2, 1}, 0);
    *band_at(A, 0, 0) = *band_at(A, n - 1, n - 1) = 1;
    for (FLAG_Dim i = 1; i < n - 1; i++) {
        const FLAG_Dim left = (i - 1) / 2 * 2;
        *band_at(A, i, left) = -E[i - 1 - left][0];
        *band_at(A, i, left + 1) = -E[i - 1 - left][1];
        *band_at(A, i, i + 1) = 1;
    }
    return A;
}

FLAG_Obj place_diagonals(FLAG_Datatype type, diagonals A)
{
    const FLAG_Obj band = scratch_band(type, A.size.m, A.size.n, A.size.kl, A.size.ku);
    set_diagonals(A, band);
    assign(A.rows, diagonals_of(band, A.size.kl, A.size.ku).rows);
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
    const dense R = copy_of(B), norms = filled(A.size.n, 1, 0);
    FOR_EACH_IN_BAND (i, j, A) {
        const FLAG_Dim row = transposes(trans) ? j : i, column = transposes(trans) ? i : j;
        const double complex a = conjugates ? conj(*band_at(A, i, j)) : *band_at(A, i, j);
        at(norms, row, 0)->value += cabs(a);
        for (FLAG_Dim q = 0; q < X.n; q++)
            at(R, row, q)->value -= a * at(X, column, q)->value;
    }
    const double norm = max_norm(norms);
    double error = 0;
    for (FLAG_Dim q = 0; q < X.n; q++) {
        const double size = max_norm(window(X, 0, q, X.m, 1));
        for (FLAG_Dim i = 0; i < A.size.n; i++)
            error = larger(error, cabs(at(R, i, q)->value) / size /
                                      (by_rows ? creal(at(norms, i, 0)->value) : norm));
    }
    return error;
}
