#include "growth.h"

#include <math.h>

#include "common/finite.h"
#include "common/norm.h"
#include "common/readback.h"
#include "factor/band_factor.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "schedule/submit.h"

static FLAG_Error find_largest_of_u(flag_call *call, FLAG_Obj F, FLAG_Obj largest)
{
    const flag_band f = flag_band_matrix(call, "workspace", F);
    const flag_band u = {.whole = f.whole, .ku = flag_min(f.kl + f.ku, f.above)};
    return flag_band_norm(call, OP_MAX_ABS, u, largest);
}

FLAG_Error flag_find_grown(flag_call *call, const flag_system *M, FLAG_Obj largest)
{
    if (!flag_has_blocks(M))
        return find_largest_of_u(call, M->F, largest);
    flag_divisors pivots = flag_divisors_open(call, M);
    flag_submit_norm(call, OP_MAX_ABS, pivots.column, largest);
    flag_divisors_close(&pivots);
    return call->error;
}

double flag_growth(double quotient, double norm)
{
    if (!(norm > 0.0 && isfinite(norm)))
        return 0.0;
    return isnan(quotient) ? INFINITY : quotient;
}

double flag_measure_growth(flag_call *call, const flag_system *M, double norm)
{
    FLAG_Obj result = flag_workspace(call, flag_type_real(call->type), 1, 1);
    double largest = 0.0;
    if (flag_find_grown(call, M, result) == FLAG_SUCCESS)
        call->error = FLAG_Obj_get_scalar(result, &largest, NULL);
    flag_workspace_free(&result);
    return flag_growth(largest / norm, norm);
}

/* The device compares by a product that overflows. */
void flag_check_growth(flag_call *call, FLAG_Obj A, FLAG_Obj F)
{
    const FLAG_Datatype real = flag_type_real(call->type);
    FLAG_Obj growth = flag_member_workspace(call, real, 1, 1);
    FLAG_Obj norm = flag_member_workspace(call, real, 1, 1);
    flag_borrow_failures(growth, F, 0);
    if (find_largest_of_u(call, F, growth) == FLAG_SUCCESS) {
        FLAG_Band_norm1(A, norm);
        FLAG_Inv_scal(norm, growth);
        FLAG_Scal(FLAG_Scalar((real == FLAG_FLOAT ? FLT_MAX : DBL_MAX) / FLAG_HARMFUL_GROWTH),
                  growth);
        flag_check_elements(call, growth, REGION_ALL);
    }
    flag_workspace_free(&norm);
    flag_workspace_free(&growth);
}
