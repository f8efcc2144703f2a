#include "choice.h"

#include "backend/band_shape.h"
#include "tuning/tuning.h"

/* ---- The built-in defaults. Those for a GPU are what was fastest on an H100. ---- */

/* QR's panels are short, so the launches between them count. Products of floats need more depth.
   The largest elements need less, and then leave least squares room for its copy. */
static FLAG_Dim qr_width(const flag_call *call, flag_problem problem)
{
    enum { ON_THE_CPU = 64, SLIM = 128, NARROW = 256, WIDE = 512 };
    enum { MOST_SLIM = 2048, MOST_NARROW_STEPS = 10240, MOST_NARROW_FLOAT_STEPS = 7168 };
    const FLAG_Dim longer = flag_max(problem.m, problem.n);
    const FLAG_Dim most = problem.type == FLAG_FLOAT ? MOST_NARROW_FLOAT_STEPS : MOST_NARROW_STEPS;
    if (flag_advise(call).panel_rows == 0)
        return ON_THE_CPU;
    if (problem.type == FLAG_DOUBLE_COMPLEX && longer > MOST_SLIM / 2 && longer <= MOST_SLIM)
        return SLIM;
    return flag_min(problem.m, problem.n) <= most ? NARROW : WIDE;
}

/* On a GPU, a large matrix needs deep updates for the speed of GEMM, and hides its panels behind
   them. In a huge one, wider blocks still save passes of row swaps. A small matrix takes a single
   launch. */
static FLAG_Dim lu_width(const flag_call *call, flag_problem problem)
{
    enum { NARROWEST = 128, LARGEST_WHOLE = 1024, MOST_ROWS_OF_WHOLE = 2048 };
    const FLAG_Dim steps = flag_min(problem.m, problem.n);
    if (flag_advise(call).panel_rows == 0 || steps <= NARROWEST)
        return NARROWEST;
    if (steps <= LARGEST_WHOLE && problem.m <= MOST_ROWS_OF_WHOLE)
        return LARGEST_WHOLE;
    if (problem.type == FLAG_DOUBLE_COMPLEX)
        return steps <= 7680 ? 256 : 1024;
    if (problem.type == FLAG_DOUBLE && steps > 24576)
        return 2048;
    const FLAG_Dim grace = problem.type == FLAG_COMPLEX ? 2048 : 0;
    return steps <= 6144 + grace ? 256 : steps <= 10240 + grace ? 512 : 1024;
}

/* Without pivoting, a GPU's leaf beats the loop up to nearly half the order of Cholesky's. */
static FLAG_Dim unpivoted_width(const flag_call *call, flag_problem problem)
{
    const FLAG_Dim share = flag_type_is_complex(problem.type) ? 13 : 14;
    const FLAG_Dim whole = flag_advise(call).leaf_size * share / 32;
    const bool is_whole =
        flag_advise(call).panel_rows > 0 && flag_min(problem.m, problem.n) <= whole;
    return is_whole ? whole : lu_width(call, problem);
}

/* On a GPU, a real matrix of up to 7/4 leaves is quicker as a single one. In single precision a
   large leaf has panels of its own, and so takes any order. */
static FLAG_Dim cholesky_width(const flag_call *call, flag_problem problem)
{
    enum { LEAST_LEAF_WITH_PANELS = 8192 };
    const FLAG_Dim leaf = flag_advise(call).leaf_size, largest_whole = leaf * 7 / 4;
    if (leaf >= LEAST_LEAF_WITH_PANELS && flag_type_real(problem.type) == FLAG_FLOAT)
        return flag_max(leaf, problem.n);
    const bool stretches = flag_advise(call).panel_rows > 0 && !flag_type_is_complex(problem.type);
    return stretches && problem.n > leaf && problem.n <= largest_whole ? largest_whole : leaf;
}

/* CholeskyQR2 has twice the flops of Householder QR, but all of them in four large products. A
   GPU's fused panel is faster still while the matrix is a single strip of it. Many panels from
   Gram matrices are faster only if the guard passes them, which it does not at a condition of 1e4.
 */
static bool prefers_cholqr(const flag_call *call, flag_problem problem)
{
    enum { LEAST_ROWS_PER_COLUMN = 8, LEAST_ROWS = 8192, MOST_COLUMNS = 1024 };
    enum { STRIP_COLUMNS = 32 };
    const bool is_strip = problem.n <= STRIP_COLUMNS && problem.m <= flag_advise(call).panel_rows;
    return FLAG_Get_strategy() == FLAG_STRATEGY_DEVICE && !is_strip &&
           flag_variant_suits(VARIANT_qr_cholqr, problem) && problem.n <= MOST_COLUMNS &&
           problem.m >= LEAST_ROWS && problem.m >= LEAST_ROWS_PER_COLUMN * problem.n;
}

/* These leaves work on a full square, so their blocks are smaller than Cholesky's. */
static FLAG_Dim inverse_width(const flag_call *call)
{
    enum { LARGEST = 1024 };
    return flag_min(LARGEST, flag_advise(call).leaf_size);
}

/* LU sweeps along the band once, for any number of right-hand sides. The partitioned solver takes a
   few short steps for each level, but in every pass. */
bool flag_partitions_are_faster(const flag_call *call, flag_problem band, FLAG_Dim sides)
{
    enum { ROWS = 1024, ROWS_PER_DIAGONAL = 48, IF_TRIDIAGONAL = 512, MOST_PASSES = 64 };
    if (!flag_advise(call).partitions_bands || band.kl > flag_widest_partition(band.type) - band.ku)
        return false;
    const FLAG_Dim passes = (sides + SIDES_PER_PASS - 1) / SIDES_PER_PASS;
    const FLAG_Dim width = flag_partition_width(band.kl, band.ku);
    const FLAG_Dim rows_per_pass =
        band.kl <= 1 && band.ku <= 1 ? IF_TRIDIAGONAL : ROWS + ROWS_PER_DIAGONAL * width;
    return passes <= flag_min(band.m / rows_per_pass, MOST_PASSES);
}

static flag_choice with_options(int variant, FLAG_Dim nb)
{
    return (flag_choice){variant, nb, FLAG_Get_strategy(), FLAG_Get_lookahead()};
}

/* CholeskyQR2 comes with the block size of the Householder QR that may take over. */
static flag_choice built_in(const flag_call *call, flag_problem problem)
{
    enum { PIVOTED_QR = 32 };
    switch (problem.operation) {
    case TUNABLE_CHOL:
        return with_options(VARIANT_chol_blk_var3, cholesky_width(call, problem));
    case TUNABLE_LU:
        return with_options(VARIANT_lu_blk_var5, lu_width(call, problem));
    case TUNABLE_LU_NOPIV:
        return with_options(VARIANT_lu_nopiv_blk_var5, unpivoted_width(call, problem));
    case TUNABLE_QR:
    case TUNABLE_LSTSQ:
        return with_options(prefers_cholqr(call, problem) ? VARIANT_qr_cholqr : VARIANT_qr_blk_var2,
                            qr_width(call, problem));
    case TUNABLE_QR_PIV:
        return with_options(VARIANT_blocked, PIVOTED_QR);
    case TUNABLE_TRINV:
        return with_options(VARIANT_trinv_blk_var3, inverse_width(call));
    case TUNABLE_TTMM:
        return with_options(VARIANT_ttmm_blk_var1, inverse_width(call));
    case TUNABLE_SPDINV:
        return with_options(VARIANT_composed, 0);
    case TUNABLE_BAND_SOLVE:
        return with_options(VARIANT_partitioned, 0);
    default:
        return with_options(
            flag_tunable_is_banded(problem.operation) ? VARIANT_fused : VARIANT_automatic, 0);
    }
}

/* A batch is a single leaf, which recurses where its members need that. Those of the inverses have
   a limit. */
static flag_choice for_batch(const flag_call *call, flag_tunable operation, FLAG_Obj A)
{
    static const int right_looking[TUNABLES] = {[TUNABLE_CHOL] = VARIANT_chol_blk_var3,
                                                [TUNABLE_LU] = VARIANT_lu_blk_var5,
                                                [TUNABLE_LU_NOPIV] = VARIANT_lu_nopiv_blk_var5,
                                                [TUNABLE_QR] = VARIANT_qr_blk_var2,
                                                [TUNABLE_TRINV] = VARIANT_trinv_blk_var3,
                                                [TUNABLE_TTMM] = VARIANT_ttmm_blk_var1,
                                                [TUNABLE_SPDINV] = VARIANT_composed};
    const bool inverts = operation == TUNABLE_TRINV || operation == TUNABLE_TTMM;
    return (flag_choice){.variant = right_looking[operation],
                         .nb = inverts ? inverse_width(call) : flag_max(FLAG_Obj_min_dim(A), 1),
                         .strategy = FLAG_STRATEGY_DEVICE};
}

/* ---- The table ---- */

/* The partitioned solver is less accurate than LU on some bands, so an entry cannot add to those
   that it gets by default. */
static bool suits(const flag_call *call, int variant, flag_problem problem)
{
    if (variant == VARIANT_partitioned)
        return flag_partitions_are_faster(call, problem, 1);
    return flag_variant_suits(variant, problem);
}

static bool find_tuned(const flag_call *call, flag_problem problem, flag_choice *choice)
{
    if (!flag_has_tuned(call))
        return false;
    const flag_key key = flag_key_of(problem);
    const flag_tuned *entry = flag_find_tuned(call, &key, &choice->lookahead);
    if (entry == NULL)
        return false;
    choice->variant = flag_variant_named(problem.operation, entry->variant);
    choice->nb = entry->nb;
    choice->strategy = entry->strategy;
    return suits(call, choice->variant, problem);
}

/* Without an entry of their own, two problems are left to the factorization that solves them. */
flag_choice flag_choice_for(const flag_call *call, flag_problem problem)
{
    flag_choice choice;
    if (find_tuned(call, problem, &choice))
        return choice;
    if (problem.operation == TUNABLE_LSTSQ && problem.m < problem.n)
        problem = (flag_problem){TUNABLE_QR, problem.type, .m = problem.n, .n = problem.m};
    else if (problem.operation == TUNABLE_BAND_SOLVE && !suits(call, VARIANT_partitioned, problem))
        problem.operation = TUNABLE_BAND_LU;
    else
        return built_in(call, problem);
    return find_tuned(call, problem, &choice) ? choice : built_in(call, problem);
}

flag_problem flag_problem_of(flag_tunable operation, FLAG_Obj A)
{
    flag_problem problem = {operation, FLAG_Obj_datatype(A), .m = FLAG_Obj_length(A),
                            .n = FLAG_Obj_width(A)};
    if (flag_tunable_is_banded(operation)) {
        problem.kl = flag_min(FLAG_Obj_lower_width(A), flag_max(problem.m - 1, 0));
        problem.ku = flag_min(FLAG_Obj_upper_width(A), flag_max(problem.n - 1, 0));
    }
    if (operation == TUNABLE_BAND_CHOL) /* which reads one half */
        problem.ku = problem.kl;
    return problem;
}

flag_choice flag_default_choice(const flag_call *call, flag_tunable operation, FLAG_Obj A)
{
    return FLAG_Obj_is_batch(A) ? for_batch(call, operation, A)
                                : built_in(call, flag_problem_of(operation, A));
}

static flag_chosen adopt(const flag_call *call, flag_choice choice)
{
    return (flag_chosen){
        choice, flag_adopt_schedule(call, (flag_schedule){choice.strategy, choice.lookahead})};
}

flag_chosen flag_choose(const flag_call *call, flag_tunable operation, FLAG_Obj A)
{
    flag_choice choice = FLAG_Obj_is_batch(A)
                             ? for_batch(call, operation, A)
                             : flag_choice_for(call, flag_problem_of(operation, A));
    if (choice.nb >= FLAG_Obj_width(A)) /* a single step has nothing to look ahead to */
        choice.lookahead = false;
    return adopt(call, choice);
}

static bool find_loop(const flag_call *call, flag_tunable operation, FLAG_Obj A,
                      flag_choice *choice)
{
    return flag_ok(call) && !FLAG_Obj_is_batch(A) &&
           find_tuned(call, flag_problem_of(operation, A), choice) &&
           choice->variant != VARIANT_automatic;
}

bool flag_choose_loop(const flag_call *call, flag_tunable operation, FLAG_Obj A,
                      flag_chosen *chosen)
{
    flag_choice choice;
    if (!find_loop(call, operation, A, &choice))
        return false;
    *chosen = adopt(call, choice);
    return true;
}

void flag_choice_end(const flag_call *call, const flag_chosen *chosen)
{
    flag_adopt_schedule(call, chosen->outer);
}

bool flag_is_tuned_to_loop(const flag_call *call, flag_tunable operation, FLAG_Obj A)
{
    flag_choice choice;
    return find_loop(call, operation, A, &choice);
}

void flag_run_chosen(const flag_call *call, flag_tunable operation, flag_loop *const *variants,
                     FLAG_Obj A)
{
    const flag_chosen chosen = flag_choose(call, operation, A);
    if (FLAG_Obj_max_dim(A) <= chosen.choice.nb) /* one step has nothing to look ahead to */
        flag_adopt_schedule(call, (flag_schedule){chosen.choice.strategy, false});
    variants[chosen.choice.variant](A, chosen.choice.nb);
    flag_choice_end(call, &chosen);
}
