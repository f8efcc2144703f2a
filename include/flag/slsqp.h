/* Smooth nonlinear programs, by sequential least-squares quadratic programming:

       minimize f(x)   where   h(x) = 0,   c(x) <= 0   and   lower <= x <= upper.

   The functions have the signatures and the conventions of NLopt, and work on host memory. The
   matrices stay on the device. A problem belongs to no context. */
#ifndef FLAG_SLSQP_H
#define FLAG_SLSQP_H

#include "types.h"

/* Gives the value at x. Unless `gradient` is NULL, it also fills that with the n derivatives. */
typedef double FLAG_NLP_function(unsigned n, const double *x, double *gradient, void *data);

/* The same for m functions. The derivative of function i by x[j] is gradient[i * n + j]. */
typedef void FLAG_NLP_vector_function(unsigned m, double *values, unsigned n, const double *x,
                                      double *gradient, void *data);

typedef struct FLAG_NLP FLAG_NLP;

/* Makes a problem in n >= 1 unknowns, without constraints. *problem is NULL after a failure. */
FLAG_API FLAG_Error FLAG_NLP_create(unsigned n, FLAG_NLP_function *objective, void *data,
                                    FLAG_NLP **problem);

/* NULL is allowed. */
FLAG_API FLAG_Error FLAG_NLP_free(FLAG_NLP *problem);

/* Copies n bounds of each kind. They may be infinite, or equal, and NULL stands for none. */
FLAG_API FLAG_Error FLAG_NLP_set_bounds(FLAG_NLP *problem, const double *lower,
                                        const double *upper);

/* Each adds one constraint or m of them. A solution may violate one by its tolerance, or by the
   rounding errors of its value if those are larger. NULL tolerances are zeros. Constraints may
   repeat or depend on each other. */
FLAG_API FLAG_Error FLAG_NLP_add_equality(FLAG_NLP *problem, FLAG_NLP_function *h, void *data,
                                          double tolerance);
FLAG_API FLAG_Error FLAG_NLP_add_inequality(FLAG_NLP *problem, FLAG_NLP_function *c, void *data,
                                            double tolerance);
FLAG_API FLAG_Error FLAG_NLP_add_equalities(FLAG_NLP *problem, unsigned m,
                                            FLAG_NLP_vector_function *h, void *data,
                                            const double *tolerances);
FLAG_API FLAG_Error FLAG_NLP_add_inequalities(FLAG_NLP *problem, unsigned m,
                                              FLAG_NLP_vector_function *c, void *data,
                                              const double *tolerances);

/* For each unknown, relative to its size, and for the gradient of the Lagrangian, relative to that
   of f. The default is 1e-8. */
FLAG_API FLAG_Error FLAG_NLP_set_tolerance(FLAG_NLP *problem, double tolerance);

/* The most iterations. A negative number stands for the default, 1000 + 10 n. */
FLAG_API FLAG_Error FLAG_NLP_set_limit(FLAG_NLP *problem, FLAG_Dim iterations);

/* The factorization of the subproblems, such as FLAG_QR_streams or a variant of your own. NULL
   stands for the default, FLAG_QR, which is the fastest. */
FLAG_API FLAG_Error FLAG_NLP_set_QR(FLAG_NLP *problem, FLAG_Error (*qr)(FLAG_Obj A, FLAG_Obj t));

/* Improves the guess in x, which has n elements, to a point that meets the first-order conditions
   for a local minimum. *objective, unless NULL, gets f there. The functions are called within the
   bounds alone, to which the guess is moved first. They may make any other call of FLAG's, and may
   give NaN or an infinity where they are not defined. This call waits in any mode.

   Each unknown and each function may have its own scale. After these two failures, x and *objective
   hold the last iterate:

   FLAG_ERROR_INFEASIBLE        the violation is at a local minimum, and above the tolerances
   FLAG_ERROR_NO_CONVERGENCE    the limit was reached, FLAG_NLP_stop was called, or no step helps

   Nothing is written after FLAG_ERROR_INFEASIBLE with more equalities than unknowns, or after
   FLAG_ERROR_ARGUMENT, which means that the functions or their derivatives are not finite at the
   guess. */
FLAG_API FLAG_Error FLAG_SLSQP(FLAG_NLP *problem, double *x, double *objective);

/* For a function of the problem: ends FLAG_SLSQP once it has returned. */
FLAG_API FLAG_Error FLAG_NLP_stop(FLAG_NLP *problem);

/* ---- The last solve, which adding a constraint forgets ---- */

/* Later releases may add figures. */
typedef enum FLAG_NLP_figure {
    FLAG_NLP_ITERATIONS = 3600,
    FLAG_NLP_EVALUATIONS, /* of f */
    FLAG_NLP_VIOLATION,   /* the largest |h(x)| or c(x), or 0 */
    FLAG_NLP_OPTIMALITY   /* the largest element of the Lagrangian's gradient, in magnitude */
} FLAG_NLP_figure;

/* NaN if the solve did not get that far. */
FLAG_API double FLAG_NLP_get_figure(const FLAG_NLP *problem, FLAG_NLP_figure figure);

/* With these, the gradient of f + lambda^T h + mu^T c + nu^T x is zero at a solution. lambda and
   mu >= 0 follow the order in which the constraints were added. nu has n elements: positive at an
   upper bound, and negative at a lower one. Each pointer may be NULL. */
FLAG_API FLAG_Error FLAG_NLP_get_multipliers(const FLAG_NLP *problem, double *lambda, double *mu,
                                             double *nu);

#endif
