/* flag solve */
#include <string.h>

#include "command.h"
#include "matrix.h"
#include "residual.h"

enum { METHOD, OUTPUT };

typedef struct System {
    const char *path; /* of A */
    FLAG_Obj A, B, X;
    json_t *record; /* a method adds what it finds out */
} System;

typedef struct Outcome {
    const char *status;
    ExitCode code;
} Outcome;

static const Outcome solved = {"ok", EXIT_DONE};

/* ---- Methods. Each overwrites X, leaves A and B as they are, and says why it fails. ---- */

static Outcome solve_by_cholesky(const System *system)
{
    const FLAG_Dim m = FLAG_Obj_length(system->A), n = FLAG_Obj_width(system->A);
    if (m != n) {
        say("%s is %lld x %lld, but Cholesky requires a square matrix", system->path, (long long)m,
            (long long)n);
        return (Outcome){"not_square", EXIT_REFUSED};
    }
    if (!matrix_is_hermitian(system->A, system->path))
        return (Outcome){"not_hermitian", EXIT_REFUSED};

    FLAG_Obj L;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, system->A, &L));
    FLAG_Error error = FLAG_Chol(FLAG_LOWER_TRIANGULAR, L);
    if (!error)
        error = FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, L, system->B, system->X);
    require(FLAG_Obj_free(&L));
    if (!is_numerical(error)) {
        require(error);
        return solved;
    }

    const FLAG_Dim column = FLAG_Status_index();
    FLAG_Status_clear();
    say("%s is not positive definite at column %lld", system->path, (long long)column);
    json_object_set_new(system->record, "column", json_integer(column));
    return (Outcome){"not_positive_definite", EXIT_MATHEMATICS};
}

enum { CHOLESKY };

static Outcome (*const methods[])(const System *system) = {[CHOLESKY] = solve_by_cholesky};
static const Choice method_names[] = {{"chol", CHOLESKY}, {"auto", CHOLESKY}, {0}};

/* ---- The system ---- */

static void make_complex(FLAG_Obj *A, const char *path)
{
    if (FLAG_Obj_is_complex(*A))
        return;
    FLAG_Obj real = *A;
    *A = matrix_convert(real, FLAG_DOUBLE_COMPLEX, path);
    require(FLAG_Obj_free(&real));
}

static FLAG_Obj row_sums(FLAG_Obj A)
{
    FLAG_Obj ones = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_width(A), 1);
    const FLAG_Obj b = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_length(A), 1);
    require(FLAG_Set(FLAG_ONE, ones));
    require(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, ones, FLAG_ZERO, b));
    require(FLAG_Obj_free(&ones));
    return b;
}

static System read_system(const char *a_path, const char *b_path)
{
    System system = {.path = a_path, .A = matrix_read(a_path)};
    system.B = b_path ? matrix_read(b_path) : row_sums(system.A);
    if (FLAG_Obj_length(system.B) != FLAG_Obj_length(system.A))
        refuse("%s has %lld rows, but %s has %lld", a_path, (long long)FLAG_Obj_length(system.A),
               b_path, (long long)FLAG_Obj_length(system.B));
    if (FLAG_Obj_is_complex(system.A) || FLAG_Obj_is_complex(system.B)) {
        make_complex(&system.A, a_path);
        make_complex(&system.B, b_path);
    }
    system.X = matrix_create(FLAG_Obj_datatype(system.A), FLAG_Obj_width(system.A),
                             FLAG_Obj_width(system.B));
    return system;
}

/* Overwrites B. */
static Outcome check_solution(const System *system)
{
    const double residual = residual_of_solution(system->A, system->X, system->B);
    json_object_set_new(system->record, "residual", report_number(residual));
    if (residual_passes(residual))
        return solved;
    say("the solution fails its check, with a scaled residual of %g; it may lie outside the range "
        "of double precision",
        residual);
    return (Outcome){"inaccurate", EXIT_MATHEMATICS};
}

static ExitCode solve(const Arguments *arguments)
{
    const char *a_path = arguments->operand[0];
    const char *b_path = arguments->operands > 1 ? arguments->operand[1] : NULL;
    const char *output = arguments->option[OUTPUT], *asked = arguments->option[METHOD];
    const bool piped = output && strcmp(output, "-") == 0;
    const int method = choice_value("--method", asked ? asked : "auto", method_names);
    if (b_path && strcmp(a_path, "-") == 0 && strcmp(b_path, "-") == 0)
        refuse("only one of A and B can come from standard input");
    if (piped && arguments->format == FORMAT_JSON)
        refuse("-o - and --json both ask for standard output");
    command_start(arguments, true);

    System system = read_system(a_path, b_path);
    /* clang-format off */
    system.record = json_pack("{sn ss sI sI sI sn}",
        "status",
        "method", choice_name(method, method_names),
        "m",      (json_int_t)FLAG_Obj_length(system.A),
        "n",      (json_int_t)FLAG_Obj_width(system.A),
        "nrhs",   (json_int_t)FLAG_Obj_width(system.B),
        "residual");
    /* clang-format on */

    progress("solving");
    Outcome outcome = methods[method](&system);
    if (outcome.code == EXIT_DONE)
        outcome = check_solution(&system);
    if (outcome.code == EXIT_DONE && output) {
        progress_clear();
        require(FLAG_Obj_write(output, system.X));
    }

    json_object_set_new(system.record, "status", json_string(outcome.status));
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
    .summary = "solve A X = B from Matrix Market files",
    .details = "Solves A X = B for a symmetric or Hermitian positive definite A, and checks the\n"
               "residual. B defaults to A times a vector of ones. The files are Matrix Market,\n"
               "plain or gzipped, and - is standard input.",
    .examples = "  flag solve A.mtx\n"
                "  flag solve A.mtx.gz B.mtx -o X.mtx --json\n"
                "  flag solve - B.mtx -o - < A.mtx",
    .options =
        {
            [METHOD] = {"method", 0, "NAME", "auto or chol (auto)"},
            [OUTPUT] = {"output", 'o', "X.mtx", "write the solution here; - is standard output"},
        },
    .main = solve,
};
