/* The reduction of a definite pencil that users call. */

#include "common/choice.h"
#include "common/chunk.h"
#include "common/finite.h"
#include "common/staged.h"
#include "common/triangle.h"

/* The diagonal blocks cost twice their share of the work, but small ones leave a GPU idle. */
enum { LEAST_BLOCK = 512, MOST_BLOCK = 1024, ORDER_FOR_MOST = 4096 };

static FLAG_Error (*const loops[])(FLAG_Obj A, FLAG_Obj L, FLAG_Dim nb) = {
    EIG_GEST_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)
        EIG_GEST_NOINV_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};

static void reduce(flag_call *call, FLAG_Inv inv, FLAG_Obj A, FLAG_Obj L)
{
    flag_chosen chosen;
    if (flag_choose_loop(call, inv == FLAG_INVERSE ? TUNABLE_EIG_GEST : TUNABLE_EIG_GEST_NOINV, A,
                         &chosen)) {
        loops[chosen.choice.variant](A, L, chosen.choice.nb);
        flag_choice_end(call, &chosen);
        return;
    }
    const FLAG_Dim n = FLAG_Obj_length(A), nb = n < ORDER_FOR_MOST ? LEAST_BLOCK : MOST_BLOCK;
    for (flag_chunk c = flag_first_chunk(call, A, n * flag_min(n, nb)); flag_has_chunk(&c);
         flag_next_chunk(&c))
        (inv == FLAG_INVERSE ? FLAG_Eig_gest_il_blk_var4 : FLAG_Eig_gest_nl_blk_var4)(
            flag_chunk_of(&c, A), flag_chunk_of(&c, L), nb);
}

FLAG_Error FLAG_Eig_gest(FLAG_Inv inv, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, inv, FLAG_NO_INVERSE, FLAG_INVERSE);
    const FLAG_Obj C = as_lower(&call, uplo, A);
    const flag_view a = flag_resolve(&call, "A", A), b = flag_matrix(&call, "B", B);
    flag_check_shapes(&call, b.m == a.m && b.n == a.n, "B must have the shape of A");
    flag_check_members(&call, a);
    if (flag_check_apart(&call, "A", a, "B", b)) {
        const FLAG_Obj L = uplo == FLAG_LOWER_TRIANGULAR ? B : FLAG_Obj_transposed(B);
        if (inv == FLAG_INVERSE)
            flag_check_factor(&call, L);
        flag_staged staged = flag_staged_open(&call, C, REGION_LOWER);
        reduce(&call, inv, staged.object, L);
        flag_staged_close(&call, &staged);
        flag_check_elements(&call, C, REGION_LOWER);
    }
    return flag_scope_close(&scope);
}
