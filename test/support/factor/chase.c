#include "chase.h"

#include <math.h>

#include "band.h"
#include "support/element.h"
#include "support/harness.h"

FLAG_Error chase(chase_form form, FLAG_Obj A, FLAG_Dim k, FLAG_Obj d, FLAG_Obj e,
                 const FLAG_Obj *HU, const FLAG_Obj *HV)
{
    if (form == CHASE_BIDIAGONAL)
        return FLAG_Band_bidiag(A, k, d, e, HU, HV);
    return FLAG_Band_tridiag(form == CHASE_LOWER ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR, A,
                             k, d, e, HV);
}

/* x := (I - tau v v^H) x, for columns. v has tau in place of its 1. */
static void reflect(FLAG_Datatype type, dense v, dense x)
{
    const double complex tau = v.entries[0].value;
    double complex dot = x.entries[0].value;
    double squares = 1;
    for (FLAG_Dim i = 1; i < v.m; i++) {
        dot += conj(v.entries[i].value) * x.entries[i].value;
        squares += creal(conj(v.entries[i].value) * v.entries[i].value);
    }
    assert_that(fabs(creal(conj(tau) * tau) * squares - 2 * creal(tau)) <=
                THRESHOLD * epsilon(type));
    for (FLAG_Dim i = 0; i < v.m; i++)
        x.entries[i].value -= tau * dot * (i == 0 ? 1 : v.entries[i].value);
}

static dense times_q(FLAG_Datatype type, dense H, FLAG_Dim k, dense x)
{
    x = copy_of(x);
    for (FLAG_Dim j = H.n - 2; j >= 0; j--) {
        for (FLAG_Dim i = j + 1; i < H.m; i += k) {
            const FLAG_Dim size = least(k, H.m - i);
            reflect(type, window(H, i, j, size, 1), window(x, i, 0, size, 1));
        }
    }
    return x;
}

static dense times_diagonals(chase_form form, chased r, dense x)
{
    const dense y = elementwise_product(r.d, x);
    for (FLAG_Dim i = 0; i < r.e.m; i++) {
        at(y, i, 0)->value += at(r.e, i, 0)->value * at(x, i + 1, 0)->value;
        if (form != CHASE_BIDIAGONAL)
            at(y, i + 1, 0)->value += at(r.e, i, 0)->value * at(x, i, 0)->value;
    }
    return y;
}

static dense part_read(chase_form form, dense A, FLAG_Dim k, double complex outside)
{
    return band_within(form == CHASE_LOWER ? k : 0, form == CHASE_LOWER ? 0 : k, A, outside);
}

void assert_chased(chase_form form, FLAG_Datatype type, dense A, FLAG_Dim k, chased result)
{
    A = with_real_diagonal(part_read(form, A, k, 0));
    if (form != CHASE_BIDIAGONAL) {
        A = hermitian(form == CHASE_LOWER ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR, A);
        result.HU = result.HV;
    }
    const FLAG_Dim width = k > 0 ? k : 1;
    const double bound = THRESHOLD * epsilon(type) * sqrt((double)A.n) * one_norm(A);
    for (int trial = 0; trial < 2; trial++) {
        const dense x = random_dense(A.n, 1);
        const dense AVx = product(A, times_q(type, result.HV, width, x));
        const dense UBx = times_q(type, result.HU, width, times_diagonals(form, result, x));
        if (!(distance(AVx, UBx) <= bound))
            fail_case("A V - U B is %g, and may be %g", distance(AVx, UBx), bound);
    }
}

static operand *place_unknown(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return place(type, any_layout(), filled(m, n, NAN));
}

/* The NaNs on and above the diagonal must stay. */
static dense fetch_reflectors(operand *H)
{
    expect(H, with_diagonal(
                  NAN, triangle_only(FLAG_LOWER_TRIANGULAR, filled(H->value.m, H->value.n, 0))));
    return fetch(H);
}

static dense fetch_diagonal(operand *d)
{
    expect(d, filled(d->value.m, 1, 0));
    return fetch(d);
}

chased check_chase(chase_form form, FLAG_Datatype type, dense A, FLAG_Dim k)
{
    const FLAG_Dim n = A.n;
    const operand *band = place(type, any_layout(), part_read(form, A, k, NAN));
    operand *d = place_unknown(real_type(type), n, 1);
    operand *e = place_unknown(real_type(type), n > 0 ? n - 1 : 0, 1);
    operand *HV = place_unknown(type, n, n);
    operand *HU = form == CHASE_BIDIAGONAL ? place_unknown(type, n, n) : HV;
    assert_success(chase(form, band->view, k, d->view, e->view, &HU->view, &HV->view));

    assert_close("A", type, fetch(band), band->expected);
    const chased result = {fetch_diagonal(d), fetch_diagonal(e), fetch_reflectors(HU),
                           fetch_reflectors(HV)};
    assert_chased(form, type, band->value, k, result);
    return result;
}
