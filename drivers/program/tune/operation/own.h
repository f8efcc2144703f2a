/* The user's own variants: those in an operation's file, and those with files of their own. They
   run in a child process, whose work ends with a finding if one of them is at fault. */
#ifndef DRIVERS_TUNE_OWN_H
#define DRIVERS_TUNE_OWN_H

#include "core/arguments.h"
#include "group.h"
#include "try/candidate.h"

typedef struct OwnVariants {
    Candidate all[MAX_GROUPS - 1]; /* those of an operation's file have no path */
    bool dropped[MAX_GROUPS - 1];
    int count;
    char *names; /* a copy of the value of --variant, into which paths point */
} OwnVariants;

/* Compiles those that the arguments ask for. Gives the group of FLAG's that they ask for, which may
   be empty. */
Group own_parse(OwnVariants *own, const Operation *operation, const Arguments *arguments);

void own_close(OwnVariants *own);

/* ---- For the child. The last two do nothing for a variant of FLAG's, or for NULL. ---- */

const Variant *own_load(Candidate *candidate);

/* Says which calls follow, under the context's strategy. */
void own_announce(const Variant *variant, const Problem *problem);

/* Ends the work, because the last of those calls was wrong. */
void own_reject(const Variant *variant);

#endif
