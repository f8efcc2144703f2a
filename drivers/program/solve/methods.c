/* Solving by each method, and what its report means for the user. */
#include <float.h>
#include <math.h>

#include "core/report.h"
#include "measure/symmetry.h"
#include "system.h"

const Choice method_names[] = {{"auto", FLAG_METHOD_AUTO}, {"chol", FLAG_METHOD_CHOL},
                               {"lu", FLAG_METHOD_LU},     {"ldl", FLAG_METHOD_LDL},
                               {"qr", FLAG_METHOD_QR},     {"band", FLAG_METHOD_BAND},
                               {"cg", METHOD_CG},          {0}};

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

Outcome system_solve(System *system, FLAG_Method method, Manner manner)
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

Outcome system_solve_by_cg(const System *system, const CgSettings *settings)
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
