/* The built-in operations. Each is described in a file of this folder. */
#ifndef DRIVERS_CATALOG_H
#define DRIVERS_CATALOG_H

#include "measure/operation.h"
#include "variants.h"

/* Those that the commands take by name, in the order of `flag list`. */
/* clang-format off */
#define EACH_OPERATION(X) \
    X(chol_operation) \
    X(lu_operation) \
    X(lu_nopiv_operation) \
    X(ldl_operation) \
    X(ldl_sym_operation) \
    X(ldl_rook_operation) \
    X(qr_operation) \
    X(qr_piv_operation) \
    X(lstsq_operation) \
    X(solve_chol_operation) \
    X(solve_lu_operation) \
    X(solve_ldl_operation) \
    X(form_q_operation) \
    X(inverse_operation) \
    X(trinv_operation) \
    X(ttmm_operation) \
    X(spdinv_operation) \
    X(sylv_operation) \
    X(lyap_operation) \
    X(eig_operation) \
    X(eig_values_operation) \
    X(eig_general_operation) \
    X(svd_operation) \
    X(svd_values_operation) \
    X(tridiag_operation) \
    X(bidiag_operation) \
    X(hermitian_to_band_operation) \
    X(general_to_band_operation) \
    X(to_band_apply_q_operation) \
    X(chase_apply_q_operation) \
    X(chase_apply_qh_operation) \
    X(chase_form_q_operation) \
    X(eig_gest_operation) \
    X(eig_gest_no_inverse_operation) \
    X(hess_operation) \
    X(hess_apply_q_operation) \
    X(hess_form_q_operation) \
    X(apply_g_operation) \
    X(band_lu_operation) \
    X(band_chol_operation) \
    X(band_qr_operation) \
    X(band_solve_operation) \
    X(tridiagonal_operation) \
    X(gemm_operation) \
    X(symm_operation) \
    X(syrk_operation) \
    X(syr2k_operation) \
    X(trmm_operation) \
    X(trsm_operation)
/* clang-format on */

#define DECLARE_OPERATION(operation) extern const Operation operation;
EACH_OPERATION(DECLARE_OPERATION)

/* For the studies and the benchmarks alone. */
extern const Operation trsm_loop_operation, cg_operation;

#define PLACE_OF(operation) PLACE_OF_##operation,
enum { EACH_OPERATION(PLACE_OF) OPERATION_COUNT };

/* ---- What their descriptions share ---- */

/* clang-format off */
#define PIVOTS     {"p", "min(m, n)", "1", FLAG_OUT, .elements = FLAG_INTEGERS}
#define TAUS       {"t", "min(m, n)", "1", .access = FLAG_OUT}
#define SYSTEM(m, n) \
    {"A", m, n, .access = FLAG_IN}, \
    {"b", m, "1", .access = FLAG_IN}, \
    {"x", "max(" m ", " n ")", "1", .access = FLAG_OUT}
#define HERMITIAN(name, access) {name, "n", "n", access, .structure = FLAG_HERMITIAN}

/* For the Builtin of eigenvalues and the SVD. */
#define SPECTRAL .bare = true, .no_leaves = true, .spectral = true, .may_miss = true
/* clang-format on */

/* The first operand's rows and columns, for counts of flops. */
static inline double rows_of(const FLAG_Obj *in)
{
    return (double)FLAG_Obj_length(in[0]);
}

static inline double columns_of(const FLAG_Obj *in)
{
    return (double)FLAG_Obj_width(in[0]);
}

static inline double cube_of(const FLAG_Obj *in)
{
    return rows_of(in) * rows_of(in) * rows_of(in);
}

/* ---- Finding one ---- */

extern const Operation *const operations[]; /* ends with NULL */

/* One of them, or the user's in a file NAME.c. Refuses any other name. */
const Operation *operation_find(const char *name);

/* Refuses too an operation that takes no variants of the user's. */
const Operation *operation_find_for_variant(const char *name);

#endif
