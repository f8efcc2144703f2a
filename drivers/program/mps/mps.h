/* Linear programs from MPS files. A failure ends the program. */
#ifndef DRIVERS_MPS_H
#define DRIVERS_MPS_H

#include "core/program.h"

/* A column, which is an unknown, or a row, which is a sum of them. */
typedef struct Variable {
    char *name;
    double lower, upper;
    double cost; /* 0 for a row */
} Variable;

typedef struct Model {
    FLAG_Dim m, n, nonzeros;
    Variable *rows, *columns;
    double constant; /* of the objective */
    bool maximize;

    /* Column j has coefficients[k] in row places[k], for starts[j] <= k < starts[j + 1]. */
    FLAG_Dim *starts, *places;
    double *coefficients;
} Model;

/* Refuses a program that has an integer column, unless it is to be relaxed. */
Model mps_read(const char *path, bool relax);
void model_free(Model *model);

#endif
