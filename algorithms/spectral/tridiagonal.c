#include "tridiagonal.h"

#include "core/operand.h"
#include "core/settings.h"
#include "object/workspace.h"
#include "route.h"
#include "schedule/stage.h"
#include "schedule/submit.h"

static const FLAG_Uplo LOWER = FLAG_LOWER_TRIANGULAR;

static FLAG_Trans turning_to_lower(FLAG_Uplo uplo)
{
    return uplo == LOWER ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
}

/* The lower half of a band, in workspace that is a band itself or is dense. */
static FLAG_Obj copy_band(flag_job *job, flag_band a, bool as_dense)
{
    flag_call *call = flag_call_of(job);
    a.ku = 0;
    const FLAG_Obj W = as_dense ? flag_job_matrix(job, a.whole.m, a.whole.n)
                                : flag_workspace_add(&job->work, flag_band_workspace_like(call, a));
    flag_band_copy(call, a, flag_band_matrix(call, "workspace", W));
    return W;
}

/* What the stages work on if they cannot have A, in its lower triangle. */
static FLAG_Obj working_copy(flag_job *job, FLAG_Uplo uplo, FLAG_Obj A, bool has_vectors)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Trans trans = turning_to_lower(uplo);
    const flag_band a = flag_band_op_of(trans, flag_band_matrix(call, "A", A));
    if (FLAG_Obj_is_band(A))
        return copy_band(job, a, flag_is_too_wide(call, a.whole.n, a.kl, has_vectors));

    /* The members of a batch are copied faster as wholes. */
    return flag_job_copy(job, trans, A, FLAG_Obj_is_batch(A) ? REGION_ALL : REGION_LOWER);
}

static flag_scale scale_lower(flag_job *job, FLAG_Obj F)
{
    flag_call *call = flag_call_of(job);
    flag_band f = flag_band_matrix(call, "A", F);
    f.ku = 0;
    if (flag_type_is_complex(f.whole.type))
        flag_submit(call, (flag_op){.kind = OP_REAL_PART, .c = flag_diagonal(f.whole)});
    return flag_scale_into_range(job, f);
}

static void reduce_dense(flag_job *job, flag_tridiagonal_form *form, bool has_vectors)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(form->F);
    form->k = flag_stage_bandwidth(call, OP_HEVD, n, n, has_vectors);
    form->has_first_stage = true;
    form->has_chase = form->k > 0;
    form->t = flag_job_matrix(job, flag_max(n - flag_max(form->k, 1), 0), 1);
    FLAG_STAGE (call, form->has_chase ? "to band" : "to tridiagonal") {
        if (form->has_chase) {
            FLAG_Hermitian_to_band(LOWER, form->F, form->k, form->t);
        } else {
            FLAG_Tridiag(LOWER, form->F, form->t);
            FLAG_Tridiag_extract(LOWER, form->F, form->d, form->e);
        }
    }
}

/* A real band with one diagonal on each side is there already. Vectors come back fastest from a
   band of the usual width, so a narrower one counts as that. */
static void take_band(const flag_call *call, flag_tridiagonal_form *form, bool has_vectors)
{
    form->k = FLAG_Obj_lower_width(form->F);
    form->has_chase = form->k != 1 || FLAG_Obj_is_complex(form->F);
    if (!form->has_chase) {
        FLAG_Copy(FLAG_Obj_diagonal(form->F, 0), form->d);
        FLAG_Copy(FLAG_Obj_diagonal(form->F, -1), form->e);
    } else if (has_vectors && form->k > 0) {
        form->k = flag_max(form->k, flag_advise(call).stage_bandwidth);
    }
}

/* A dense copy of A has room for the reflectors in its upper triangle. */
static void chase(flag_job *job, flag_tridiagonal_form *form, bool has_vectors, bool has_room)
{
    const FLAG_Dim n = FLAG_Obj_width(form->F);
    if (has_vectors)
        form->H = has_room ? FLAG_Obj_transposed(form->F) : flag_job_matrix(job, n, n);
    FLAG_STAGE (flag_call_of(job), "chase")
        FLAG_Band_tridiag(LOWER, form->F, form->k, form->d, form->e, has_vectors ? &form->H : NULL);
}

flag_tridiagonal_form flag_to_tridiagonal(flag_job *job, FLAG_Uplo uplo, FLAG_Obj A,
                                          bool may_overwrite, bool has_vectors)
{
    flag_call *call = flag_call_of(job);
    const FLAG_Dim n = FLAG_Obj_width(A);
    flag_tridiagonal_form form = {.d = flag_job_reals(job, n, 1)};
    form.e = flag_job_reals(job, n - 1, 1);
    const bool is_in_place = may_overwrite && uplo == LOWER && !FLAG_Obj_is_band(A) &&
                             flag_suits_stages(flag_resolve(call, "A", A));
    FLAG_STAGE (call, "scale") {
        form.F = is_in_place ? flag_reset_origin(A) : working_copy(job, uplo, A, has_vectors);
        form.scale = scale_lower(job, form.F);
    }
    if (!flag_ok(call))
        return form;
    if (FLAG_Obj_is_band(form.F))
        take_band(call, &form, has_vectors);
    else
        reduce_dense(job, &form, has_vectors);
    if (form.has_chase)
        chase(job, &form, has_vectors, form.has_first_stage && !is_in_place);
    return form;
}

void flag_back_from_tridiagonal(flag_job *job, const flag_tridiagonal_form *form, FLAG_Obj Z)
{
    flag_call *call = flag_call_of(job);
    if (form->has_chase && form->k > 0)
        FLAG_STAGE (call, "back from the chase")
            FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, form->H, form->k, Z);
    if (form->has_first_stage)
        FLAG_STAGE (call, "back to the matrix") {
            if (form->has_chase)
                FLAG_Hermitian_to_band_apply_Q(FLAG_LEFT, LOWER, FLAG_NO_TRANSPOSE, form->F,
                                               form->k, form->t, Z);
            else
                FLAG_Tridiag_apply_Q(FLAG_LEFT, LOWER, FLAG_NO_TRANSPOSE, form->F, form->t, Z);
        }
}
