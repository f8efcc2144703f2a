/* The steps between the solves of a condition estimate or a refinement, and determinants. They
   decide where the numbers are, for each member of a batch, so that nothing need be read back.

   A view is a batch or serves all members, and may have any type. A result without data is left
   out. The arrays have an element for each job. */
#ifndef FLAG_INTERNAL_ACCURACY_H
#define FLAG_INTERNAL_ACCURACY_H

#include "op.h"

typedef enum flag_accuracy_step {
    DETERMINANT,

    /* Hager's method. A solve with x follows each step but the last two: with the adjoint after
       ESTIMATE_SIGNS, and otherwise with the matrix. A square x needs no climb. */
    ESTIMATE_BEGIN,     /* x := ones, or the identity. Signals a member that may be regular */
    ESTIMATE_SIGNS,     /* x := its signs. Signals a member that still climbs */
    ESTIMATE_COLUMN,    /* x := the unit vector at its largest element. Likewise */
    ESTIMATE_ALTERNATE, /* x := signs that alternate, on magnitudes that rise from 1 to 2 */
    ESTIMATE_END,       /* Gives rcond, and signals one that is 0 */
    ESTIMATE_DOUBT,     /* Makes that NaN unless the factors are finite */

    REFINE_JUDGE,  /* A job is a column. Takes a better candidate, and signals if it can improve */
    REFINE_SUM_UP, /* Gives the worst of a member's columns */

    SCREEN /* Signals a member whose figures are all within bounds, or else one whose are not */
} flag_accuracy_step;

typedef struct flag_determinant {
    flag_view diagonal, pivots;
    double power; /* to which the product of the magnitudes is raised */
    flag_view logarithm, phase;
    flag_view
        stray; /* the first pivot that is out of range, from 1, or 0. It makes the phase NaN */
} flag_determinant;

typedef struct flag_climb {
    double best;     /* the greatest condition found; infinite after an overflow */
    FLAG_Dim column; /* of the inverse that x holds, or -1 */
    bool goes_on;
} flag_climb;

typedef struct flag_estimate {
    flag_view x;
    flag_view pivots; /* the diagonal of the factors, if they are divided by it */
    flag_scalar norm;
    flag_view largest; /* magnitude in the factors */
    flag_view rcond;
    flag_climb *climbs;
} flag_estimate;

/* The errors are NaN unless A, b, x and the residual are finite. */
typedef struct flag_accuracy {
    double error;  /* the backward error */
    double excess; /* the same without what underflow in x or in the residual explains */
    int32_t steps;
    bool is_finished;
} flag_accuracy;

typedef struct flag_refinement {
    flag_view b, x;
    flag_view y, r; /* candidates for x, and their residuals */
    flag_view norm; /* of the system's matrix, in the infinity norm */
    double goal, least_normal;
    int round;      /* of REFINE_JUDGE, from 0 */
    bool continues; /* whether the results hold those of earlier columns */
    flag_accuracy *columns;
    flag_view steps, error, excess;
} flag_refinement;

enum { MOST_FIGURES = 8 };

typedef struct flag_screen {
    flag_view figures; /* a column */
    double least[MOST_FIGURES], most[MOST_FIGURES];
    bool seeks_within;
    flag_view signalled; /* 1 or 0 */
} flag_screen;

typedef struct flag_accuracy_op {
    flag_accuracy_step step;
    FLAG_Dim members;
    int32_t *signal; /* becomes 1 if any job signals. May be NULL */

    /* Of the factors, or NULL. A member that Cholesky has given up gets NaN as its result. */
    const flag_failure *failures;

    union {
        flag_determinant determinant;
        flag_estimate estimate;
        flag_refinement refinement;
        flag_screen screen;
    };
} flag_accuracy_op;

/* The view down whose columns the threads of a job go. */
FLAG_INLINE flag_view flag_accuracy_subject(const flag_accuracy_op *op)
{
    switch (op->step) {
    case DETERMINANT:
        return op->determinant.diagonal;
    case REFINE_JUDGE:
        return op->refinement.x;
    case REFINE_SUM_UP:
        return op->refinement.error;
    case ESTIMATE_DOUBT:
        return op->estimate.rcond;
    case SCREEN:
        return flag_transposed(op->screen.figures);
    default:
        return op->estimate.x;
    }
}

FLAG_INLINE FLAG_Dim flag_accuracy_jobs(const flag_accuracy_op *op)
{
    return op->members * (op->step == REFINE_JUDGE ? op->refinement.x.n : 1);
}

#endif
