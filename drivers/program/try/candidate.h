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
    Variant variant; /* first, so that a pointer to it leads here */
    const Operation *operation;
    Convention convention;
    const int *returned; /* by the last call */
    double timeout;      /* seconds for a call, or 0 for a limit that grows with the work */
} Candidate;

/* The C text that follows the user's. It does not compile if the signature is wrong. */
Text candidate_shim(const Source *source);

/* ---- For the child process alone ---- */

/* Loads the shared object that is open as `library`. */
Candidate candidate_load(const Source *source, int library, double timeout);

/* Calls the variant under the time limit, waits for the device, and returns the kept status. */
FLAG_Error candidate_run(const Candidate *candidate, const Case *where, const Problem *problem);

/* What the variant should return when it succeeds. */
int candidate_success(const Candidate *candidate);

#endif
