/* Every partitioning call joins a grid of views into the matrix that they cover, and cuts that
   matrix into a new grid. A dimension that is not partitioned has one part. */
#include <inttypes.h>

#include "core/context.h"
#include "handle.h"

enum { MOST_PARTS = 3 };

/* The size of the grown part after a failure: beyond any bound of a loop, yet safe to add up. */
static const FLAG_Dim ENDLESS = INT64_MAX / 4;

typedef struct grid {
    const char *call;
    FLAG_Error error;
    flag_end named[2]; /* the end of each dimension that the call names */
    flag_handle whole;
    int parts[2];
    FLAG_Dim sizes[2][MOST_PARTS];
} grid;

static grid by_quadrant(const char *call, FLAG_Quadrant quadrant)
{
    grid g = {.call = call, .named = {END_FIRST, END_FIRST}};
    if (quadrant == FLAG_BL || quadrant == FLAG_BR)
        g.named[ROWS] = END_LAST;
    if (quadrant == FLAG_TR || quadrant == FLAG_BR)
        g.named[COLS] = END_LAST;
    if (quadrant < FLAG_TL || quadrant > FLAG_BR)
        g.error = flag_fail(FLAG_ERROR_ARGUMENT, call,
                            "quadrant is %d, not FLAG_TL, FLAG_TR, FLAG_BL or FLAG_BR", quadrant);
    return g;
}

static grid by_side(const char *call, int dimension, FLAG_Side side)
{
    const FLAG_Side first = dimension == ROWS ? FLAG_TOP : FLAG_LEFT;
    const FLAG_Side last = dimension == ROWS ? FLAG_BOTTOM : FLAG_RIGHT;
    grid g = {.call = call};
    g.named[dimension] = side == last ? END_LAST : END_FIRST;
    if (side != first && side != last)
        g.error =
            flag_fail(FLAG_ERROR_ARGUMENT, call, "side is %d, not %s", side,
                      dimension == ROWS ? "FLAG_TOP or FLAG_BOTTOM" : "FLAG_LEFT or FLAG_RIGHT");
    return g;
}

static void set_parts(grid *g, int count)
{
    for (int d = ROWS; d <= COLS; d++)
        g->parts[d] = g->named[d] == END_NONE ? 1 : count;
}

/* The view in row r and column c of the grid. */
static flag_handle cell(const grid *g, int r, int c)
{
    const int place[2] = {r, c};
    flag_handle view = g->whole;
    view.is_view = view.is_block = true;
    for (int d = ROWS; d <= COLS; d++) {
        for (int k = 0; k < place[d]; k++)
            view.start[d] += g->sizes[d][k];
        view.size[d] = g->sizes[d][place[d]];
        view.taken_from[d] = (uint8_t)g->named[d];
    }
    return view;
}

static bool same_view(flag_handle a, flag_handle b)
{
    return a.base == b.base && a.is_diagonal == b.is_diagonal && a.transposed == b.transposed &&
           a.first == b.first && a.count == b.count && a.is_batch == b.is_batch &&
           memcmp(a.start, b.start, sizeof a.start) == 0 &&
           memcmp(a.size, b.size, sizeof a.size) == 0;
}

/* Takes in `count` parts per partitioned dimension, given row by row. */
static void join(grid *g, int count, const FLAG_Obj views[])
{
    set_parts(g, count);
    const int rows = g->parts[ROWS];
    const int cols = g->parts[COLS];
    for (int k = 0; k < rows * cols && g->error == FLAG_SUCCESS; k++)
        if (!flag_is_live(flag_unwrap(views[k])))
            g->error = flag_fail(FLAG_ERROR_OBJECT, g->call, "%s is not a live object",
                                 count == 1 ? "A" : "one of the parts");
    if (g->error != FLAG_SUCCESS)
        return;

    g->whole = flag_unwrap(views[0]);
    for (int r = 0; r < rows; r++)
        g->sizes[ROWS][r] = FLAG_Obj_length(views[(ptrdiff_t)r * cols]);
    for (int c = 0; c < cols; c++)
        g->sizes[COLS][c] = FLAG_Obj_width(views[c]);
    for (int k = 0; k < rows * cols && g->error == FLAG_SUCCESS; k++)
        if (!same_view(flag_unwrap(views[k]), cell(g, k / cols, k % cols)))
            g->error =
                flag_fail(FLAG_ERROR_SHAPE, g->call,
                          "the part in row %d and column %d, of %" PRId64 " x %" PRId64
                          ", does not adjoin the others",
                          k / cols, k % cols, FLAG_Obj_length(views[k]), FLAG_Obj_width(views[k]));
}

/* Gives out `count` parts per partitioned dimension, row by row. After a failure they are no
   objects, but keep their sizes and direction for the sake of the loop. */
static FLAG_Error cut(grid *g, int count, FLAG_Obj *const views[])
{
    set_parts(g, count);
    const int cols = g->parts[COLS];
    const int cells = g->parts[ROWS] * cols;
    for (int k = 0; k < cells && g->error == FLAG_SUCCESS; k++)
        if (views[k] == NULL)
            g->error = flag_fail(FLAG_ERROR_ARGUMENT, g->call, "the address of a part is NULL");
    if (g->error != FLAG_SUCCESS)
        g->whole = (flag_handle){0};
    for (int k = 0; k < cells; k++)
        if (views[k] != NULL)
            *views[k] = flag_wrap(cell(g, k / cols, k % cols));
    return g->error;
}

/* Puts `named` at the named end of a dimension's two parts, and `other` at the other end. */
static void set_pair(grid *g, int d, FLAG_Dim named, FLAG_Dim other)
{
    g->sizes[d][0] = g->named[d] == END_FIRST ? named : other;
    g->sizes[d][1] = g->named[d] == END_FIRST ? other : named;
}

static FLAG_Error part(grid g, FLAG_Obj A, FLAG_Dim mb, FLAG_Dim nb, FLAG_Obj *const out[])
{
    const FLAG_Dim block[2] = {mb, nb};
    if (g.error == FLAG_SUCCESS && (mb < 0 || nb < 0))
        g.error = flag_fail(FLAG_ERROR_ARGUMENT, g.call, "the size %" PRId64 " is negative",
                            flag_min(mb, nb));
    join(&g, 1, &A);
    if (g.error != FLAG_SUCCESS)
        flag_note_variant(); /* whose loop will take no step */
    for (int d = ROWS; d <= COLS && g.error == FLAG_SUCCESS; d++) {
        const FLAG_Dim size = g.sizes[d][0];
        if (g.named[d] != END_NONE)
            set_pair(&g, d, flag_min(block[d], size), size - flag_min(block[d], size));
    }
    return cut(&g, 2, out);
}

/* That the block fits in the named part, and takes something from it. */
static void check_step(grid *g, const FLAG_Dim block[2])
{
    FLAG_Dim source[2];
    FLAG_Dim taken[2];
    bool fits = true;
    bool advances = false;
    for (int d = ROWS; d <= COLS; d++) {
        source[d] = g->sizes[d][g->named[d] == END_LAST];
        taken[d] = g->named[d] == END_NONE ? source[d] : block[d];
        if (g->named[d] != END_NONE) {
            fits = fits && block[d] >= 0 && block[d] <= source[d];
            advances = advances || block[d] > 0;
        }
    }
    if (!fits || !advances)
        g->error =
            flag_fail(FLAG_ERROR_ARGUMENT, g->call,
                      "a block of %" PRId64 " x %" PRId64 " %s the part of %" PRId64 " x %" PRId64
                      " that it is to come from",
                      taken[ROWS], taken[COLS], fits ? "takes nothing from" : "does not fit in",
                      source[ROWS], source[COLS]);
}

/* Tells the context that a step of a loop begins. */
static void begin_step(const grid *g)
{
    static const char *const names[] = {"00", "01", "02", "10", "11", "12", "20", "21", "22"};
    FLAG_Context *context = FLAG_Get_context();
    if (context != NULL)
        context->plan.in_loop = context->plan.list.in_step = true;
    if (context == NULL || !context->trace.on)
        return;
    flag_trace_note(context, FLAG_EVENT_REPART, g->call);
    const int cols = g->parts[COLS];
    const int cells = g->parts[ROWS] * cols;
    for (int k = 0; k < cells; k++) /* a lone dimension has one digit */
        flag_trace_object(context, names[k] + (cells == MOST_PARTS),
                          flag_wrap(cell(g, k / cols, k % cols)));
    context->trace.open_steps++;
}

static FLAG_Error repart(grid g, const FLAG_Obj in[], FLAG_Dim mb, FLAG_Dim nb,
                         FLAG_Obj *const out[])
{
    const FLAG_Dim block[2] = {mb, nb};
    flag_note_step_begun();
    join(&g, 2, in);
    if (g.error == FLAG_SUCCESS)
        check_step(&g, block);
    for (int d = ROWS; d <= COLS && g.error == FLAG_SUCCESS; d++) {
        if (g.named[d] != END_NONE) {
            g.sizes[d][2] = g.sizes[d][1];
            g.sizes[d][1] = block[d];
            g.sizes[d][g.named[d] == END_FIRST ? 0 : 2] -= block[d];
        }
    }
    if (cut(&g, 3, out) == FLAG_SUCCESS)
        begin_step(&g);
    return g.error;
}

/* Tells the context that a loop is over if it has used up a dimension. */
static void end_step(const grid *g)
{
    FLAG_Context *context = FLAG_Get_context();
    if (context == NULL)
        return;
    context->plan.list.in_step = false;
    if (context->trace.open_steps > 0)
        context->trace.open_steps--;
    for (int d = ROWS; d <= COLS; d++)
        if (g->named[d] != END_NONE && g->sizes[d][g->named[d] == END_FIRST] == 0)
            flag_plan_end_loop(context);
}

static FLAG_Error cont_with(grid g, const FLAG_Obj in[], FLAG_Obj *const out[])
{
    const bool direction_known = g.error == FLAG_SUCCESS;
    join(&g, 3, in);
    for (int d = ROWS; d <= COLS; d++) {
        const FLAG_Dim *sizes = g.sizes[d];
        if (g.named[d] == END_NONE)
            continue;
        if (!direction_known)
            g.named[d] = flag_unwrap(in[0]).taken_from[d] == END_FIRST ? END_LAST : END_FIRST;
        const int named = g.named[d] == END_FIRST ? 0 : 2;
        if (g.error == FLAG_SUCCESS)
            set_pair(&g, d, sizes[named] + sizes[1], sizes[2 - named]);
        else
            set_pair(&g, d, ENDLESS, 0);
    }
    end_step(&g);
    flag_note_step_ended();
    return cut(&g, 2, out);
}

static FLAG_Error merge(grid g, const FLAG_Obj in[], FLAG_Obj *A)
{
    join(&g, 2, in);
    for (int d = ROWS; d <= COLS; d++) {
        g.sizes[d][0] += g.sizes[d][1];
        g.named[d] = END_NONE;
    }
    return cut(&g, 1, &A);
}

FLAG_Dim FLAG_Block_size(FLAG_Obj rest, FLAG_Dim nb)
{
    if (nb < 1) {
        flag_fail(FLAG_ERROR_ARGUMENT, __func__, "the block size nb is %" PRId64 "; the least is 1",
                  nb);
        return 0;
    }
    const flag_handle view = flag_unwrap(rest);
    for (int d = ROWS; d <= COLS; d++)
        if (view.taken_from[d] != END_NONE || view.taken_from[1 - d] == END_NONE)
            nb = flag_min(nb, view.size[d]);
    return view.is_band && flag_is_live(view) ? flag_min(nb, view.base->most_block) : nb;
}

FLAG_Error FLAG_Part_2x2(FLAG_Obj A, FLAG_Obj *ATL, FLAG_Obj *ATR, FLAG_Obj *ABL, FLAG_Obj *ABR,
                         FLAG_Dim mb, FLAG_Dim nb, FLAG_Quadrant quadrant)
{
    return part(by_quadrant(__func__, quadrant), A, mb, nb, (FLAG_Obj *[]){ATL, ATR, ABL, ABR});
}

FLAG_Error FLAG_Repart_2x2_to_3x3(FLAG_Obj ATL, FLAG_Obj ATR, FLAG_Obj *A00, FLAG_Obj *A01,
                                  FLAG_Obj *A02, FLAG_Obj *A10, FLAG_Obj *A11, FLAG_Obj *A12,
                                  FLAG_Obj ABL, FLAG_Obj ABR, FLAG_Obj *A20, FLAG_Obj *A21,
                                  FLAG_Obj *A22, FLAG_Dim mb, FLAG_Dim nb, FLAG_Quadrant quadrant)
{
    return repart(by_quadrant(__func__, quadrant), (FLAG_Obj[]){ATL, ATR, ABL, ABR}, mb, nb,
                  (FLAG_Obj *[]){A00, A01, A02, A10, A11, A12, A20, A21, A22});
}

FLAG_Error FLAG_Cont_with_3x3_to_2x2(FLAG_Obj *ATL, FLAG_Obj *ATR, FLAG_Obj A00, FLAG_Obj A01,
                                     FLAG_Obj A02, FLAG_Obj A10, FLAG_Obj A11, FLAG_Obj A12,
                                     FLAG_Obj *ABL, FLAG_Obj *ABR, FLAG_Obj A20, FLAG_Obj A21,
                                     FLAG_Obj A22, FLAG_Quadrant quadrant)
{
    return cont_with(by_quadrant(__func__, quadrant),
                     (FLAG_Obj[]){A00, A01, A02, A10, A11, A12, A20, A21, A22},
                     (FLAG_Obj *[]){ATL, ATR, ABL, ABR});
}

FLAG_Error FLAG_Merge_2x2(FLAG_Obj ATL, FLAG_Obj ATR, FLAG_Obj ABL, FLAG_Obj ABR, FLAG_Obj *A)
{
    return merge(by_quadrant(__func__, FLAG_TL), (FLAG_Obj[]){ATL, ATR, ABL, ABR}, A);
}

FLAG_Error FLAG_Part_2x1(FLAG_Obj A, FLAG_Obj *AT, FLAG_Obj *AB, FLAG_Dim mb, FLAG_Side side)
{
    return part(by_side(__func__, ROWS, side), A, mb, 0, (FLAG_Obj *[]){AT, AB});
}

FLAG_Error FLAG_Repart_2x1_to_3x1(FLAG_Obj AT, FLAG_Obj *A0, FLAG_Obj *A1, FLAG_Obj AB,
                                  FLAG_Obj *A2, FLAG_Dim mb, FLAG_Side side)
{
    return repart(by_side(__func__, ROWS, side), (FLAG_Obj[]){AT, AB}, mb, 0,
                  (FLAG_Obj *[]){A0, A1, A2});
}

FLAG_Error FLAG_Cont_with_3x1_to_2x1(FLAG_Obj *AT, FLAG_Obj A0, FLAG_Obj A1, FLAG_Obj *AB,
                                     FLAG_Obj A2, FLAG_Side side)
{
    return cont_with(by_side(__func__, ROWS, side), (FLAG_Obj[]){A0, A1, A2},
                     (FLAG_Obj *[]){AT, AB});
}

FLAG_Error FLAG_Merge_2x1(FLAG_Obj AT, FLAG_Obj AB, FLAG_Obj *A)
{
    return merge(by_side(__func__, ROWS, FLAG_TOP), (FLAG_Obj[]){AT, AB}, A);
}

FLAG_Error FLAG_Part_1x2(FLAG_Obj A, FLAG_Obj *AL, FLAG_Obj *AR, FLAG_Dim nb, FLAG_Side side)
{
    return part(by_side(__func__, COLS, side), A, 0, nb, (FLAG_Obj *[]){AL, AR});
}

FLAG_Error FLAG_Repart_1x2_to_1x3(FLAG_Obj AL, FLAG_Obj AR, FLAG_Obj *A0, FLAG_Obj *A1,
                                  FLAG_Obj *A2, FLAG_Dim nb, FLAG_Side side)
{
    return repart(by_side(__func__, COLS, side), (FLAG_Obj[]){AL, AR}, 0, nb,
                  (FLAG_Obj *[]){A0, A1, A2});
}

FLAG_Error FLAG_Cont_with_1x3_to_1x2(FLAG_Obj *AL, FLAG_Obj *AR, FLAG_Obj A0, FLAG_Obj A1,
                                     FLAG_Obj A2, FLAG_Side side)
{
    return cont_with(by_side(__func__, COLS, side), (FLAG_Obj[]){A0, A1, A2},
                     (FLAG_Obj *[]){AL, AR});
}

FLAG_Error FLAG_Merge_1x2(FLAG_Obj AL, FLAG_Obj AR, FLAG_Obj *A)
{
    return merge(by_side(__func__, COLS, FLAG_LEFT), (FLAG_Obj[]){AL, AR}, A);
}
