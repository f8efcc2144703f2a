/* The vectors of tridiagonal and bidiagonal matrices, by LAPACK's divide and conquer. Its secular
   equation is known to fail on rare matrices, and those go to the QR algorithm. */
#include "core/element.h"
#include "kernels.h"
#include "lapack.h"

/* LAPACK counts its workspace, 3 n^2 numbers at most, in an int. */
enum { LARGEST_ORDER = 26000 };

/* The arrays of LAPACK. A tridiagonal matrix has no vt. */
typedef struct arrays {
    double *u, *vt, *work;
    int *iwork;
    int lwork, liwork;
} arrays;

typedef bool solver(const flag_host_diagonals *t, const arrays *room);

/* Within a cluster, stedc may leave values out of order. */
static void sort_pairs(int n, double *d, double *z)
{
    for (int next = 1; next < n; next++)
        for (int j = next; j > 0 && d[j] < d[j - 1]; j--) {
            flag_exchange(&d[j], &d[j - 1], FLAG_DOUBLE);
            for (int i = j * n; i < (j + 1) * n; i++)
                flag_exchange(&z[i], &z[i - n], FLAG_DOUBLE);
        }
}

static bool stedc(const flag_host_diagonals *t, const arrays *room)
{
    int info = 0;
    dstedc_("I", &t->n, t->d, t->e, room->u, &t->n, room->work, &room->lwork, room->iwork,
            &room->liwork, &info);
    if (info == 0)
        sort_pairs(t->n, t->d, room->u);
    return info == 0;
}

static bool steqr(const flag_host_diagonals *t, const arrays *room)
{
    int info = 0;
    dsteqr_("I", &t->n, t->d, t->e, room->u, &t->n, room->work, &info);
    return info == 0;
}

static bool bdsdc(const flag_host_diagonals *t, const arrays *room)
{
    int info = 0;
    dbdsdc_("U", "I", &t->n, t->d, t->e, room->u, &t->n, room->vt, &t->n, room->work, room->iwork,
            room->work, room->iwork, &info);
    return info == 0;
}

static bool bdsqr(const flag_host_diagonals *t, const arrays *room)
{
    const int none = 0;
    int info = 0;
    for (int i = 0; i < t->n * t->n; i++)
        room->u[i] = room->vt[i] = i % (t->n + 1) == 0;
    dbdsqr_("U", &t->n, &t->n, &t->n, &none, t->d, t->e, room->vt, &t->n, room->u, &t->n,
            room->work, &t->n, room->work, &info);
    return info == 0;
}

static void store_vectors(flag_view to, const double *from)
{
    for (FLAG_Dim j = 0; j < to.n; j++)
        for (FLAG_Dim i = 0; i < to.m; i++)
            flag_store(to, i, j, from[i + j * to.m]);
}

static FLAG_Error solve(flag_device *device, const flag_op *op, solver *fast, solver *sure)
{
    const FLAG_Dim n = op->a.m;
    if (n > LARGEST_ORDER) {
        device->fault = "the order is too large for libflame";
        return FLAG_ERROR_ARGUMENT;
    }
    const FLAG_Dim sets = op->b.data != NULL ? 2 : 1;
    const FLAG_Dim lwork = (2 * sets - 1) * n * n + 8 * n, liwork = 8 * n;
    const FLAG_Dim doubles = 2 * n + sets * n * n + lwork;
    double *memory = flag_host_workspace(device, (size_t)doubles * sizeof(double) +
                                                     (size_t)liwork * sizeof(int));
    if (memory == NULL) {
        device->fault = "no memory for the workspace of divide and conquer";
        return FLAG_ERROR_MEMORY;
    }
    const arrays room = {.u = memory + 2 * n,
                         .vt = memory + 2 * n + n * n,
                         .work = memory + doubles - lwork,
                         .iwork = (int *)(memory + doubles),
                         .lwork = (int)lwork,
                         .liwork = (int)liwork};

    const flag_host_threads one = flag_host_take_lapack();
    flag_host_diagonals t = flag_host_scaled_diagonals(op->a, op->alpha.stored, memory);
    bool solved = t.is_finite && fast(&t, &room);
    if (t.is_finite && !solved) {
        t = flag_host_scaled_diagonals(op->a, op->alpha.stored, memory);
        solved = sure(&t, &room);
    }
    flag_host_return_threads(one);

    flag_host_store_values(device, &t, solved, 0, op->a);
    if (solved) {
        store_vectors(op->c, room.u);
        store_vectors(flag_transposed(op->b), room.vt);
    }
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_tridiagonal_evd(flag_device *device, const flag_op *op)
{
    return solve(device, op, stedc, steqr);
}

FLAG_Error flag_host_bidiagonal_svd(flag_device *device, const flag_op *op)
{
    return solve(device, op, bdsdc, bdsqr);
}
