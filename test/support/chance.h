/* Seeded random choices, the same on every machine and independent of the library. */
#ifndef TEST_CHANCE_H
#define TEST_CHANCE_H

#include <stdbool.h>
#include <stdint.h>

void chance_seed(uint64_t seed);

/* Uniform in [-1, 1). */
double chance_real(void);

/* Uniform in [low, high]. */
int64_t chance_between(int64_t low, int64_t high);

bool chance_coin(void);

#define CHANCE_PICK(array) ((array)[chance_between(0, sizeof(array) / sizeof((array)[0]) - 1)])

#endif
