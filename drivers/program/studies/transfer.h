/* The paper's model of the bus, on this machine: a transfer of t bytes takes alpha + beta t.

   For elements of s bytes, imp1 spends 2 (alpha + beta s) on a column and imp2 spends
   2 (alpha + beta s nb^2) / nb. The two cross at nb = alpha / (beta s). */
#ifndef DRIVERS_TRANSFER_H
#define DRIVERS_TRANSFER_H

#include "core/list.h"
#include "core/report.h"

/* Fits the model to Cholesky factorizations of order n, and measures the crossover. Prints the
   rows, and returns them for json_decref. */
json_t *transfer_run(FLAG_Datatype type, FLAG_Dim n, const List *block_sizes, Format format);

#endif
