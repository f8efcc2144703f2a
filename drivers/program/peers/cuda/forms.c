#include "forms.h"

#include <stdlib.h>

/* XsyevBatched refuses many more at once. */
enum { MOST_MEMBERS = 20000 };

const char *forms_open(const Problem *problem, bool vectors, Wants wants, void **state)
{
    Forms *f = *state = calloc(1, sizeof *f);
    if (!f)
        return "out of host memory";
    void *call = NULL;
    const char *cause = call_open(problem, "", WANTS_SOLVER | wants, &call);
    f->call = call;
    if (cause)
        return cause;
    const int chunks = (f->call->count + MOST_MEMBERS - 1) / MOST_MEMBERS;
    f->chunk = (f->call->count + chunks - 1) / chunks;
    f->job = vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    f->real_type =
        FLAG_Obj_datatype_proj_to_real(problem->A) == FLAG_FLOAT ? CUDA_R_32F : CUDA_R_64F;
    const cusolverStatus_t status = cusolverDnCreateSyevjInfo(&f->syevj);
    return solver_failure(status ? status : cusolverDnCreateGesvdjInfo(&f->gesvdj));
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static bool is_empty(const Call *c)
{
    return c->m == 0 || c->n == 0;
}

/* The workspace serves the form that needs most. */
const char *forms_offer(Forms *f, const Form *list)
{
    Solver *s = &f->call->solver;
    for (const Form *form = list; form->name; form++) {
        Solver own = *s;
        own.device_bytes = own.host_bytes = 0;
        own.elements = 0;
        if (!form->suits(f) || (!is_empty(f->call) && (form->measure(f, &own) || own.elements < 0)))
            continue;
        f->chosen = &f->offered[f->offers++];
        f->chosen->form = form;
        f->chosen->device_bytes = larger(own.device_bytes, (size_t)own.elements * s->element_bytes);
        f->chosen->host_bytes = own.host_bytes;
        f->chosen->elements = own.elements;
        s->device_bytes = larger(s->device_bytes, f->chosen->device_bytes);
        s->host_bytes = larger(s->host_bytes, own.host_bytes);
    }
    return f->offers > 0 ? solver_allocate(s) : "cuSOLVER refuses the matrix";
}

bool forms_choose(void *state, int form, char name[static PEER_NAME_BYTES])
{
    Forms *f = state;
    if (form >= f->offers)
        return false;
    Solver *s = &f->call->solver;
    f->chosen = &f->offered[form];
    s->device_bytes = f->chosen->device_bytes;
    s->host_bytes = f->chosen->host_bytes;
    s->elements = f->chosen->elements;
    snprintf(name, PEER_NAME_BYTES, "%s %s", solver_name(), f->chosen->form->name);
    return true;
}

const char *forms_run(void *state)
{
    const Forms *f = state;
    const Call *c = f->call;
    const Form *form = f->chosen->form;
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    for (int k = 0; k < c->count && !is_empty(c) && !status; k += form->batched ? f->chunk : 1)
        status = form->step(f, &c->solver, k);
    return solver_wait(&c->solver, status);
}

size_t forms_workspace(const void *state)
{
    return ((const Forms *)state)->chosen->device_bytes;
}

void forms_close(void *state)
{
    Forms *f = state;
    if (!f)
        return;
    if (f->has_factors) {
        FLAG_Obj_free(&f->U);
        FLAG_Obj_free(&f->V);
    }
    if (f->syevj)
        cusolverDnDestroySyevjInfo(f->syevj);
    if (f->gesvdj)
        cusolverDnDestroyGesvdjInfo(f->gesvdj);
    call_close(f->call);
    free(f);
}
