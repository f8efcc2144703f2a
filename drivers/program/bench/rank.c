#include "rank.h"

#include <math.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "operations/catalog.h"

static const double ill_condition = 1e13;

static double flops(const FLAG_Obj *in)
{
    return qr_operation.flops(in);
}

/* A := a random matrix times W. */
static void randomize_with_rows_of(FLAG_Obj W, FLAG_Obj A)
{
    FLAG_Obj G = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_length(W));
    matrix_randomize(G);
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_ONE, G, W, FLAG_ZERO, A);
    require(FLAG_Obj_free(&G));
}

/* The singular values fall geometrically, and no scaling of the columns improves them. */
static void randomize_ill(const FLAG_Obj *in)
{
    const FLAG_Dim n = FLAG_Obj_width(in[0]);
    const FLAG_Obj F = matrix_rows(in[0], 0, n), t = in[1];
    FLAG_Obj W = matrix_create(FLAG_Obj_datatype(F), n, n);
    matrix_randomize(F);
    require(FLAG_QR(F, t));
    require(FLAG_QR_form_Q(F, t, W));
    for (FLAG_Dim i = 1; i < n; i++)
        require(FLAG_Scal(FLAG_Scalar(pow(ill_condition, (double)i / (double)(1 - n))),
                          matrix_rows(W, i, 1)));
    randomize_with_rows_of(W, in[0]);
    require(FLAG_Obj_free(&W));
}

static double residual_of_factors(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return qr_operation.residual(in, out);
}

const Operation ill_qr_operation = {
    .name = "qr",
    .operands = {{"A", "m", "n", .access = FLAG_IN_OUT}, TAUS},
    .flops = flops,
    .randomize = randomize_ill,
    .residual = residual_of_factors,
    .variants = {DEFAULT(FLAG_QR)},
    .builtin = &(const Builtin){.bare = true},
};

/* The exchanges start as none, which is what the peer leaves. */
static void randomize_unpivoted(const FLAG_Obj *in)
{
    matrix_randomize(in[0]);
    require(FLAG_Set(FLAG_ZERO, in[2]));
}

static double residual_with_exchanges(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return qr_piv_operation.residual(in, out);
}

const Operation sketched_qr_operation = {
    .name = "qr",
    .operands = {{"A", "m", "n", .access = FLAG_IN_OUT},
                 TAUS,
                 {"exchanges", "min(m, n)", "1", FLAG_IN_OUT, .elements = FLAG_INTEGERS}},
    .flops = flops,
    .randomize = randomize_unpivoted,
    .residual = residual_with_exchanges,
    .variants = {QR_PIV_VARIANTS(BLK, UNB)},
    .builtin = &(const Builtin){.bare = true},
};

/* The k rows of W span those of A. */
static void randomize_deficient(const FLAG_Obj *in)
{
    matrix_randomize(in[4]);
    randomize_with_rows_of(in[4], in[0]);
    matrix_randomize(in[1]);
}

static FLAG_Error lstsq(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj rank, FLAG_Obj W)
{
    (void)W;
    FLAG_Dim found = 0;
    const FLAG_Error error =
        FLAG_Lstsq(A, b, matrix_rows(x, 0, FLAG_Obj_width(A)), FLAG_RANK_TOLERANCE, &found, NULL);
    return error ? error : FLAG_Set(FLAG_Scalar((double)found), rank);
}

static double residual_with_rank(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const bool is_right = matrix_norm(out[3]) == (double)FLAG_Obj_length(in[4]);
    return is_right ? lstsq_operation.residual(in, out) : NAN;
}

const Operation deficient_lstsq_operation = {
    .name = "lstsq-deficient",
    .operands = {SYSTEM("m", "n"),
                 {"rank", "1", "1", .access = FLAG_OUT},
                 {"W", "k", "n", .access = FLAG_WORK}},
    .flops = flops,
    .randomize = randomize_deficient,
    .residual = residual_with_rank,
    .variants = {DEFAULT(lstsq)},
    .builtin = &(const Builtin){.bare = true, .peer = PEER_NONE},
};
