/* The command line of flag-mpi. */
#ifndef FLAG_MPI_OPTIONS_H
#define FLAG_MPI_OPTIONS_H

#include "core/list.h"

typedef enum operation { CHOL, LU, LSTSQ } operation;

typedef struct options {
    operation op;
    FLAG_Datatype type;
    FLAG_Backend backend;
    FLAG_Dim m, n, nb, repeat;
    Pair grid; /* rows and columns, or zeros */
    bool json;
} options;

extern const Choice operation_names[];

/* Exits after --help or --version, and refuses a mistake. */
options parse_options(int argc, char **argv);

#endif
