#include "reflectors.h"

#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

double complex random_tau(FLAG_Datatype type, dense v)
{
    const double norm = frobenius_norm(v);
    const double complex phase = is_complex(type) ? cexp(I * chance_real()) : 1.0;
    return chance_between(0, 19) == 0 ? 0.0 : (1.0 + phase) / (norm * norm);
}

void reflect_rows(double complex tau, dense v, dense B)
{
    for (FLAG_Dim j = 0; j < B.n; j++) {
        double complex x = 0.0;
        for (FLAG_Dim i = 0; i < B.m; i++)
            x += conj(at(v, i, 0)->value) * at(B, i, j)->value;
        x *= tau;
        for (FLAG_Dim i = 0; i < B.m; i++)
            at(B, i, j)->value -= at(v, i, 0)->value * x;
    }
}

dense random_sweeps(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim k)
{
    const dense H = filled(n, n, NAN);
    for (FLAG_Dim j = 0; j < n; j++)
        for (FLAG_Dim top = j + 1; top < n; top += k) {
            const dense v = window(H, top, j, least(k, n - top), 1);
            for (FLAG_Dim i = 0; i < v.m; i++)
                at(v, i, 0)->value =
                    (chance_real() + (is_complex(type) ? I * chance_real() : 0.0)) / 4;
            at(v, 0, 0)->value = 1.0;
            at(v, 0, 0)->value = random_tau(type, v);
        }
    return H;
}

static dense left_product(bool is_adjoint, dense H, FLAG_Dim k, dense B)
{
    const dense C = copy_of(B), room = filled(least(k, H.n), 1, 1.0);
    for (FLAG_Dim s = 0; s < H.n; s++) {
        const FLAG_Dim j = is_adjoint ? s : H.n - 1 - s;
        for (FLAG_Dim top = j + 1; top < H.n; top += k) {
            const FLAG_Dim m = least(k, H.n - top);
            const double complex tau = at(H, top, j)->value;
            assign(window(room, 1, 0, m - 1, 1), window(H, top + 1, j, m - 1, 1));
            reflect_rows(is_adjoint ? conj(tau) : tau, room, window(C, top, 0, m, C.n));
        }
    }
    return C;
}

dense after_sweeps(FLAG_Side side, FLAG_Trans trans, dense H, FLAG_Dim k, dense B)
{
    if (trans == FLAG_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE)
        H = conjugated(FLAG_CONJUGATE, H);
    return side == FLAG_LEFT ? left_product(transposes(trans), H, k, B)
                             : adjoint(left_product(!transposes(trans), H, k, adjoint(B)));
}

/* The errors add up like a random walk. */
void check_transformed(FLAG_Datatype type, FLAG_Dim order, dense actual, dense expected)
{
    const double error = frobenius_norm(difference(actual, expected));
    const double unit = sqrt((double)order) * epsilon(type) * frobenius_norm(expected);
    if (!(error <= THRESHOLD * unit))
        fail_case("the scaled error is %g", error / unit);
}

void try_chase_apply(FLAG_Datatype type, layout where, FLAG_Side side, FLAG_Trans trans, FLAG_Dim n,
                     FLAG_Dim k, FLAG_Dim vectors)
{
    describe_case("%s, side %d, trans %d, order %ld, k = %ld, %ld vectors in %s", type_name(type),
                  side, trans, n, k, vectors, layout_name(where));
    const operand *H = place(type, any_layout(), random_sweeps(type, n, k));
    const operand *B =
        place(type, where, side == FLAG_LEFT ? random_dense(n, vectors) : random_dense(vectors, n));
    assert_success(FLAG_Chase_apply_Q(side, trans, H->view, k, B->view));
    check_transformed(type, n, fetch(B), after_sweeps(side, trans, H->value, k, B->value));
    assert_close("H", type, fetch(H), H->value);
    scratch_release();
}
