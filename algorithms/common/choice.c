#include "choice.h"

#include "core/settings.h"

/* ---- The variants that a tuning table may name ---- */

/* clang-format off */
#define CHOL(name, ...)     {name, FLAG_METHOD_CHOL, .blocked = true},
#define LU(name, ...)       {name, FLAG_METHOD_LU, .blocked = true},
#define QR(name, ...)       {name, FLAG_METHOD_QR, .blocked = true},
#define TALL_BLK(name, ...) {name, FLAG_METHOD_QR, .blocked = true, .tall = true},
#define TALL_UNB(name, ...) {name, FLAG_METHOD_QR, .tall = true},

/* In the order of their constants. */
static const flag_variant variants[] = {
    CHOL_VARIANTS(CHOL, SKIP_VARIANT)
    LU_VARIANTS(LU, SKIP_VARIANT)
    QR_VARIANTS(QR, SKIP_VARIANT)
    TALL_QR_VARIANTS(TALL_BLK, TALL_UNB)
    {0},
};
/* clang-format on */

/* The first context already checks the user's table against them, before any algorithm runs. */
__attribute__((constructor)) static void hand_variants_to_runtime(void)
{
    flag_variants = variants;
}

/* ---- The built-in defaults. Those for a GPU are what `flag tune` found on an H100. ---- */

/* On a GPU, a large matrix needs deep updates for the speed of GEMM, and hides its panels behind
   them. A smaller one is bound by its panels, and does best with those that take one launch. */
static FLAG_Dim panel_width(const flag_call *call, flag_problem problem, FLAG_Dim on_the_cpu,
                            FLAG_Dim widest)
{
    static const struct {
        FLAG_Dim most_steps, width;
    } found[] = {{3072, 128}, {8192, 256}, {12288, 512}};
    if (flag_advise(call).panel_rows == 0)
        return on_the_cpu;
    for (size_t k = 0; k < sizeof found / sizeof *found; k++)
        if (flag_min(problem.m, problem.n) <= found[k].most_steps)
            return found[k].width;
    return widest;
}

/* On a GPU, a real matrix of up to 7/4 leaves is quicker as a single one. */
static FLAG_Dim cholesky_width(const flag_call *call, flag_problem problem)
{
    const FLAG_Dim leaf = flag_advise(call).leaf_size, largest_whole = leaf * 7 / 4;
    const bool stretches = flag_advise(call).panel_rows > 0 && !flag_type_is_complex(problem.type);
    return stretches && problem.n > leaf && problem.n <= largest_whole ? largest_whole : leaf;
}

/* CholeskyQR2 has twice the flops of Householder QR, but all of them in four large products. A
   GPU's fused panel is faster still while the matrix is a single strip of it. */
static bool prefers_cholqr(const flag_call *call, flag_problem problem)
{
    enum { LEAST_ROWS_PER_COLUMN = 8, LEAST_ROWS = 8192, MOST_COLUMNS = 1024 };
    enum { STRIP_COLUMNS = 32 };
    const bool is_strip = problem.n <= STRIP_COLUMNS && problem.m <= flag_advise(call).panel_rows;
    return FLAG_Get_strategy() == FLAG_STRATEGY_DEVICE && !is_strip &&
           flag_variant_suits(VARIANT_qr_cholqr, problem) && problem.n <= MOST_COLUMNS &&
           problem.m >= LEAST_ROWS && problem.m >= LEAST_ROWS_PER_COLUMN * problem.n;
}

/* CholeskyQR2 comes with the block size of the Householder QR that may take over. */
static flag_choice built_in(const flag_call *call, flag_problem problem)
{
    enum { LU_ON_THE_CPU = 128, WIDEST_LU = 1024, QR_ON_THE_CPU = 64, WIDEST_QR = 512 };
    flag_choice choice = {.strategy = FLAG_Get_strategy(), .lookahead = FLAG_Get_lookahead()};
    if (problem.method == FLAG_METHOD_CHOL) {
        choice.variant = VARIANT_chol_blk_var3;
        choice.nb = cholesky_width(call, problem);
    } else if (problem.method == FLAG_METHOD_LU) {
        choice.variant = VARIANT_lu_blk_var5;
        choice.nb = panel_width(call, problem, LU_ON_THE_CPU, WIDEST_LU);
    } else {
        choice.variant = prefers_cholqr(call, problem) ? VARIANT_qr_cholqr : VARIANT_qr_blk_var2;
        choice.nb = panel_width(call, problem, QR_ON_THE_CPU, WIDEST_QR);
    }
    return choice;
}

/* A batch is a single leaf, which recurses where its members need that. */
static flag_choice for_batch(FLAG_Method method, FLAG_Obj A)
{
    return (flag_choice){.variant = method == FLAG_METHOD_CHOL ? VARIANT_chol_blk_var3
                                    : method == FLAG_METHOD_LU ? VARIANT_lu_blk_var5
                                                               : VARIANT_qr_blk_var2,
                         .nb = flag_max(FLAG_Obj_min_dim(A), 1),
                         .strategy = FLAG_STRATEGY_DEVICE};
}

/* ---- The table ---- */

static flag_choice choice_for(const flag_call *call, flag_problem problem)
{
    flag_choice choice;
    return flag_find_tuned(call, problem, &choice) ? choice : built_in(call, problem);
}

static flag_problem problem_of(FLAG_Method method, FLAG_Obj A)
{
    return (flag_problem){method, FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A)};
}

flag_choice flag_default_choice(const flag_call *call, FLAG_Method method, FLAG_Obj A)
{
    return FLAG_Obj_is_batch(A) ? for_batch(method, A) : built_in(call, problem_of(method, A));
}

flag_chosen flag_choose(const flag_call *call, FLAG_Method method, FLAG_Obj A)
{
    const flag_choice choice =
        FLAG_Obj_is_batch(A) ? for_batch(method, A) : choice_for(call, problem_of(method, A));
    return (flag_chosen){
        choice, flag_adopt_schedule(call, (flag_schedule){choice.strategy, choice.lookahead})};
}

void flag_choice_end(const flag_call *call, const flag_chosen *chosen)
{
    flag_adopt_schedule(call, chosen->outer);
}

FLAG_Error FLAG_Tuning_get(FLAG_Method method, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                           const char **variant, FLAG_Dim *nb, FLAG_Strategy *strategy,
                           bool *lookahead)
{
    flag_call call = flag_call_begin(__func__);
    const flag_problem problem = {method, type, m, n};
    if (flag_check_problem(&call, problem) && (m < 0 || n < 0))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "m is %lld and n is %lld; the least is 0",
                       (long long)m, (long long)n);
    if (!flag_ok(&call))
        return call.error;

    const flag_choice choice = choice_for(&call, problem);
    if (variant != NULL)
        *variant = flag_variants[choice.variant].name;
    if (nb != NULL)
        *nb = flag_variant_block_size(choice.variant, choice.nb);
    if (strategy != NULL)
        *strategy = choice.strategy;
    if (lookahead != NULL)
        *lookahead = choice.lookahead;
    return FLAG_SUCCESS;
}
