/* How flag lp solves a program: with sparse or dense matrices, on the host or the GPU. It starts on
   the host, and changes on the way once counts of flops show something else to be faster. */
#ifndef DRIVERS_ROUTE_H
#define DRIVERS_ROUTE_H

#include "core/arguments.h"
#include "mps/mps.h"

typedef enum Matrices { MATRICES_AUTO, MATRICES_SPARSE, MATRICES_DENSE } Matrices;

extern const Choice matrices_names[];

/* The changes that may come, to dense matrices in the present context and in a GPU's. */
typedef enum Change { TO_DENSE, TO_GPU, CHANGES } Change;

typedef struct Route {
    const Model *model;
    Matrices storage;
    bool is_on_gpu;
    FLAG_Context *gpu; /* if it has been started on the way */
    bool is_open[CHANGES];

    /* At the last review: */
    FLAG_Dim iterations;
    double sparse_flops;
    double cost; /* of an iteration */
} Route;

/* Chooses what the command line leaves open, starts the library, and says what it took. Refuses a
   dense program that is too large. */
Route route_start(const Arguments *arguments, Matrices asked, const Model *model);
void route_end(Route *route);

/* Takes the counts so far, and returns whether no change would pay. It makes no call of FLAG's. */
bool route_review(Route *route, FLAG_Dim iterations, double sparse_flops);

/* Makes the best change that pays and is possible, if there is one, and says so. */
void route_change(Route *route);

#endif
