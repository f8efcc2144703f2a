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

typedef struct Coefficient {
    FLAG_Dim row, column;
    double value;
} Coefficient;

typedef struct Model {
    FLAG_Dim m, n, nonzeros;
    Variable *rows, *columns;
    Coefficient *coefficients; /* by columns */
    double constant;           /* of the objective */
    bool maximize;
} Model;

/* Refuses a program as soon as it proves too large to solve, or has an integer column and is not
   to be relaxed. */
Model mps_read(const char *path, bool relax);
void model_free(Model *model);

#endif
