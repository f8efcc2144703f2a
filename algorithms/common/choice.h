/* The variant, the block size, the strategy and the look-ahead of a dense factorization. */
#ifndef FLAG_ALGORITHMS_CHOICE_H
#define FLAG_ALGORITHMS_CHOICE_H

#include "core/settings.h"
#include "tuning/tuning.h"

/* The built-in defaults, under the context's options. */
flag_choice flag_default_choice(const flag_call *call, FLAG_Method method, FLAG_Obj A);

/* The choice for A: the tuning table's, or else the default. Its strategy and look-ahead are the
   context's until flag_choice_end. */
typedef struct flag_chosen {
    flag_choice choice;
    flag_schedule outer;
} flag_chosen;

flag_chosen flag_choose(const flag_call *call, FLAG_Method method, FLAG_Obj A);
void flag_choice_end(const flag_call *call, const flag_chosen *chosen);

#endif
