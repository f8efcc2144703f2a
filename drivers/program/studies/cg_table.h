/* flag run cg: the time of a step of conjugate gradients, by kernel and threads in a block. */
#ifndef DRIVERS_CG_TABLE_H
#define DRIVERS_CG_TABLE_H

#include "core/list.h"
#include "core/report.h"

enum { MOST_BLOCK_THREADS = 1024 };

extern const Choice cg_variants[], cg_dots[];

typedef struct CgTable {
    List types, orders, variants, threads;
    FLAG_CG_dot dot; /* for the teaching variants, or 0 for each one's usual */
    bool peer;
} CgTable;

/* Prints the rows, and returns them for json_decref. */
json_t *cg_table_run(const CgTable *table, Format format);

#endif
