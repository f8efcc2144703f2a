/* cuSOLVER's SVD: by the polar decomposition, by QR iteration, and by Jacobi's method. The routines
   differ in the shapes of their factors, so they leave those in matrices of the peer's, from where
   they move outside the time. gesvdaStridedBatched is no rival, since it works on A^H A and loses
   the small values. */
#include "forms.h"

enum { OF_A, OF_S, OF_U, OF_V };

/* ---- Where each may win ---- */

static bool is_small(Shape shape)
{
    return shape.m <= LARGEST_JACOBI_MEMBER && shape.n <= LARGEST_JACOBI_MEMBER;
}

static bool is_large(Shape shape)
{
    return !is_small(shape);
}

static bool suits_batched(const Forms *f)
{
    return is_small(f->call->problem->shape);
}

static bool suits_polar(const Forms *f)
{
    return f->call->count == 1 || !suits_batched(f);
}

/* On some longer matrices it fails, and so does the next call of any routine. */
static bool suits_jacobi(const Forms *f)
{
    enum { LARGEST = 128 };
    return suits_polar(f) && FLAG_Obj_max_dim(f->call->problem->A) <= LARGEST;
}

static bool suits_iteration(const Forms *f)
{
    enum { LARGEST = 128, LARGEST_FOR_VALUES = 4096 };
    const Call *c = f->call;
    return suits_polar(f) && c->m >= c->n &&
           c->n <= (f->job == CUSOLVER_EIG_MODE_VECTOR ? LARGEST : LARGEST_FOR_VALUES);
}

/* ---- The routines ---- */

static int leading_dimension(FLAG_Obj A)
{
    return FLAG_Obj_col_stride(A) > 1 ? (int)FLAG_Obj_col_stride(A) : 1;
}

/* The arguments that the generic routines share, and the typed ones. */
#define GENERIC(k)                                                                                 \
    s->m, s->n, s->type, forms_operand(f, OF_A, k), s->ld, f->real_type,                           \
        forms_operand(f, OF_S, k), s->type, member_address(f->U, k), leading_dimension(f->U),      \
        s->type, member_address(f->V, k), leading_dimension(f->V), s->type
#define TYPED(k)                                                                                   \
    s->m, s->n, forms_operand(f, OF_A, k), s->ld, forms_operand(f, OF_S, k),                       \
        member_address(f->U, k), leading_dimension(f->U), member_address(f->V, k),                 \
        leading_dimension(f->V)

enum { THIN = 1 };

static cusolverStatus_t measure_gesvdp(const Forms *f, Solver *s)
{
    return cusolverDnXgesvdp_bufferSize(s->handle, s->params, f->job, THIN, GENERIC(0),
                                        &s->device_bytes, &s->host_bytes);
}

static cusolverStatus_t gesvdp(const Forms *f, const Solver *s, int k)
{
    double perturbation = 0;
    return cusolverDnXgesvdp(s->handle, s->params, f->job, THIN, GENERIC(k), s->device_work,
                             s->device_bytes, s->host_work, s->host_bytes, s->info, &perturbation);
}

static signed char letter(const Forms *f)
{
    return f->job == CUSOLVER_EIG_MODE_VECTOR ? 'S' : 'N';
}

static cusolverStatus_t measure_gesvd(const Forms *f, Solver *s)
{
    return cusolverDnXgesvd_bufferSize(s->handle, s->params, letter(f), letter(f), GENERIC(0),
                                       &s->device_bytes, &s->host_bytes);
}

/* This one gives V^H. */
static cusolverStatus_t gesvd(const Forms *f, const Solver *s, int k)
{
    return cusolverDnXgesvd(s->handle, s->params, letter(f), letter(f), GENERIC(k), s->device_work,
                            s->device_bytes, s->host_work, s->host_bytes, s->info);
}

static cusolverStatus_t measure_gesvdj(const Forms *f, Solver *s)
{
    return TYPED_CALL(s, gesvdj_bufferSize, s->handle, f->job, THIN, TYPED(0), &s->elements,
                      f->gesvdj);
}

static cusolverStatus_t gesvdj(const Forms *f, const Solver *s, int k)
{
    return TYPED_CALL(s, gesvdj, s->handle, f->job, THIN, TYPED(k), s->device_work, s->elements,
                      s->info, f->gesvdj);
}

static cusolverStatus_t measure_batched(const Forms *f, Solver *s)
{
    return TYPED_CALL(s, gesvdjBatched_bufferSize, s->handle, f->job, TYPED(0), &s->elements,
                      f->gesvdj, f->chunk);
}

/* This one gives square factors. */
static cusolverStatus_t batched(const Forms *f, const Solver *s, int k)
{
    return TYPED_CALL(s, gesvdjBatched, s->handle, f->job, TYPED(k), s->device_work, s->elements,
                      f->call->infos, f->gesvdj, forms_members(f, k));
}

/* ---- The peers ---- */

static FLAG_Error create_factor(const Problem *problem, FLAG_Dim rows, FLAG_Obj *X)
{
    const FLAG_Dim columns = is_small(problem->shape) ? rows : FLAG_Obj_min_dim(problem->A);
    return FLAG_Obj_is_batch(problem->A)
               ? FLAG_Obj_create_batch(problem->type, rows, columns, problem->shape.members, X)
               : FLAG_Obj_create(problem->type, rows, columns, X);
}

static const char *svd_open(const Problem *problem, void **state)
{
    static const Form forms[] = {{"Xgesvdp", suits_polar, measure_gesvdp, gesvdp, false},
                                 {"Xgesvd", suits_iteration, measure_gesvd, gesvd, false},
                                 {"gesvdj", suits_jacobi, measure_gesvdj, gesvdj, false},
                                 {"gesvdjBatched", suits_batched, measure_batched, batched, true},
                                 {0}};
    const char *cause =
        forms_open(problem, problem->operation->operands[OF_U].name != NULL, 0, state);
    if (cause)
        return cause;
    Forms *f = *state;
    f->has_factors = !create_factor(problem, problem->shape.m, &f->U) &&
                     !create_factor(problem, problem->shape.n, &f->V);
    return f->has_factors ? forms_offer(f, forms) : FLAG_Status_message();
}

static void copy_columns(FLAG_Trans trans, FLAG_Obj from, FLAG_Obj to)
{
    FLAG_Copyt(trans, FLAG_Obj_view(from, 0, 0, FLAG_Obj_length(to), FLAG_Obj_width(to)), to);
}

static const char *svd_finish(void *state)
{
    const Forms *f = state;
    const FLAG_Obj *x = f->call->problem->operand;
    copy_columns(FLAG_NO_TRANSPOSE, f->U, x[OF_U]);
    copy_columns(f->chosen->form->step == gesvd ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, f->V,
                 x[OF_V]);
    return FLAG_Status() ? FLAG_Status_message() : NULL;
}

/* Only the small ones have a routine for batches. */
const Peer cusolver_small_svd_peers[] = {PEER_OF_FORMS("svd", svd_open, svd_finish, is_small),
                                         PEER_OF_FORMS("svd-values", svd_open, NULL, is_small)};
const Peer cusolver_svd_peers[] = {PEER_OF_FORMS("svd", svd_open, svd_finish, is_large),
                                   PEER_OF_FORMS("svd-values", svd_open, NULL, is_large)};
