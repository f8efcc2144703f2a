/* Large matrices in the caller's host memory, which a GPU moves with several threads. */
#include <string.h>

#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"

/* Columns that share a load, and columns that take several. */
TEST(every_element_goes_there_and_back)
{
    static const FLAG_Dim shapes[][2] = {{1031, 2500}, {1300001, 3}, {1, 1100000}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const FLAG_Dim m = shapes[k][0], n = shapes[k][1], ld = m + 1;
        const size_t bytes = (size_t)(ld * n) * sizeof(int32_t);
        int32_t *sent = scratch_memory(bytes), *received = scratch_memory(bytes);
        for (FLAG_Dim e = 0; e < ld * n; e++)
            sent[e] = e % ld < m ? (int32_t)e + 1 : 0;
        const FLAG_Obj A = scratch_object(FLAG_INT, m, n), B = scratch_object(FLAG_INT, m, n);
        assert_success(FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, m, n, sent, 1, ld, 0, 0, A));
        assert_success(FLAG_Copy(A, B));
        assert_success(
            FLAG_Copy_object_to_buffer(FLAG_NO_TRANSPOSE, 0, 0, B, m, n, received, 1, ld));
        assert_that(memcmp(sent, received, bytes) == 0);
        scratch_release();
    }
}

static FLAG_Obj in_host_memory(FLAG_Obj A, bool by_rows)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim n = FLAG_Obj_length(A), ld = n + 1;
    const FLAG_Obj H = scratch_attached(type, n, n, poisoned_buffer(type, ld * n), by_rows ? ld : 1,
                                        by_rows ? 1 : ld);
    assert_success(FLAG_Copy(A, H));
    return H;
}

static void assert_same(FLAG_Obj H, FLAG_Obj A)
{
    const FLAG_Obj difference = duplicate(H);
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, A, difference));
    assert_that(norm_by(FLAG_Max_abs_value, difference) <=
                THRESHOLD * epsilon(FLAG_Obj_datatype(A)) * norm_by(FLAG_Norm1, A));
}

/* Only a GPU moves anything. */
static void assert_moved(int64_t objects, int64_t elements, FLAG_Datatype type)
{
    const int64_t bytes = on_gpu() ? elements * (int64_t)type_size(type) : 0;
    assert_that(FLAG_Get_count(FLAG_COUNT_UPLOADS) == (on_gpu() ? objects : 0));
    assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_UP) == bytes);
    assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN) == bytes);
}

TEST(cholesky_moves_its_triangle_once_each_way)
{
    const FLAG_Dim n = on_gpu() ? 1300 : 130;
    for (int by_rows = 0; by_rows < 2; by_rows++)
        FOR_EACH_UPLO (uplo) {
            const FLAG_Datatype type = any_type();
            const FLAG_Obj A = positive_definite_object(type, n), H = in_host_memory(A, by_rows);
            assert_success(FLAG_Reset_counts());
            assert_success(FLAG_Chol(uplo, H));
            assert_moved(1, n * (n + 1) / 2, type);
            assert_success(FLAG_Chol(uplo, A));
            assert_same(H, A);

            const FLAG_Obj X = duplicate(A), Y = duplicate(A);
            assert_success(FLAG_Chol_solve(uplo, A, X, X));
            assert_success(FLAG_Chol_solve(uplo, H, Y, Y));
            assert_same(Y, X);
            scratch_release();
        }
}

/* A GPU takes it in four strips while it factors. The upper triangle fails in the last one. */
TEST(a_large_cholesky_moves_its_triangle_beside_the_work)
{
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    const FLAG_Dim n = on_gpu() ? 8201 : 130;
    FOR_EACH_UPLO (uplo) {
        const bool fails = uplo == FLAG_UPPER_TRIANGULAR;
        const FLAG_Dim good = fails ? n - 100 : n;
        const FLAG_Obj A = positive_definite_object(type, n);
        if (fails)
            assert_success(FLAG_Set(FLAG_MINUS_ONE, FLAG_Obj_view(A, good, good, 1, 1)));
        const FLAG_Obj H = in_host_memory(A, false), leading = FLAG_Obj_view(A, 0, 0, good, good);
        assert_success(FLAG_Reset_counts());
        assert_that(FLAG_Chol(uplo, H) ==
                    (fails ? FLAG_ERROR_NOT_POSITIVE_DEFINITE : FLAG_SUCCESS));
        assert_that(FLAG_Status_index() == (fails ? good + 1 : 0));
        FLAG_Status_clear();
        assert_moved(4, n * (n + 1) / 2, type);
        assert_success(FLAG_Chol(uplo, leading));
        assert_same(FLAG_Obj_view(H, 0, 0, good, good), leading);
        scratch_release();
    }
}

static FLAG_Dim calls_traced(const char *name)
{
    FLAG_Dim count = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        count += event->kind == FLAG_EVENT_CALL && strcmp(event->name, name) == 0;
    }
    return count;
}

/* Variant 3 has no GEMM. Under imp2 each diagonal block comes down too. */
TEST(a_large_cholesky_follows_the_tuning_table)
{
    enum { STEPS = 21 };
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    const FLAG_Dim n = on_gpu() ? 8201 : 125;
    for (int on_cpu = 0; on_cpu <= 1; on_cpu++) {
        assert_success(FLAG_Set_context(scratch_context(FLAG_Get_backend())));
        const FLAG_Obj A = positive_definite_object(type, n), H = in_host_memory(A, false);
        assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A));
        assert_success(
            FLAG_Tuning_set_for("chol", type, 2, (FLAG_Dim[]){n, n}, "blk_var3", n / STEPS + 1,
                                on_cpu ? FLAG_STRATEGY_IMP2 : FLAG_STRATEGY_DEVICE, true));
        assert_success(FLAG_Reset_counts());
        assert_success(FLAG_Trace_start());
        assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, H));
        assert_success(FLAG_Trace_stop());
        assert_int_equal(calls_traced("FLAG_Herk"), STEPS);
        assert_int_equal(calls_traced("FLAG_Gemm"), 0);
        assert_int_equal(FLAG_Get_count(FLAG_COUNT_DOWNLOADS),
                         on_cpu ? STEPS + on_gpu() : 4 * on_gpu());
        assert_same(H, A);
    }
}

TEST(a_copied_triangle_crosses_once_and_alone)
{
    const FLAG_Dim n = on_gpu() ? 1100 : 110;
    FOR_EACH_UPLO (uplo) {
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, n), B = duplicate(A);
        const FLAG_Obj H = in_host_memory(A, false);
        assert_success(FLAG_Scal(FLAG_TWO, B));
        assert_success(FLAG_Copyr(uplo, B, A));
        assert_success(FLAG_Reset_counts());
        assert_success(FLAG_Copyr(uplo, B, H));
        assert_success(FLAG_Set(FLAG_ZERO, B));
        assert_success(FLAG_Copyr(uplo, H, B));
        assert_moved(1, n * (n + 1) / 2, FLAG_DOUBLE);
        assert_same(H, A);
        assert_success(FLAG_Triangularize(uplo, FLAG_NONUNIT_DIAG, A));
        assert_same(B, A);
    }
}

TEST(lu_and_qr_move_their_matrix_once_each_way)
{
    const FLAG_Dim n = on_gpu() ? 1100 : 140;
    for (int is_qr = 0; is_qr < 2; is_qr++) {
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, n), H = in_host_memory(A, is_qr);
        const FLAG_Obj side = scratch_object(is_qr ? FLAG_DOUBLE : FLAG_INT, n, 1);
        assert_success(FLAG_Reset_counts());
        assert_success((is_qr ? FLAG_QR : FLAG_LU_piv)(H, side));
        assert_moved(1, n * n, FLAG_DOUBLE);
        assert_success((is_qr ? FLAG_QR : FLAG_LU_piv)(A, side));
        assert_same(H, A);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_element_goes_there_and_back),
        library_test(cholesky_moves_its_triangle_once_each_way),
        library_test(a_large_cholesky_moves_its_triangle_beside_the_work),
        library_test(a_large_cholesky_follows_the_tuning_table),
        library_test(a_copied_triangle_crosses_once_and_alone),
        library_test(lu_and_qr_move_their_matrix_once_each_way),
    };
    return RUN_TESTS(tests, argc, argv);
}
