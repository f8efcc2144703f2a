/* From a user's file to a variant that has passed its checks, for any command. */
#ifndef DRIVERS_VERIFY_H
#define DRIVERS_VERIFY_H

#include "check/checks.h"
#include "core/arguments.h"

/* Compiles the variant with the files that it calls, among which it may be itself. Refuses what
   does not build. */
Candidate candidate_build(const Operation *operation, const char *path, char *const *helpers,
                          int helper_count, Format format);

/* Whether the finding of checks_run says no more than that the variant is for square matrices. If
   so, warns of that and marks the candidate. */
bool verify_excuses(Candidate *candidate, const Finding *finding);

/* Runs the checks in a child, so the library must not have started. */
Finding verify(Candidate *candidate, const Arguments *arguments, const Forms *forms);

#endif
