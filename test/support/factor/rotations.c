#include "rotations.h"

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

operand *place_rotations(FLAG_Datatype type, layout where, FLAG_Dim order, FLAG_Dim k)
{
    const dense G = filled(order > 0 ? order - 1 : 0, k, 0);
    FOR_EACH_ENTRY (i, l, G)
        at(G, i, l)->value = cexp(4 * I * chance_real());
    return place(is_single(type) ? FLAG_COMPLEX : FLAG_DOUBLE_COMPLEX, where, G);
}

dense rotated(FLAG_Side side, FLAG_Direct direct, dense G, dense A)
{
    const FLAG_Trans turn = side == FLAG_LEFT ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE;
    const dense B = copy_of(op(turn, A));
    FOR_EACH_ENTRY (step, l, G) {
        const FLAG_Dim i = direct == FLAG_FORWARD ? step : G.m - 1 - step;
        const double c = creal(at(G, i, l)->value), s = cimag(at(G, i, l)->value);
        for (FLAG_Dim j = 0; j < B.n; j++) {
            const double complex x = at(B, i, j)->value, y = at(B, i + 1, j)->value;
            *at(B, i, j) = (entry){c * x + s * y, 1};
            *at(B, i + 1, j) = (entry){c * y - s * x, 1};
        }
    }
    return op(turn, B);
}

void try_rotations(FLAG_Datatype type, layout where, FLAG_Side side, FLAG_Direct direct, FLAG_Dim m,
                   FLAG_Dim n, FLAG_Dim k)
{
    describe_case("%s, %s, side %d, direction %d, %d x %d, k %d", type_name(type),
                  layout_name(where), side, direct, (int)m, (int)n, (int)k);
    const operand *G = place_rotations(type, any_layout(), side == FLAG_LEFT ? m : n, k);
    operand *A = place(type, where, random_dense(m, n));
    assert_success(FLAG_Apply_G(side, direct, G->view, A->view));
    expect(A, rotated(side, direct, G->value, A->value));
    check_operands();
    scratch_release();
}
