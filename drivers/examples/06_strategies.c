/* Strategies and counters. One variant runs three ways, and the counters show what each sends
   across the bus. The host backend counts as a GPU would. */
#include <flag.h>
#include <inttypes.h>

static void count_traffic(const char *name, FLAG_Strategy strategy, FLAG_Obj A)
{
    FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Set_strategy(strategy);
    FLAG_Reset_counts();
    FLAG_Chol_blk_var3(A, 64);
    printf("%-6s %3" PRId64 " downloads, %6" PRId64 " bytes\n", name,
           FLAG_Get_count(FLAG_COUNT_DOWNLOADS), FLAG_Get_count(FLAG_COUNT_BYTES_DOWN));
}

int main(void)
{
    FLAG_Obj A;

    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, 256, 256, &A);

    count_traffic("imp1", FLAG_STRATEGY_IMP1, A);     /* n elements, one by one */
    count_traffic("imp2", FLAG_STRATEGY_IMP2, A);     /* n / nb blocks of nb x nb */
    count_traffic("device", FLAG_STRATEGY_DEVICE, A); /* nothing */

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
imp1   256 downloads,   2048 bytes
imp2     4 downloads, 131072 bytes
device   0 downloads,      0 bytes
*/
