/* The reductions to a band that users call. They defer the updates while the trailing matrix is
   large, and end with variant 1, which has fewer calls to a step. */

#include "ops/to_band.h"
#include "common/choice.h"
#include "common/staged.h"
#include "common/triangle.h"

enum {
    DEFERRED_COLUMNS = 128,

    /* Deferring pays while the passes that it saves over the trailing matrix take longer than the
       launches that it adds. So that matrix must have this size, if taken as a whole. */
    LEAST_HERMITIAN_BYTES = 320 << 20,
    LEAST_GENERAL_BYTES = 48 << 20
};

/* The columns to reduce by variant 2, in whole blocks. */
static FLAG_Dim deferred_columns(flag_view a, FLAG_Dim k, FLAG_Dim least_bytes)
{
    if (k >= DEFERRED_COLUMNS || flag_is_batch(a))
        return 0;
    const FLAG_Dim block = (DEFERRED_COLUMNS + k - 1) / k * k;
    FLAG_Dim j = 0;
    while (j + block + k <= a.n && (a.m - j) * (a.n - j) * flag_type_size(a.type) >= least_bytes)
        j += block;
    return j;
}

static FLAG_Obj trailing(FLAG_Obj A, FLAG_Dim j)
{
    return FLAG_Obj_view(A, j, j, FLAG_Obj_length(A) - j, FLAG_Obj_width(A) - j);
}

static FLAG_Obj head(FLAG_Obj t, FLAG_Dim j)
{
    return FLAG_Obj_view(t, 0, 0, j, 1);
}

static FLAG_Obj tail(FLAG_Obj t, FLAG_Dim j)
{
    return FLAG_Obj_view(t, j, 0, FLAG_Obj_length(t) - j, 1);
}

/* Returns whether the tuning table has had one variant take all steps. A Hermitian A has no tv. */
static bool reduce_as_tuned(const flag_call *call, FLAG_Obj A, FLAG_Dim k, FLAG_Obj t,
                            const FLAG_Obj *tv)
{
    flag_chosen chosen;
    if (!flag_choose_loop(call, tv != NULL ? TUNABLE_GENERAL_TO_BAND : TUNABLE_HERMITIAN_TO_BAND, A,
                          &chosen))
        return false;
    const FLAG_Dim nb = chosen.choice.nb;
    if (tv != NULL && chosen.choice.variant == VARIANT_general_to_band_var1)
        FLAG_General_to_band_var1(A, k, t, *tv);
    else if (tv != NULL)
        FLAG_General_to_band_var2(A, k, t, *tv, nb);
    else if (chosen.choice.variant == VARIANT_hermitian_to_band_var1)
        FLAG_Hermitian_to_band_var1(A, k, t);
    else
        FLAG_Hermitian_to_band_var2(A, k, t, nb);
    flag_choice_end(call, &chosen);
    return true;
}

FLAG_Error FLAG_Hermitian_to_band(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    const flag_view a = flag_check_hermitian_to_band(&call, L, k, t, ALL_STEPS);
    flag_staged l = flag_staged_open(&call, L, REGION_LOWER);
    flag_staged taus = flag_staged_open(&call, t, REGION_ALL);
    if (flag_ok(&call) && !reduce_as_tuned(&call, l.object, k, taus.object, NULL)) {
        const FLAG_Dim j = deferred_columns(a, k, LEAST_HERMITIAN_BYTES);
        if (j > 0)
            FLAG_Hermitian_to_band_var2(l.object, k, head(taus.object, j), DEFERRED_COLUMNS);
        FLAG_Hermitian_to_band_var1(trailing(l.object, j), k, tail(taus.object, j));
    }
    if (flag_ok(&call) && uplo == FLAG_UPPER_TRIANGULAR)
        FLAG_Conjugate(taus.object);
    flag_staged_close(&call, &l);
    flag_staged_close(&call, &taus);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_General_to_band(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_check_general_to_band(&call, A, k, tu, tv, ALL_STEPS);
    flag_staged b = flag_staged_open(&call, A, REGION_ALL);
    flag_staged u = flag_staged_open(&call, tu, REGION_ALL);
    flag_staged v = flag_staged_open(&call, tv, REGION_ALL);
    if (flag_ok(&call) && !reduce_as_tuned(&call, b.object, k, u.object, &v.object)) {
        const FLAG_Dim j = deferred_columns(a, k, LEAST_GENERAL_BYTES);
        if (j > 0)
            FLAG_General_to_band_var2(b.object, k, head(u.object, j), head(v.object, j),
                                      DEFERRED_COLUMNS);
        FLAG_General_to_band_var1(trailing(b.object, j), k, tail(u.object, j), tail(v.object, j));
    }
    flag_staged_close(&call, &b);
    flag_staged_close(&call, &u);
    flag_staged_close(&call, &v);
    return flag_scope_close(&scope);
}
