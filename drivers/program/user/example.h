/* The operation that `flag new operation` writes. */
#ifndef DRIVERS_USER_EXAMPLE_H
#define DRIVERS_USER_EXAMPLE_H

extern const char operation_example[];

#endif
