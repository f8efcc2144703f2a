/* The inside of a nonlinear program. Constraints are numbered with the equalities first. */
#ifndef FLAG_ALGORITHMS_NLP_H
#define FLAG_ALGORITHMS_NLP_H

#include "subset.h"

enum { NLP_FIGURES = FLAG_NLP_OPTIMALITY - FLAG_NLP_ITERATIONS + 1 };

/* Constraints that were added together. They have one of the two functions. */
typedef struct flag_constraints {
    struct flag_constraints *next;
    FLAG_NLP_function *one;
    FLAG_NLP_vector_function *many;
    void *data;
    unsigned count;
    double tolerances[];
} flag_constraints;

struct FLAG_NLP {
    FLAG_Dim n, equalities, constraints;
    FLAG_NLP_function *objective;
    void *data;
    flag_constraints *groups;
    double tolerance;
    FLAG_Dim limit;
    flag_qr_method *qr;
    bool is_running, is_stopped;

    double figures[NLP_FIGURES];
    double *multipliers; /* NULL, or of the constraints and then of the unknowns */
    double bounds[];     /* the lower ones, and then the upper ones */
};

/* The functions at one point, in host memory. */
typedef struct flag_point {
    double *x, f, *c;
    double *g; /* the gradient of f */
} flag_point;

/* Gives the point the values at x. With `jacobian`, which takes the constraints' gradients one
   after another, that includes the derivatives. FLAG_NLP_stop cuts it short. */
void flag_nlp_evaluate(const FLAG_NLP *problem, const double *x, flag_point *point,
                       double *jacobian);

void flag_nlp_tolerances(const FLAG_NLP *problem, double *tolerances);

/* Forgets the last solve. */
void flag_nlp_forget(FLAG_NLP *problem);

/* Fails the call for a NULL problem, or one that is being solved. */
bool flag_check_nlp(flag_call *call, const FLAG_NLP *problem);

#endif
