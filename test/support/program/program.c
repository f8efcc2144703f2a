#include "program.h"

#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

enum {
    ORDER = 64,   /* of an arena */
    LARGEST = 48, /* side of an update */
    THICKEST = 8, /* inner dimension of an update, or width of a leaf */
    TALLEST = 24, /* leaf, and so the bound on a pivot */
    PIVOTS = 2 * THICKEST,
    STEPS = 3,
    CALLS_PER_STEP = 50
};

typedef enum guise { PLAIN, TRANSPOSED, ATTACHED, ATTACHED_BY_ROWS, OTHER_STRIDE, GUISES } guise;

/* The memory of one matrix, under several names. */
typedef struct arena {
    FLAG_Obj guises[GUISES];
    FLAG_Obj real_parts;
} arena;

/* A call's inputs mostly come from the arena that it does not write. Otherwise they may need a
   copy, which joins the lanes, as a transfer does. `calm` is the odds against either. */
typedef struct world {
    FLAG_Datatype type;
    arena arenas[2];
    FLAG_Obj pivots, notes; /* the notes are in host memory */
    int target;
    int64_t calm;
} world;

static arena new_arena(FLAG_Datatype type, double bias)
{
    const FLAG_Obj A = scratch_object(type, ORDER, ORDER);
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Scal(FLAG_Scalar(bias / 2), A));
    void *start = FLAG_Obj_buffer_at_view(A);
    void *inside = FLAG_Obj_buffer_at_view(FLAG_Obj_view(A, 5, 2, 1, 1));
    const FLAG_Dim ld = FLAG_Obj_col_stride(A), n = ORDER - 4, parts = is_complex(type) ? 2 : 1;
    return (arena){{A, FLAG_Obj_transposed(A), scratch_attached(type, n, n, inside, 1, ld),
                    scratch_attached(type, n, n, inside, ld, 1),
                    scratch_attached(type, n, n, inside, 1, ld - 3)},
                   scratch_attached(real_type(type), ORDER, ORDER, start, parts, parts * ld)};
}

static bool rarely(const world *w)
{
    return chance_between(0, w->calm) == 0;
}

static FLAG_Obj somewhere_in(FLAG_Obj A, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Dim i = chance_between(0, FLAG_Obj_length(A) - m);
    return FLAG_Obj_view(A, i, chance_between(0, FLAG_Obj_width(A) - n), m, n);
}

static FLAG_Obj block_in(const arena *a, FLAG_Dim m, FLAG_Dim n)
{
    const guise as = chance_between(0, 2) > 0 ? PLAIN : (guise)chance_between(0, GUISES - 1);
    return somewhere_in(a->guises[as], m, n);
}

static FLAG_Obj output(const world *w, FLAG_Dim m, FLAG_Dim n)
{
    return block_in(&w->arenas[w->target], m, n);
}

static FLAG_Obj input(const world *w, FLAG_Dim m, FLAG_Dim n)
{
    return block_in(&w->arenas[rarely(w) ? w->target : !w->target], m, n);
}

/* A constant, or now and then a real number on the device. */
static FLAG_Obj coefficient(const world *w, double value)
{
    return chance_between(0, 3) > 0 ? FLAG_Scalar(value)
                                    : somewhere_in(w->arenas[!w->target].real_parts, 1, 1);
}

/* The shape that the dice have given a call. */
typedef struct shape {
    FLAG_Dim m, n, k;
    FLAG_Uplo uplo;
    FLAG_Trans trans;
    FLAG_Side side;
} shape;

static FLAG_Obj op_input(const world *w, FLAG_Trans trans, FLAG_Dim m, FLAG_Dim n)
{
    return transposes(trans) ? input(w, n, m) : input(w, m, n);
}

/* An output with that many rows for the left side, or columns for the right. */
static FLAG_Obj output_for_side(const world *w, shape s, FLAG_Dim lines)
{
    return s.side == FLAG_LEFT ? output(w, lines, s.n) : output(w, s.n, lines);
}

/* ---- The calls. Their scalars keep the elements near 1. ---- */

static FLAG_Error gemm(const world *w, shape s)
{
    const FLAG_Obj A = input(w, s.m, s.k), B = op_input(w, s.trans, s.k, s.n);
    const FLAG_Obj alpha = coefficient(w, -0.5), beta = coefficient(w, 0.875);
    const FLAG_Obj C = output(w, s.m, s.n);
    return FLAG_Gemm(FLAG_NO_TRANSPOSE, s.trans, alpha, A, B, beta, C);
}

static FLAG_Error rank_k_update(const world *w, shape s)
{
    const bool is_herk = chance_coin();
    const FLAG_Trans flip = is_herk ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE;
    const FLAG_Trans trans = transposes(s.trans) ? flip : FLAG_NO_TRANSPOSE;
    const FLAG_Obj A = op_input(w, trans, s.n, s.k), C = output(w, s.n, s.n);
    const FLAG_Obj alpha = coefficient(w, 0.25), beta = coefficient(w, 0.875);
    return (is_herk ? FLAG_Herk : FLAG_Syrk)(s.uplo, trans, alpha, A, beta, C);
}

static FLAG_Error triangular_call(const world *w, shape s)
{
    const bool solves = chance_between(0, 3) > 0;
    const FLAG_Obj A = input(w, s.k, s.k), B = output_for_side(w, s, s.k);
    const FLAG_Obj alpha = coefficient(w, 0.75);
    return (solves ? FLAG_Trsm : FLAG_Trmm)(s.side, s.uplo, s.trans, FLAG_UNIT_DIAG, alpha, A, B);
}

static FLAG_Error apply_pivots(const world *w, shape s)
{
    const FLAG_Obj p = somewhere_in(w->pivots, s.k, 1), A = output_for_side(w, s, s.k + TALLEST);
    return FLAG_Apply_pivots(s.side, s.trans, p, A);
}

/* The reflectors are far from unitary, and so they are short. */
static FLAG_Error apply_q(const world *w, shape s)
{
    const FLAG_Dim order = s.k + s.m % THICKEST;
    const FLAG_Obj A = input(w, order, s.k), t = input(w, s.k, 1);
    const FLAG_Obj B = output_for_side(w, s, order);
    return FLAG_QR_apply_Q(s.side, s.trans, A, t, B);
}

static FLAG_Error leaf(const world *w, shape s)
{
    const FLAG_Dim width = s.k > 1 ? s.k : 2;
    if (chance_between(0, 3) == 0)
        return FLAG_Ttmm_leaf(output(w, width, width));
    const FLAG_Obj A = output(w, chance_between(width + 4, TALLEST), width);
    if (chance_coin())
        return FLAG_LU_piv_leaf(A, somewhere_in(w->pivots, width, 1));
    const FLAG_Obj t = block_in(&w->arenas[!w->target], width, 1);
    return (chance_between(0, 3) > 0 ? FLAG_QR_leaf : FLAG_QR_steps)(A, t);
}

static FLAG_Error small_call(const world *w, shape s)
{
    const FLAG_Obj A = output(w, s.m, s.n), alpha = coefficient(w, 0.5);
    const FLAG_Obj x = input(w, TALLEST, 1);
    switch (chance_between(0, 5)) {
    case 0:
        return FLAG_Axpy(alpha, input(w, s.m, s.n), A);
    case 1:
        return FLAG_Swap(block_in(&w->arenas[!w->target], s.m, s.n), A);
    case 2:
        return FLAG_Shift_diag(FLAG_NO_CONJUGATE, alpha, A);
    case 3:
        return FLAG_Amax(x, somewhere_in(w->pivots, 1, 1));
    case 4:
        return FLAG_Dot(x, x, output(w, 1, 1));
    default:
        return FLAG_Scal(FLAG_Scalar(-0.75), A);
    }
}

static FLAG_Error transfer(const world *w, shape s)
{
    const FLAG_Obj A = output(w, s.m, s.n);
    if (chance_coin())
        return FLAG_Axpy(FLAG_ONE, A, somewhere_in(w->notes, s.m, s.n));
    if (chance_coin()) {
        void *buffer = poisoned_buffer(w->type, s.m * s.n);
        for (FLAG_Dim i = 0; i < s.m * s.n; i++)
            store(w->type, buffer, i, chance_real() / 2);
        return FLAG_Obj_set_from_buffer(buffer, &A);
    }
    double value = 0;
    assert_success(FLAG_Obj_get_scalar(input(w, 1, 1), &value, NULL));
    return FLAG_Scal(FLAG_Scalar(cos(value)), A);
}

static void make_a_call(world *w)
{
    static FLAG_Error (*const calls[])(const world *, shape) = {
        gemm,    gemm, rank_k_update, triangular_call, apply_pivots, apply_pivots,
        apply_q, leaf, leaf,          small_call};
    shape s;
    s.m = chance_between(1, LARGEST);
    s.n = chance_between(1, LARGEST);
    s.k = chance_between(1, THICKEST);
    s.uplo = chance_between(0, 3) > 0 ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR;
    s.trans = (FLAG_Trans)chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    s.side = chance_between(0, 3) > 0 ? FLAG_LEFT : FLAG_RIGHT;
    w->target = chance_between(0, 3) == 0 ? !w->target : w->target;
    assert_success((rarely(w) ? transfer : CHANCE_PICK(calls))(w, s));
}

static world new_world(double bias)
{
    static const int64_t calms[] = {10, 100, 1000};
    world w = {.type = chance_coin() ? FLAG_DOUBLE : FLAG_DOUBLE_COMPLEX};
    w.calm = CHANCE_PICK(calms);
    for (size_t i = 0; i < COUNT(w.arenas); i++)
        w.arenas[i] = new_arena(w.type, bias);
    w.notes = place(w.type, HOST_COLUMNS, filled(ORDER, ORDER, 0))->view;
    w.pivots = place(FLAG_INT, ALIGNED_COLUMNS, filled(PIVOTS, 1, 1))->view;
    return w;
}

static dense outcome(const world *w)
{
    const FLAG_Obj parts[] = {w->arenas[0].guises[PLAIN], w->arenas[1].guises[PLAIN], w->notes,
                              w->pivots};
    const dense all = filled(ORDER, COUNT(parts) * ORDER, 0);
    for (size_t i = 0; i < COUNT(parts); i++) {
        const dense part = contents(parts[i]);
        assign(window(all, 0, (FLAG_Dim)i * ORDER, part.m, part.n), part);
    }
    return all;
}

dense run_program(uint64_t seed, double bias, void (*interlude)(void))
{
    chance_seed(seed);
    assert_success(FLAG_Set_seed(seed));
    assert_success(FLAG_Set_strategy(seed % 4 == 0 ? FLAG_STRATEGY_IMP2 : FLAG_STRATEGY_DEVICE));
    world w = new_world(bias);

    FLAG_Obj xT, xB, x0, x1, x2;
    FLAG_Part_2x1(FLAG_Obj_view(w.pivots, 0, 0, STEPS, 1), &xT, &xB, 0, FLAG_TOP);
    while (FLAG_Obj_length(xB) > 0) {
        FLAG_Repart_2x1_to_3x1(xT, &x0, &x1, xB, &x2, 1, FLAG_BOTTOM);
        for (int k = 0; k < CALLS_PER_STEP; k++) {
            interlude();
            make_a_call(&w);
        }
        FLAG_Cont_with_3x1_to_2x1(&xT, x0, x1, &xB, x2, FLAG_TOP);
    }
    assert_success(FLAG_Status());
    return outcome(&w);
}
