/* Sequences of plane rotations. */
#include <complex.h>
#include <stdlib.h>

#include "catalog.h"
#include "measure/matrix.h"
#include "measure/reduced.h"

static FLAG_Error apply(FLAG_Obj G, FLAG_Obj A)
{
    FLAG_Apply_G(FLAG_LEFT, FLAG_FORWARD, G, A);
    return FLAG_Status();
}

/* The sines and cosines are real, so a complex A takes twice as many, and not four times. */
static double flops(const FLAG_Obj *in)
{
    return (FLAG_Obj_is_complex(in[1]) ? 3 : 6) * rows_of(in) * columns_of(in) * columns_of(in + 1);
}

static void normalize(const FLAG_Obj *in)
{
    double complex *G = matrix_download_complex(in[0]);
    for (FLAG_Dim k = 0; k < FLAG_Obj_length(in[0]) * FLAG_Obj_width(in[0]); k++)
        G[k] = G[k] == 0 ? 1 : G[k] / cabs(G[k]);
    matrix_upload_complex(G, in[0]);
    free(G);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_rotations(in[0], in[1], out[1]);
}

const Operation apply_g_operation = {
    .name = "apply-g",
    .summary = "k sequences of plane rotations between the neighbouring rows of A",
    .operands = {{"G", "m - 1", "k", FLAG_IN, .elements = FLAG_COMPLEXES},
                 {"A", "m", "n", .access = FLAG_IN_OUT}},
    .flops = flops,
    .randomize = normalize,
    .residual = residual,
    .variants = {DEFAULT(apply), APPLY_G_VARIANTS(BLK, UNB)},
    .goal = "Rotates the rows of A by each column of G in turn, from the top. An element c + i s\n"
            "in row j takes the rows j and j + 1 from (x, y) to (c x + s y, c y - s x).",
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE, .proportions = NARROW_BAND},
};
