/* flag new and flag try on bands. */
#include "support/program/workbench.h"

#define PANEL "FLAG_LU_piv_panel(WB1, p1);"
#define SWAP "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, WB2);"
#define TRAILING                                                                                   \
    "FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE, "    \
    "W11, W12);"                                                                                   \
    "FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, W21, W12, FLAG_ONE, W22);"
#define LU PANEL SWAP TRAILING
#define CHOL                                                                                       \
    "FLAG_Chol_diag(W11);"                                                                         \
    "FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG, "        \
    "FLAG_ONE, W11, W21);"                                                                         \
    "FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, W21, FLAG_ONE, W22);"
#define QR                                                                                         \
    "FLAG_Househ(wB1, tau1); FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, wB1, tau1, WB2);"

static const char *report(const char *operation, const char *fault)
{
    const json_t *rows =
        try_variant(1, scratch_text("--op %s -n 900 --kl 90 --backend host", operation)).json;
    const json_t *row = json_array_get(rows, json_array_size(rows) - 1);
    describe_case("%s", text_of(row, "message"));
    assert_that(strcmp(text_of(row, "fault"), fault) == 0);
    assert_contains(text_of(row, "message"),
                    scratch_text("kl = %g, ku = %g", number_of(row, "kl"), number_of(row, "ku")));
    return text_of(row, "message");
}

/* Cholesky runs on the backend under test. */
TEST(right_variants_pass_and_are_timed)
{
    write_variant("band-chol", CHOL);
    assert_null(strstr(try_variant(0, "--op band-chol -n 40 --kl 3").messages, "warning"));

    write_variant("band-lu", LU);
    const cli_result result =
        try_variant(0, "--op band-lu --type s -m 30 -n 20 --kl 4 --ku 2 --backend host");
    assert_null(strstr(result.messages, "warning"));
    assert_string_equal(column_of(result.json, "variant"), "v blk_var5 default");
    assert_string_equal(column_of(result.json, "ku"), "2 2 2");

    write_variant("band-qr --unblocked", QR);
    try_variant(0, "--op band-qr -n 9 --backend host");
    assert_refused("flag new band-chol w --direction backward", "run forward");
}

TEST(a_wrong_update_is_named_in_the_window)
{
    write_variant("band-chol", CHOL);
    edit_variant("FLAG_MINUS_ONE", "FLAG_ONE");
    const char *message = report("band-chol", "wrong_result");
    assert_contains(message, "at n = 2, kl = 1");
    assert_contains(message, "iteration 1: FLAG_Herk on W22");
    assert_contains(message, "iteration 2: FLAG_Chol_diag on W11");
}

TEST(a_window_without_the_fill_is_found)
{
    write_variant("band-lu", LU);
    edit_variant("b + kl + ku", "b + ku");
    assert_contains(report("band-lu", "wrong_result"), "That element is fill");
}

TEST(multipliers_that_were_moved_are_found)
{
    write_variant("band-lu", LU);
    edit_variant("FLAG_Band_LU_unswap", "//");
    assert_contains(report("band-lu", "wrong_result"), "FLAG_Band_LU_unswap takes them back");
}

TEST(corners_that_were_not_cleared_are_found)
{
    write_variant("band-chol", CHOL);
    edit_variant("FLAG_Band_clear_beyond", "//");
    assert_contains(report("band-chol", "stray_read"), "FLAG_Band_clear_beyond zeros");
}

TEST(a_dense_update_is_found)
{
    write_variant("band-lu", LU);
    edit_variant("W21, W12, FLAG_ONE, W22", "A21, A12, FLAG_ONE, A22");
    assert_contains(report("band-lu", "error"), "beyond the stored band");
}

TEST(a_reflector_that_is_not_orthogonal_is_found)
{
    write_variant("band-qr --unblocked", QR "FLAG_Scal(FLAG_TWO, tau1);");
    assert_contains(report("band-qr", "wrong_reflector"), "is not orthogonal");
}

TEST(a_fault_at_the_timed_width_is_shown_on_a_shorter_band)
{
    write_variant("band-chol", CHOL "if (kl == 90) FLAG_Scal(FLAG_TWO, W21);");
    assert_contains(report("band-chol", "wrong_result"), "at n = 438, kl = 90");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(right_variants_pass_and_are_timed),
        library_test(a_wrong_update_is_named_in_the_window),
        library_test(a_window_without_the_fill_is_found),
        library_test(multipliers_that_were_moved_are_found),
        library_test(corners_that_were_not_cleared_are_found),
        library_test(a_dense_update_is_found),
        library_test(a_reflector_that_is_not_orthogonal_is_found),
        library_test(a_fault_at_the_timed_width_is_shown_on_a_shorter_band),
    };
    return RUN_TESTS(tests, argc, argv);
}
