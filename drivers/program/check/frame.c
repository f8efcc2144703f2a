#include "frame.h"

#include <math.h>
#include <stdlib.h>

#include "measure/band.h"
#include "measure/matrix.h"

/* All that the factors of a band may reach. */
static FLAG_Obj with_fill(const Case *where, FLAG_Obj A)
{
    return FLAG_Obj_as_band(A, where->shape.kl, case_right(where));
}

/* As the variant sees it. Only square operands are turned. */
static FLAG_Obj as_seen(FLAG_Obj frame, int k, const Case *where)
{
    return where->upper && operand_follows_uplo(&where->operation->operands[k])
               ? FLAG_Obj_transposed(frame)
               : frame;
}

static void fill(FLAG_Obj A, bool nans)
{
    if (FLAG_Obj_datatype(A) == FLAG_INT)
        require(FLAG_Set(FLAG_Scalar(nans ? UNWRITTEN_PIVOT : 0), A));
    else if (FLAG_Obj_is_band(A) && !nans)
        require(FLAG_Band_random(A));
    else
        require(nans ? FLAG_Set(FLAG_Scalar(NAN), A) : FLAG_Random_matrix(A));
}

/* Copies one triangle, or both if `uplo` is 0. */
static void copy_part(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B)
{
    if (!FLAG_Obj_is_band(A)) {
        require(uplo && FLAG_Obj_datatype(A) != FLAG_INT ? FLAG_Copyr(uplo, A, B)
                                                         : FLAG_Copy(A, B));
        return;
    }
    const FLAG_Dim kl = uplo == FLAG_UPPER_TRIANGULAR ? 0 : FLAG_Obj_lower_width(A);
    const FLAG_Dim ku = uplo == FLAG_LOWER_TRIANGULAR ? 0 : FLAG_Obj_upper_width(A);
    void *elements = matrix_download(FLAG_Obj_as_band(A, kl, ku));
    matrix_set(FLAG_Obj_as_band(B, kl, ku), elements);
    free(elements);
}

FLAG_Obj frame_operand(Problem *problem, int k, const Case *where, Poison poison)
{
    const FLAG_Operand *operand = &problem->operation->operands[k];
    const bool amid_nans = poison.around >> k & 1, packed = operand->band && !amid_nans;
    const Shape shape = operand_shape(problem->operation, k, problem->shape);
    Shape larger = shape;
    larger.m += MARGIN + MARGIN;
    larger.n += MARGIN + MARGIN;
    const FLAG_Obj frame =
        matrix_create_shaped(operand_datatype(operand, problem->type), larger, packed);
    const FLAG_Obj seen = as_seen(frame, k, where);
    FLAG_Obj view = FLAG_Obj_view(seen, MARGIN, MARGIN, shape.m, shape.n);
    problem->operand[k] = view = operand->band ? FLAG_Obj_as_band(view, shape.kl, shape.ku) : view;

    fill(packed ? with_fill(where, frame) : frame, amid_nans);
    if (!operand_is_read(operand)) /* then its input is only room */
        fill(problem->given[k], poison.inside >> k & 1);
    if (packed)
        require(FLAG_Band_copy(problem->given[k], view));
    else
        copy_part(amid_nans || !operand_is_read(operand) ? operand_uplo(operand) : 0,
                  problem->given[k], view);
    return frame;
}

Snapshot snapshot_of(FLAG_Obj A, const Case *where)
{
    Snapshot snapshot = {FLAG_Obj_datatype(A), FLAG_Obj_length(A), .n = FLAG_Obj_width(A)};
    if (!FLAG_Obj_is_band(A)) {
        snapshot.bytes = matrix_download(A);
        return snapshot;
    }
    FLAG_Obj dense = band_expand(with_fill(where, A));
    snapshot.bytes = matrix_download(dense);
    require(FLAG_Obj_free(&dense));
    return snapshot;
}

Snapshot snapshot_of_frame(FLAG_Obj frame, int k, const Case *where)
{
    Snapshot snapshot = snapshot_of(as_seen(frame, k, where), where);
    snapshot.margin = MARGIN;
    snapshot.m -= MARGIN + MARGIN;
    snapshot.n -= MARGIN + MARGIN;
    return snapshot;
}

const void *snapshot_at(const Snapshot *snapshot, FLAG_Dim member, FLAG_Dim i, FLAG_Dim j)
{
    const FLAG_Dim margin = snapshot->margin;
    const FLAG_Dim column = member * (snapshot->n + 2 * margin) + j + margin;
    return snapshot->bytes + (size_t)(column * (snapshot->m + 2 * margin) + i + margin) *
                                 FLAG_Obj_datatype_size(snapshot->type);
}

double complex snapshot_value(const Snapshot *snapshot, FLAG_Dim member, FLAG_Dim i, FLAG_Dim j)
{
    const void *element = snapshot_at(snapshot, member, i, j);
    if (snapshot->type != FLAG_INT)
        return matrix_element(element, snapshot->type, 0);
    const int32_t value = *(const int32_t *)element;
    return value == UNWRITTEN_PIVOT ? NAN : (double)value;
}
