/* The variant, the block size, the strategy and the look-ahead of a dense factorization. */
#ifndef FLAG_ALGORITHMS_CHOICE_H
#define FLAG_ALGORITHMS_CHOICE_H

#include "../../variants/variants.h"
#include "core/settings.h"
#include "tuning/tuning.h"

/* The variants to choose from: the blocked ones, and the tall ones of QR. The `variant` of a choice
   is one of these constants, such as VARIANT_chol_blk_var3. */
#define VARIANT_CONSTANT(name, driver, operands, function) VARIANT_##driver,
/* clang-format off */
enum {
    CHOL_VARIANTS(VARIANT_CONSTANT, SKIP_VARIANT)
    LU_VARIANTS(VARIANT_CONSTANT, SKIP_VARIANT)
    QR_VARIANTS(VARIANT_CONSTANT, SKIP_VARIANT)
    TALL_QR_VARIANTS(VARIANT_CONSTANT, VARIANT_CONSTANT)
};
/* clang-format on */

/* For a table of functions that those constants index. */
#define VARIANT_FUNCTION(name, driver, operands, function) [VARIANT_##driver] = (function),

/* The built-in defaults, under the context's options. */
flag_choice flag_default_choice(const flag_call *call, FLAG_Method method, FLAG_Obj A);

/* The choice for A: the tuning table's, or else the default. Its strategy and look-ahead are the
   context's until flag_choice_end. */
typedef struct flag_chosen {
    flag_choice choice;
    flag_schedule outer;
} flag_chosen;

flag_chosen flag_choose(const flag_call *call, FLAG_Method method, FLAG_Obj A);
void flag_choice_end(const flag_call *call, const flag_chosen *chosen);

#endif
