#include "gram.h"

#include <math.h>

#include "common/readback.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "ops/conditional.h"

/* An upper triangle within this of I's puts the eigenvalues of the Gram matrix in [1/2, 3/2]. */
static const double MOST_DEPARTURE = 0.35;

/* The matrices are stored by rows, which makes their triangles the lower ones of the kernels. */
flag_gram flag_gram_open(flag_call *call, FLAG_Datatype type, FLAG_Dim n)
{
    flag_gram gram = {.storage = flag_member_workspace(call, type, n, 3 * n)};
    gram.flags = flag_member_workspace(call, FLAG_INT, 2, 1);
    if (flag_ok(call)) {
        const FLAG_Obj by_rows = FLAG_Obj_transposed(gram.storage);
        gram.R1 = FLAG_Obj_view(by_rows, 0, 0, n, n);
        gram.R2 = FLAG_Obj_view(by_rows, n, 0, n, n);
        gram.spare = FLAG_Obj_view(by_rows, 2 * n, 0, n, n);
        gram.has_R1 = FLAG_Obj_view(gram.flags, 0, 0, 1, 1);
        gram.passed = FLAG_Obj_view(gram.flags, 1, 0, 1, 1);
        FLAG_Set(FLAG_ZERO, gram.storage);
    }
    return gram;
}

void flag_gram_close(flag_gram *gram)
{
    flag_workspace_free(&gram->flags);
    flag_workspace_free(&gram->storage);
}

/* The upper triangle of a unit lower one is that of I. */
static void reset_unless(flag_call *call, FLAG_Obj flag, flag_view r)
{
    flag_submit_unless(call, flag,
                       (flag_op){.kind = OP_UNIT_LOWER, .a = r, .c = r, .region = REGION_UPPER});
}

static void cholesky(flag_call *call, flag_view r)
{
    flag_submit_step(call, (flag_op){.kind = OP_CHOL, .c = flag_transposed(r), .quiet = true});
}

/* Factors the Gram matrix in r, and sets `flag` if that succeeds. The shift outweighs its rounding
   errors, whatever the scale of each column. Below `least`, underflow would add to them. */
static void shifted_cholesky(flag_call *call, flag_view r, FLAG_Obj flag)
{
    const double epsilon = flag_epsilon(r.type), shift = (double)(2 * r.n + 16) * epsilon;
    const double least = sqrt(flag_type_real(r.type) == FLAG_FLOAT ? FLT_MIN : DBL_MIN) / epsilon;

    flag_submit_update(call, OP_SCALE, flag_value(1.0 + shift), flag_diagonal(r), REGION_ALL);
    cholesky(call, r);
    flag_submit_guard(call, OP_DIAGONAL_IN_RANGE, least, r, flag);
}

void flag_gram_measure_rows(const flag_gram *gram, FLAG_Obj rows)
{
    FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, rows, FLAG_ONE, gram->R1);
}

void flag_gram_precondition(flag_call *call, const flag_gram *gram)
{
    const flag_view r = flag_resolve(call, "R1", gram->R1);
    shifted_cholesky(call, r, gram->has_R1);
    reset_unless(call, gram->has_R1, r);
}

void flag_gram_add_rows(const flag_gram *gram, FLAG_Obj rows)
{
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              gram->R1, rows);
    FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, rows, FLAG_ONE, gram->R2);
}

void flag_gram_guard(flag_call *call, const flag_gram *gram)
{
    flag_submit_guard(call, OP_NEAR_IDENTITY, MOST_DEPARTURE, flag_resolve(call, "R2", gram->R2),
                      gram->passed);
}

bool flag_gram_has_passed(flag_call *call, const flag_gram *gram)
{
    return flag_read_real(call, gram->passed) == 1.0;
}

bool flag_gram_finish_roughly(flag_call *call, const flag_gram *gram)
{
    shifted_cholesky(call, flag_resolve(call, "R2", gram->R2), gram->passed);
    return flag_gram_has_passed(call, gram);
}

bool flag_gram_repeat(flag_call *call, const flag_gram *gram, FLAG_Obj Q1)
{
    if (!flag_gram_finish_roughly(call, gram))
        return false;
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              gram->R2, Q1);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, gram->R2, gram->R1, FLAG_ZERO,
              gram->spare);
    FLAG_Copy(gram->spare, gram->R1);
    FLAG_Set(FLAG_ONE, gram->has_R1);
    FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, Q1, FLAG_ZERO, gram->R2);
    flag_gram_guard(call, gram);
    return true;
}

void flag_gram_finish(flag_call *call, const flag_gram *gram)
{
    const flag_view r = flag_resolve(call, "R2", gram->R2);
    cholesky(call, r);
    reset_unless(call, gram->passed, r);
}
