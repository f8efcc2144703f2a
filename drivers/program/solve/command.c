/* flag solve */
#include <string.h>

#include "core/command.h"
#include "core/output.h"
#include "matrices/file.h"
#include "system.h"

enum { METHOD, REFINE, MIXED, TOLERANCE, ITERATIONS, PRECONDITIONER, OUTPUT };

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

    System system = system_read(method, manner, a_path, b_path);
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
    Outcome outcome = method == METHOD_CG ? system_solve_by_cg(&system, &settings)
                                          : system_solve(&system, (FLAG_Method)method, manner);
    const Demands demands = {.least_squares = method == FLAG_METHOD_QR ||
                                              FLAG_Obj_length(system.A) != FLAG_Obj_width(system.A),
                             .has_own_b = b_path != NULL,
                             .has_tolerance = option[TOLERANCE] != NULL};
    if (outcome.code == EXIT_DONE)
        outcome = system_check(&system, demands);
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
