/* Where the time goes: flag run --breakdown, --trace and --raw, and flag run transfer. */
#include <math.h>

#include "support/program/cli.h"

static bool is(const json_t *object, const char *key, const char *text)
{
    return strcmp(text_of(object, key), text) == 0;
}

/* ---- The breakdown ---- */

/* In the paper, with s = 4: T1 = n (2 alpha + 2 s beta), T2 = n / nb (2 alpha + 2 s beta nb^2). */
TEST(transfers_follow_the_papers_formulas)
{
    const json_t *rows = cli(0, "flag run chol --variant 1,2,3 --diag imp1,imp2,device --type s,z "
                                "-n 48 --nb 4,16,48 --uplo lower,upper --breakdown --json")
                             .json;
    assert_int_equal(json_array_size(rows), 108);
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        const double n = 48, nb = number_of(row, "nb"), s = is(row, "type", "s") ? 4 : 16;
        const double trips = is(row, "diag", "imp1") ? n : is(row, "diag", "imp2") ? n / nb : 0;
        const double elements = is(row, "diag", "imp1") ? 1 : nb * nb;
        assert_that(number_of(row, "transfer_count") == 2 * trips);
        assert_that(number_of(row, "transfer_bytes") == 2 * trips * s * elements);
        assert_that((number_of(row, "transfer_seconds") > 0) == (trips > 0));

        /* Under imp1 too, the updates are those of the blocked loop alone. */
        const double blocks = n / nb;
        const double products = is(row, "variant", "blk_var2") ? fmax(blocks - 2, 0) : 0;
        assert_that(number_of(row, "diagonal_count") == blocks);
        assert_that(number_of(row, "update_count") == 2 * (blocks - 1) + products);
        assert_that(number_of(row, "diagonal_seconds") > 0);
        assert_that((number_of(row, "update_seconds") > 0) == (blocks > 1));
        assert_that(number_of(row, "diagonal_seconds") + number_of(row, "transfer_seconds") <=
                    number_of(row, "traced_seconds"));
    }
}

TEST(a_ragged_block_the_whole_matrix_and_a_peer)
{
    const json_t *rows = cli(0, "flag run chol --variant 3,unb_var3 --diag imp2 -n 10 --nb 4 "
                                "--transfers --peer --breakdown --json")
                             .json;
    assert_string_equal(column_of(rows, "transfer_count"), "8 22 -");
    assert_string_equal(column_of(rows, "transfer_bytes"), "2176 1760 -");
    assert_string_equal(column_of(rows, "diagonal_count"), "3 10 -");

    const cli_result text = cli(0, "flag run chol --variant 3 -n 10 --breakdown | tr -s ' '");
    assert_contains(text.output, "diagonal count transfers count bytes updates count passed\n");
}

/* ---- The timeline ---- */

static const char *name_of(const json_t *events, const char *of, const char *key, double number)
{
    for (size_t k = 0; k < json_array_size(events); k++) {
        const json_t *event = json_array_get(events, k);
        if (is(event, "name", of) && number_of(event, key) == number)
            return text_of(json_object_get(event, "args"), "name");
    }
    fail_case("%s %g has no %s", key, number, of);
}

/* The slices of one name on one track, which must not overlap any other there. */
static int count_slices(const json_t *events, double process, const char *track, const char *name)
{
    int count = 0;
    double end = 0;
    for (size_t k = 0; k < json_array_size(events); k++) {
        const json_t *event = json_array_get(events, k);
        if (!is(event, "ph", "X") || number_of(event, "pid") != process ||
            strcmp(name_of(events, "thread_name", "tid", number_of(event, "tid")), track) != 0)
            continue;
        assert_that(number_of(event, "ts") > end - 1e-6 && number_of(event, "dur") >= 0);
        end = number_of(event, "ts") + number_of(event, "dur");
        count += is(event, "name", name);
        if (is(event, "cat", "transfer"))
            assert_that(number_of(json_object_get(event, "args"), "bytes") == 16 * 16 * 8);
    }
    return count;
}

TEST(the_timeline_has_one_run_of_each_row)
{
    const json_t *file = cli(0, "flag run chol --variant 3 --diag imp2,device -n 48 --nb 16 --peer "
                                "--lookahead off --trace t.json >/dev/null && cat t.json")
                             .json;
    const json_t *events = json_object_get(file, "traceEvents");
    assert_contains(name_of(events, "process_name", "pid", 1), "chol blk_var3, imp2");
    assert_int_equal(count_slices(events, 1, "main", "download"), 3);
    assert_int_equal(count_slices(events, 1, "main", "upload"), 3);
    assert_int_equal(count_slices(events, 1, "main", "FLAG_Herk"), 2);
    assert_int_equal(count_slices(events, 1, "CPU", "FLAG_Chol_leaf"), 3);
    assert_int_equal(count_slices(events, 1, FLAG_RANGE_DIAGONAL, FLAG_RANGE_DIAGONAL), 3);

    assert_int_equal(count_slices(events, 2, "main", "FLAG_Chol_leaf"), 3);
    assert_int_equal(count_slices(events, 2, "main", "upload"), 0);
    assert_int_equal(count_slices(events, 3, "main", "FLAG_Herk"), 0);
}

/* The nth slice of that name in a process, from 0. */
static const json_t *slice_of(const json_t *events, double process, const char *name, int nth)
{
    for (size_t k = 0; k < json_array_size(events); k++) {
        const json_t *event = json_array_get(events, k);
        if (is(event, "name", name) && number_of(event, "pid") == process && nth-- == 0)
            return event;
    }
    fail_case("process %g has too few slices of %s", process, name);
}

/* The two of a pair may be rounded apart, by as much as the GPU's clock. */
static void assert_same_time(const json_t *a, const json_t *b)
{
    assert_that(fabs(number_of(a, "ts") - number_of(b, "ts")) <= 2);
    assert_that(fabs(number_of(a, "dur") - number_of(b, "dur")) <= 2);
}

TEST(lookahead_puts_the_panels_on_a_track_of_their_own)
{
    const json_t *file = cli(0, "lu_blk_var5 --diag device -n 2048 --nb 256 --type s "
                                "--lookahead on,off --trace t.json >/dev/null && cat t.json")
                             .json;
    const json_t *events = json_object_get(file, "traceEvents");
    assert_contains(name_of(events, "process_name", "pid", 1), "nb = 256, look-ahead on");
    assert_that(count_slices(events, 1, "critical", "FLAG_LU_piv_leaf") > 0);
    assert_that(count_slices(events, 1, "main", "FLAG_Gemm") > 0);
    assert_int_equal(count_slices(events, 1, FLAG_RANGE_DIAGONAL, FLAG_RANGE_DIAGONAL), 8);
    for (int k = 0; k < 8; k++)
        assert_same_time(slice_of(events, 1, FLAG_RANGE_DIAGONAL, k),
                         slice_of(events, 1, "FLAG_LU_piv_leaf", k));

    assert_int_equal(count_slices(events, 2, "main", "FLAG_LU_piv_leaf"), 8);
    assert_int_equal(count_slices(events, 2, "main", "FLAG_Gemm"), 7);
}

TEST(the_timeline_appears_whole_or_not_at_all)
{
    assert_refused("flag run chol --trace nowhere/t.json", "cannot write nowhere/t.json");
    assert_refused("flag run chol --trace .", "Is a directory");
    assert_refused("flag run chol --trace -", "needs the name of a file");

    scratch_file("t.json", "old");
    const cli_result full = cli(2, "trap '' XFSZ; ulimit -f 1; FLAG_BACKEND=host "
                                   "flag run chol --variant 3 --diag imp1 -n 20 --trace t.json");
    assert_contains(full.output, "blk_var3");
    assert_contains(full.messages, "cannot write t.json");
    assert_string_equal(cli(0, "ls -A -I .messages; cat t.json").output, "t.json\nold");

    const cli_result link =
        cli(0, "ln -s t.json link && flag run chol -n 0 --trace link >/dev/null "
               "&& test -L link && cat t.json");
    assert_that(json_is_array(json_object_get(link.json, "traceEvents")));

    cli(0, "long=$(printf %%0255d 0) && ln -s $long ahead && "
           "flag run chol -n 0 --trace ahead && test -L ahead && test -s $long");
    assert_refused("ln -s nowhere/t.json lost && flag run chol --trace lost", "cannot write lost");
}

/* ---- The model of the bus ---- */

static double per_column(const json_t *row)
{
    return number_of(row, "seconds") / number_of(row, "n");
}

/* At the least-squares solution, the relative errors are orthogonal to both terms of the model. */
static void check_fit(const json_t *rows, size_t fitted)
{
    double along_alpha = 0, along_beta = 0;
    for (size_t k = 0; k < fitted; k++) {
        const json_t *row = json_array_get(rows, k);
        const double seconds = number_of(row, "seconds");
        const double waiting = number_of(row, "latency") * number_of(row, "transfer_count");
        const double moving = number_of(row, "transfer_bytes") / number_of(row, "bandwidth");
        assert_string_equal(text_of(row, "source"), "factorization");
        assert_that(fabs((waiting + moving) / number_of(row, "model_seconds") - 1) < 1e-12);
        along_alpha += ((waiting + moving) / seconds - 1) * waiting / seconds;
        along_beta += ((waiting + moving) / seconds - 1) * moving / seconds;
    }
    assert_that(fabs(along_alpha) < 1e-9 && fabs(along_beta) < 1e-9);
}

/* The signs of alpha and beta, by Cramer's rule. */
static bool fit_is_positive(const json_t *rows, size_t fitted)
{
    double cc = 0, cb = 0, bb = 0, c1 = 0, b1 = 0;
    for (size_t k = 0; k < fitted; k++) {
        const json_t *row = json_array_get(rows, k);
        const double c = number_of(row, "transfer_count") / number_of(row, "seconds");
        const double b = number_of(row, "transfer_bytes") / number_of(row, "seconds");
        cc += c * c, cb += c * b, bb += b * b, c1 += c, b1 += b;
    }
    return bb * c1 > cb * b1 && cc * b1 > cb * c1;
}

/* A search gives up only at a limit: 12 blocks, none smaller, or 6 s with the next one. */
static void check_limits(const json_t *rows, size_t fitted)
{
    const json_t *imp1 = json_array_get(rows, 0);
    double spent = 0, per_byte = INFINITY, next = number_of(imp1, "predicted_nb");
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        per_byte = fmin(per_byte, number_of(row, "seconds") / number_of(row, "transfer_bytes"));
        if (k >= fitted) {
            spent += number_of(row, "seconds");
            next = number_of(row, "nb") * fmin(1.08 * per_column(imp1) / per_column(row), 4);
        }
    }
    assert_that(json_array_size(rows) == fitted + 12 || next < 1 ||
                spent + per_byte * 2 * 16 * (next + 1) * (next + 1) > 6);
}

/* Each block steps towards the crossover, and only the last may lie beyond it. Returns whether it
   does. */
static bool check_search(const json_t *rows, size_t fitted)
{
    const json_t *imp1 = json_array_get(rows, 0);
    for (size_t k = fitted; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k), *before = json_array_get(rows, k - 1);
        const double a = number_of(before, "nb"), b = number_of(row, "nb");
        assert_that(number_of(row, "transfer_bytes") == 2 * 16 * b * b);
        if (k == fitted)
            continue;
        assert_that((per_column(before) < per_column(imp1)) == (a < b));
        if ((per_column(row) < per_column(imp1)) == (b < a)) {
            assert_int_equal(k + 1, json_array_size(rows));
            assert_that(fmin(a, b) <= number_of(imp1, "measured_nb"));
            assert_that(number_of(imp1, "measured_nb") <= fmax(a, b));
            return true;
        }
    }
    assert_that(is_null(imp1, "measured_nb"));
    check_limits(rows, fitted);
    return false;
}

/* Whatever the times are, the results must follow from them. Returns whether there is a measured
   crossover. */
static bool check_study(const char *variables)
{
    const cli_result result =
        cli(0, "%s flag run transfer --type z -n 256 --nb 256,2,16 --json; echo status $? >&2",
            variables);
    const json_t *rows = result.json, *imp1 = json_array_get(rows, 0);
    assert_contains(column_of(rows, "nb"), "- 2 16 256");
    assert_contains(column_of(rows, "transfer_count"), "512 256 32 2");
    if (!fit_is_positive(rows, 4)) {
        assert_string_equal(column_of(rows, "predicted_nb"), "- - - -");
        assert_contains(result.messages, "no positive latency and bandwidth");
        assert_contains(result.messages, "status 1\n");
        return false;
    }

    assert_contains(result.messages, "status 0\n");
    check_fit(rows, 4);
    const double crossover = number_of(imp1, "latency") * number_of(imp1, "bandwidth") / 16;
    assert_that(fabs(number_of(imp1, "predicted_nb") - fmax(1, crossover)) <= 0.5);
    const bool found = check_search(rows, 4);
    assert_that(found == (strstr(result.messages, "gave up") == NULL));
    return found;
}

/* On a GPU that others use, a transfer waits for their turns, and the crossover is out of reach. */
TEST(the_fit_predicts_a_crossover_and_two_blocks_enclose_the_measured_one)
{
    assert_that(check_study("") || on_gpu());
}

/* By this clock, everything takes one to two milliseconds at random. */
TEST(noise_gives_no_crossover_and_a_message)
{
    require_program("cc");
    scratch_file("clock.c", "#include <stdlib.h>\n#include <time.h>\n"
                            "int clock_gettime(clockid_t id, struct timespec *t) {\n"
                            "  static long now; static unsigned seed;\n"
                            "  if (!now) seed = atoi(getenv(\"SEED\"));\n"
                            "  now += 1000000 + rand_r(&seed) % 1000000;\n"
                            "  t->tv_sec = now / 1000000000; t->tv_nsec = now % 1000000000;\n"
                            "  return 0;\n"
                            "}\n");
    cli(0, "cc -shared -fPIC clock.c -o clock.so");
    for (int seed = 1; seed <= 8; seed++)
        assert_that(!check_study(scratch_text("SEED=%d LD_PRELOAD=./clock.so FLAG_BACKEND=host "
                                              "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0",
                                              seed)));
}

TEST(the_fit_as_text_and_its_limits)
{
    const cli_result text = cli(0, "flag run transfer -n 256 --nb 4,256 --backend host");
    assert_contains(text.output, "latency");
    assert_contains(text.output, "GB/s");
    assert_contains(text.output, "predicted nb = ");
    assert_contains(text.messages, "copies in memory");

    /* With nb = 1, imp2 makes the very transfers of imp1. */
    const cli_result blind = cli(1, "flag run transfer -n 16 --nb 1 --json");
    assert_string_equal(column_of(blind.json, "predicted_nb"), "- -");
    assert_contains(blind.messages, "no positive latency and bandwidth");

    assert_refused("flag run transfer --variant 1", "takes only");
    assert_refused("flag run transfer -n 8,16", "-n takes one number");
    assert_refused("flag run transfer -n 1", "from 2 up");
    assert_refused("flag run transfer --type s,d", "not one of");
}

/* ---- Raw cuBLAS calls ---- */

TEST(raw_calls_need_a_gpu)
{
    assert_refused("flag run chol --raw", "needs the cuda backend");
}

TEST(raw_calls_factor_as_the_variants_do)
{
    require_gpu();
    const json_t *rows = cli(0, "flag run chol --raw --type s,d -n 101 --nb 16,200 --json").json;
    assert_int_equal(json_array_size(rows), 24);
    assert_contains(column_of(rows, "peer"), "- - raw cublas raw cublas - - raw cublas");
    assert_contains(column_of(rows, "variant"), "blk_var1 blk_var1 blk_var1 blk_var1 blk_var2");
    for (size_t k = 0; k < json_array_size(rows); k++)
        assert_that(number_of(json_array_get(rows, k), "residual") < 30);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(transfers_follow_the_papers_formulas),
        library_test(a_ragged_block_the_whole_matrix_and_a_peer),
        library_test(the_timeline_has_one_run_of_each_row),
        library_test(lookahead_puts_the_panels_on_a_track_of_their_own),
        library_test(the_timeline_appears_whole_or_not_at_all),
        library_test(the_fit_predicts_a_crossover_and_two_blocks_enclose_the_measured_one),
        library_test(noise_gives_no_crossover_and_a_message),
        library_test(the_fit_as_text_and_its_limits),
        library_test(raw_calls_need_a_gpu),
        library_test(raw_calls_factor_as_the_variants_do),
    };
    return RUN_TESTS(tests, argc, argv);
}
