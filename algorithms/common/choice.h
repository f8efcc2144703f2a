/* The variant, the block size, the strategy and the look-ahead of an operation. */
#ifndef FLAG_ALGORITHMS_CHOICE_H
#define FLAG_ALGORITHMS_CHOICE_H

#include "core/settings.h"
#include "tunable.h"

typedef struct flag_choice {
    int variant;
    FLAG_Dim nb;
    FLAG_Strategy strategy;
    bool lookahead;
} flag_choice;

/* The built-in defaults, under the context's options. */
flag_choice flag_default_choice(const flag_call *call, flag_tunable operation, FLAG_Obj A);

/* The tuning table's choice, or else the default. */
flag_choice flag_choice_for(const flag_call *call, flag_problem problem);

/* That choice for A, whose strategy and look-ahead are the context's until flag_choice_end. */
typedef struct flag_chosen {
    flag_choice choice;
    flag_schedule outer;
} flag_chosen;

flag_chosen flag_choose(const flag_call *call, flag_tunable operation, FLAG_Obj A);
void flag_choice_end(const flag_call *call, const flag_chosen *chosen);

/* For an operation whose default is "automatic": whether the table names a loop for A instead. Only
   then has it begun that choice. */
bool flag_choose_loop(const flag_call *call, flag_tunable operation, FLAG_Obj A,
                      flag_chosen *chosen);

/* The same question alone. */
bool flag_is_tuned_to_loop(const flag_call *call, flag_tunable operation, FLAG_Obj A);

/* flag_choose and its end, around the chosen one of `variants`, for an operation whose one operand
 * is A. */
typedef FLAG_Error flag_loop(FLAG_Obj A, FLAG_Dim nb);
void flag_run_chosen(const flag_call *call, flag_tunable operation, flag_loop *const *variants,
                     FLAG_Obj A);

/* Whether the partitioned solver beats LU on a band with so many right-hand sides. */
bool flag_partitions_are_faster(const flag_call *call, flag_problem band, FLAG_Dim sides);

/* The problem of a matrix. */
flag_problem flag_problem_of(flag_tunable operation, FLAG_Obj A);

#endif
