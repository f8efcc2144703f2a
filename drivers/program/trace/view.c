#include "view.h"

FLAG_Argument view_upright(const FLAG_Argument *view)
{
    FLAG_Argument upright = *view;
    if (view->transposed) {
        upright.row = view->col;
        upright.col = view->row;
        upright.m = view->n;
        upright.n = view->m;
        upright.transposed = false;
    }
    if (view->diagonal) {
        upright.m = upright.n = view->m * view->n;
        upright.diagonal = false;
    }
    return upright;
}

FLAG_Argument view_between(const FLAG_Argument *first, const FLAG_Argument *last)
{
    FLAG_Argument view = *first;
    view.m = last->row + last->m - first->row;
    view.n = last->col + last->n - first->col;
    if (view.diagonal)
        *(view.transposed ? &view.m : &view.n) = 1;
    return view;
}

bool view_equals(const FLAG_Argument *a, const FLAG_Argument *b)
{
    return view_contains(a, b) && view_contains(b, a);
}

bool view_contains(const FLAG_Argument *outer, const FLAG_Argument *inner)
{
    const FLAG_Argument a = view_upright(outer), b = view_upright(inner);
    return a.matrix == b.matrix && a.row <= b.row && a.col <= b.col && b.row + b.m <= a.row + a.m &&
           b.col + b.n <= a.col + a.n;
}

static bool view_overlaps(const FLAG_Argument *a, const FLAG_Argument *b)
{
    const FLAG_Argument x = view_upright(a), y = view_upright(b);
    return x.matrix == y.matrix && x.row < y.row + y.m && y.row < x.row + x.m &&
           x.col < y.col + y.n && y.col < x.col + x.n;
}

bool view_overlaps_triangle(const FLAG_Argument *part, const FLAG_Argument *view, FLAG_Uplo uplo)
{
    const FLAG_Argument x = view_upright(part), y = view_upright(view);
    const FLAG_Dim top = x.row - y.row, left = x.col - y.col;
    const bool is_lower = (uplo == FLAG_LOWER_TRIANGULAR) != view->transposed;
    return view_overlaps(part, view) && (!uplo || (is_lower ? top + x.m > left : left + x.n > top));
}

bool view_is_empty(const FLAG_Argument *view)
{
    return view->m == 0 || view->n == 0;
}
