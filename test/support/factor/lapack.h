/* The machine's LAPACK, as a peer. */
#ifndef TEST_LAPACK_H
#define TEST_LAPACK_H

#include <flag.h>

/* The address of a routine, such as dgbtrs_ for FLAG_DOUBLE and "gbtrs". A machine without LAPACK
   skips the test. */
void *lapack_routine(FLAG_Datatype type, const char *stem);

#endif
