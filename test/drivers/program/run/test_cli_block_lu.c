/* flag run block-lu */
#include "support/program/cli.h"

TEST(each_variant_is_timed_and_checked)
{
    const json_t *rows =
        passed_rows(cli(0, "flag run block-lu -n 1,48 --type d,z --updates 30 --json").json, 12);
    assert_contains(column_of(rows, "variant"), "update unrefined refactor update");
    assert_string_equal(column_of(rows, "updates"), "30 30 8 30 30 8 30 30 8 30 30 8");
    const json_t *update = json_array_get(rows, 3);
    assert_that(number_of(update, "n") == 48 && number_of(update, "seconds") > 0);
    assert_that(number_of(update, "residual") > 0 && number_of(update, "refactorizations") == 0);
    assert_that(number_of(update, "largest_c") > 5 && number_of(update, "largest_c") <= 15);
}

TEST(it_is_listed_and_takes_its_own_options_alone)
{
    assert_string_equal(column_of(cli(0, "flag list block-lu --json").json, "variant"),
                        "update unrefined refactor");
    assert_refused("flag run block-lu --nb 8", "takes only");
    assert_refused("flag run block-lu --variant 3", "--variant");
    assert_refused("flag run block-lu --updates 0", "--updates");
    assert_refused("flag run block-lu --updates 4,8", "one number");
    assert_refused("flag run lu --updates 4", "is for block-lu");
    assert_refused("flag new block-lu mine", "takes no variant of yours");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_variant_is_timed_and_checked),
        library_test(it_is_listed_and_takes_its_own_options_alone),
    };
    return RUN_TESTS(tests, argc, argv);
}
