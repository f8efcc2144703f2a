#include "system.h"

#include "cholesky.h"

problem pose(FLAG_Datatype type, dense A, dense B)
{
    problem s = {.A = place(type, any_layout(), A)};
    s.B = place(type, any_layout(), B);
    s.X = place(type, any_layout(), filled(B.m, B.n, 7));
    return s;
}

double figure(const problem *s, FLAG_Figure which)
{
    return FLAG_Report_figure(&s->report, which);
}

dense definite(FLAG_Dim n)
{
    return hermitian(FLAG_LOWER_TRIANGULAR, positive_definite(FLAG_LOWER_TRIANGULAR, n));
}
