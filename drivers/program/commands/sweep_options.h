/* The options that `flag run` and `flag try` share, and the sweep that they ask for. */
#ifndef DRIVERS_SWEEP_OPTIONS_H
#define DRIVERS_SWEEP_OPTIONS_H

#include "measure/sweep.h"
#include "studies/run_options.h"

/* For a command's table. It adds VARIANT, DIAG and THREADS in words of its own. */
/* clang-format off */
#define SWEEP_OPTIONS \
    [UNBLOCKED] = {"unblocked", 0, NULL, "numbers and 'all' mean the unblocked variants"}, \
    [KERNELS]   = {"kernels", 0, "NAME", "for GEMM, SYRK, TRSM: auto, cublas, own or portable"}, \
    [LOOKAHEAD] = {"lookahead", 0, "LIST", "on, off (on; off with --steps, --breakdown, --raw)"}, \
    [TYPE]      = {"type", 0, "LIST", "s, d, c, z (d, or the type of the input)"}, \
    [UPLO]      = {"uplo", 0, "LIST", "lower, upper (lower)"}, \
    [N]         = {NULL, 'n', "SIZES", "columns (4096 on a GPU, 1024 on the host)"}, \
    [M]         = {NULL, 'm', "SIZES", "rows (as many as columns)"}, \
    [K]         = {NULL, 'k', "SIZES", "a third size, as of gemm (as many as columns)"}, \
    [SIZE]      = {"size", 0, "LIST", "any other sizes, as in p=8,16,q=3 (the same)"}, \
    [KL]        = {"kl", 0, "SIZES", "a band's lower widths (256 on a GPU, 64 on the host)"}, \
    [KU]        = {"ku", 0, "SIZES", "its upper widths (the same as the lower)"}, \
    [STORAGE]   = {"storage", 0, "LIST", "where it is factored: band, full (band)"}, \
    [BATCH]     = {"batch", 0, "SIZES", "so many matrices at once (then -n 32, --nb 8)"}, \
    [NB]        = {"nb", 0, "SIZES", "block sizes (256 on a GPU, 128 on the host)"}, \
    [INPUT]     = {"input", 0, "A.mtx", "use this matrix; also .npy, CSV or text"}, \
    [TRANSFERS] = {"transfers", 0, NULL, "time the way from host memory and back too"}, \
    [PEER]      = {"peer", 0, NULL, "add a row for cuSOLVER, or LAPACK (host, bands)"}, \
    [COMPARE]   = {"compare", 0, NULL, "a band by GPU and CPU, each banded and full"}, \
    [RAW]       = {"raw", 0, NULL, "add rows for the variants written in raw cuBLAS calls"}, \
    [STEPS]     = {"steps", 0, NULL, "draw each iteration of a small matrix, with its updates"}, \
    [BREAKDOWN] = {"breakdown", 0, NULL, "split the time: diagonal, transfers, updates"}, \
    [TRACE]     = {"trace", 0, "F.json", "write a timeline for Perfetto"}, \
    [PLOT]      = {"plot", 0, "F.svg", "draw the results with gnuplot"}
/* clang-format on */

/* Refuses files that cannot be written, before the work begins. */
void sweep_check_outputs(const char *const *option);

/* Fills in a sweep that has its operation, and any users' variants, and prepares it. The library
 * must be running. */
void sweep_parse(Sweep *sweep, const char *const *option);

/* Whether an item of --variant is the file of a user's variant. */
bool sweep_names_file(const char *item);

#endif
