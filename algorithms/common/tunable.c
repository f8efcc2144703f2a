#include "tunable.h"

#include <string.h>

#include "core/view.h"

/* clang-format off */
#define BLOCKED(name, driver, ...)   [VARIANT_##driver] = {name, true},
#define UNBLOCKED(name, driver, ...) [VARIANT_##driver] = {name, false},
static const struct {
    const char *name;
    bool blocked;
} variants[] = {TUNABLE_VARIANTS(BLOCKED, UNBLOCKED)};

#define LOOPS(LIST) LIST(VARIANT_CONSTANT, SKIP_VARIANT)
#define OF(...)     (const int[]){__VA_ARGS__ NO_VARIANT}
#define OF_QR       OF(LOOPS(QR_VARIANTS) TALL_QR_VARIANTS(VARIANT_CONSTANT, VARIANT_CONSTANT))
#define OR_AUTOMATIC(LIST, UNB) OF(LIST(VARIANT_CONSTANT, UNB) VARIANT_automatic,)
static const struct {
    const char *name;
    const int *variants;
    bool square, banded;
} tunables[TUNABLES] = {
    [TUNABLE_CHOL]       = {"chol", OF(LOOPS(CHOL_VARIANTS)), .square = true},
    [TUNABLE_LU]         = {"lu", OF(LOOPS(LU_VARIANTS)), .square = false},
    [TUNABLE_QR]         = {"qr", OF_QR, .square = false},
    [TUNABLE_LU_NOPIV]   = {"lu-nopiv", OF(LOOPS(LU_NOPIV_VARIANTS)), .square = false},
    [TUNABLE_QR_PIV]     = {"qr-piv", OF(VARIANT_blocked,), .square = false},
    [TUNABLE_LSTSQ]      = {"lstsq", OF_QR, .square = false},
    [TUNABLE_TRINV]      = {"trinv", OF(LOOPS(TRINV_VARIANTS)), .square = true},
    [TUNABLE_TTMM]       = {"ttmm", OF(LOOPS(TTMM_VARIANTS)), .square = true},
    [TUNABLE_SPDINV]     = {"spdinv", OF(VARIANT_blocked, VARIANT_composed,), .square = true},
    [TUNABLE_BAND_CHOL]  = {"band-chol", OF(LOOPS(BAND_CHOL_VARIANTS) VARIANT_fused,),
                            .square = true, .banded = true},
    [TUNABLE_BAND_LU]    = {"band-lu", OF(LOOPS(BAND_LU_VARIANTS) VARIANT_fused,), .banded = true},
    [TUNABLE_BAND_QR]    = {"band-qr", OF(LOOPS(BAND_QR_VARIANTS) VARIANT_fused,), .banded = true},
    [TUNABLE_BAND_SOLVE] = {"band-solve",
                            OF(LOOPS(BAND_LU_VARIANTS) VARIANT_fused, VARIANT_partitioned,),
                            .square = true, .banded = true},
    [TUNABLE_TRIDIAG] =
        {"tridiag", OR_AUTOMATIC(TRIDIAG_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_BIDIAG] =
        {"bidiag", OR_AUTOMATIC(BIDIAG_VARIANTS, SKIP_VARIANT), .square = false},
    [TUNABLE_HERMITIAN_TO_BAND] =
        {"hermitian-to-band", OR_AUTOMATIC(HERMITIAN_TO_BAND_VARIANTS, VARIANT_CONSTANT), .square = true},
    [TUNABLE_GENERAL_TO_BAND] =
        {"general-to-band", OR_AUTOMATIC(GENERAL_TO_BAND_VARIANTS, VARIANT_CONSTANT), .square = false},
    [TUNABLE_CHASE_APPLY_Q] =
        {"chase-apply-q", OR_AUTOMATIC(CHASE_APPLY_Q_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_CHASE_APPLY_QH] =
        {"chase-apply-qh", OR_AUTOMATIC(CHASE_APPLY_QH_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_CHASE_FORM_Q] =
        {"chase-form-q", OR_AUTOMATIC(CHASE_FORM_Q_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_EIG_GEST] =
        {"eig-gest", OR_AUTOMATIC(EIG_GEST_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_EIG_GEST_NOINV] =
        {"eig-gest-noinv", OR_AUTOMATIC(EIG_GEST_NOINV_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_HESS] =
        {"hess", OR_AUTOMATIC(HESS_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_LDL] =
        {"ldl", OR_AUTOMATIC(LDL_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_LDL_SYM] =
        {"ldl-sym", OR_AUTOMATIC(LDL_SYM_VARIANTS, SKIP_VARIANT), .square = true},
    [TUNABLE_LDL_ROOK] =
        {"ldl-rook", OR_AUTOMATIC(LDL_ROOK_VARIANTS, SKIP_VARIANT), .square = true},
};
/* clang-format on */

flag_tunable flag_tunable_named(const char *name)
{
    flag_tunable operation = 0;
    while (operation < TUNABLES && strcmp(name, tunables[operation].name) != 0)
        operation++;
    return operation;
}

const char *flag_tunable_name(flag_tunable operation)
{
    return tunables[operation].name;
}

bool flag_tunable_is_banded(flag_tunable operation)
{
    return tunables[operation].banded;
}

/* ---- Variants ---- */

/* The tuner's matrices are well conditioned, and would not show what this one loses on others. */
static bool is_unstable(int variant)
{
    return variant == VARIANT_trinv_blk_var4;
}

int flag_variant_at(flag_tunable operation, int k)
{
    for (const int *variant = tunables[operation].variants; *variant != NO_VARIANT; variant++)
        if (!is_unstable(*variant) && k >= 0 && k-- == 0)
            return *variant;
    return NO_VARIANT;
}

int flag_variant_named(flag_tunable operation, const char *name)
{
    for (int k = 0;; k++) {
        const int variant = flag_variant_at(operation, k);
        if (variant == NO_VARIANT || strcmp(name, variants[variant].name) == 0)
            return variant;
    }
}

const char *flag_variant_name(int variant)
{
    return variants[variant].name;
}

FLAG_Dim flag_variant_block_size(int variant, FLAG_Dim nb)
{
    return variants[variant].blocked ? nb : 0;
}

/* A wide least-squares problem is solved by the QR of its transpose. */
bool flag_variant_suits(int variant, flag_problem problem)
{
    return (variant != VARIANT_qr_tsqr && variant != VARIANT_qr_cholqr) ||
           flag_is_tall(problem.m, problem.n) ||
           (problem.operation == TUNABLE_LSTSQ && flag_is_tall(problem.n, problem.m));
}

/* ---- Keys, whose sizes are m and n, and for a band kl and ku ---- */

enum { M, N, KL, KU, BAND_SIZES, DENSE_SIZES = KL };

static int size_count(flag_tunable operation)
{
    return tunables[operation].banded ? BAND_SIZES : DENSE_SIZES;
}

const char *flag_sizes_fault(const flag_key *key)
{
    const int count = size_count(flag_tunable_named(key->operation));
    if (key->count == count)
        return NULL;
    return count == BAND_SIZES ? "the operation has 4 sizes: m, n, kl and ku"
                               : "the operation has 2 sizes: m and n";
}

flag_key flag_key_of(flag_problem problem)
{
    flag_key key = {.type = problem.type,
                    .count = size_count(problem.operation),
                    .sizes = {problem.m, problem.n, problem.kl, problem.ku}};
    flag_take_name(key.operation, tunables[problem.operation].name);
    return key;
}

flag_problem flag_problem_at(const flag_key *key)
{
    const FLAG_Dim *size = key->sizes;
    return (flag_problem){flag_tunable_named(key->operation),
                          key->type,
                          size[M],
                          size[N],
                          flag_min(size[KL], flag_max(size[M] - 1, 0)),
                          flag_min(size[KU], flag_max(size[N] - 1, 0))};
}

/* ---- Entries ---- */

static const char *shape_fault(flag_problem problem)
{
    if (problem.m < 1 || problem.n < 1)
        return "m and n must be at least 1";
    if (tunables[problem.operation].square && problem.m != problem.n)
        return "the operation needs m = n";
    if (problem.operation == TUNABLE_BAND_CHOL && problem.kl != problem.ku)
        return "the operation needs kl = ku";
    return NULL;
}

static const char *entry_fault(flag_tuned *entry)
{
    if (entry->variant[0] >= '0' && entry->variant[0] <= '9') /* a size, if a word is missing */
        return "the variant's name must not start with a digit";
    if (flag_tunable_named(entry->key.operation) == TUNABLES) {
        entry->unknown = strchr(entry->key.operation, '/') == NULL;
        return entry->unknown ? FLAG_UNKNOWN_OPERATION : NULL;
    }
    const flag_problem problem = flag_problem_at(&entry->key);
    const char *fault = flag_sizes_fault(&entry->key);
    if (fault != NULL || (fault = shape_fault(problem)) != NULL)
        return fault;
    entry->key = flag_key_of(problem);

    const int variant = flag_variant_named(problem.operation, entry->variant);
    entry->unknown = variant == NO_VARIANT;
    if (entry->unknown)
        return "the operation has no such variant";
    if (!flag_variant_suits(variant, problem))
        return "tsqr and cholqr need m >= 2 n and n >= 2";
    if (variants[variant].blocked && entry->nb < 1)
        return "the block size nb must be at least 1";
    entry->nb = flag_variant_block_size(variant, entry->nb);
    return NULL;
}

/* The first context already checks the user's table, before any algorithm runs. */
__attribute__((constructor)) static void hand_check_to_runtime(void)
{
    flag_tuned_fault = entry_fault;
}
