#include "choice.h"

#include <string.h>

#include "variants.h"

/* Every variant, behind one signature. */
typedef struct variant {
    const char *name;
    FLAG_Error (*run)(FLAG_Obj A, FLAG_Obj x, FLAG_Dim nb);
} variant;

/* clang-format off */
#define PASS_A   A
#define PASS_A_p A, x
#define PASS_A_t A, x
#define ADAPTER(driver, call) \
    static FLAG_Error driver(FLAG_Obj A, FLAG_Obj x, FLAG_Dim nb) { (void)x, (void)nb; return call; }
#define BLOCKED(name, driver, operands, function)   ADAPTER(driver, function(PASS_##operands, nb))
#define UNBLOCKED(name, driver, operands, function) ADAPTER(driver, function(PASS_##operands))
CHOL_VARIANTS(BLOCKED, UNBLOCKED)
LU_VARIANTS(BLOCKED, UNBLOCKED)
ALL_QR_VARIANTS(BLOCKED, UNBLOCKED)

#define ENTRY(name, driver, ...) {name, driver},
static const variant chol[] = {CHOL_VARIANTS(ENTRY, ENTRY) {NULL, NULL}};
static const variant lu[]   = {LU_VARIANTS(ENTRY, ENTRY) {NULL, NULL}};
static const variant qr[]   = {ALL_QR_VARIANTS(ENTRY, ENTRY) {NULL, NULL}};
/* clang-format on */

static const variant *variants_of(FLAG_Method method)
{
    if (method == FLAG_METHOD_CHOL)
        return chol;
    return method == FLAG_METHOD_LU ? lu : qr;
}

const char *flag_py_variant(FLAG_Method method, int k)
{
    return variants_of(method)[k].name;
}

/* What the job leaves open is as FLAG would choose it. */
static void factor_by_variant(const flag_py_job *job, FLAG_Method method, FLAG_Obj A, FLAG_Obj x)
{
    enum { USUAL_BLOCK_SIZE = 128 };
    const char *name = "";
    FLAG_Dim nb = 0;
    FLAG_Tuning_get(method, FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A), &name, &nb,
                    NULL, NULL);
    if (job->variant != NULL)
        name = job->variant;
    else if (nb == 0) /* FLAG's choice takes no block size */
        name = "blk_var2";
    if (job->block_size > 0)
        nb = job->block_size;

    const variant *v = variants_of(method);
    while (v->name != NULL && strcmp(v->name, name) != 0)
        v++;
    if (v->name != NULL)
        v->run(A, x, nb > 0 ? nb : USUAL_BLOCK_SIZE);
    else
        FLAG_Status_keep(FLAG_ERROR_ARGUMENT, 0, "there is no such variant");
}

void flag_py_factor(const flag_py_job *job, FLAG_Method method, FLAG_Obj A, FLAG_Obj x)
{
    if (job->variant != NULL || job->block_size > 0)
        factor_by_variant(job, method, A, x);
    else if (method == FLAG_METHOD_CHOL)
        FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
    else if (method == FLAG_METHOD_LU)
        FLAG_LU_piv(A, x);
    else
        FLAG_QR(A, x);
}
