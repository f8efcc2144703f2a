/* The options of flag run, by their places in its table. */
#ifndef DRIVERS_RUN_OPTIONS_H
#define DRIVERS_RUN_OPTIONS_H

enum {
    VARIANT,
    UNBLOCKED,
    DIAG,
    KERNELS,
    LOOKAHEAD,
    TYPE,
    UPLO,
    N,
    M,
    K,
    SIZE,
    KL,
    KU,
    STORAGE,
    BATCH,
    NB,
    THREADS,
    DOT,
    UPDATES,
    TIMEOUT,
    INPUT,
    TRANSFERS,
    PEER,
    COMPARE,
    RAW,
    STEPS,
    BREAKDOWN,
    TRACE,
    PLOT,
    OPTIONS
};

#endif
