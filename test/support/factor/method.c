#include "method.h"

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

FLAG_Uplo any_uplo(void)
{
    return chance_coin() ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR;
}

FLAG_Error apply(const method *how, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim nb)
{
    const bool lower = uplo == FLAG_LOWER_TRIANGULAR;
    describe_case("%s, %s, %s, n %ld, nb %ld, strides %ld and %ld, strategy %d, kernels %d",
                  how->name, type_name(FLAG_Obj_datatype(A)), lower ? "lower" : "upper",
                  FLAG_Obj_length(A), nb, FLAG_Obj_row_stride(A), FLAG_Obj_col_stride(A),
                  FLAG_Get_strategy(), FLAG_Get_kernels());
    const FLAG_Obj L = lower ? A : FLAG_Obj_transposed(A);
    if (how->unblocked != NULL)
        return how->unblocked(L);
    return how->blocked != NULL ? how->blocked(L, nb) : how->algorithm(uplo, A);
}

void assert_failure(FLAG_Error returned, FLAG_Error code, FLAG_Dim column)
{
    const FLAG_Dim index = FLAG_Status_index();
    assert_error(returned, code, FLAG_Error_string(code), scratch_text("column %ld", column));
    assert_that(index == column);
}
