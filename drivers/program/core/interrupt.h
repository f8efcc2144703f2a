/* The signals by which a user or a job's manager ends the program. */
#ifndef DRIVERS_INTERRUPT_H
#define DRIVERS_INTERRUPT_H

/* A thread blocks signals while it has a temporary file, but CUDA's and OpenMP's threads would take
   them in its place. After this call they pass them on to the caller, where they end the program.
   A signal that is ignored stays so. */
void interrupts_to_this_thread(void);

#endif
