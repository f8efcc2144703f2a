#include "layout.h"

#include "matrix.h"

const Choice layout_names[] = {
    {"packed", LAYOUT_PACKED}, {"rows", LAYOUT_ROWS}, {"interleaved", LAYOUT_INTERLEAVED}, {0}};

static bool has_layout(const FLAG_Operand *operand)
{
    return !operand->band && operand->elements != FLAG_INTEGERS && operand->access != FLAG_WORK;
}

/* An object like A on the given memory. */
static FLAG_Obj attach_like(FLAG_Obj A, Layout layout, FLAG_Obj memory)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), count = FLAG_Obj_member_count(A);
    const Strides strides = layout == LAYOUT_INTERLEAVED ? (Strides){count, m * count, 1}
                            : layout == LAYOUT_ROWS      ? (Strides){n, 1, m * n}
                                                         : (Strides){1, m, m * n};
    return matrix_attach_beside(A, m, n, FLAG_Obj_buffer_at_view(memory), strides);
}

Attached layout_attach(const Problem *problem, Layout layout)
{
    Attached attached = {.problem = *problem};
    for (int k = 0; layout != LAYOUT_USUAL && problem->operation->operands[k].name; k++) {
        const FLAG_Obj A = problem->operand[k];
        const FLAG_Dim size = FLAG_Obj_length(A) * FLAG_Obj_width(A) * FLAG_Obj_member_count(A);
        attached.owns[k] = has_layout(&problem->operation->operands[k]);
        if (attached.owns[k]) {
            attached.memory[k] = matrix_create(FLAG_Obj_datatype(A), size, 1);
            attached.problem.operand[k] = attach_like(A, layout, attached.memory[k]);
        }
    }
    if (attached.owns[0])
        attached.problem.store = attached.problem.A;
    return attached;
}

void layout_detach(Attached *attached)
{
    for (int k = 0; k < FLAG_MAX_OPERANDS; k++) {
        if (attached->owns[k]) {
            require(FLAG_Obj_free(&attached->problem.operand[k]));
            require(FLAG_Obj_free(&attached->memory[k]));
        }
    }
}

static void copy_those(bool (*chosen)(const FLAG_Operand *), const Problem *from, const Problem *to)
{
    const FLAG_Operand *const operands = from->operation->operands;
    for (int k = 0; operands[k].name; k++)
        if (has_layout(&operands[k]) && chosen(&operands[k]))
            require(FLAG_Copy(from->operand[k], to->operand[k]));
}

void layout_copy_inputs(const Problem *from, const Problem *to)
{
    copy_those(operand_is_read, from, to);
}

void layout_copy_results(const Problem *from, const Problem *to)
{
    copy_those(operand_is_result, from, to);
}
