#include "bench_cases.h"

#include "textbook.h"

/* An operation and its variant. */
#define CHOL &chol_operation, &default_variant
#define LU &lu_operation, &default_variant
#define TEXTBOOK_CHOL &chol_operation, &textbook_chol
#define TEXTBOOK_LU &lu_operation, &textbook_lu
#define TRSM_LOOP &trsm_loop_operation, &default_variant

#define LOWER FLAG_LOWER_TRIANGULAR
#define UPPER FLAG_UPPER_TRIANGULAR
#define S FLAG_FLOAT
#define D FLAG_DOUBLE
#define Z FLAG_DOUBLE_COMPLEX

/* clang-format off */
const BenchCase bench_cases[] = {
    /* name                   what                          n    nb  floor goal */
    {"chol-d-256",            CHOL,          D, LOWER,   256,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-d-1024",           CHOL,          D, LOWER,  1024,    0, 0.9,  1.3,  ON_HOST | ON_GPU | IN_QUICK},
    {"chol-d-2048",           CHOL,          D, LOWER,  2048,    0, 0,    0,    ON_HOST},
    {"chol-d-4096",           CHOL,          D, LOWER,  4096,    0, 1.0,  1.5,  ON_GPU | IN_QUICK},
    {"chol-d-8192",           CHOL,          D, LOWER,  8192,    0, 1.1,  1.5,  ON_GPU | IN_QUICK},
    {"chol-d-16384",          CHOL,          D, LOWER, 16384,    0, 1.1,  1.35, ON_GPU},
    {"chol-d-32768",          CHOL,          D, LOWER, 32768,    0, 1.1,  1.25, ON_GPU},
    {"chol-upper-d-512",      CHOL,          D, UPPER,   512,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-upper-d-8192",     CHOL,          D, UPPER,  8192,    0, 1.7,  2.8,  ON_GPU | IN_QUICK},
    {"chol-s-512",            CHOL,          S, LOWER,   512,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-s-8192",           CHOL,          S, LOWER,  8192,    0, 1.0,  1.5,  ON_GPU | IN_QUICK},
    {"chol-z-512",            CHOL,          Z, LOWER,   512,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-z-8192",           CHOL,          Z, LOWER,  8192,    0, 1.0,  1.3,  ON_GPU | IN_QUICK},
    {"lu-d-256",              LU,            D, LOWER,   256,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"lu-d-1024",             LU,            D, LOWER,  1024,    0, 1.5,  3.0,  ON_HOST | ON_GPU | IN_QUICK},
    {"lu-d-2048",             LU,            D, LOWER,  2048,    0, 0,    0,    ON_HOST},
    {"lu-d-4096",             LU,            D, LOWER,  4096,    0, 1.5,  3.0,  ON_GPU | IN_QUICK},
    {"lu-d-8192",             LU,            D, LOWER,  8192,    0, 1.5,  2.8,  ON_GPU | IN_QUICK},
    {"lu-d-16384",            LU,            D, LOWER, 16384,    0, 1.3,  2.0,  ON_GPU},
    {"lu-d-32768",            LU,            D, LOWER, 32768,    0, 1.2,  1.5,  ON_GPU},
    {"lu-s-512",              LU,            S, LOWER,   512,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"lu-s-8192",             LU,            S, LOWER,  8192,    0, 1.5,  2.8,  ON_GPU | IN_QUICK},
    {"lu-z-512",              LU,            Z, LOWER,   512,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"lu-z-8192",             LU,            Z, LOWER,  8192,    0, 1.2,  1.8,  ON_GPU | IN_QUICK},
    {"textbook-chol-d-512",   TEXTBOOK_CHOL, D, LOWER,   512,  128, 0,    0,    ON_HOST | IN_QUICK},
    {"textbook-chol-d-16384", TEXTBOOK_CHOL, D, LOWER, 16384, 4096, 1.0,  1.25, ON_GPU},
    {"textbook-lu-d-512",     TEXTBOOK_LU,   D, LOWER,   512,  128, 0,    0,    ON_HOST | IN_QUICK},
    {"textbook-lu-d-16384",   TEXTBOOK_LU,   D, LOWER, 16384,  512, 1.2,  1.9,  ON_GPU},
    {"api-overhead-d-4096",   TRSM_LOOP,     D, LOWER,  4096,  128, 0.98, 1.0,  ON_GPU | IN_QUICK},
    {0},
};
/* clang-format on */
