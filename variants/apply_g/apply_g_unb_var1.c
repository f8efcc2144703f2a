#include <flag.h>

/* One sequence. Invariant: the rotations in gT have been applied, so AT is final. */
static void apply_sequence(FLAG_Obj g, FLAG_Obj A)
{
    FLAG_Obj gT,    g0,        AT,    A0,
             gB,    gamma1,    AB,    a1t,
                    g2,               A2;

    FLAG_Part_2x1(g, &gT,
                     &gB, 0, FLAG_TOP);
    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);

    while (FLAG_Obj_length(gB) > 0) {
        FLAG_Repart_2x1_to_3x1(gT,    &g0,
                                      &gamma1,
                               gB,    &g2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &a1t,
                               AB,    &A2, 1, FLAG_BOTTOM);

        FLAG_Apply_G(FLAG_LEFT, FLAG_FORWARD, gamma1, FLAG_Obj_view(AB, 0, 0, 2, FLAG_Obj_width(A)));

        FLAG_Cont_with_3x1_to_2x1(&gT,    g0,
                                          gamma1,
                                  &gB,    g2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          a1t,
                                  &AB,    A2, FLAG_TOP);
    }
}

/* Plane rotations, one by one. Invariant: the sequences in GL have been applied to A. */
FLAG_Error FLAG_Apply_G_unb_var1(FLAG_Obj G, FLAG_Obj A)
{
    FLAG_Obj GL, GR,    G0, g1, G2;

    G = FLAG_Matching_rotations(G, A);

    FLAG_Part_1x2(G, &GL, &GR, 0, FLAG_LEFT);

    while (FLAG_Obj_width(GR) > 0) {
        FLAG_Repart_1x2_to_1x3(GL, GR,    &G0, &g1, &G2, 1, FLAG_RIGHT);

        apply_sequence(g1, A);

        FLAG_Cont_with_1x3_to_1x2(&GL, &GR,    G0, g1, G2, FLAG_LEFT);
    }
    return FLAG_Status();
}
