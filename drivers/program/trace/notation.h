/* A traced call as mathematics, such as A22 := A22 - A21 A21^T. */
#ifndef DRIVERS_NOTATION_H
#define DRIVERS_NOTATION_H

#include "core/program.h"
#include "core/text.h"

enum { MAX_VIEWS = 16, NAME_BYTES = 96 };

/* An argument that is a view, and what to call it. */
typedef struct Operand {
    const FLAG_Argument *view;
    char name[NAME_BYTES];
    bool is_row; /* a vector that lies, such as a10t */
} Operand;

typedef struct Call {
    const FLAG_Event *event;
    bool is_complex;
    int count;
    Operand operand[MAX_VIEWS];
} Call;

/* The call of an event, with operands that have no names yet. */
Call notation_call(const FLAG_Event *event);

/* The call as a formula if it has one, and otherwise as its name and arguments. */
void notation_print(Text *text, const Call *call);

bool notation_has_formula(const Call *call);

/* The operand that a call with operands overwrites. */
const Operand *notation_output(const Call *call);

#endif
