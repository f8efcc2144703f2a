/* A host backend that behaves like a GPU's streams: it only queues its work, lane by lane. A wait
   runs it in a random order that the signals allow, and leaves the other lane behind if it can.
   A program that uses it must hold the library's objects (see rules.mk). */
#ifndef TEST_SIMULATOR_H
#define TEST_SIMULATOR_H

#include <stdint.h>

/* Takes the place of the host backend in the current context, before its first look-ahead. It
   serves one context. */
void simulator_install(void);

/* Sabotage: ignores the await with this number, counting from 0 and from now on. */
enum { NO_AWAIT = -1 };
void simulator_drop_await(int64_t number);

/* How many awaits there have been since that call. */
int64_t simulator_awaits(void);

#endif
