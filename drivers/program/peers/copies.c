#include "copies.h"

#include <complex.h>
#include <limits.h>
#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/operation.h"

static FLAG_Dim members(const Copies *c)
{
    return FLAG_Obj_member_count(c->problem->A);
}

const char *copies_open(const Problem *problem, const char *stem, Step *step, void **state)
{
    Copies *c = *state = allocate(1, sizeof *c);
    *c = (Copies){.problem = problem,
                  .step = step,
                  .m = (int)FLAG_Obj_length(problem->A),
                  .n = (int)FLAG_Obj_width(problem->A),
                  .uplo = problem->uplo == FLAG_LOWER_TRIANGULAR ? "L" : "U"};
    for (; problem->operation->operands[c->operands].name; c->operands++) {
        const FLAG_Obj X = problem->operand[c->operands];
        const FLAG_Dim ld = FLAG_Obj_is_batch(X) ? FLAG_Obj_length(X) : FLAG_Obj_col_stride(X);
        if (ld > INT_MAX || FLAG_Obj_width(X) > INT_MAX)
            return "a matrix is too large for LAPACK's integers";
        c->ld[c->operands] = ld > 1 ? (int)ld : 1;
        c->member_bytes[c->operands] =
            (size_t)(ld * FLAG_Obj_width(X)) * FLAG_Obj_datatype_size(FLAG_Obj_datatype(X));
        c->copy[c->operands] = allocate((size_t)members(c), c->member_bytes[c->operands]);
    }
    return routine_find(&c->routine, problem->type, stem);
}

static const char *take_step(const Copies *c, FLAG_Dim member)
{
    void *x[MAX_COPIES] = {0};
    for (int k = 0; k < c->operands; k++)
        x[k] = c->copy[k] + (size_t)member * c->member_bytes[k];
    return c->step(c, x);
}

const char *copies_make_workspace(Copies *c)
{
    const FLAG_Datatype type = c->problem->type;
    c->work = allocate(1, FLAG_Obj_datatype_size(type));
    c->elements = -1;
    const char *cause = take_step(c, 0);
    c->elements = (int)fmin(creal(matrix_element(c->work, type, 0)) + 1, INT_MAX);
    free(c->work);
    c->work = allocate((size_t)c->elements, FLAG_Obj_datatype_size(type));
    return cause;
}

/* Results come too, so that one that the routine leaves unwritten shows. */
void copies_prepare(void *state)
{
    const Copies *c = state;
    for (int k = 0; k < c->operands; k++) {
        const FLAG_Obj X = c->problem->operand[k];
        if (FLAG_Obj_is_batch(X))
            matrix_get(X, c->copy[k]);
        else
            require(FLAG_Copy_object_to_buffer(FLAG_NO_TRANSPOSE, 0, 0, X, FLAG_Obj_length(X),
                                               FLAG_Obj_width(X), c->copy[k], 1, c->ld[k]));
    }
}

const char *copies_run(void *state)
{
    const Copies *c = state;
    const FLAG_Dim count = members(c);
    const char *cause = NULL;
    for (FLAG_Dim member = 0; member < count && !cause; member++)
        cause = take_step(c, member);
    return cause;
}

const char *copies_finish(void *state)
{
    const Copies *c = state;
    for (int k = 0; k < c->operands; k++) {
        const FLAG_Obj X = c->problem->operand[k];
        if (!operand_is_result(&c->problem->operation->operands[k]))
            continue;
        if (FLAG_Obj_is_batch(X))
            matrix_set(X, c->copy[k]);
        else
            require(FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, FLAG_Obj_length(X),
                                               FLAG_Obj_width(X), c->copy[k], 1, c->ld[k], 0, 0,
                                               X));
    }
    return NULL;
}

void copies_close(void *state)
{
    Copies *c = state;
    for (int k = 0; k < c->operands; k++)
        free(c->copy[k]);
    free(c->work);
    free(c->reals);
    free(c->integers);
    free(c);
}
