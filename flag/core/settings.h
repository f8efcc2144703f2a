/* What an algorithm may ask of its context, and change in it, beyond the public options. Each
   function needs a call that has a context. */
#ifndef FLAG_SETTINGS_H
#define FLAG_SETTINGS_H

#include "backend/advice.h"
#include "call.h"

/* The device's, but under imp1 and imp2 with the leaves and panels of the CPU. */
flag_advice flag_advise(const flag_call *call);

/* How loops run. */
typedef struct flag_schedule {
    FLAG_Strategy strategy;
    bool lookahead;
} flag_schedule;

/* Puts a schedule in force, without making it the user's choice, and gives the one before. */
flag_schedule flag_adopt_schedule(const flag_call *call, flag_schedule schedule);

/* Where FLAG_Random_matrix stands in its sequence. */
typedef struct flag_sequence {
    uint64_t seed, drawn;
} flag_sequence;

/* Goes on from there, and gives the place before. */
flag_sequence flag_adopt_sequence(const flag_call *call, flag_sequence sequence);

/* Lets products in single precision run on half-precision tensor cores; see flag_device. */
void flag_allow_half_precision(const flag_call *call, bool allowed);

#endif
