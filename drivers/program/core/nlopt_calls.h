/* NLopt, which is loaded on demand: the tuner's solvers, and the peer of SLSQP. */
#ifndef DRIVERS_NLOPT_CALLS_H
#define DRIVERS_NLOPT_CALLS_H

#include <nlopt.h>

typedef struct NLopt {
    __typeof__(nlopt_create) *create;
    __typeof__(nlopt_destroy) *destroy;
    __typeof__(nlopt_set_min_objective) *set_min_objective;
    __typeof__(nlopt_add_equality_mconstraint) *add_equality_mconstraint;
    __typeof__(nlopt_set_lower_bounds) *set_lower_bounds;
    __typeof__(nlopt_set_upper_bounds) *set_upper_bounds;
    __typeof__(nlopt_set_initial_step) *set_initial_step;
    __typeof__(nlopt_set_xtol_abs1) *set_xtol_abs1;
    __typeof__(nlopt_set_maxeval) *set_maxeval;
    __typeof__(nlopt_force_stop) *force_stop;
    __typeof__(nlopt_optimize) *optimize;
} NLopt;

/* Filled by nlopt_require, which refuses without the library. */
extern NLopt nlopt;
void nlopt_require(void);

#endif
