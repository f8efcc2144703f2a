/* flag solve */
#include <flag.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/command.h"
#include "core/output.h"
#include "matrices/file.h"
#include "measure/matrix.h"
#include "measure/residual.h"
#include "measure/symmetry.h"
#include "solve_cg.h"
#include "solve_singular.h"

enum { METHOD, REFINE, MIXED, TOLERANCE, ITERATIONS, PRECONDITIONER, OUTPUT };

/* Beside those of FLAG_Solve. */
enum { METHOD_CG = -1 };

/* How a method with factors gets its accuracy. */
typedef enum Manner { PLAIN, REFINED, IN_MIXED_PRECISION } Manner;

typedef struct System {
    const char *path; /* of A */
    FLAG_Obj A, B, X;
    bool is_vector; /* B, and so X */
    FLAG_Dim rank;  /* of A; min(m, n) unless QR finds less */
    bool is_ill_conditioned;
    double rcond;   /* NaN without an estimate */
    json_t *record; /* each step adds what it finds out */
} System;

typedef struct Outcome {
    const char *status;
    ExitCode code;
} Outcome;

static const Outcome solved = {"ok", EXIT_DONE}, not_hermitian = {"not_hermitian", EXIT_REFUSED},
                     singular = {"singular", EXIT_MATHEMATICS},
                     inaccurate = {"inaccurate", EXIT_MATHEMATICS};

static const char QR_ADVICE[] = "; --method qr finds the least-squares solution of least norm";

static const Choice method_names[] = {{"auto", FLAG_METHOD_AUTO}, {"chol", FLAG_METHOD_CHOL},
                                      {"lu", FLAG_METHOD_LU},     {"ldl", FLAG_METHOD_LDL},
                                      {"qr", FLAG_METHOD_QR},     {"band", FLAG_METHOD_BAND},
                                      {"cg", METHOD_CG},          {0}};

/* ---- Solving. This overwrites X, leaves A and B as they are, and says why it fails. ---- */

static void note(const System *system, const char *key, json_t *value)
{
    json_object_set_new(system->record, key, value);
}

static void note_inertia(const System *system, const FLAG_Report *report)
{
    static const Choice counts[] = {{"positive", FLAG_FIGURE_POSITIVE},
                                    {"negative", FLAG_FIGURE_NEGATIVE},
                                    {"zero", FLAG_FIGURE_ZERO}};
    for (size_t k = 0; k < LENGTH(counts); k++) {
        const double count = FLAG_Report_figure(report, (FLAG_Figure)counts[k].value);
        if (!isnan(count))
            note(system, counts[k].name, json_integer((json_int_t)count));
    }
}

static void note_report(const System *system, const FLAG_Report *report)
{
    const double steps = FLAG_Report_figure(report, FLAG_FIGURE_STEPS);
    const double fell_back = FLAG_Report_figure(report, FLAG_FIGURE_FELL_BACK);
    if (FLAG_Report_method(report) != FLAG_METHOD_AUTO)
        note(system, "method", json_string(choice_name(FLAG_Report_method(report), method_names)));
    note(system, "rcond", report_number(FLAG_Report_figure(report, FLAG_FIGURE_RCOND)));
    note_inertia(system, report);
    if (!isnan(fell_back))
        note(system, "fell_back", json_boolean(fell_back == 1));
    if (isnan(steps))
        return;
    note(system, "iterations", json_integer((json_int_t)steps));
    note(system, "backward_error",
         report_number(FLAG_Report_figure(report, FLAG_FIGURE_BACKWARD_ERROR)));
}

static Outcome fail_at_column(const System *system, const char *status, const char *words,
                              const char *advice)
{
    say("%s is %s at column %lld%s", system->path, words, (long long)FLAG_Status_index(), advice);
    note(system, "column", json_integer(FLAG_Status_index()));
    return (Outcome){status, EXIT_MATHEMATICS};
}

/* The QR of a band finds that rank is lost, but not where. */
static bool band_has_lost_rank(const System *system)
{
    return FLAG_Obj_is_band(system->A) && system->rcond < 10 * DBL_EPSILON;
}

static Outcome fail_for_rank(const System *system)
{
    say("%s has lost rank, or has columns of very different sizes: as a band its rcond is %.2g; "
        "--method qr makes it dense, and finds the least-squares solution of least norm",
        system->path, system->rcond);
    return singular;
}

/* Returns whether rank was lost. */
static bool note_rank(System *system, const FLAG_Report *report)
{
    const double rank = FLAG_Report_figure(report, FLAG_FIGURE_RANK);
    if (isnan(rank))
        return false;
    const FLAG_Dim full = FLAG_Obj_min_dim(system->A);
    system->rank = (FLAG_Dim)rank;
    note(system, "rank", json_integer(system->rank));
    if (system->rank == full)
        return false;
    warning("%s has rank %lld, not %lld; of the many solutions, this one has the least norm",
            system->path, (long long)system->rank, (long long)full);
    note(system, "warning", json_string("rank_deficient"));
    return true;
}

/* What the kept status of FLAG_Solve means for the user. */
static Outcome explain(System *system, FLAG_Error error)
{
    if (error == FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        return fail_at_column(system, "not_positive_definite", "not positive definite", "");
    if (error == FLAG_ERROR_SINGULAR && FLAG_Status_index() > 0)
        return fail_at_column(system, "singular", "singular", QR_ADVICE);
    if (error == FLAG_ERROR_SINGULAR && band_has_lost_rank(system))
        return fail_for_rank(system);
    system->is_ill_conditioned = error == FLAG_WARNING_ILL_CONDITIONED;
    if (error == FLAG_SUCCESS || system->is_ill_conditioned)
        return solved;
    if (error != FLAG_ERROR_ARGUMENT && !is_numerical(error))
        require(error);
    say("%s: %s", system->path, FLAG_Status_message());
    return error == FLAG_ERROR_ARGUMENT ? not_hermitian : inaccurate;
}

static Outcome solve_by(System *system, FLAG_Method method, Manner manner)
{
    const FLAG_Dim m = FLAG_Obj_length(system->A), n = FLAG_Obj_width(system->A);
    const bool mixed = manner == IN_MIXED_PRECISION;
    const bool by_ldl = method == FLAG_METHOD_LDL;
    if (m != n && (mixed || by_ldl || method == FLAG_METHOD_CHOL || method == FLAG_METHOD_LU)) {
        say("%s is %lld x %lld, but %s a square matrix; use --method qr%s", system->path,
            (long long)m, (long long)n, by_ldl ? "LDL requires" : "Cholesky and LU require",
            mixed ? " without --mixed" : "");
        return (Outcome){"not_square", EXIT_REFUSED};
    }
    if (method == FLAG_METHOD_CHOL && !matrix_is_hermitian(system->A, system->path))
        return not_hermitian;
    if (manner == REFINED && (m != n || method == FLAG_METHOD_QR))
        warning("a solution by QR is not refined");

    FLAG_Report report;
    const FLAG_Refinement refinement = manner == REFINED ? FLAG_REFINE : FLAG_NO_REFINE;
    const FLAG_Error error =
        mixed ? FLAG_Solve_mixed(method, system->A, system->B, system->X, &report)
              : FLAG_Solve(method, refinement, system->A, system->B, system->X, &report);
    system->rcond = FLAG_Report_figure(&report, FLAG_FIGURE_RCOND);
    const Outcome outcome = note_rank(system, &report) ? solved : explain(system, error);
    FLAG_Status_clear();
    note_report(system, &report);
    return outcome;
}

static Outcome solve_by_cg(const System *system, const CgSettings *settings)
{
    if (FLAG_Obj_length(system->A) != FLAG_Obj_width(system->A)) {
        say("%s is %lld x %lld, but conjugate gradients require a square matrix; use --method qr",
            system->path, (long long)FLAG_Obj_length(system->A),
            (long long)FLAG_Obj_width(system->A));
        return (Outcome){"not_square", EXIT_REFUSED};
    }
    if (!matrix_is_hermitian(system->A, system->path))
        return not_hermitian;
    const CgResult result = cg_solve(settings, system->path, system->A, system->B, system->X);
    note(system, "iterations", json_integer(result.iterations));
    note(system, "relative_residual", report_number(result.residual));
    return result.failure ? (Outcome){result.failure, EXIT_MATHEMATICS} : solved;
}

/* ---- The system ---- */

static FLAG_Obj row_sums(FLAG_Obj A, const char *path)
{
    FLAG_Obj ones = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_width(A), 1);
    const FLAG_Obj b = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_length(A), 1);
    require(FLAG_Set(FLAG_ONE, ones));
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_ONE, A, ones, FLAG_ZERO, b);
    require(FLAG_Obj_free(&ones));
    if (!isfinite(matrix_measure(FLAG_Max_abs_value, b)))
        refuse("%s times a vector of ones overflows; give a right-hand side", path);
    return b;
}

/* Mixed precision gets a dense matrix, as do the methods that have a dense algorithm's name. */
static FLAG_Obj read_for(int method, Manner manner, const char *path)
{
    if (manner == IN_MIXED_PRECISION)
        return matrix_read_by(FLAG_Obj_read, path);
    return matrix_read_by(method == METHOD_CG          ? FLAG_Obj_read_smallest
                          : method == FLAG_METHOD_AUTO ? FLAG_Obj_read_compact
                          : method == FLAG_METHOD_BAND ? FLAG_Obj_read_band
                                                       : FLAG_Obj_read,
                          path);
}

/* The elements of the factors, at least. Those of mixed precision count half. */
static double size_of_factors(FLAG_Obj A, int method, Manner manner)
{
    const Shape shape = matrix_shape(A);
    if (method == METHOD_CG)
        return 0;
    if (FLAG_Obj_is_band(A))
        return (double)(shape.kl + shape.ku + 1) * (double)FLAG_Obj_min_dim(A);
    return (double)FLAG_Obj_min_dim(A) * (double)shape.n / (manner == IN_MIXED_PRECISION ? 2 : 1);
}

/* Before any pass over A. Beside the factors there are X and the residuals. */
static void check_room(const System *system, int method, Manner manner, FLAG_Dim sides)
{
    const Shape shape = matrix_shape(system->A);
    const double elements = size_of_factors(system->A, method, manner) +
                            ((double)shape.m + (double)shape.n) * (double)sides;
    const double needed = elements * (double)FLAG_Obj_datatype_size(FLAG_Obj_datatype(system->A));
    size_t free_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, NULL));
    if (needed > (double)free_bytes)
        refuse(
            "%s: solving with a %lld x %lld matrix needs %.0f more bytes of memory, and %zu bytes "
            "are free",
            system->path, (long long)shape.m, (long long)shape.n, needed, free_bytes);
}

static System read_system(int method, Manner manner, const char *a_path, const char *b_path)
{
    System system = {
        .path = a_path, .A = read_for(method, manner, a_path), .is_vector = true, .rcond = NAN};
    if (b_path)
        system.B = matrix_read_rows(b_path, FLAG_Obj_length(system.A), &system.is_vector);
    if (b_path && FLAG_Obj_length(system.B) != FLAG_Obj_length(system.A))
        refuse("%s has %lld rows, but %s has %lld", a_path, (long long)FLAG_Obj_length(system.A),
               b_path, (long long)FLAG_Obj_length(system.B));
    check_room(&system, method, manner, b_path ? FLAG_Obj_width(system.B) : 1);
    if (!b_path)
        system.B = row_sums(system.A, a_path);
    if (FLAG_Obj_is_complex(system.A) || FLAG_Obj_is_complex(system.B)) {
        matrix_make_complex(&system.A, a_path);
        matrix_make_complex(&system.B, b_path);
    }
    system.rank = FLAG_Obj_min_dim(system.A);
    system.X = matrix_create(FLAG_Obj_datatype(system.A), FLAG_Obj_width(system.A),
                             FLAG_Obj_width(system.B));
    return system;
}

/* ---- Checking ---- */

/* What the user has asked for. */
typedef struct Demands {
    bool least_squares; /* will do */
    bool has_own_b;     /* the default lies in the range of A */
    bool has_tolerance; /* which takes the place of the check */
} Demands;

static Outcome fail_for_no_solution(const System *system)
{
    say("%s is singular to working precision, and the system has no solution%s", system->path,
        QR_ADVICE);
    return singular;
}

/* With a margin, since the estimate may be too large. */
static bool may_be_singular(const System *system)
{
    return system->rcond < 100 * (double)FLAG_Obj_length(system->A) * DBL_EPSILON;
}

/* R starts as B. With a rank for each row, any B has an exact solution. */
static Outcome judge(const System *system, Demands demands, FLAG_Obj R)
{
    const bool has_lost_rank = system->rank < FLAG_Obj_length(system->A);
    const double residual = has_lost_rank && demands.least_squares
                                ? residual_of_least_squares(system->A, system->X, R)
                                : residual_of_solution(system->A, system->X, R);
    note(system, "residual", report_number(residual));
    note(system, "residual_norm", report_number(matrix_measure(FLAG_Norm_frob, R)));
    if (!demands.has_tolerance && !residual_passes(residual)) {
        if (has_lost_rank && !demands.least_squares)
            return fail_for_no_solution(system);
        say("the solution fails its check, with a scaled residual of %g; it may lie outside the "
            "range of double precision",
            residual);
        return inaccurate;
    }
    if (may_be_singular(system) && !demands.least_squares && demands.has_own_b &&
        has_no_solution(system->A, system->B, system->X, R))
        return fail_for_no_solution(system);
    return solved;
}

static Outcome check_solution(const System *system, Demands demands)
{
    FLAG_Obj R;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, system->B, &R));
    const Outcome outcome = judge(system, demands, R);
    require(FLAG_Obj_free(&R));
    if (outcome.code == EXIT_DONE && system->is_ill_conditioned) {
        warning("%s is singular to working precision, with rcond %.2g; the solution may have "
                "no correct digit",
                system->path, system->rcond);
        note(system, "warning", json_string("ill_conditioned"));
    }
    return outcome;
}

/* ---- The command ---- */

static Manner manner_of(const char *const *option, int method)
{
    if (method == METHOD_CG && option[REFINE])
        refuse("--refine needs factors; for --method cg, give a smaller --tolerance");
    if (!option[MIXED])
        return option[REFINE] ? REFINED : PLAIN;
    if (method != FLAG_METHOD_AUTO && method != FLAG_METHOD_CHOL && method != FLAG_METHOD_LU)
        refuse("--mixed is for --method auto, chol or lu");
    if (option[REFINE])
        refuse("--mixed always refines; leave --refine out");
    return IN_MIXED_PRECISION;
}

static ExitCode solve(const Arguments *arguments)
{
    const char *a_path = arguments->operand[0];
    const char *b_path = arguments->operands > 1 ? arguments->operand[1] : NULL;
    const char *output = arguments->option[OUTPUT], *asked = arguments->option[METHOD];
    const bool piped = output_is_piped(output, arguments->format);
    const int method = choice_value("--method", asked ? asked : "auto", method_names);
    const char *const *option = arguments->option;
    if (method != METHOD_CG && (option[TOLERANCE] || option[ITERATIONS] || option[PRECONDITIONER]))
        refuse("--tolerance, --iterations and --preconditioner are for --method cg");
    const Manner manner = manner_of(option, method);
    const CgSettings settings =
        cg_parse(option[TOLERANCE], option[ITERATIONS], option[PRECONDITIONER]);
    if (b_path && strcmp(a_path, "-") == 0 && strcmp(b_path, "-") == 0)
        refuse("only one of A and B can come from standard input");
    if (output && !piped)
        output_check("-o", output, a_path);
    command_start(arguments, true);

    System system = read_system(method, manner, a_path, b_path);
    /* clang-format off */
    system.record = json_pack("{sn ss sI sI sI sn sn sn sn}",
        "status",
        "method", choice_name(method, method_names),
        "m",      (json_int_t)FLAG_Obj_length(system.A),
        "n",      (json_int_t)FLAG_Obj_width(system.A),
        "nrhs",   (json_int_t)FLAG_Obj_width(system.B),
        "residual",
        "residual_norm",
        "rcond",
        "warning");
    /* clang-format on */
    if (FLAG_Obj_is_band(system.A)) {
        note(&system, "kl", json_integer(FLAG_Obj_lower_width(system.A)));
        note(&system, "ku", json_integer(FLAG_Obj_upper_width(system.A)));
    }
    if (FLAG_Obj_is_sparse(system.A))
        note(&system, "nonzeros", json_integer(FLAG_Sparse_nonzeros(system.A)));

    progress("solving");
    Outcome outcome = method == METHOD_CG ? solve_by_cg(&system, &settings)
                                          : solve_by(&system, (FLAG_Method)method, manner);
    const Demands demands = {.least_squares = method == FLAG_METHOD_QR ||
                                              FLAG_Obj_length(system.A) != FLAG_Obj_width(system.A),
                             .has_own_b = b_path != NULL,
                             .has_tolerance = option[TOLERANCE] != NULL};
    if (outcome.code == EXIT_DONE)
        outcome = check_solution(&system, demands);
    if (outcome.code == EXIT_DONE && output) {
        progress_clear();
        matrix_write(output, system.X, system.is_vector);
    }

    note(&system, "status", json_string(outcome.status));
    if (piped)
        json_decref(system.record);
    else
        report_record(arguments->format, system.record);
    require(FLAG_Obj_free(&system.A));
    require(FLAG_Obj_free(&system.B));
    require(FLAG_Obj_free(&system.X));
    return outcome.code;
}

const Command solve_command = {
    .name = "solve",
    .operands = "A.mtx [B.mtx]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "solve A X = B, or least squares, from files",
    .details =
        "Solves A X = B, estimates the condition of A and checks the residual. For a square A,\n"
        "auto tries Cholesky if A is symmetric or Hermitian, and otherwise or after that LU.\n"
        "Any other A goes to QR, which finds its rank and the least-squares X of least norm.\n"
        "band does the same within the band of A, and auto takes it for a narrow band, unless\n"
        "that is a Matrix Market array. cg is conjugate gradients, for a positive definite A.\n"
        "ldl is for a symmetric or Hermitian A that may be indefinite, and reports its inertia.\n"
        "B defaults to A times a vector of ones. A vector may be a column or a "
        "row.\n" MATRIX_FILES_HELP,
    .examples = "  flag solve A.mtx\n"
                "  flag solve A.mtx.gz B.mtx -o X.mtx --json\n"
                "  flag solve A.npy b.csv -o x.npy\n"
                "  flag solve A.mtx --method lu --refine\n"
                "  flag solve kkt.mtx --method ldl\n"
                "  flag solve A.mtx --mixed\n"
                "  flag solve A.mtx --method band\n"
                "  flag solve A.mtx --method cg --tolerance 1e-8\n"
                "  flag solve singular.mtx B.mtx --method qr\n"
                "  flag solve - B.mtx -o - < A.mtx",
    .options =
        {
            [METHOD] = {"method", 0, "NAME", "auto, chol, lu, ldl, qr, band or cg (auto)"},
            [REFINE] = {"refine", 0, NULL, "improve the solution by iterative refinement"},
            [MIXED] = {"mixed", 0, NULL, "factor in low precision, and refine to double accuracy"},
            [TOLERANCE] = {"tolerance", 0, "T",
                           "cg: for |b - A x| / |b| (as accurate as a factorization)"},
            [ITERATIONS] = {"iterations", 0, "COUNT",
                            "cg: the most for each column of B (100 + 10 n)"},
            [PRECONDITIONER] = {"preconditioner", 0, "NAME", "cg: jacobi or none (jacobi)"},
            [OUTPUT] = {"output", 'o', "X.mtx", "write the solution here; - is standard output"},
        },
    .main = solve,
};
