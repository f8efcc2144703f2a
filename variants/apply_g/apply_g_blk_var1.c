#include <flag.h>

/* Plane rotations, by blocks of sequences. Invariant: those in GL have been applied to A. */
FLAG_Error FLAG_Apply_G_blk_var1(FLAG_Obj G, FLAG_Obj A, FLAG_Dim nb)
{
    FLAG_Obj GL, GR,    G0, G1, G2;

    G = FLAG_Matching_rotations(G, A);

    FLAG_Part_1x2(G, &GL, &GR, 0, FLAG_LEFT);

    while (FLAG_Obj_width(GR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(GR, nb);

        FLAG_Repart_1x2_to_1x3(GL, GR,    &G0, &G1, &G2, b, FLAG_RIGHT);

        FLAG_Apply_G(FLAG_LEFT, FLAG_FORWARD, G1, A);

        FLAG_Cont_with_1x3_to_1x2(&GL, &GR,    G0, G1, G2, FLAG_LEFT);
    }
    return FLAG_Status();
}
