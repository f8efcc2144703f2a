#include "bench_cases.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define UPPER FLAG_UPPER_TRIANGULAR
#define S FLAG_FLOAT
#define D FLAG_DOUBLE
#define Z FLAG_DOUBLE_COMPLEX

/* clang-format off */
const BenchCase bench_cases[] = {
    /* name                 operation                        n   nb  floor  goal */
    {"chol-d-256",          &chol_operation,      D, LOWER,   256,   0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-d-1024",         &chol_operation,      D, LOWER,  1024,   0, 0.9,  1.3,  ON_HOST | ON_GPU | IN_QUICK},
    {"chol-d-2048",         &chol_operation,      D, LOWER,  2048,   0, 0,    0,    ON_HOST},
    {"chol-d-4096",         &chol_operation,      D, LOWER,  4096,   0, 1.0,  1.5,  ON_GPU | IN_QUICK},
    {"chol-d-8192",         &chol_operation,      D, LOWER,  8192,   0, 1.1,  1.5,  ON_GPU | IN_QUICK},
    {"chol-d-16384",        &chol_operation,      D, LOWER, 16384,   0, 1.1,  1.35, ON_GPU},
    {"chol-d-32768",        &chol_operation,      D, LOWER, 32768,   0, 1.1,  1.25, ON_GPU},
    {"chol-upper-d-512",    &chol_operation,      D, UPPER,   512,   0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-upper-d-8192",   &chol_operation,      D, UPPER,  8192,   0, 1.7,  2.8,  ON_GPU | IN_QUICK},
    {"chol-s-512",          &chol_operation,      S, LOWER,   512,   0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-s-8192",         &chol_operation,      S, LOWER,  8192,   0, 1.0,  1.5,  ON_GPU | IN_QUICK},
    {"chol-z-512",          &chol_operation,      Z, LOWER,   512,   0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-z-8192",         &chol_operation,      Z, LOWER,  8192,   0, 1.0,  1.3,  ON_GPU | IN_QUICK},
    {"api-overhead-d-4096", &trsm_loop_operation, D, LOWER,  4096, 128, 0.98, 1.0,  ON_GPU | IN_QUICK},
    {0},
};
/* clang-format on */
