/* The public calls on the entries of a tuning table. */
#include "tuning/tuning.h"

#include <string.h>

#include "choice.h"
#include "core/constant.h"
#include "factor/band_factor.h"

static flag_key check_key(flag_call *call, const char *operation, FLAG_Datatype type, int count,
                          const FLAG_Dim *sizes)
{
    flag_key key = {.type = type, .count = count};
    FLAG_CHECK_CONSTANT(call, type, FLAG_FLOAT, FLAG_DOUBLE_COMPLEX);
    if (flag_check_pointer(call, "operation", operation) &&
        !flag_take_name(key.operation, operation))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "operation must be a word of up to %d ASCII characters, without %%",
                       TUNED_NAME_BYTES - 1);
    if (count < 0 || count > MOST_SIZES)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "count is %d; an entry has 0 to %d sizes", count,
                       MOST_SIZES);
    for (int k = 0; k < count && flag_check_pointer(call, "sizes", sizes); k++) {
        key.sizes[k] = sizes[k];
        if (sizes[k] < 0)
            flag_call_fail(call, FLAG_ERROR_ARGUMENT, "sizes[%d] is %lld; the least is 0", k,
                           (long long)sizes[k]);
    }
    return key;
}

static bool is_method(FLAG_Method method)
{
    return method >= FLAG_METHOD_CHOL && method <= FLAG_METHOD_QR;
}

static const char *name_of(FLAG_Method method)
{
    return is_method(method) ? flag_tunable_name(TUNABLE_CHOL + (method - FLAG_METHOD_CHOL)) : NULL;
}

static flag_key check_method(flag_call *call, FLAG_Method method, FLAG_Datatype type, FLAG_Dim m,
                             FLAG_Dim n)
{
    if (FLAG_CHECK_CONSTANT(call, method, FLAG_METHOD_CHOL, FLAG_METHOD_QR) && (m < 0 || n < 0))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "m is %lld and n is %lld; the least is 0",
                       (long long)m, (long long)n);
    return check_key(call, name_of(method), type, 2, (FLAG_Dim[]){m, n});
}

/* ---- Variants ---- */

const char *FLAG_Tuning_variant_for(const char *operation, int k)
{
    const flag_tunable tunable = operation != NULL ? flag_tunable_named(operation) : TUNABLES;
    return tunable < TUNABLES ? flag_variant_name(flag_variant_at(tunable, k)) : NULL;
}

const char *FLAG_Tuning_variant(FLAG_Method method, int k)
{
    return FLAG_Tuning_variant_for(name_of(method), k);
}

/* ---- Setting ---- */

static FLAG_Error set(flag_call *call, flag_key key, const char *variant, FLAG_Dim nb,
                      FLAG_Strategy strategy, bool lookahead)
{
    FLAG_CHECK_CONSTANT(call, strategy, FLAG_STRATEGY_DEVICE, FLAG_STRATEGY_IMP2);
    if (!flag_check_pointer(call, "variant", variant))
        return call->error;

    flag_tuned entry = {key, .nb = nb, .strategy = strategy, .lookahead = lookahead};
    const char *fault = flag_take_name(entry.variant, variant)
                            ? flag_tuned_fault(&entry)
                            : "the variant's name is too long, or no word of ASCII characters";
    if (fault == NULL && entry.nb < 0)
        fault = "the block size nb must not be negative";
    if (fault != NULL)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "%.40s of %.40s with nb = %lld: %s", variant,
                       key.operation, (long long)nb, fault);
    flag_put_tuned(call, entry);
    return call->error;
}

FLAG_Error FLAG_Tuning_set_for(const char *operation, FLAG_Datatype type, int count,
                               const FLAG_Dim *sizes, const char *variant, FLAG_Dim nb,
                               FLAG_Strategy strategy, bool lookahead)
{
    flag_call call = flag_call_begin(__func__);
    const flag_key key = check_key(&call, operation, type, count, sizes);
    return set(&call, key, variant, nb, strategy, lookahead);
}

FLAG_Error FLAG_Tuning_set(FLAG_Method method, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                           const char *variant, FLAG_Dim nb, FLAG_Strategy strategy, bool lookahead)
{
    flag_call call = flag_call_begin(__func__);
    const flag_key key = check_method(&call, method, type, m, n);
    return set(&call, key, variant, nb, strategy, lookahead);
}

/* ---- Getting ---- */

typedef struct answer {
    const char *variant; /* NULL if there is none */
    flag_choice choice;
} answer;

static answer ask_the_choice(flag_call *call, const flag_key *key)
{
    const char *fault = flag_sizes_fault(key);
    if (fault != NULL) {
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "count is %d, but %s", key->count, fault);
        return (answer){0};
    }
    const flag_problem problem = flag_problem_at(key);
    flag_choice choice = flag_choice_for(call, problem);
    if (choice.variant == VARIANT_fused)
        choice = flag_fused_or_loop(call, problem, choice);
    choice.nb = flag_variant_block_size(choice.variant, choice.nb);
    return (answer){flag_variant_name(choice.variant), choice};
}

static answer ask_the_table(flag_call *call, const flag_key *key)
{
    if (strchr(key->operation, '/') == NULL)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "%.40s: " FLAG_UNKNOWN_OPERATION, key->operation);
    bool lookahead = false;
    const flag_tuned *entry = flag_ok(call) ? flag_find_tuned(call, key, &lookahead) : NULL;
    if (entry == NULL)
        return (answer){0};
    return (answer){entry->variant, {NO_VARIANT, entry->nb, entry->strategy, lookahead}};
}

static FLAG_Error get(flag_call *call, flag_key key, const char **variant, FLAG_Dim *nb,
                      FLAG_Strategy *strategy, bool *lookahead)
{
    if (!flag_ok(call))
        return call->error;
    const bool is_flags = flag_tunable_named(key.operation) < TUNABLES;
    const answer found = (is_flags ? ask_the_choice : ask_the_table)(call, &key);
    if (found.variant == NULL)
        return call->error;
    if (variant != NULL)
        *variant = found.variant;
    if (nb != NULL)
        *nb = found.choice.nb;
    if (strategy != NULL)
        *strategy = found.choice.strategy;
    if (lookahead != NULL)
        *lookahead = found.choice.lookahead;
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_Tuning_get_for(const char *operation, FLAG_Datatype type, int count,
                               const FLAG_Dim *sizes, const char **variant, FLAG_Dim *nb,
                               FLAG_Strategy *strategy, bool *lookahead)
{
    flag_call call = flag_call_begin(__func__);
    const flag_key key = check_key(&call, operation, type, count, sizes);
    return get(&call, key, variant, nb, strategy, lookahead);
}

FLAG_Error FLAG_Tuning_get(FLAG_Method method, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                           const char **variant, FLAG_Dim *nb, FLAG_Strategy *strategy,
                           bool *lookahead)
{
    flag_call call = flag_call_begin(__func__);
    const flag_key key = check_method(&call, method, type, m, n);
    return get(&call, key, variant, nb, strategy, lookahead);
}
