#include "basis.h"

#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/sparse.h"

void release_block_lu(void *lu)
{
    FLAG_Block_LU_free(lu);
}

model model_in_form(bool is_sparse, FLAG_Datatype type, dense pool)
{
    const FLAG_Dim m = pool.m;
    model s = {.pool = place(type, ODD_COLUMNS, pool),
               .x = scratch_object(type, m, 1),
               .labels = scratch_memory((size_t)m * sizeof *s.labels),
               .is_basic = scratch_memory((size_t)pool.n * sizeof(bool)),
               .is_factored = scratch_memory((size_t)pool.n * sizeof(bool))};
    s.B = copy_of(window(s.pool->value, 0, 0, m, m));
    for (FLAG_Dim j = 0; j < m; j++) {
        s.labels[j] = j;
        s.is_basic[j] = s.is_factored[j] = true;
    }
    const FLAG_Obj B =
        is_sparse ? sparse_object(type, s.B) : FLAG_Obj_view(s.pool->view, 0, 0, m, m);
    assert_success(FLAG_Block_LU_create(B, NULL, &s.lu));
    scratch_defer(release_block_lu, s.lu);
    return s;
}

model model_of(FLAG_Datatype type, dense pool)
{
    return model_in_form(false, type, pool);
}

dense pooled(const model *s, FLAG_Dim label)
{
    return window(s->pool->value, 0, label, s->B.m, 1);
}

FLAG_Error enter(const model *s, FLAG_Dim label)
{
    return FLAG_Block_LU_enter(s->lu, FLAG_Obj_view(s->pool->view, 0, label, s->B.m, 1), s->x);
}

void follow(model *s, FLAG_Dim position, FLAG_Dim label)
{
    const FLAG_Dim left = s->labels[position];
    s->is_basic[left] = false;
    s->is_basic[label] = true;
    s->labels[position] = label;
    assign(window(s->B, 0, position, s->B.m, 1), pooled(s, label));

    const bool refactored = FLAG_Block_LU_refactorizations(s->lu) != s->refactorizations;
    s->refactorizations = FLAG_Block_LU_refactorizations(s->lu);
    s->cases[s->is_factored[label]][s->is_factored[left]] += !refactored;
    FLAG_Dim size = 0;
    for (FLAG_Dim j = 0; j < s->pool->value.n; j++) {
        s->is_factored[j] = refactored ? s->is_basic[j] : s->is_factored[j];
        size += s->is_basic[j] && !s->is_factored[j];
    }
    assert_that(FLAG_Block_LU_size(s->lu) == size);
}

void replace(model *s, FLAG_Dim position, FLAG_Dim label)
{
    assert_success(enter(s, label));
    assert_success(FLAG_Block_LU_replace(s->lu, position, label));
    follow(s, position, label);
}

FLAG_Dim any_nonbasic(const model *s)
{
    for (;;) {
        const FLAG_Dim label = chance_between(0, s->pool->value.n - 1);
        if (!s->is_basic[label])
            return label;
    }
}

/* As a ratio test would, it passes over the smallest pivots. */
static FLAG_Dim any_position(dense x)
{
    for (;;) {
        const FLAG_Dim position = chance_between(0, x.m - 1);
        if (cabs(at(x, position, 0)->value) >= 0.02 * max_norm(x))
            return position;
    }
}

void replace_by_chance(model *s)
{
    const FLAG_Dim label = any_nonbasic(s);
    assert_success(enter(s, label));
    const dense x = contents(s->x);
    check_solution(s->pool->type, s->B, x, pooled(s, label));
    const FLAG_Dim position = any_position(x);
    assert_success(FLAG_Block_LU_replace(s->lu, position, label));
    follow(s, position, label);
}

void check_solves(const model *s, FLAG_Dim n)
{
    const FLAG_Datatype type = s->pool->type;
    const FLAG_Obj F = place(type, ALIGNED_COLUMNS, s->B)->view, p = pivots_object(F);
    assert_success(FLAG_LU_piv(F, p));
    for (FLAG_Trans trans = FLAG_NO_TRANSPOSE; trans <= FLAG_TRANSPOSE; trans++) {
        const operand *A = place(type, any_layout(), random_dense(s->B.m, n));
        const operand *X = chance_coin() ? A : place(type, any_layout(), filled(s->B.m, n, 0));
        const FLAG_Obj fresh = duplicate(A->view);
        assert_success(FLAG_LU_piv_solvet(trans, F, p, fresh, fresh));
        assert_success((transposes(trans) ? FLAG_Block_LU_btran
                                          : FLAG_Block_LU_ftran)(s->lu, A->view, X->view));

        const dense M = op(trans, s->B), got = fetch(X);
        check_solution(type, M, got, A->value);
        double rcond = 0;
        assert_success(FLAG_LU_rcond(trans, F, FLAG_Scalar(one_norm(M)), &rcond));
        const double gap = one_norm(difference(got, contents(fresh)));
        assert_that(gap * rcond <= THRESHOLD * epsilon(type) * one_norm(got));
    }
}

void walk(model *s, int steps)
{
    for (int step = 1; step <= steps; step++) {
        describe_case("%s, order %ld, step %d", type_name(s->pool->type), (long)s->B.m, step);
        replace_by_chance(s);
        if (step % 47 == 0 || step == steps)
            check_solves(s, chance_between(1, 3));
    }
}

void set_pooled(const model *s, FLAG_Dim label, dense value)
{
    const operand *column = place(s->pool->type, ALIGNED_COLUMNS, value);
    assign(pooled(s, label), column->value);
    assert_success(FLAG_Copy(column->view, FLAG_Obj_view(s->pool->view, 0, label, value.m, 1)));
}

dense combination(const model *s, FLAG_Dim position, double weight)
{
    const dense x = random_dense(s->B.m, 1);
    for (FLAG_Dim i = 0; i < x.m; i++)
        at(x, i, 0)->value = i == position ? weight : creal(at(x, i, 0)->value);
    return product(s->B, x);
}
