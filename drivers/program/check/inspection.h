/* Looking for the elements that a call left amiss. */
#ifndef DRIVERS_INSPECTION_H
#define DRIVERS_INSPECTION_H

#include "history.h"
#include "observation.h"
#include "pivoting.h"

/* Of one member of a batch, or of the only matrices. */
typedef struct Inspection {
    const Case *where;
    const Reference *reference;
    const Observation *observation;
    FLAG_Dim member;
    Factors factors;       /* of a built-in LU or QR; otherwise empty */
    FLAG_Dim shared_rows;  /* of its A: those that can be held against the reference */
    FLAG_Dim shared_steps; /* of a QR: those whose signs can */
} Inspection;

Inspection inspection_of(const Case *where, const Reference *reference,
                         const Observation *observation, FLAG_Dim member);

typedef bool Flaw(const Inspection *inspection, Element element);

/* Writes: anywhere, outside the matrix, in the triangle that does not count, and to an input. */
Flaw is_changed, is_changed_outside, is_changed_triangle, is_changed_input;

/* In a result: NaN where the reference has a number, and further from that than the tolerance. */
Flaw is_nan, is_wrong;

/* Whether only the magnitude of the element can be held against the reference. */
Flaw may_differ_in_sign;

/* Whether the element's operand has such a flaw. If so, the element becomes the first. */
bool inspection_find(const Inspection *inspection, Flaw *flaw, Order order, Element *element);

/* Whether any operand has. */
bool inspection_has(const Inspection *inspection, Flaw *flaw);

/* Whether the elements of the results show nothing wrong. Only a residual judges those that may
   differ from the reference's. */
bool inspection_finds_result_sound(const Inspection *inspection);

bool inspection_finds_stray_write(const Inspection *inspection);

double complex inspection_found(const Inspection *inspection, Element element);
double complex inspection_expected(const Inspection *inspection, Element element);

#endif
