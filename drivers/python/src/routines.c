#include "routines.h"

#define ROUTINE(routine) .name = #routine, .run = flag_py_##routine

const flag_py_entry flag_py_entries[] = {
    {ROUTINE(cholesky), FLAG_METHOD_CHOL, .can_fail = true},
    {ROUTINE(cho_solve), .can_fail = true, .fuses = true},
    {ROUTINE(lu_factor), FLAG_METHOD_LU, .can_fail = true},
    {ROUTINE(lu_solve), .can_fail = true, .fuses = true},
    {ROUTINE(solve), FLAG_METHOD_LU, .can_fail = true, .fuses = true},
    {ROUTINE(inv), FLAG_METHOD_LU, .can_fail = true, .fuses = true},
    {ROUTINE(det), .method = FLAG_METHOD_LU, .fuses = true},
    {ROUTINE(slogdet), .method = FLAG_METHOD_LU, .fuses = true},
    {ROUTINE(solve_triangular), .can_fail = true},
    {ROUTINE(solve_banded), .can_fail = true},
    {ROUTINE(qr_raw), .method = FLAG_METHOD_QR},
    {ROUTINE(qr), .method = FLAG_METHOD_QR},
    {ROUTINE(qr_pivoted), .can_fail = true},
    {ROUTINE(eigh), .can_fail = true},
    {ROUTINE(svd), .can_fail = true},
    {ROUTINE(pinv), .can_fail = true},
    {ROUTINE(matrix_rank), .can_fail = true},
    {ROUTINE(lstsq), .can_fail = true, .fuses = true},
    {.name = NULL},
};
