/* Student's t distribution. */
#ifndef DRIVERS_STUDENT_H
#define DRIVERS_STUDENT_H

/* The chance of a value further from 0 than t. Its relative error is small however far out t is,
   until it underflows. */
double student_tails(double t, double freedom);

#endif
