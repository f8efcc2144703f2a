/* The operations whose calls follow the tuning table, and the variants that its entries may name.
   One more needs a line in tunable.c, its defaults in choice.c, and a call of flag_choose. */
#ifndef FLAG_ALGORITHMS_TUNABLE_H
#define FLAG_ALGORITHMS_TUNABLE_H

#include "tuning/table.h"
#include "variants.h"

typedef enum flag_tunable {
    TUNABLE_CHOL,
    TUNABLE_LU,
    TUNABLE_QR,
    TUNABLE_LU_NOPIV,
    TUNABLE_QR_PIV,
    TUNABLE_LSTSQ,
    TUNABLE_TRINV,
    TUNABLE_TTMM,
    TUNABLE_SPDINV,
    TUNABLE_BAND_CHOL,
    TUNABLE_BAND_LU,
    TUNABLE_BAND_QR,
    TUNABLE_BAND_SOLVE,
    TUNABLE_TRIDIAG,
    TUNABLE_BIDIAG,
    TUNABLE_HERMITIAN_TO_BAND,
    TUNABLE_GENERAL_TO_BAND,
    TUNABLE_CHASE_APPLY_Q,
    TUNABLE_CHASE_APPLY_QH,
    TUNABLE_CHASE_FORM_Q,
    TUNABLE_EIG_GEST,
    TUNABLE_EIG_GEST_NOINV,
    TUNABLE_HESS,
    TUNABLE_LDL,
    TUNABLE_LDL_SYM,
    TUNABLE_LDL_ROOK,
    TUNABLES
} flag_tunable;

/* The blocked variants, the tall ones of QR, and the ways that are no loop of variants.h. */
/* clang-format off */
#define TUNABLE_VARIANTS(BLK, UNB) \
    CHOL_VARIANTS(BLK, SKIP_VARIANT) \
    LU_VARIANTS(BLK, SKIP_VARIANT) \
    QR_VARIANTS(BLK, SKIP_VARIANT) \
    TALL_QR_VARIANTS(BLK, UNB) \
    LU_NOPIV_VARIANTS(BLK, SKIP_VARIANT) \
    TRINV_VARIANTS(BLK, SKIP_VARIANT) \
    TTMM_VARIANTS(BLK, SKIP_VARIANT) \
    BAND_CHOL_VARIANTS(BLK, SKIP_VARIANT) \
    BAND_LU_VARIANTS(BLK, SKIP_VARIANT) \
    BAND_QR_VARIANTS(BLK, SKIP_VARIANT) \
    TRIDIAG_VARIANTS(BLK, SKIP_VARIANT) \
    BIDIAG_VARIANTS(BLK, SKIP_VARIANT) \
    HERMITIAN_TO_BAND_VARIANTS(BLK, UNB) \
    GENERAL_TO_BAND_VARIANTS(BLK, UNB) \
    CHASE_APPLY_Q_VARIANTS(BLK, SKIP_VARIANT) \
    CHASE_APPLY_QH_VARIANTS(BLK, SKIP_VARIANT) \
    CHASE_FORM_Q_VARIANTS(BLK, SKIP_VARIANT) \
    EIG_GEST_VARIANTS(BLK, SKIP_VARIANT) \
    EIG_GEST_NOINV_VARIANTS(BLK, SKIP_VARIANT) \
    HESS_VARIANTS(BLK, SKIP_VARIANT) \
    LDL_VARIANTS(BLK, SKIP_VARIANT) \
    LDL_SYM_VARIANTS(BLK, SKIP_VARIANT) \
    LDL_ROOK_VARIANTS(BLK, SKIP_VARIANT) \
    UNB("automatic", automatic, , )     /* the call's own mix of loops, block sizes and kernels */ \
    BLK("blocked", blocked, , )         /* the operation's only loops, with one block size */ \
    UNB("composed", composed, , )       /* other operations' calls, each with its own choice */ \
    UNB("fused", fused, , )             /* one leaf for a whole band, if the backend has one */ \
    UNB("partitioned", partitioned, , ) /* the partitioned band solver */

/* Their constants, such as VARIANT_chol_blk_var3. */
#define VARIANT_CONSTANT(name, driver, operands, function) VARIANT_##driver,
enum { NO_VARIANT, TUNABLE_VARIANTS(VARIANT_CONSTANT, VARIANT_CONSTANT) };
/* clang-format on */

/* For a table of functions that those constants index. */
#define VARIANT_FUNCTION(name, driver, operands, function) [VARIANT_##driver] = (function),

/* What is to be computed, by the shape of its matrix. Only a band has widths. */
typedef struct flag_problem {
    flag_tunable operation;
    FLAG_Datatype type;
    FLAG_Dim m, n, kl, ku;
} flag_problem;

#define FLAG_UNKNOWN_OPERATION "no call of FLAG's follows it, and one's own is OPERATION/VARIANT"

/* TUNABLES if there is none of that name. */
flag_tunable flag_tunable_named(const char *name);
const char *flag_tunable_name(flag_tunable operation);
bool flag_tunable_is_banded(flag_tunable operation);

/* The operation's variant k, from 0, or the one of that name. NO_VARIANT if it has none. */
int flag_variant_at(flag_tunable operation, int k);
int flag_variant_named(flag_tunable operation, const char *name);
const char *flag_variant_name(int variant);

/* nb, or 0 for a variant that is not blocked. */
FLAG_Dim flag_variant_block_size(int variant, FLAG_Dim nb);

/* Whether the variant is meant for that shape. */
bool flag_variant_suits(int variant, flag_problem problem);

/* What is wrong with the number of a key's sizes, or NULL. Its operation must be a tunable one. */
const char *flag_sizes_fault(const flag_key *key);

/* Between a problem and a key without that fault. A band's widths are cut to what it can have. */
flag_key flag_key_of(flag_problem problem);
flag_problem flag_problem_at(const flag_key *key);

#endif
