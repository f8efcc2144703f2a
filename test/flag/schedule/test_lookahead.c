/* What a user sees of look-ahead: the lanes in a trace, the switch, and the same bits each time. */
#include <math.h>
#include <string.h>

#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

static bool is_on(const FLAG_Event *event, FLAG_Event_kind kind, const char *lane)
{
    return event->kind == kind && strcmp(event->lane, lane) == 0;
}

/* The columns that the events of that kind and call wrote on a lane. */
static FLAG_Dim columns_on(const char *lane, FLAG_Event_kind kind, const char *call)
{
    FLAG_Dim columns = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        columns += is_on(event, kind, lane) && strcmp(event->name, call) == 0 ? event->n : 0;
    }
    return columns;
}

static void trace_lu(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim nb)
{
    const lu_method *how = lu_named("piv_blk_var5");
    const FLAG_Obj A = lu_input_object(how, type, m, n), F = duplicate(A), p = pivots_object(A);
    assert_success(FLAG_Trace_start());
    assert_success(factor_lu(how, F, p, nb));
    assert_success(FLAG_Trace_stop());
    check_large_lu(how, F, p, A);
    scratch_release();
}

/* The three updates have 96, 64 and 32 columns. */
TEST(each_update_is_cut_at_the_next_panel)
{
    assert_true(FLAG_Get_lookahead());
    trace_lu(FLAG_DOUBLE, 128, 128, 32);
    assert_int_equal(columns_on("critical", FLAG_EVENT_LEAF, "FLAG_LU_piv_leaf"), 128);
    assert_int_equal(columns_on("critical", FLAG_EVENT_UPDATE, "FLAG_Gemm"), 3 * 32);
    assert_int_equal(columns_on("main", FLAG_EVENT_UPDATE, "FLAG_Gemm"), 64 + 32);
}

TEST(under_imp2_the_panels_travel_on_the_critical_lane)
{
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    trace_lu(FLAG_DOUBLE, 128, 128, 32);
    assert_int_equal(columns_on("CPU", FLAG_EVENT_LEAF, "FLAG_LU_piv_leaf"), 128);
    assert_int_equal(columns_on("critical", FLAG_EVENT_DOWNLOAD, "FLAG_LU_piv_leaf"), 128);
    assert_int_equal(columns_on("main", FLAG_EVENT_UPDATE, "FLAG_Gemm"), 64 + 32);
}

TEST(qr_cuts_its_updates_too)
{
    for (int on_cpu = 0; on_cpu <= 1; on_cpu++) {
        const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 150, 128), t = taus_object(A);
        assert_success(FLAG_Random_matrix(A));
        const FLAG_Obj F = duplicate(A);
        assert_success(FLAG_Set_strategy(on_cpu ? FLAG_STRATEGY_IMP2 : FLAG_STRATEGY_DEVICE));
        assert_success(FLAG_Trace_start());
        assert_success(factor_qr(qr_named("QR_blk_var2"), F, t, 32));
        assert_success(FLAG_Trace_stop());
        check_large_qr(F, t, A);
        assert_int_equal(columns_on(on_cpu ? "CPU" : "critical", FLAG_EVENT_LEAF, "FLAG_QR_leaf"),
                         128);
        assert_int_equal(columns_on("critical", FLAG_EVENT_UPDATE, "FLAG_QR_apply_Q"), 3 * 32);
        assert_int_equal(columns_on("main", FLAG_EVENT_UPDATE, "FLAG_QR_apply_Q"), 64 + 32);
    }
}

TEST(cholesky_looks_ahead_in_either_triangle)
{
    FOR_EACH_UPLO (uplo) {
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 128), F = duplicate(A);
        assert_success(FLAG_Trace_start());
        assert_success(factor(BLK_VAR3, uplo, F, 32));
        assert_success(FLAG_Trace_stop());
        check_large_factor(uplo, F, A);
        assert_int_equal(columns_on("critical", FLAG_EVENT_LEAF, "FLAG_Chol_leaf"), 128);
        assert_int_equal(columns_on("main", FLAG_EVENT_UPDATE, "FLAG_Herk"), 64 + 32);
    }
}

TEST(without_lookahead_there_is_one_lane)
{
    assert_success(FLAG_Set_lookahead(false));
    assert_false(FLAG_Get_lookahead());
    trace_lu(FLAG_DOUBLE, 128, 128, 32);
    FOR_EACH_EVENT (k) {
        const char *lane = FLAG_Trace_event(k)->lane;
        assert_that(lane == NULL || strcmp(lane, "main") == 0);
    }
    assert_int_equal(columns_on("main", FLAG_EVENT_UPDATE, "FLAG_Gemm"), 96 + 64 + 32);
}

TEST(fifty_runs_give_the_same_bits)
{
    const lu_method *how = lu_named("piv");
    const FLAG_Dim n = on_gpu() ? 2500 : 300;
    const FLAG_Obj A = lu_input_object(how, FLAG_DOUBLE, n, n), p = pivots_object(A);
    const FLAG_Obj first = duplicate(A), F = duplicate(A);
    assert_success(factor_lu(how, first, p, 0));
    check_large_lu(how, first, p, A);
    const dense pivots = contents(p);
    for (int run = 1; run < 50; run++) {
        assert_success(FLAG_Copy(A, F));
        assert_success(factor_lu(how, F, p, 0));
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, first, F));
        assert_that(norm_by(FLAG_Max_abs_value, F) == 0);
        assert_close("p", FLAG_INT, contents(p), pivots);
    }
}

/* The taus stand beside the matrix, so that one comparison takes both. */
static void assert_qr_repeats(const char *name, FLAG_Dim m, FLAG_Dim n, int runs)
{
    const FLAG_Obj input = scratch_object(FLAG_DOUBLE, m, n + 1);
    assert_success(FLAG_Random_matrix(input));
    const FLAG_Obj first = duplicate(input), later = duplicate(input);
    for (int run = 0; run < runs; run++) {
        const FLAG_Obj both = run == 0 ? first : later;
        const FLAG_Obj F = FLAG_Obj_view(both, 0, 0, m, n), t = FLAG_Obj_view(both, 0, n, n, 1);
        assert_success(FLAG_Copy(input, both));
        assert_success(factor_qr(qr_named(name), F, t, 0));
        if (run == 0) {
            check_large_qr(F, t, FLAG_Obj_view(input, 0, 0, m, n));
        } else {
            assert_success(FLAG_Axpy(FLAG_MINUS_ONE, first, later));
            assert_that(norm_by(FLAG_Max_abs_value, later) == 0);
        }
    }
    scratch_release();
}

TEST(runs_of_qr_give_the_same_bits)
{
    const FLAG_Dim unit = on_gpu() ? 250 : 25;
    assert_qr_repeats("QR", 10 * unit, 10 * unit, 50);
    assert_qr_repeats("QR", 200 * unit, 40, 20);
    assert_qr_repeats("QR_leaf", 200 * unit, 40, 20);
    assert_qr_repeats("QR_streams", 4 * unit, 3 * unit, 20);
}

#ifdef FLAG_WITH_CUDA
/* How long the leaves on a lane ran beside updates on the main one. */
static double seconds_of_overlap(const char *lane)
{
    double seconds = 0;
    FOR_EACH_EVENT (i)
        FOR_EACH_EVENT (j) {
            const FLAG_Event *a = FLAG_Trace_event(i), *b = FLAG_Trace_event(j);
            if (is_on(a, FLAG_EVENT_LEAF, lane) && is_on(b, FLAG_EVENT_UPDATE, "main"))
                seconds += fmax(0, fmin(a->start + a->seconds, b->start + b->seconds) -
                                       fmax(a->start, b->start));
        }
    return seconds;
}

/* The matrix is wide, so that each update takes milliseconds. The first run loads the kernels. */
static void assert_overlap(FLAG_Strategy strategy, const char *lane)
{
    const double noise = 1e-4;
    static const bool settings[] = {true, true, false};
    assert_success(FLAG_Set_strategy(strategy));
    for (size_t run = 0; run < COUNT(settings); run++) {
        assert_success(FLAG_Set_lookahead(settings[run]));
        trace_lu(FLAG_DOUBLE_COMPLEX, 2048, 24576, 256);
        if (run > 0)
            assert_that((seconds_of_overlap(lane) > noise) == settings[run]);
    }
}

TEST(panels_overlap_updates)
{
    assert_overlap(FLAG_STRATEGY_DEVICE, "critical");
}

TEST(the_cpus_panels_overlap_the_gpus_updates)
{
    assert_overlap(FLAG_STRATEGY_IMP2, "CPU");
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_update_is_cut_at_the_next_panel),
        library_test(under_imp2_the_panels_travel_on_the_critical_lane),
        library_test(qr_cuts_its_updates_too),
        library_test(cholesky_looks_ahead_in_either_triangle),
        library_test(without_lookahead_there_is_one_lane),
        library_test(fifty_runs_give_the_same_bits),
        library_test(runs_of_qr_give_the_same_bits),
        gpu_test(panels_overlap_updates),
        gpu_test(the_cpus_panels_overlap_the_gpus_updates),
    };
    return RUN_TESTS(tests, argc, argv);
}
