/* How flag lp solves a program: with sparse or dense matrices, on the host or the GPU. */
#ifndef DRIVERS_ROUTE_H
#define DRIVERS_ROUTE_H

#include "core/arguments.h"
#include "mps/mps.h"

typedef enum Matrices { MATRICES_AUTO, MATRICES_SPARSE, MATRICES_DENSE } Matrices;

extern const Choice matrices_names[];

/* Chooses what the command line leaves open, starts the library, and says what it took. Refuses a
   dense program that is too large. */
Matrices route_start(const Arguments *arguments, Matrices asked, const Model *model);

#endif
