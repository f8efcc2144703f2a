/* Each result is checked by matrix products, which share no kernel with the call that made it. */
#include "blocks.h"

#include "measure/matrix.h"
#include "operations/catalog.h"

/* ---- The calls ---- */

static FLAG_Error finished(FLAG_Error error)
{
    return error ? error : FLAG_Sync();
}

static FLAG_Error diag(FLAG_Obj A, FLAG_Obj x)
{
    return finished(FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, x, A));
}

static FLAG_Error inv_diag(FLAG_Obj A, FLAG_Obj x)
{
    return finished(FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, x, A));
}

static FLAG_Error product(FLAG_Obj A, FLAG_Obj B)
{
    return finished(FLAG_Scal_elemwise(FLAG_NO_TRANSPOSE, B, A));
}

static FLAG_Error quotient(FLAG_Obj A, FLAG_Obj B)
{
    return finished(FLAG_Inv_scal_elemwise(FLAG_NO_TRANSPOSE, B, A));
}

static FLAG_Error norms(FLAG_Obj A, FLAG_Obj y)
{
    return finished(FLAG_Column_norms(A, y));
}

static FLAG_Error dots(FLAG_Obj A, FLAG_Obj B, FLAG_Obj y)
{
    return finished(FLAG_Column_dots(FLAG_NO_CONJUGATE, A, B, y));
}

static FLAG_Error trace(FLAG_Obj A, FLAG_Obj y)
{
    return finished(FLAG_Trace(A, y));
}

static FLAG_Error band_set(FLAG_Obj A)
{
    return finished(FLAG_Set(FLAG_Scalar(BLOCK_ALPHA), A));
}

static FLAG_Error band_scal(FLAG_Obj A)
{
    return finished(FLAG_Scal(FLAG_Scalar(BLOCK_ALPHA), A));
}

static FLAG_Error band_axpy(FLAG_Obj A, FLAG_Obj B)
{
    return finished(FLAG_Axpy(FLAG_Scalar(BLOCK_ALPHA), B, A));
}

static FLAG_Error band_shift(FLAG_Obj A)
{
    return finished(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(BLOCK_ALPHA), A));
}

/* ---- The checks. Each sums terms, column by column, that should cancel. ---- */

typedef struct Sums {
    FLAG_Workspace work;
    FLAG_Obj r, ones; /* with an element for each column, and for each row */
    double terms;     /* in each sum, of a size of about 1 */
} Sums;

static Sums sums_like(FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(A);
    Sums s = {FLAG_Workspace_begin(),
              .terms = (double)(FLAG_Obj_is_band(A) ? band_diagonals(A) : m)};
    s.r = FLAG_Workspace_like(&s.work, A, FLAG_Obj_width(A), 1);
    s.ones = FLAG_Workspace_like(&s.work, A, m, 1);
    require(FLAG_Set(FLAG_ZERO, s.r));
    require(FLAG_Set(FLAG_ONE, s.ones));
    return s;
}

/* r += alpha times the dot products of the columns of A with those of B, which may have just one.
 */
static void add_dots(Sums *s, double alpha, FLAG_Obj A, FLAG_Obj B)
{
    const FLAG_Dim n = FLAG_Obj_width(B);
    const FLAG_Obj G = FLAG_Workspace_like(&s->work, A, FLAG_Obj_width(A), n);
    matrix_multiply(FLAG_TRANSPOSE, FLAG_ONE, A, B, FLAG_ZERO, G);
    require(FLAG_Axpy(FLAG_Scalar(alpha), n == 1 ? G : FLAG_Obj_diagonal(G, 0), s->r));
}

/* Rounding errors grow like the root of the number of terms. */
static double residual_of(Sums *s)
{
    const double residual = FLAG_Scaled_residual(s->r, s->terms * sqrt(s->terms));
    require(FLAG_Workspace_end(&s->work));
    return residual;
}

/* Of C as the product of A and B, element by element. */
static double product_residual(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    Sums s = sums_like(A);
    add_dots(&s, 1, A, B);
    add_dots(&s, -1, C, s.ones);
    return residual_of(&s);
}

static double check_product(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return product_residual(in[0], in[1], out[0]);
}

static double check_quotient(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return product_residual(out[0], in[1], in[0]);
}

static double check_norms(const FLAG_Obj *in, const FLAG_Obj *out)
{
    Sums s = sums_like(in[0]);
    add_dots(&s, 1, in[0], in[0]);
    add_dots(&s, -1, FLAG_Obj_transposed(out[1]), FLAG_Obj_transposed(out[1]));
    return residual_of(&s);
}

static double check_dots(const FLAG_Obj *in, const FLAG_Obj *out)
{
    Sums s = sums_like(in[0]);
    add_dots(&s, 1, in[0], in[1]);
    require(FLAG_Axpy(FLAG_MINUS_ONE, out[2], s.r));
    return residual_of(&s);
}

static double check_trace(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const FLAG_Obj diagonal = FLAG_Obj_diagonal(in[0], 0);
    Sums s = sums_like(diagonal);
    add_dots(&s, 1, diagonal, s.ones);
    require(FLAG_Axpy(FLAG_MINUS_ONE, out[1], s.r));
    return residual_of(&s);
}

/* Of A as beta B + alpha C. */
static double sum_residual(FLAG_Obj A, double beta, FLAG_Obj B, double alpha, FLAG_Obj C)
{
    Sums s = sums_like(A);
    add_dots(&s, -1, A, s.ones);
    add_dots(&s, beta, B, s.ones);
    add_dots(&s, alpha, C, s.ones);
    return residual_of(&s);
}

static double check_band_scal(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return sum_residual(out[0], 0, in[0], BLOCK_ALPHA, in[0]);
}

static double check_band_axpy(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return sum_residual(out[0], 1, in[0], BLOCK_ALPHA, in[1]);
}

static double check_band_shift(const FLAG_Obj *in, const FLAG_Obj *out)
{
    Sums s = sums_like(in[0]);
    require(FLAG_Set(FLAG_Scalar(BLOCK_ALPHA), s.r));
    add_dots(&s, 1, in[0], s.ones);
    add_dots(&s, -1, out[0], s.ones);
    return residual_of(&s);
}

/* Each diagonal adds alpha to the columns that it crosses. */
static double check_band_set(const FLAG_Obj *in, const FLAG_Obj *out)
{
    Sums s = sums_like(in[0]);
    for (FLAG_Dim k = -FLAG_Obj_lower_width(in[0]); k <= FLAG_Obj_upper_width(in[0]); k++) {
        const FLAG_Dim length = FLAG_Obj_length(FLAG_Obj_diagonal(in[0], k));
        require(FLAG_Axpy(FLAG_Scalar(BLOCK_ALPHA), matrix_rows(s.ones, 0, length),
                          matrix_rows(s.r, k > 0 ? k : 0, length)));
    }
    add_dots(&s, -1, out[0], s.ones);
    return residual_of(&s);
}

/* ---- The operations. They count one flop for each element that they visit. ---- */

static double elements(const FLAG_Obj *in)
{
    return columns_of(in) * (FLAG_Obj_is_band(in[0]) ? (double)band_diagonals(in[0]) : rows_of(in));
}

/* clang-format off */
#define MATRIX(name, use)     {name, "m", "n", .access = (use)}
#define BAND(name, use)       {name, "n", "n", .access = (use), .band = true}
#define COLUMN(name, m, use)  {name, m, "1", .access = (use)}
#define BLOCK(f, count, check, whose, ...) \
    const Operation f##_block = {.name = #f, .operands = {__VA_ARGS__}, .flops = (count), .residual = (check), \
                                 .variants = {DEFAULT(f)}, .builtin = &(const Builtin){.bare = true, .peer = (whose)}}

BLOCK(diag,       elements, check_product,    PEER_CUBLAS, MATRIX("A", FLAG_IN_OUT), COLUMN("x", "m", FLAG_IN));
BLOCK(inv_diag,   elements, check_quotient,   PEER_NONE,   MATRIX("A", FLAG_IN_OUT), COLUMN("x", "m", FLAG_IN));
BLOCK(product,    elements, check_product,    PEER_CUBLAS, MATRIX("A", FLAG_IN_OUT), MATRIX("B", FLAG_IN));
BLOCK(quotient,   elements, check_quotient,   PEER_NONE,   MATRIX("A", FLAG_IN_OUT), MATRIX("B", FLAG_IN));
BLOCK(norms,      elements, check_norms,      PEER_CUBLAS, MATRIX("A", FLAG_IN), COLUMN("y", "n", FLAG_OUT));
BLOCK(dots,       elements, check_dots,       PEER_CUBLAS, MATRIX("A", FLAG_IN), MATRIX("B", FLAG_IN), COLUMN("y", "n", FLAG_OUT));
BLOCK(trace,      rows_of,  check_trace,      PEER_CUBLAS, MATRIX("A", FLAG_IN), COLUMN("y", "1", FLAG_OUT));
BLOCK(band_set,   elements, check_band_set,   PEER_NONE,   BAND("A", FLAG_IN_OUT));
BLOCK(band_scal,  elements, check_band_scal,  PEER_CUBLAS, BAND("A", FLAG_IN_OUT));
BLOCK(band_axpy,  elements, check_band_axpy,  PEER_CUBLAS, BAND("A", FLAG_IN_OUT), BAND("B", FLAG_IN));
BLOCK(band_shift, rows_of,  check_band_shift, PEER_CUBLAS, BAND("A", FLAG_IN_OUT));
/* clang-format on */
