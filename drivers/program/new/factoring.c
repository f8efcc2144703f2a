#include "factoring.h"

#include <string.h>

#include "trace/flame_name.h"

static bool has_pivots(const Loop *loop)
{
    return operation_is_lu(loop->operation);
}

static bool has_reflectors(const Loop *loop)
{
    return operation_has_reflectors(loop->operation);
}

static const FLAG_Operand *band_of(const Loop *loop)
{
    return loop->cuts[0].operand->band ? loop->cuts[0].operand : NULL;
}

void factoring_require_possible(const Loop *loop)
{
    const char *name = loop->operation->name;
    if (loop->backward && (has_pivots(loop) || has_reflectors(loop)))
        refuse("%s finds its %s from the top left, so its variants run forward", name,
               has_pivots(loop) ? "pivots" : "reflectors");
    if (loop->backward && band_of(loop))
        refuse("the window of %s moves from the top left, so its variants run forward", name);

    static const char *const window_names[] = {"rest", "kl", "ku"};
    FOR_EACH_CUT (cut, loop)
        for (size_t k = 0; band_of(loop) && k < LENGTH(window_names); k++)
            if (strcmp(cut->operand->name, window_names[k]) == 0)
                refuse("a band's loop needs the name %s for its window, so give that operand of %s "
                       "another",
                       window_names[k], name);
}

/* ---- The views across blocks that a panel and the row exchanges need ---- */

typedef struct Merges {
    const char *names, *calls;
} Merges;

/* The unblocked form comes first, here and below. */
static const Merges pivot_merges[] = {
    {"aB1, AB", "        FLAG_Merge_2x1(alpha11, a21, &aB1);\n"
                "        FLAG_Merge_1x2(ABL, ABR, &AB);\n"},
    {"AB0, AB1, AB2", "        FLAG_Merge_2x1(A10, A20, &AB0);\n"
                      "        FLAG_Merge_2x1(A11, A21, &AB1);\n"
                      "        FLAG_Merge_2x1(A12, A22, &AB2);\n"},
};

static const Merges reflector_merges[] = {
    {"aB1, AB2", "        FLAG_Merge_2x1(alpha11, a21, &aB1);\n"
                 "        FLAG_Merge_2x1(a12t, A22, &AB2);\n"},
    {"AB1, AB2", "        FLAG_Merge_2x1(A11, A21, &AB1);\n"
                 "        FLAG_Merge_2x1(A12, A22, &AB2);\n"},
};

static const Merges *merges_of(const Loop *loop)
{
    if (band_of(loop) || !loop->usual)
        return NULL;
    return has_pivots(loop)       ? &pivot_merges[loop->blocked]
           : has_reflectors(loop) ? &reflector_merges[loop->blocked]
                                  : NULL;
}

/* ---- The window: the part of a band that a step reaches ---- */

typedef struct Window {
    char whole[2], top_left[16], top_right[8], bottom_left[8], bottom_right[8], left[8], right[8];
} Window;

static Window window_of(const Loop *loop)
{
    Window w = {{*flame_window(loop->operation->operands)}, .left = ""};
    const bool blocked = loop->blocked;
    flame_name(w.top_left, sizeof w.top_left, w.whole, "11", blocked ? FORM_MATRIX : FORM_ELEMENT);
    flame_name(w.top_right, sizeof w.top_right, w.whole, "12", blocked ? FORM_MATRIX : FORM_ROW);
    flame_name(w.bottom_left, sizeof w.bottom_left, w.whole, "21",
               blocked ? FORM_MATRIX : FORM_COLUMN);
    flame_name(w.bottom_right, sizeof w.bottom_right, w.whole, "22", FORM_MATRIX);
    flame_name(w.left, sizeof w.left, w.whole, "B1", blocked ? FORM_MATRIX : FORM_COLUMN);
    flame_name(w.right, sizeof w.right, w.whole, "B2", FORM_MATRIX);
    return w;
}

/* The spaces that put the second row's right block under the first row's. */
static int gap(const Window *w)
{
    return (int)(strlen(w->top_left) - strlen(w->bottom_left));
}

static bool has_upper_half(const FLAG_Operand *band)
{
    return band->structure == FLAG_GENERAL || band->structure == FLAG_UPPER;
}

static void declare_window(Text *text, Window w, const FLAG_Operand *band)
{
    text_print(text, "    FLAG_Obj %s, rest,     %s, %s,", w.whole, w.top_left, w.top_right);
    if (has_upper_half(band))
        text_print(text, "    %s, %s,", w.left, w.right);
    text_print(text,
               "\n"
               "                          %s, %*s%s;\n"
               "    const FLAG_Dim kl = FLAG_Obj_lower_width(%s)",
               w.bottom_left, gap(&w), "", w.bottom_right, band->name);
    if (has_upper_half(band))
        text_print(text, ", ku = FLAG_Obj_upper_width(%s)", band->name);
    text_print(text, ";\n");
}

static void clear_beyond(Text *text, const FLAG_Operand *band)
{
    text_print(text, "\n    FLAG_Band_clear_beyond(FLAG_LOWER_TRIANGULAR, %s);\n", band->name);
    if (has_upper_half(band))
        text_print(text, "    FLAG_Band_clear_beyond(FLAG_UPPER_TRIANGULAR, %s);\n", band->name);
}

static void cut_window(Text *text, Window w, bool fills, const char *rest, const char *b)
{
    text_print(text,
               "\n"
               "        /* The window %s is all that this step reaches. */\n"
               "        FLAG_Part_2x2(%s, &%s,    &rest,\n"
               "                           &rest, &rest, %s + kl, %s + kl%s, FLAG_TL);\n"
               "        FLAG_Part_2x2(%s, &%s, &%s,\n"
               "                         &%s, %*s&%s, %s, %s, FLAG_TL);\n",
               w.whole, rest, w.whole, b, b, fills ? " + ku" : "", w.whole, w.top_left, w.top_right,
               w.bottom_left, gap(&w), "", w.bottom_right, b, b);
    if (fills)
        text_print(text, "        FLAG_Part_1x2(%s, &%s, &%s, %s, FLAG_LEFT);\n", w.whole, w.left,
                   w.right, b);
}

/* ---- Their places in the variant ---- */

void factoring_print_start(Text *text, const Loop *loop)
{
    const FLAG_Operand *band = band_of(loop);
    if (band)
        declare_window(text, window_of(loop), band);
    if (merges_of(loop))
        text_print(text, "    FLAG_Obj %s;\n", merges_of(loop)->names);
    if (has_pivots(loop))
        text_print(text, "\n    A = FLAG_Matching_pivots(A, p);\n");
    if (has_reflectors(loop))
        text_print(text, "\n    A = FLAG_Matching_taus(A, t);\n");
    if (band && operand_is_result(band))
        clear_beyond(text, band);
}

void factoring_print_views(Text *text, const Loop *loop, const char *rest, const char *step)
{
    if (band_of(loop))
        cut_window(text, window_of(loop), has_upper_half(band_of(loop)), rest, step);
    if (merges_of(loop))
        text_print(text, "\n%s", merges_of(loop)->calls);
}

void factoring_print_end(Text *text, const Loop *loop)
{
    if (band_of(loop) && has_pivots(loop) && loop->blocked)
        text_print(text, "    FLAG_Band_LU_unswap(A, p, FLAG_Block_size(A, nb));\n");
}
