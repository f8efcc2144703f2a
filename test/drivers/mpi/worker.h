/* The program that test_mpi.c runs on each rank. An expectation that fails is printed and counted,
   and the rank goes on, so that the others do not wait for it. */
#ifndef TEST_MPI_WORKER_H
#define TEST_MPI_WORKER_H

#include <flag_mpi.h>

extern int rank, last_rank;

void describe_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define expect(condition) expect_at(__FILE__, __LINE__, condition, #condition)
void expect_at(const char *file, int line, bool holds, const char *text);

/* The call returned `code` and keeps it, with that index and a message that holds `words`. Clears
   the status. */
#define expect_error(call, code, index, words)                                                     \
    expect_status_at(__FILE__, __LINE__, call, code, index, words)
#define expect_success(call) expect_error(call, FLAG_SUCCESS, 0, "")
void expect_status_at(const char *file, int line, FLAG_Error returned, FLAG_Error code,
                      FLAG_Dim index, const char *words);

/* These objects last until the next case. All ranks draw the same random matrices. */
FLAG_Obj random_matrix(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);
FLAG_Obj copy_of(FLAG_Obj A);
FLAG_Obj gathered(FLAG_Grid *grid, const FLAG_Dist *A); /* on every rank */

/* Left to FLAG_Grid_free. */
FLAG_Dist *scattered(FLAG_Grid *grid, FLAG_Obj whole, FLAG_Dim nb);

/* The largest magnitude in A - B, over that in B. */
double distance(FLAG_Obj A, FLAG_Obj B);

void test_layout(FLAG_Grid *grid);
void test_solutions(FLAG_Grid *grid);
void test_numerical_failures(FLAG_Grid *grid);
void test_bad_arguments(FLAG_Grid *grid);
void test_bad_grids(void);
void test_other_engines(FLAG_Grid *grid);

#endif
