/* What the trace of one call says about an element or a refusal: in the terms of the variant's loop
   if it is one loop over its operands, and otherwise by its calls. */
#ifndef DRIVERS_HISTORY_H
#define DRIVERS_HISTORY_H

#include "trace/naming.h"
#include "try/finding.h"

typedef struct History {
    Naming naming;
    bool unblocked;
    bool is_loop;
} History;

/* Of the context's finished trace, which naming_start_trace began for this problem. */
History history_of(const Problem *problem, const Case *where);

/* The order in which the loop reaches the elements of an operand. */
typedef struct Order {
    bool upward, leftward, by_rows;
} Order;

Order history_order(History *history, int operand);

/* The first iteration whose rows or columns hold the element, or 0. */
FLAG_Dim history_iteration(History *history, Element element);

/* Adds a line that names the element's block and its iterations, if the loop cuts its operand. */
void history_tell_block(History *history, Element element, Finding *finding);

/* Adds a line that lists the calls whose output held the element. */
void history_tell_writers(History *history, Element element, Finding *finding);

/* Adds lines about a call that FLAG refused, and its blocks. Returns whether there was one. */
bool history_tell_refusal(History *history, Finding *finding);

#endif
