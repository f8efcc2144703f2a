/* A user's variant as code. A shim that is compiled with it tells its signature, and gives it that
   of the built-in variants. */
#ifndef DRIVERS_CANDIDATE_H
#define DRIVERS_CANDIDATE_H

#include "finding.h"
#include "source.h"

/* What the function returns. */
typedef enum Convention {
    RETURNS_STATUS,  /* a FLAG_Error */
    RETURNS_INT,     /* the same codes in an int, as in the paper */
    RETURNS_LIBFLAME /* FLA_SUCCESS, which is -1, or the index of a failure from 0 */
} Convention;

typedef struct Candidate {
    Source source;
    int library;      /* the shared object, as an open file */
    bool square_only; /* it passed its checks on square matrices alone */

    /* Once it is loaded. */
    Variant variant;
    Convention convention;
    const int *returned; /* by the last call */
} Candidate;

/* How a call ended. */
typedef struct Ending {
    FLAG_Error kept;
    FLAG_Dim failed_column; /* of a numerical failure */
    int returned;
    FLAG_Dim leaks, leaked_m, leaked_n; /* the objects that it left behind, and the last's shape */
} Ending;

/* The C text that follows the user's. It does not compile if the signature is wrong. */
Text candidate_shim(const Source *source);

/* ---- For the child process alone ---- */

/* The candidate must stay where it is from then on. */
void candidate_load(Candidate *candidate);

/* Tells the parent the case of the calls that follow, and sets their time limit. */
void candidate_announce(const Candidate *candidate, const Case *where, const Problem *problem);

/* The adapter of its variant. It calls the function under that limit, waits for the device, and
   returns the kept status. */
FLAG_Error candidate_call(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb);

/* Both at once. */
Ending candidate_run(const Candidate *candidate, const Case *where, const Problem *problem);

/* What the variant should return when it succeeds. */
int candidate_success(const Candidate *candidate);

#endif
