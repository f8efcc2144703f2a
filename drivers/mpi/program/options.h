/* The command line of flag-mpi. */
#ifndef FLAG_MPI_OPTIONS_H
#define FLAG_MPI_OPTIONS_H

#include <flag.h>

typedef enum operation { CHOL, LU, LSTSQ } operation;

typedef struct options {
    operation op;
    FLAG_Datatype type;
    FLAG_Backend backend;
    FLAG_Dim m, n, nb, repeat;
    int rows, cols;
    bool json, help, version;
} options;

extern const char usage[];
extern const char *const operation_names[], *const type_names[];

/* Returns false for bad usage, which it keeps in FLAG's status. */
bool parse_options(int argc, char **argv, options *chosen);

#endif
