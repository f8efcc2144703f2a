#include "naming.h"

#include <string.h>

#include "flame_name.h"

/* For temporaries. */
static const char letters[][2] = {"W", "X", "Y", "Z", "V", "U", "T", "S", "R", "N", "M",
                                  "K", "J", "H", "G", "F", "E", "D", "C", "B", "?"};

/* The first argument in the trace with that label, or else with that name in the headers. */
static const void *find_matrix(const char *name, bool by_label)
{
    const FLAG_Event *event = NULL;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++) {
        for (int j = 0; j < event->argument_count; j++) {
            const FLAG_Argument *argument = FLAG_Trace_argument(event, j);
            const char *own = by_label ? argument->label : argument->name;
            if (own && strcmp(own, name) == 0)
                return argument->matrix;
        }
    }
    return NULL;
}

void naming_start_trace(const Problem *problem)
{
    require(FLAG_Trace_start());
    for (int k = 0; problem->operation->operands[k].name; k++)
        require(FLAG_Trace_label(problem->operation->operands[k].name, problem_view(problem, k)));
}

Naming naming_of(const Problem *problem, int origin)
{
    const Operation *operation = problem->operation;
    Naming naming = {.operands = operation_operand_count(operation),
                     .is_complex =
                         problem->type == FLAG_COMPLEX || problem->type == FLAG_DOUBLE_COMPLEX,
                     .origin = origin,
                     .pivots = find_matrix("p", false),
                     .taus = find_matrix("t", false)};
    for (; naming.count < naming.operands; naming.count++) {
        const FLAG_Operand *operand = &operation->operands[naming.count];
        const FLAG_Obj X = problem_view(problem, naming.count);
        const void *matrix = find_matrix(operand->name, true);
        naming.matrix[naming.count] = (Matrix){
            operand->name,
            {.matrix = matrix ? matrix : operand, .m = FLAG_Obj_length(X), .n = FLAG_Obj_width(X)},
            operand_uplo(operand),
            .is_vector = strcmp(operand->rows, "1") == 0 || strcmp(operand->columns, "1") == 0,
            .is_hidden = matrix ? matrix == naming.pivots || matrix == naming.taus
                                : operation_builtin(operation)->bare};
    }
    if (operation_is_banded(operation)) {
        const Shape shape = problem->shape;
        naming.window = (Window){flame_window(operation->operands), shape.kl,
                                 shape.kl + (operation_is_triangular(operation) ? 0 : shape.ku)};
    }
    return naming;
}

static bool is_taken(const Naming *naming, const char *name)
{
    for (int k = 0; k < naming->count; k++)
        if (strcmp(naming->matrix[k].name, name) == 0)
            return true;
    return naming->window.name && *name == *naming->window.name;
}

/* Matrices beyond the letters share the last one. */
const Matrix *naming_matrix(Naming *naming, const FLAG_Argument *view)
{
    for (int k = 0; k < naming->count; k++)
        if (naming->matrix[k].whole.matrix == view->matrix)
            return &naming->matrix[k];

    const bool is_vector = view->matrix == naming->pivots || view->matrix == naming->taus;
    const char *name = !is_vector ? *letters : view->matrix == naming->pivots ? "p" : "t";
    for (size_t k = 0; k < LENGTH(letters) && is_taken(naming, name); k++)
        name = letters[k];
    naming->count += naming->count < MAX_MATRICES;
    naming->matrix[naming->count - 1] =
        (Matrix){name, *view, .is_vector = is_vector, .is_hidden = is_vector};
    return &naming->matrix[naming->count - 1];
}

Partition naming_partition(Naming *naming, const FLAG_Event *repartitioning)
{
    Partition partition = partition_of(repartitioning, NULL);
    const Matrix *matrix = naming_matrix(naming, &partition.whole);
    partition.stem = matrix->name;
    partition.of_vector = matrix->is_vector;
    partition.triangle = partition.whole.transposed ? 0 : matrix->triangle;

    /* The loops inside a window are on dense blocks. */
    if (partition.rows == partition.columns && repartitioning->open_steps == 0 &&
        view_equals(&partition.whole, &naming->matrix[0].whole))
        partition.window = naming->window;
    return partition;
}

static void name_by_place(Naming *naming, Term *term)
{
    const Matrix *matrix = naming_matrix(naming, term->view);
    const FLAG_Argument view = view_upright(term->view);
    const bool whole = view.row == 0 && view.col == 0 && view_equals(&view, &matrix->whole);
    const long long top = view.row + naming->origin, left = view.col + naming->origin;
    char place[TERM_BYTES / 2] = "";
    if (!whole && view_is_empty(&view))
        snprintf(place, sizeof place, "(%lld x %lld)", (long long)view.m, (long long)view.n);
    else if (!whole)
        snprintf(place, sizeof place, "(%lld:%lld, %lld:%lld)", top, top + view.m - 1, left,
                 left + view.n - 1);
    term->is_row = term->view->m == 1 && term->view->n != 1;
    snprintf(term->name, sizeof term->name, "%s%s%s", matrix->name, place,
             term->view->transposed ? "^T" : "");
}

void naming_term(Naming *naming, Term *term, const Partition *partitions, int count)
{
    int k = 0;
    while (k < count && !partition_name(&partitions[k], term))
        k++;
    if (k == count)
        name_by_place(naming, term);
    if (term->view->diagonal) {
        const Term square = *term;
        snprintf(term->name, sizeof term->name, "diag(%.*s)", TERM_BYTES - 8, square.name);
    }
}

Call naming_call(Naming *naming, FLAG_Dim k, const Partition *partitions, int count)
{
    Call call = notation_call(FLAG_Trace_event(k));
    const FLAG_Event *next = FLAG_Trace_event(k + 1);
    call.is_complex = naming->is_complex;
    call.is_refused = next && next->kind == FLAG_EVENT_ERROR && next->name == call.event->name;
    for (int j = 0; j < call.count; j++)
        naming_term(naming, &call.term[j], partitions, count);
    return call;
}

/* A matrix may be cut in two ways at once. The Cont_with of a companion comes with that of the
   loop, while an inner loop goes on after its own. */
bool naming_is_companion(FLAG_Dim k, const Partition *partitions, int count, int outer)
{
    const FLAG_Event *const event = FLAG_Trace_event(k);
    const Partition partition = partition_of(event, NULL);
    for (const Partition *other = partitions; other < partitions + count; other++)
        if (view_contains(&other->whole, &partition.whole) &&
            (!view_equals(&other->whole, &partition.whole) || event->range ||
             partition_is_alike(other, &partition)))
            return false;
    for (const FLAG_Event *next; (next = FLAG_Trace_event(++k));)
        if ((next->kind == FLAG_EVENT_REPART || next->kind == FLAG_EVENT_CALL) &&
            next->open_steps <= event->open_steps)
            return next->open_steps <= outer;
    return true;
}
