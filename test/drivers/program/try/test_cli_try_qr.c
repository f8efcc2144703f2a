/* flag try on QR: reflectors, and signs that are not LAPACK's. */
#include "support/program/workbench.h"

/* The updates of the right-looking variants. */
#define PANEL "FLAG_QR_panel(AB1, t1);"
#define APPLY(V, t) "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, " #V ", " #t ", AB2);"
#define BLOCKED PANEL APPLY(AB1, t1)
#define HOUSEHOLDER "FLAG_Househ(aB1, tau1);"

/* Where a21 is empty, FLAG reflects nothing. A tau of 2 is as right, and turns R's last row
   round. */
#define OTHER_SIGN                                                                                 \
    "if (FLAG_Obj_length(a21) == 0) { FLAG_Set(FLAG_TWO, tau1); FLAG_Scal(FLAG_MINUS_ONE, "        \
    "alpha11); }"

/* The faults lie in the checks, not in the backend, and a GPU is slow to start. */
static const char *report(const char *fault, int n)
{
    return text_of(try_faulty_variant("--op qr --backend host", fault, n), "message");
}

TEST(a_right_variant_passes_and_is_timed_on_any_shape)
{
    write_variant("qr", BLOCKED);
    const cli_result result = try_variant(0, "--op qr --type s -m 30 -n 20 --nb 8");
    assert_null(strstr(result.messages, "warning"));
    assert_string_equal(column_of(result.json, "variant"), "v blk_var1 blk_var2 tsqr default");
    assert_string_equal(column_of(result.json, "m"), "30 30 30 30 30");
}

TEST(other_signs_pass)
{
    write_variant("qr --unblocked", HOUSEHOLDER OTHER_SIGN APPLY(aB1, tau1));
    try_variant(0, "--op qr --backend host -n 9");
}

TEST(a_fault_behind_another_sign_is_found)
{
    write_variant("qr --unblocked",
                  HOUSEHOLDER OTHER_SIGN APPLY(
                      aB1, tau1) "if (FLAG_Obj_length(a21) == 0) FLAG_Scal(FLAG_TWO, a12t);");
    const char *message = text_of(
        try_faulty_variant("--op qr --backend host -m 1 -n 2", "wrong_result", 2), "message");
    assert_contains(message, "Element (1, 2) is ");
    assert_contains(message, ", up to its sign.");

    write_variant("qr --unblocked",
                  HOUSEHOLDER APPLY(aB1, tau1) "FLAG_Scal(FLAG_MINUS_ONE, alpha11);");
    assert_contains(report("wrong_result", 1), "Element (1, 1) has another sign than FLAG's.");
}

TEST(unwritten_scalars_are_found)
{
    write_variant("qr", "");
    assert_contains(report("wrong_reflector", 1),
                    "Element 1 of t is unwritten or NaN. FLAG_QR_panel");
}

TEST(scalars_in_another_convention_are_found)
{
    write_variant(
        "qr --unblocked",
        HOUSEHOLDER APPLY(
            aB1, tau1) "if (FLAG_Obj_length(a21) > 0) FLAG_Invert(FLAG_NO_CONJUGATE, tau1);");
    const char *message = report("wrong_reflector", 2);
    assert_contains(message, "Reflector 1 is not orthogonal");
    assert_contains(message, "as libflame has it");
}

TEST(a_wrong_update_is_traced_to_its_block)
{
    write_variant("qr", BLOCKED);
    edit_variant("FLAG_CONJ_TRANSPOSE", "FLAG_NO_TRANSPOSE");
    const char *message = report("wrong_result", 3);
    assert_contains(message, "at n = 3, nb = 2");
    assert_contains(message, "and in A12 in iteration 1.");
    assert_contains(message, "iteration 1: FLAG_QR_apply_Q on AB2");

    write_variant("qr", BLOCKED "FLAG_Scal(FLAG_TWO, A21);");
    assert_contains(report("wrong_result", 2), "iteration 1: FLAG_QR_panel on AB1\n");
}

TEST(a_write_beyond_the_scalars_is_found)
{
    write_variant("qr", BLOCKED
                  "FLAG_Obj X; FLAG_Obj_create_without_buffer(FLAG_DOUBLE, 1, 1, &X);"
                  "FLAG_Obj_attach_buffer((double *)FLAG_Obj_buffer_at_view(t1) + b, 1, 1, &X);"
                  "FLAG_Set(FLAG_ZERO, X); FLAG_Obj_free(&X);");
    assert_contains(report("stray_write", 1), "outside t");
}

TEST(a_column_of_zeros_is_no_failure)
{
    write_variant("qr", BLOCKED "FLAG_Check_pivots(A11);");
    assert_contains(report("wrong_status", 1), "a column of zeros gets tau = 0");

    write_variant(
        "qr --unblocked",
        HOUSEHOLDER APPLY(aB1, tau1) "FLAG_Scal(alpha11, tau1); FLAG_Inv_scal(alpha11, tau1);");
    assert_contains(report("wrong_result", 1), "given zeros in column 1");
}

TEST(what_does_not_apply_is_refused)
{
    assert_refused("flag new qr v --direction backward", "run forward");
    assert_refused("flag new lstsq v", "takes no variant of yours");
    write_variant("chol", CHOL_UPDATES);
    assert_refused("flag try v.c --op qr", "FLAG_Obj A, FLAG_Obj t");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_right_variant_passes_and_is_timed_on_any_shape),
        library_test(other_signs_pass),
        library_test(a_fault_behind_another_sign_is_found),
        library_test(unwritten_scalars_are_found),
        library_test(scalars_in_another_convention_are_found),
        library_test(a_wrong_update_is_traced_to_its_block),
        library_test(a_write_beyond_the_scalars_is_found),
        library_test(a_column_of_zeros_is_no_failure),
        library_test(what_does_not_apply_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
