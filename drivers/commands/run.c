/* flag run: every combination of the chosen types, sizes, triangles, variants, strategies and
   block sizes, timed and checked. */
#include <string.h>

#include "command.h"
#include "matrix.h"
#include "timing.h"

enum { VARIANT, UNBLOCKED, DIAG, KERNELS, TYPE, UPLO, N, M, NB, INPUT, TRANSFERS, PEER };

/* Stands for `default_variant` in a list of places in `variants`. */
enum { DEFAULT = -1 };

static const Choice kernel_names[] = {{"auto", FLAG_KERNELS_AUTO},
                                      {"cublas", FLAG_KERNELS_CUBLAS},
                                      {"own", FLAG_KERNELS_OWN},
                                      {"portable", FLAG_KERNELS_PORTABLE},
                                      {0}};

typedef struct Sweep {
    const Operation *operation;
    List variants, strategies, types, uplos, rows, columns, block_sizes;
    bool unblocked, transfers, peer;
    Report report;
    bool all_passed;
} Sweep;

/* ---- Options ---- */

static bool is_named(const Variant *variant, const char *item, VariantKind kind)
{
    const char *number = strstr(variant->name, "_var");
    return strcmp(item, variant->name) == 0 || strcmp(item, variant->driver) == 0 ||
           (variant->kind == kind && strcmp(item, "all") == 0) ||
           (variant->kind == kind && number && strcmp(item, number + strlen("_var")) == 0);
}

static void parse_variant(List *list, const char *option, const char *item, const void *context)
{
    const Sweep *sweep = context;
    const int before = list->count;
    if (strcmp(item, default_variant.name) == 0)
        list_append(list, option, DEFAULT);
    for (int k = 0; variants[k].name; k++)
        if (operation_has(sweep->operation, &variants[k]) &&
            is_named(&variants[k], item, sweep->unblocked ? VARIANT_unb : VARIANT_blk))
            list_append(list, option, k);
    if (list->count == before)
        refuse("%s: %s has no variant '%s'; see 'flag list %s'", option, sweep->operation->name,
               item, sweep->operation->name);
}

static const char *given_or(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

/* Without -m, the list of rows is empty and matrices are square. */
static void parse_sizes(Sweep *sweep, const char *const *option)
{
    const bool gpu = FLAG_Get_backend() == FLAG_BACKEND_CUDA;
    if (option[INPUT] && (option[N] || option[M]))
        refuse("--input gives the size, so leave out -n and -m");
    if (option[M] && option[N] && sweep->operation->square && strcmp(option[M], option[N]) != 0)
        refuse("%s takes square matrices, so give -n alone", sweep->operation->name);

    if (option[M] && !option[N])
        sweep->columns = list_of_numbers("-m", option[M], 0);
    else
        sweep->columns = list_of_numbers("-n", given_or(option[N], gpu ? "4096" : "1024"), 0);
    if (option[M] && option[N] && !sweep->operation->square)
        sweep->rows = list_of_numbers("-m", option[M], 0);
    sweep->block_sizes = list_of_numbers("--nb", given_or(option[NB], gpu ? "256" : "128"), 1);
}

static void parse_options(Sweep *sweep, const char *const *option)
{
    sweep->unblocked = option[UNBLOCKED];
    sweep->transfers = option[TRANSFERS];
    sweep->peer = option[PEER];
    sweep->variants =
        list_parse("--variant", given_or(option[VARIANT], sweep->unblocked ? "all" : "all,default"),
                   parse_variant, sweep);
    sweep->strategies = list_of_choices("--diag", given_or(option[DIAG], "all"), strategy_names);
    sweep->types = list_of_choices("--type", given_or(option[TYPE], "d"), type_names);
    sweep->uplos = list_of_choices("--uplo", given_or(option[UPLO], "lower"), uplo_names);
    parse_sizes(sweep, option);
    require(FLAG_Set_kernels(
        (FLAG_Kernels)choice_value("--kernels", given_or(option[KERNELS], "auto"), kernel_names)));
}

/* ---- Rows ---- */

static void add_row(Sweep *sweep, Contender *contender)
{
    contender->transfers = sweep->transfers;
    json_t *row = timing_row(contender);
    sweep->all_passed &= timing_passed(row);
    report_add(&sweep->report, row);
}

static void run_variant(Sweep *sweep, Problem *problem, const Variant *variant)
{
    const int block_sizes = variant->kind == VARIANT_blk ? sweep->block_sizes.count : 1;
    Contender contender = contender_of_variant(sweep->operation, problem, variant);
    for (int s = 0; s < sweep->strategies.count; s++) {
        require(FLAG_Set_strategy((FLAG_Strategy)sweep->strategies.value[s]));
        for (int b = 0; b < block_sizes; b++) {
            problem->nb = sweep->block_sizes.value[b];
            add_row(sweep, &contender);
        }
    }
}

static void run_peer(Sweep *sweep, const Problem *problem)
{
    progress("finding the peer's best form");
    Contender contender = contender_of_peer(sweep->operation, problem);
    add_row(sweep, &contender);
    if (sweep->report.format == FORMAT_TEXT)
        say("the peer is %s", contender.name);
    contender_close(&contender);
}

/* Frees the problem. */
static void run_problem(Sweep *sweep, Problem problem)
{
    for (int u = 0; u < sweep->uplos.count; u++) {
        problem.uplo = (FLAG_Uplo)sweep->uplos.value[u];
        for (int v = 0; v < sweep->variants.count; v++) {
            const FLAG_Dim place = sweep->variants.value[v];
            run_variant(sweep, &problem, place == DEFAULT ? &default_variant : &variants[place]);
        }
        if (sweep->peer)
            run_peer(sweep, &problem);
    }
    problem_free(&problem);
}

static void run_random_inputs(Sweep *sweep, FLAG_Datatype type)
{
    for (int c = 0; c < sweep->columns.count; c++) {
        for (int r = 0; r == 0 || r < sweep->rows.count; r++) {
            const FLAG_Dim n = sweep->columns.value[c];
            const FLAG_Dim m = sweep->rows.count ? sweep->rows.value[r] : n;
            run_problem(sweep, problem_create_random(sweep->operation, type, m, n));
        }
    }
}

static void run_file(Sweep *sweep, const char *path, bool own_type)
{
    FLAG_Obj A = matrix_read(path);
    if (sweep->operation->square && FLAG_Obj_length(A) != FLAG_Obj_width(A))
        refuse("%s is %lld x %lld, but %s takes square matrices", path,
               (long long)FLAG_Obj_length(A), (long long)FLAG_Obj_width(A), sweep->operation->name);
    if (!sweep->operation->accepts(A, path))
        refuse("%s does not apply to %s", sweep->operation->name, path);

    if (own_type) {
        run_problem(sweep, problem_create(A));
        return;
    }
    for (int t = 0; t < sweep->types.count; t++) {
        const FLAG_Datatype type = (FLAG_Datatype)sweep->types.value[t];
        run_problem(sweep, problem_create(matrix_convert(A, type, path)));
    }
    require(FLAG_Obj_free(&A));
}

static ExitCode run(const Arguments *arguments)
{
    Sweep sweep = {.operation = operation_find(arguments->operand[0]), .all_passed = true};
    command_start(arguments, true);
    parse_options(&sweep, arguments->option);

    sweep.report = report_open(arguments->format, timing_columns);
    if (arguments->option[INPUT])
        run_file(&sweep, arguments->option[INPUT], !arguments->option[TYPE]);
    else
        for (int t = 0; t < sweep.types.count; t++)
            run_random_inputs(&sweep, (FLAG_Datatype)sweep.types.value[t]);
    report_close(&sweep.report);
    return sweep.all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command run_command = {
    .name = "run",
    .operands = "OP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "time and check the variants of an operation",
    .details = "Runs the variants of an operation, such as chol, in every combination of the\n"
               "options. Prints the time, the speed and the scaled residual, which passes below\n"
               "30. A LIST has commas. SIZES is a list of numbers and ranges FROM:TO:STEP.",
    .examples = "  flag run chol\n"
                "  flag run chol --variant 1,3 --diag imp1,imp2 -n 512:2048:512 --csv\n"
                "  flag run chol --variant default --diag device --type s,z --peer\n"
                "  flag run chol --input A.mtx --nb 64,128",
    .options =
        {
            [VARIANT] = {"variant", 0, "LIST", "numbers, names, all or default (all,default)"},
            [UNBLOCKED] = {"unblocked", 0, NULL, "numbers and 'all' mean the unblocked variants"},
            [DIAG] = {"diag", 0, "LIST", "diagonal-block strategies: imp1, imp2, device (all)"},
            [KERNELS] = {"kernels", 0, "NAME", "for TRSM and SYRK: auto, cublas, own or portable"},
            [TYPE] = {"type", 0, "LIST", "s, d, c, z (d, or the type of the input)"},
            [UPLO] = {"uplo", 0, "LIST", "lower, upper (lower)"},
            [N] = {NULL, 'n', "SIZES", "columns (4096 on a GPU, 1024 on the host)"},
            [M] = {NULL, 'm', "SIZES", "rows (as many as columns)"},
            [NB] = {"nb", 0, "SIZES", "block sizes (256 on a GPU, 128 on the host)"},
            [INPUT] = {"input", 0, "A.mtx", "use this matrix, not a random one"},
            [TRANSFERS] = {"transfers", 0, NULL, "time the way from host memory and back too"},
            [PEER] = {"peer", 0, NULL, "add a row for cuSOLVER, or for LAPACK on the host"},
        },
    .has_rows = true,
    .main = run,
};
