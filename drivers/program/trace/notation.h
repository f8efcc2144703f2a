/* A traced call as mathematics, such as A22 := A22 - A21 A21^T. */
#ifndef DRIVERS_NOTATION_H
#define DRIVERS_NOTATION_H

#include "core/program.h"
#include "core/text.h"

enum { MAX_VIEWS = 16, TERM_BYTES = 192 };

/* An argument that is a view, and what to call it. */
typedef struct Term {
    const FLAG_Argument *view;
    char name[TERM_BYTES];
    bool is_row; /* a vector that lies, such as a10t */
} Term;

typedef struct Call {
    const FLAG_Event *event;
    bool is_complex;
    bool is_refused; /* then it lacks arguments, and has no formula */
    int count;
    Term term[MAX_VIEWS];
} Call;

/* The call of an event, with terms that have no names yet. */
Call notation_call(const FLAG_Event *event);

/* The call as a formula if it has one, and otherwise as its name and arguments. */
void notation_print(Text *text, const Call *call);

bool notation_has_formula(const Call *call);

/* The first term without elements, or NULL. */
const Term *notation_empty_term(const Call *call);

/* The term that a call with terms overwrites. */
const Term *notation_output(const Call *call);

/* Whether it overwrites this one: that output, or a second. */
bool notation_writes(const Call *call, const Term *term);

/* The only triangle of a term that the call uses, or 0 if it may use all of it. */
FLAG_Uplo notation_triangle(const Call *call, const Term *term);

/* The name under which a variant makes the call. */
void notation_print_name(Text *text, const FLAG_Event *call);

#endif
