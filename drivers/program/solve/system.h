/* The steps of flag solve: reading a system, solving it, and checking the solution. */
#ifndef DRIVERS_SOLVE_SYSTEM_H
#define DRIVERS_SOLVE_SYSTEM_H

#include <flag.h>
#include <jansson.h>

#include "cg.h"
#include "core/list.h"
#include "core/program.h"

/* Beside those of FLAG_Solve. */
enum { METHOD_CG = -1 };

/* How a method with factors gets its accuracy. */
typedef enum Manner { PLAIN, REFINED, IN_MIXED_PRECISION } Manner;

typedef struct System {
    const char *path; /* of A */
    FLAG_Obj A, B, X;
    bool is_vector; /* B, and so X */
    FLAG_Dim rank;  /* of A; min(m, n) unless QR finds less */
    bool is_ill_conditioned;
    double rcond;   /* NaN without an estimate */
    json_t *record; /* each step adds what it finds out */
} System;

typedef struct Outcome {
    const char *status;
    ExitCode code;
} Outcome;

static const Outcome solved = {"ok", EXIT_DONE}, not_hermitian = {"not_hermitian", EXIT_REFUSED},
                     singular = {"singular", EXIT_MATHEMATICS},
                     inaccurate = {"inaccurate", EXIT_MATHEMATICS};

static const char QR_ADVICE[] = "; --method qr finds the least-squares solution of least norm";

extern const Choice method_names[];

static inline void note(const System *system, const char *key, json_t *value)
{
    json_object_set_new(system->record, key, value);
}

/* Without `b_path`, B is A times a vector of ones. X is made too. */
System system_read(int method, Manner manner, const char *a_path, const char *b_path);

/* These overwrite X, leave A and B as they are, and say why they fail. */
Outcome system_solve(System *system, FLAG_Method method, Manner manner);
Outcome system_solve_by_cg(const System *system, const CgSettings *settings);

/* What the user has asked for. */
typedef struct Demands {
    bool least_squares; /* will do */
    bool has_own_b;     /* the default lies in the range of A */
    bool has_tolerance; /* which takes the place of the check */
} Demands;

Outcome system_check(const System *system, Demands demands);

#endif
