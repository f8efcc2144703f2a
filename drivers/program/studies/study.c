#include "study.h"

#include <stdlib.h>
#include <string.h>

#include "cg_table.h"
#include "core/text.h"
#include "measure/matrix.h"
#include "measure/operation.h"
#include "replacement.h"
#include "run_options.h"
#include "sqp_table.h"
#include "transfer.h"

static json_t *run_transfer(const char *const *option, Format format)
{
    const FLAG_Dim n =
        one_number("-n", given_or(option[N], uses_gpu() ? "2048" : "512"), 2, INT64_MAX);
    List block_sizes = option[NB] ? list_of_numbers("--nb", option[NB], 1) : (List){0};
    for (FLAG_Dim nb = n; !option[NB] && nb >= 1; nb /= 2)
        list_append(&block_sizes, "--nb", nb);
    const int type = choice_value("--type", given_or(option[TYPE], "s"), type_names);
    return transfer_run((FLAG_Datatype)type, n, &block_sizes, format);
}

static json_t *run_replacements(const char *const *option, Format format)
{
    const List ways =
        list_of_choices("--variant", given_or(option[VARIANT], "all"), replacement_variants);
    const List types = list_of_choices("--type", given_or(option[TYPE], "d"), type_names);
    const List n = list_of_numbers("-n", given_or(option[N], problem_default_size()), 1);
    const FLAG_Dim updates =
        one_number("--updates", given_or(option[UPDATES], "256"), 1, INT64_MAX);
    return replacement_run(&types, &n, &ways, updates, format);
}

/* The host has no blocks of threads, so one number of them says all. */
static json_t *run_cg(const char *const *option, Format format)
{
    const char *threads = uses_gpu() ? "1,2,4,8,16,32,64,128,256,512,1024" : "32";
    CgTable table = {.peer = option[PEER]};
    table.types = list_of_choices("--type", given_or(option[TYPE], "d"), type_names);
    table.orders =
        list_of_numbers("-n", given_or(option[N], uses_gpu() ? "2500,10000" : "1000"), 1);
    table.variants = list_of_choices("--variant", given_or(option[VARIANT], "all"), cg_variants);
    table.threads = list_of_numbers("--threads", given_or(option[THREADS], threads), 1);
    for (int k = 0; k < table.threads.count; k++)
        if (table.threads.value[k] > MOST_BLOCK_THREADS)
            refuse("--threads: a block has at most %d", MOST_BLOCK_THREADS);
    if (option[DOT])
        table.dot = (FLAG_CG_dot)choice_value("--dot", option[DOT], cg_dots);
    if ((option[DOT] || option[THREADS]) && strcmp(given_or(option[VARIANT], ""), "default") == 0)
        warning("--dot and --threads have no effect on the default");
    if (table.peer && !uses_gpu())
        refuse("the peer of cg calls cuBLAS, so it needs the cuda backend");
    return cg_table_run(&table, format);
}

static json_t *run_slsqp(const char *const *option, Format format)
{
    SqpRace race = {.breakdown = option[BREAKDOWN]};
    race.orders =
        list_of_numbers("-n", given_or(option[N], uses_gpu() ? "640,1250,1728,2240" : "200"), 2);
    race.variants = list_of_choices("--variant", given_or(option[VARIANT], "all"), sqp_variants);
    if (option[TIMEOUT] && !option[PEER])
        refuse("--timeout is for the peer, so add --peer");
    if (option[PEER])
        race.cap = seconds_parse("--timeout", given_or(option[TIMEOUT], SQP_PEER_SECONDS));

    /* Making the largest problem costs little beside solving it, and refuses one too large. */
    Nonlinear largest = nonlinear_create(list_largest(&race.orders));
    nonlinear_free(&largest);
    return sqp_table_run(&race, format);
}

#define BIT(option) (1U << (option))

const Study studies[] = {
    {"transfer", "the latency and the bandwidth of the bus", NULL,
     BIT(TYPE) | BIT(N) | BIT(NB) | BIT(PLOT), run_transfer},
    {REPLACEMENT_NAME, "B x = b after replacing a column of B", replacement_variants,
     BIT(VARIANT) | BIT(TYPE) | BIT(N) | BIT(UPDATES), run_replacements},
    {"cg", "A x = b by conjugate gradients", cg_variants,
     BIT(VARIANT) | BIT(TYPE) | BIT(N) | BIT(THREADS) | BIT(DOT) | BIT(PEER) | BIT(PLOT), run_cg},
    {SQP_NAME, "the minimum of a nonlinear program", sqp_variants,
     BIT(VARIANT) | BIT(N) | BIT(TIMEOUT) | BIT(PEER) | BIT(BREAKDOWN), run_slsqp},
    {0},
};

const Study *study_find(const char *name)
{
    for (const Study *study = studies; study->name; study++)
        if (strcmp(name, study->name) == 0)
            return study;
    return NULL;
}

static _Noreturn void refuse_options(const Study *study, const Command *command)
{
    Text names = {0};
    for (int k = 0; k < OPTIONS; k++) {
        const Option *option = &command->options[k];
        const char *joint = names.length == 0 ? "" : study->options >> k > 1 ? ", " : " and ";
        if (study->options & BIT(k) && option->name)
            text_print(&names, "%s--%s", joint, option->name);
        else if (study->options & BIT(k))
            text_print(&names, "%s-%c", joint, option->letter);
    }
    refuse("flag run %s takes only %s", study->name, names.bytes);
}

json_t *study_run(const Study *study, const Command *command, const Arguments *arguments)
{
    for (int k = 0; k < OPTIONS; k++)
        if (arguments->option[k] && !(study->options & BIT(k)))
            refuse_options(study, command);
    command_start(arguments, true);
    return study->run(arguments->option, arguments->format);
}
