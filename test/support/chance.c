#include "chance.h"

static uint64_t state;

/* SplitMix64. */
static uint64_t next(void)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

void chance_seed(uint64_t seed)
{
    state = seed;
}

double chance_real(void)
{
    return (double)(next() >> 11) * 0x1p-52 - 1;
}

int64_t chance_between(int64_t low, int64_t high)
{
    return low + (int64_t)(next() % (uint64_t)(high - low + 1));
}

bool chance_coin(void)
{
    return next() >> 63;
}
