#include "indefinite.h"

#include <math.h>

#include "support/chance.h"
#include "support/element.h"

dense saddle_point(FLAG_Conj conj, double w, FLAG_Dim n, FLAG_Dim k)
{
    const dense K = filled(n + k, n + k, 0);
    const dense C = scaled(0.25 / sqrt((double)n), random_dense(k, n));
    for (FLAG_Dim i = 0; i < k; i++)
        at(C, i, i)->value += 1 + 0.5 * I;
    assign(window(K, 0, 0, n, n), scaled(w, identity(n, n)));
    assign(window(K, n, 0, k, n), C);
    assign(window(K, 0, n, n, k), op(FLAG_TRANSPOSE, conjugated(conj, C)));
    return K;
}

dense indefinite(FLAG_Conj conj, FLAG_Dim n)
{
    const dense K = saddle_point(conj, 0.25, n - n / 2, n / 2);
    for (FLAG_Dim j = 1; j < n; j++) {
        const FLAG_Dim i = chance_between(0, j);
        const dense row = copy_of(window(K, i, 0, 1, n));
        assign(window(K, i, 0, 1, n), window(K, j, 0, 1, n));
        assign(window(K, j, 0, 1, n), row);
        const dense column = copy_of(window(K, 0, i, n, 1));
        assign(window(K, 0, i, n, 1), window(K, 0, j, n, 1));
        assign(window(K, 0, j, n, 1), column);
    }
    return K;
}

static void factor(ldl_factors *f)
{
    f->outcome = (chance_coin() ? FLAG_LDL : FLAG_LDL_rook)(f->uplo, f->conj, f->F, f->e, f->p);
    assert_int_equal(FLAG_Status_clear(), f->outcome);
}

ldl_factors ldl_of(FLAG_Datatype type, FLAG_Conj conj, dense A)
{
    ldl_factors f = {.uplo = FLAG_LOWER_TRIANGULAR + chance_coin(), .conj = conj};
    f.whole = place(type, ALIGNED_COLUMNS, A)->value;
    f.A = place(type, any_layout(), triangle_only(f.uplo, A))->view;
    f.F = place(type, any_layout(), triangle_only(f.uplo, A))->view;
    f.e = place(type, any_layout(), filled(A.m, 1, 7))->view;
    f.p = place(FLAG_INT, any_layout(), filled(A.m, 1, 7))->view;
    factor(&f);
    return f;
}

ldl_factors ldl_of_members(FLAG_Datatype type, FLAG_Conj conj, const dense *members, FLAG_Dim count)
{
    const FLAG_Dim n = members[0].m;
    ldl_factors f = {.uplo = FLAG_LOWER_TRIANGULAR + chance_coin(), .conj = conj};
    f.A = batch_in(any_layout(), type, n, n, count);
    f.F = batch_in(any_layout(), type, n, n, count);
    f.e = batch_in(any_layout(), type, n, 1, count);
    f.p = batch_in(any_layout(), FLAG_INT, n, 1, count);
    for (FLAG_Dim k = 0; k < count; k++)
        set_member(f.A, k, triangle_only(f.uplo, members[k]));
    assert_success(FLAG_Copy(f.A, f.F));
    factor(&f);
    return f;
}
