/* Tuning tables: what the factorizations make of them, and their files. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/factor/cholesky.h"
#include "support/factor/growth.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/program/cli.h"

#define FIXTURE "test/tables/version-1.txt"
#define ENTRY "chol d 100 100 blk_var2 24 imp2 off\n"

static const FLAG_Strategy device = FLAG_STRATEGY_DEVICE;

/* The shared context has had its options set, which would win over the table. */
static void start_afresh(const char *folder)
{
    setenv("FLAG_TUNING", folder, true);
    assert_success(FLAG_Set_context(scratch_context(FLAG_Get_backend())));
    setenv("FLAG_TUNING", "off", true);
}

static const char *choice(FLAG_Method how, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    static const char *const strategies[] = {"device", "imp1", "imp2"};
    const char *variant = NULL;
    FLAG_Dim nb = 0;
    FLAG_Strategy strategy = device;
    bool lookahead = false;
    assert_success(FLAG_Tuning_get(how, type, m, n, &variant, &nb, &strategy, &lookahead));
    return scratch_text("%s %d %s %s", variant, (int)nb, strategies[strategy - device],
                        lookahead ? "on" : "off");
}

static const char *chol_choice(FLAG_Dim n)
{
    return choice(FLAG_METHOD_CHOL, FLAG_DOUBLE, n, n);
}

static FLAG_Error set_chol(FLAG_Dim n, FLAG_Dim nb)
{
    return FLAG_Tuning_set(FLAG_METHOD_CHOL, FLAG_DOUBLE, n, n, "blk_var1", nb, device, true);
}

/* ---- The choice ---- */

TEST(a_table_of_version_1_opens)
{
    start_afresh("off");
    assert_success(FLAG_Tuning_load(FIXTURE));
    assert_string_equal(FLAG_Get_info(FLAG_INFO_TUNING), FIXTURE);
    assert_string_equal(chol_choice(100), "blk_var2 24 imp2 off");
    assert_string_equal(chol_choice(200), "blk_var1 48 device on");
    assert_string_equal(choice(FLAG_METHOD_CHOL, FLAG_DOUBLE_COMPLEX, 100, 100),
                        "blk_var3 16 imp1 on");
    assert_string_equal(choice(FLAG_METHOD_LU, FLAG_FLOAT, 80, 40), "blk_var4 20 device off");
    assert_string_equal(choice(FLAG_METHOD_LU, FLAG_COMPLEX, 40, 80), "blk_var5 32 device on");
    assert_string_equal(choice(FLAG_METHOD_QR, FLAG_DOUBLE, 400, 10), "tsqr 64 device on");
    assert_string_equal(choice(FLAG_METHOD_QR, FLAG_DOUBLE, 400, 40), "cholqr 0 device on");
}

TEST(an_entry_serves_its_own_neighbourhood_alone)
{
    start_afresh("off");
    const char *chol = chol_choice(100), *lu = choice(FLAG_METHOD_LU, FLAG_FLOAT, 80, 40);
    const char *qr = choice(FLAG_METHOD_QR, FLAG_DOUBLE, 400, 10);
    assert_string_equal(lu, "blk_var5 128 device on");
    assert_string_equal(choice(FLAG_METHOD_QR, FLAG_DOUBLE, 8192, 64), "cholqr 0 device on");
    assert_success(FLAG_Tuning_load(FIXTURE));

    assert_string_equal(chol_choice(0), chol);
    assert_string_equal(chol_choice(66), chol);
    assert_string_equal(chol_choice(67), chol_choice(100));
    assert_string_equal(chol_choice(141), chol_choice(100));
    assert_string_equal(chol_choice(142), chol_choice(200));
    assert_string_equal(chol_choice(300), chol_choice(200));
    assert_string_equal(chol_choice(301), chol);
    assert_string_equal(choice(FLAG_METHOD_CHOL, FLAG_FLOAT, 100, 100), chol);
    assert_string_equal(choice(FLAG_METHOD_LU, FLAG_FLOAT, 40, 80), lu);
    assert_string_equal(choice(FLAG_METHOD_LU, FLAG_FLOAT, 80, 80), lu);
    assert_string_equal(choice(FLAG_METHOD_LU, FLAG_FLOAT, 160, 40), lu);
    assert_string_equal(choice(FLAG_METHOD_QR, FLAG_DOUBLE, 400, 20), qr);

    assert_success(FLAG_Tuning_set(FLAG_METHOD_QR, FLAG_DOUBLE, 40, 20, "cholqr", 0, device, true));
    assert_string_equal(choice(FLAG_METHOD_QR, FLAG_DOUBLE, 39, 20), qr);
    assert_success(FLAG_Tuning_clear());
    assert_string_equal(chol_choice(100), chol);
    assert_string_equal(FLAG_Get_info(FLAG_INFO_TUNING), "");
}

TEST(options_that_were_set_win)
{
    start_afresh("off");
    const char *built_in = chol_choice(100);
    assert_success(FLAG_Tuning_load(FIXTURE));
    assert_success(FLAG_Set_async(true));
    assert_string_equal(chol_choice(100), built_in);
    assert_string_equal(chol_choice(200), "blk_var1 48 device on");
    assert_success(FLAG_Set_async(false));

    assert_success(FLAG_Set_lookahead(true));
    assert_string_equal(chol_choice(100), "blk_var2 24 imp2 on");
    assert_success(FLAG_Set_strategy(device));
    assert_string_equal(chol_choice(100), built_in);
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    assert_string_equal(chol_choice(100), "blk_var2 24 imp2 on");
    assert_contains(chol_choice(200), "blk_var3");
    assert_contains(chol_choice(200), "imp2");
}

/* ---- The factorizations ---- */

/* Factors a random matrix by a variant, or with NULL by the default, and checks the factors. Gives
   a hash of the pieces of work with their lanes. */
static uint64_t work_of(FLAG_Method how, FLAG_Dim m, FLAG_Dim n, const char *variant, FLAG_Dim nb)
{
    const FLAG_Obj A = how == FLAG_METHOD_CHOL
                           ? positive_definite_object(FLAG_DOUBLE, n)
                           : lu_input_object(lu_named("piv"), FLAG_DOUBLE, m, n);
    const FLAG_Obj F = scratch_object(FLAG_DOUBLE, m, n), p = pivots_object(A), t = taus_object(A);
    assert_success(FLAG_Copy(A, F));
    assert_success(FLAG_Trace_start());
    if (how == FLAG_METHOD_CHOL) {
        const int which = variant ? chol_named(variant) : CHOL;
        assert_success(factor(which, FLAG_LOWER_TRIANGULAR, F, nb));
    } else if (how == FLAG_METHOD_LU) {
        const char *name = variant ? scratch_text("piv_%s", variant) : "piv";
        assert_success(factor_lu(lu_named(name), F, p, nb));
    } else if (variant && strcmp(variant, "tsqr") == 0) {
        assert_success(FLAG_QR_tsqr(F, t, nb));
    } else if (variant && strcmp(variant, "cholqr") == 0) {
        assert_success(FLAG_QR_cholqr(F, t));
    } else {
        const char *name = variant ? scratch_text("QR_%s", variant) : "QR";
        assert_success(factor_qr(qr_named(name), F, t, nb));
    }
    assert_success(FLAG_Trace_stop());

    uint64_t hash = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (event->lane != NULL)
            hash = 1000003 * hash + (uint64_t)(((event->m << 10) + event->n) << 8) +
                   (uint64_t)event->lane[0];
    }
    if (how == FLAG_METHOD_CHOL)
        check_large_factor(FLAG_LOWER_TRIANGULAR, F, A);
    else if (how == FLAG_METHOD_LU)
        check_large_lu(lu_named("piv"), F, p, A);
    else
        check_large_qr(F, t, A);
    return hash;
}

/* Stored tables name them, and a new one only joins them. */
TEST(the_released_variants_keep_their_names_and_order)
{
    static const char *const names[][5] = {{"blk_var1", "blk_var2", "blk_var3"},
                                           {"blk_var3", "blk_var4", "blk_var5"},
                                           {"blk_var1", "blk_var2", "tsqr", "cholqr"}};
    for (FLAG_Method how = FLAG_METHOD_CHOL; how <= FLAG_METHOD_QR; how++) {
        const char *const *next = names[how - FLAG_METHOD_CHOL];
        for (int k = 0; *next != NULL && FLAG_Tuning_variant(how, k) != NULL; k++)
            next += strcmp(FLAG_Tuning_variant(how, k), *next) == 0;
        assert_null(*next);
    }
}

TEST(the_defaults_run_what_the_entry_says)
{
    enum { N = 50, NB = 16 };
    FLAG_Context *const by_hand = FLAG_Get_context();
    start_afresh("off");
    FLAG_Context *const tuned = FLAG_Get_context();
    for (FLAG_Method how = FLAG_METHOD_CHOL; how <= FLAG_METHOD_QR; how++) {
        const FLAG_Dim m = how == FLAG_METHOD_CHOL ? N : 3 * N;
        const uint64_t built_in = work_of(how, m, N, NULL, 0);
        for (int k = 0; FLAG_Tuning_variant(how, k) != NULL; k++) {
            const char *variant = FLAG_Tuning_variant(how, k);
            for (int options = 0; options < 6; options++) {
                const FLAG_Strategy strategy = device + options / 2;
                const bool lookahead = options % 2;
                assert_success(FLAG_Set_context(by_hand));
                assert_success(FLAG_Set_strategy(strategy));
                assert_success(FLAG_Set_lookahead(lookahead));
                const uint64_t expected = work_of(how, m, N, variant, NB);

                assert_success(FLAG_Set_context(tuned));
                assert_success(
                    FLAG_Tuning_set(how, FLAG_DOUBLE, m, N, variant, NB, strategy, lookahead));
                assert_that(work_of(how, m, N, NULL, 0) == expected && expected != built_in);
                assert_that(FLAG_Get_strategy() == device && FLAG_Get_lookahead());
            }
        }
    }
}

TEST(a_tuned_call_reports_its_failure_and_restores_the_options)
{
    start_afresh("off");
    assert_success(FLAG_Tuning_load(FIXTURE));
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 100, 100);
    assert_success(FLAG_Set_to_identity(A));
    assert_success(FLAG_Set(FLAG_MINUS_ONE, FLAG_Obj_view(A, 60, 60, 1, 1)));
    assert_error(FLAG_Chol(FLAG_UPPER_TRIANGULAR, A), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Chol",
                 "column 61");
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) > 0);
    assert_that(FLAG_Get_strategy() == device && FLAG_Get_lookahead());
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Error bad = FLAG_ERROR_ARGUMENT;
    const FLAG_Method chol = FLAG_METHOD_CHOL, qr = FLAG_METHOD_QR;
    const FLAG_Datatype d = FLAG_DOUBLE;
    assert_error(set_chol(0, 8), bad, "m and n");
    assert_error(set_chol(8, 0), bad, "block size");
    assert_error(FLAG_Tuning_set(chol, d, 8, 4, "blk_var1", 8, device, true), bad, "m = n");
    assert_error(FLAG_Tuning_set(chol, d, 8, 8, "blk_var5", 8, device, true), bad, "no such");
    assert_error(FLAG_Tuning_set(qr, d, 8, 8, "fast", 8, device, true), bad, "no such");
    assert_error(FLAG_Tuning_set(qr, d, 8, 8, "tsqr", 8, device, true), bad, "m >= 2 n");
    assert_error(FLAG_Tuning_set(qr, d, 8, 8, NULL, 8, device, true), bad, "variant");
    assert_error(FLAG_Tuning_set(qr, FLAG_INT, 8, 8, "blk_var1", 8, device, true), bad, "type");
    assert_error(FLAG_Tuning_get(FLAG_METHOD_BAND, d, 8, 8, NULL, NULL, NULL, NULL), bad, "method");
    assert_error(FLAG_Tuning_get(qr, d, -1, 8, NULL, NULL, NULL, NULL), bad, "m is -1");
    assert_error(FLAG_Tuning_save("-"), bad, "path");
    assert_error(FLAG_Tuning_load(scratch_path("none")), FLAG_ERROR_FILE, "none");
    assert_null(FLAG_Tuning_variant(FLAG_METHOD_AUTO, 0));
    assert_null(FLAG_Tuning_variant(chol, -1));
}

/* ---- Files ---- */

TEST(saving_merges_new_entries_with_the_file)
{
    start_afresh("off");
    const char *path = scratch_file("table.txt", file_text(FIXTURE));
    assert_success(FLAG_Tuning_save(path));
    assert_string_equal(file_text(path), file_text(FIXTURE));

    /* What was only loaded, or is saved already, must not undo another writer's work. */
    assert_success(FLAG_Tuning_load(path));
    assert_success(set_chol(1000, 11));
    assert_success(FLAG_Tuning_save(path));
    scratch_file("table.txt", "flag-tuning 1\nchol d 200 200 blk_var3 5 device on\n"
                              "chol d 1000 1000 blk_var3 6 device on\n" ENTRY "end\n");
    assert_success(set_chol(100, 12));
    assert_success(FLAG_Tuning_save(path));
    assert_success(FLAG_Tuning_load(path));
    assert_string_equal(chol_choice(100), "blk_var1 12 device on");
    assert_string_equal(chol_choice(200), "blk_var3 5 device on");
    assert_string_equal(chol_choice(1000), "blk_var3 6 device on");
}

TEST(whatever_is_saved_can_be_loaded)
{
    start_afresh("off");
    FLAG_Dim nb = 0;
    assert_success(set_chol(INT64_MAX, INT64_MAX));
    assert_success(FLAG_Tuning_save(scratch_path("table.txt")));
    assert_success(FLAG_Tuning_load(scratch_path("table.txt")));
    assert_success(FLAG_Tuning_get(FLAG_METHOD_CHOL, FLAG_DOUBLE, INT64_MAX, INT64_MAX, NULL, &nb,
                                   NULL, NULL));
    assert_that(nb == INT64_MAX);
}

/* As after `sudo flag tune`. Root, whom no permission stops, saves as another user. */
TEST(a_lock_file_that_cannot_be_written_still_serves)
{
    enum { NOBODY = 65534 };
    start_afresh("off");
    cli(0, "mkdir -m 777 open && touch open/table.txt.lock && chmod 444 open/table.txt.lock");
    assert_success(set_chol(100, 7));
    const int home = open(".", O_RDONLY);
    assert_int_equal(chdir(scratch_path("open")), 0);
    setfsuid(NOBODY);
    const FLAG_Error error = FLAG_Tuning_save("table.txt");
    setfsuid(geteuid());
    assert_that(fchdir(home) == 0 && close(home) == 0);
    assert_success(error);
    assert_contains(file_text(scratch_path("open/table.txt")), "blk_var1");
}

enum { WRITERS = 4, ENTRIES_EACH = 20 };

typedef struct writer {
    pthread_t thread;
    const char *path;
    FLAG_Dim first;
    FLAG_Error error;
} writer;

static void *write_entries(void *data)
{
    writer *own = data;
    FLAG_Context *context = NULL;
    own->error = FLAG_Context_create(FLAG_BACKEND_HOST, -1, &context);
    FLAG_Set_context(context);
    for (FLAG_Dim n = own->first; n < own->first + ENTRIES_EACH && !own->error; n++) {
        set_chol(n, n);
        own->error = FLAG_Tuning_save(own->path);
    }
    FLAG_Context_free(context);
    return NULL;
}

TEST(writers_at_the_same_time_lose_nothing)
{
    start_afresh("off");
    writer writers[WRITERS];
    for (int k = 0; k < WRITERS; k++) {
        writers[k] = (writer){.path = scratch_path("a/b/table.txt"), .first = 1 + k * ENTRIES_EACH};
        assert_int_equal(pthread_create(&writers[k].thread, NULL, write_entries, &writers[k]), 0);
    }
    for (int k = 0; k < WRITERS; k++)
        pthread_join(writers[k].thread, NULL);
    for (int k = 0; k < WRITERS; k++)
        assert_int_equal(writers[k].error, FLAG_SUCCESS);
    assert_success(FLAG_Tuning_load(writers[0].path));
    for (int n = 1; n <= WRITERS * ENTRIES_EACH; n++)
        assert_string_equal(chol_choice(n), scratch_text("blk_var1 %d device on", n));
    assert_string_equal(cli(0, "ls -A a/b").output, "table.txt\ntable.txt.lock\n");
}

/* Makes a user's table in that folder, and gives its path. */
static const char *users_table(const char *folder)
{
    start_afresh(folder);
    setenv("FLAG_TUNING", folder, true);
    assert_success(set_chol(100, 7));
    assert_success(FLAG_Tuning_save(NULL));
    assert_success(FLAG_Tuning_load(NULL));
    setenv("FLAG_TUNING", "off", true);
    return scratch_text("%s", FLAG_Get_info(FLAG_INFO_TUNING));
}

TEST(a_damaged_table_gives_a_warning_and_the_defaults_and_is_kept)
{
    static const char *const damaged[][2] = {
        {"", ":1: a tuning table starts with"},
        {"\x7f"
         "ELF\x02\n",
         ":1: a tuning table starts with"},
        {"flag-tuning 3 with more\n" ENTRY "end\n", ":1: the format has version 3"},
        {"flag-tuning 1\n" ENTRY, ":2: the table is cut off"},
        {"flag-tuning 1\nchol d 100 100 blk_var2 2", ":2: an entry has 8 words, not 6"},
        {"flag-tuning 1\n" ENTRY ENTRY "end\n", ":3: an earlier entry"},
        {"flag-tuning 1\n" ENTRY "lu d 1 1 blk_var3 1 imp1 on\n\n" ENTRY ENTRY "end\n",
         ":5: an earlier entry"},
        {"flag-tuning 1\nend\n" ENTRY, ":3: there is text after"},
        {"flag-tuning 1\n" ENTRY "fft d 1 1 blk_var1 1 imp1 on\nend\n", ":3: 'fft' is no value"},
        {"flag-tuning 1\n" ENTRY "lu d 1 1 blk_var1 1 imp1 on\nend\n", ":3: the operation has no"},
        {"flag-tuning 1\n" ENTRY "qr d 1 1 blk_var1 0 imp1 on\nend\n", ":3: the block size"},
        {"flag-tuning 1\n" ENTRY "qr d 1 1 blk_var1 -8 imp1 on\nend\n", ":3: '-8' is not"},
        {"flag-tuning 1\nqr d 99999999999999999999 1 blk_var1 8 imp1 on\nend\n", "to 2^63 - 1"},
    };
    start_afresh("off");
    const char *built_in = chol_choice(100), *folder = scratch_path("");
    const char *path = users_table(folder);
    for (size_t k = 0; k < COUNT(damaged); k++) {
        describe_case("%s", damaged[k][0]);
        scratch_file(strrchr(path, '/') + 1, damaged[k][0]);
        setenv("FLAG_TUNING", folder, true);
        FLAG_Context *const before = FLAG_Get_context(), *context = NULL;
        assert_success(FLAG_Context_create(FLAG_Get_backend(), -1, &context));
        setenv("FLAG_TUNING", "off", true);
        assert_success(FLAG_Status());
        assert_success(FLAG_Set_context(context));
        assert_success(FLAG_Status());
        assert_contains(FLAG_Get_info(FLAG_INFO_TUNING_WARNING), path);
        assert_contains(FLAG_Get_info(FLAG_INFO_TUNING_WARNING), damaged[k][1]);
        assert_string_equal(FLAG_Get_info(FLAG_INFO_TUNING), "");
        assert_string_equal(chol_choice(100), built_in);
        assert_success(FLAG_Context_free(context));

        assert_success(FLAG_Set_context(before));
        assert_success(set_chol(100, 9));
        assert_error(FLAG_Tuning_save(path), FLAG_ERROR_FILE, damaged[k][1]);
        assert_string_equal(file_text(path), damaged[k][0]);
        assert_error(FLAG_Tuning_load(path), FLAG_ERROR_FILE, damaged[k][1]);
        assert_string_equal(chol_choice(100), "blk_var1 9 device on");
    }
    const cli_result info = cli(0, "FLAG_TUNING=. flag info --json");
    assert_contains(info.messages, "warning: the tuning table is ignored: ./");
    assert_that(is_null(info.json, "tuning"));

    assert_int_equal(mkfifo(scratch_path("pipe"), S_IRWXU), 0);
    assert_error(FLAG_Tuning_load(scratch_path("pipe")), FLAG_ERROR_FILE, "not a regular file");
}

TEST(a_table_that_an_editor_saved_opens)
{
    start_afresh("off");
    assert_success(FLAG_Tuning_load(
        scratch_file("table.txt", "\xEF\xBB\xBF"
                                  "flag-tuning 1\r\n\r\n"
                                  "chol\td 100 100 blk_var2 24 imp2 off % mine\r\nend")));
    assert_string_equal(chol_choice(100), "blk_var2 24 imp2 off");
}

static const char *table_in_use(const char *variables)
{
    const cli_result info =
        cli(0, "unset FLAG_TUNING XDG_DATA_HOME; HOME=$PWD %s flag info --json", variables);
    assert_string_equal(info.messages, "");
    return is_null(info.json, "tuning") ? "" : text_of(info.json, "tuning");
}

TEST(the_users_table_has_its_place)
{
    const char *path = users_table(scratch_path(".local/share/flag/tuning"));
    assert_contains(path, on_gpu() ? "/tuning/nvidia-" : "/tuning/cpu-");
    start_afresh(scratch_path(".local/share/flag/tuning"));
    assert_string_equal(chol_choice(100), "blk_var1 7 device on");
    assert_error(FLAG_Tuning_save(NULL), FLAG_ERROR_FILE, "FLAG_TUNING is off");

    const char *name = strstr(path, ".local");
    assert_contains(table_in_use(""), name);
    assert_contains(table_in_use("HOME=/none XDG_DATA_HOME=$PWD/.local/share"), name);
    assert_string_equal(table_in_use("FLAG_TUNING=.local/share/flag/tuning"), name);
    assert_string_equal(table_in_use("XDG_DATA_HOME=$PWD/other"), "");
    assert_string_equal(table_in_use("FLAG_TUNING=off"), "");

    cli(0, "ln -s closed closed");
    assert_string_equal(table_in_use("HOME=$PWD/closed"), "");
    assert_contains(cli(0, "FLAG_TUNING='%s' flag info", path).messages, "must be a folder");
}

TEST(the_benchmark_reads_no_table)
{
    scratch_file(strrchr(users_table(scratch_path("")), '/') + 1, "damaged");
    const cli_result run = cli(0, "FLAG_TUNING=. flag run chol -n 2 --variant 3");
    assert_contains(run.messages, "warning");
    assert_null(strstr(cli(2, "FLAG_TUNING=. flag bench --only none").messages, "warning"));
}

static void write_backwards(int count)
{
    cli(0,
        "{ echo flag-tuning 1; seq %d -1 1 | sed 's/.*/chol d & & blk_var1 & imp1 on/'; echo end; }"
        " >large.txt",
        count);
}

static void load_backwards(int count)
{
    assert_success(FLAG_Tuning_load(scratch_path("large.txt")));
    assert_string_equal(chol_choice(count / 2), scratch_text("blk_var1 %d imp1 on", count / 2));
}

TEST(time_is_linear_in_entries_of_any_order)
{
    start_afresh("off");
    assert_linear_time(write_backwards, load_backwards, 5000);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_table_of_version_1_opens),
        library_test(an_entry_serves_its_own_neighbourhood_alone),
        library_test(options_that_were_set_win),
        library_test(the_released_variants_keep_their_names_and_order),
        library_test(the_defaults_run_what_the_entry_says),
        library_test(a_tuned_call_reports_its_failure_and_restores_the_options),
        library_test(bad_arguments_are_refused),
        library_test(saving_merges_new_entries_with_the_file),
        library_test(whatever_is_saved_can_be_loaded),
        library_test(a_lock_file_that_cannot_be_written_still_serves),
        library_test(writers_at_the_same_time_lose_nothing),
        library_test(a_damaged_table_gives_a_warning_and_the_defaults_and_is_kept),
        library_test(a_table_that_an_editor_saved_opens),
        library_test(the_users_table_has_its_place),
        library_test(the_benchmark_reads_no_table),
        library_test(time_is_linear_in_entries_of_any_order),
    };
    return RUN_TESTS(tests, argc, argv);
}
