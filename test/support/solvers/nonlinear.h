/* Small nonlinear programs, each written as one formula, and the check of their solutions. */
#ifndef TEST_NONLINEAR_H
#define TEST_NONLINEAR_H

#include <complex.h>
#include <flag.h>

enum { MOST_UNKNOWNS = 10, MOST_CONSTRAINTS = 8 };

/* Gives f, and puts in c the equalities and then the inequalities c <= 0. It takes complex numbers,
   so that a tiny imaginary step gives exact derivatives. x counts from 1. */
typedef double complex formula_of(const double complex *x, double complex *c);

typedef struct nonlinear {
    const char *name;
    formula_of *formula;
    unsigned n, equalities, inequalities;
    double optimum;
    double start[MOST_UNKNOWNS];
    const double *lower, *upper; /* NULL for none */
} nonlinear;

#define BOUNDS(...) ((const double[]){__VA_ARGS__})

/* Problems of Hock and Schittkowski, up to one without a name. */
extern const nonlinear classics[];

/* In NLopt's form, with the problem as their data. */
FLAG_NLP_function objective_of;
FLAG_NLP_vector_function equalities_of, inequalities_of;

/* It lasts until the end of the case. */
FLAG_NLP *nlp_of(const nonlinear *p);

/* x and the multipliers of the last solve meet the first-order conditions. */
void check_first_order(const nonlinear *p, const FLAG_NLP *solved, const double *x);

#endif
