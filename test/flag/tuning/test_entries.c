/* The entries of the operations beyond Cholesky, LU and QR, and of users' variants. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/factor/band.h"
#include "support/factor/lstsq.h"
#include "support/program/cli.h"

#define FIXTURE_1 "test/tables/version-1.txt"
#define FIXTURE_2 "test/tables/version-2.txt"

enum { NB = 7 };

static const FLAG_Strategy device = FLAG_STRATEGY_DEVICE;

/* The shared context has had its options set, which would win over the table. */
static void start_afresh(void)
{
    assert_success(FLAG_Set_context(scratch_context(FLAG_Get_backend())));
}

typedef struct key {
    const char *operation;
    int count;
    FLAG_Dim sizes[4];
} key;

static FLAG_Error set(key where, const char *variant, FLAG_Dim nb)
{
    return FLAG_Tuning_set_for(where.operation, FLAG_DOUBLE, where.count, where.sizes, variant, nb,
                               device, true);
}

static const char *choice(key where)
{
    const char *variant = "none";
    FLAG_Dim nb = -1;
    assert_success(FLAG_Tuning_get_for(where.operation, FLAG_DOUBLE, where.count, where.sizes,
                                       &variant, &nb, NULL, NULL));
    return scratch_text("%s %d", variant, (int)nb);
}

/* ---- Each call runs what its entry says ---- */

typedef struct operands {
    FLAG_Obj A, p, t, b, x, L;
} operands;

/* A is symmetric positive definite if it is square. */
static operands operands_for(key where)
{
    const FLAG_Dim m = where.sizes[0], n = where.sizes[1];
    dense value = random_dense(m, n);
    FOR_EACH_ENTRY (i, j, value)
        at(value, i, j)->value = i == j ? 4.0 : 1 / (double)(1 + i * i + j * j);
    const FLAG_Obj A = where.count == 4 ? place_band(FLAG_DOUBLE, BAND_STORAGE, where.sizes[2],
                                                     where.sizes[3], value)
                                        : place(FLAG_DOUBLE, ALIGNED_COLUMNS, value)->view;
    return (operands){A,
                      scratch_object(FLAG_INT, least(m, n), 1),
                      scratch_object(FLAG_DOUBLE, least(m, n), 1),
                      random_object(FLAG_DOUBLE, m, 1),
                      scratch_object(FLAG_DOUBLE, n, 1),
                      place(FLAG_DOUBLE, ALIGNED_COLUMNS, identity(n, n))->view};
}

#define RUN(name, call)                                                                            \
    static FLAG_Error name(operands o)                                                             \
    {                                                                                              \
        return call;                                                                               \
    }
RUN(lu_nopiv, FLAG_LU_nopiv(o.A))
RUN(lu_nopiv_var2, FLAG_LU_nopiv_blk_var2(o.A, NB))
RUN(qr_piv, FLAG_QR_piv(o.A, o.t, o.p, 0, NULL))
RUN(qr_piv_blocked, FLAG_QR_piv_blocked(o.A, o.t, o.p, NB, NULL, NULL))
RUN(lstsq, FLAG_Lstsq(o.A, o.b, o.x, FLAG_RANK_TOLERANCE, NULL, NULL))
RUN(qr_var1, FLAG_QR_blk_var1(o.A, o.t, NB))
RUN(lq_var1, FLAG_QR_blk_var1(FLAG_Obj_transposed(o.A), o.t, NB))
RUN(tsqr, FLAG_QR_tsqr(o.A, o.t, NB))
RUN(gram, FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, o.A, FLAG_ZERO,
                    scratch_object(FLAG_DOUBLE, FLAG_Obj_width(o.A), FLAG_Obj_width(o.A))))
RUN(trinv, FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, o.A))
RUN(unit_trinv, FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, o.A))
RUN(trinv_var1, FLAG_Trinv_blk_var1(o.A, NB))
RUN(trinv_var3, FLAG_Trinv_blk_var3(o.A, NB))
RUN(ttmm, FLAG_Ttmm(FLAG_LOWER_TRIANGULAR, o.A))
RUN(ttmm_var3, FLAG_Ttmm_blk_var3(o.A, NB))
RUN(spdinv, FLAG_SPDinv(FLAG_LOWER_TRIANGULAR, o.A))
RUN(band_chol, FLAG_Band_Chol(FLAG_LOWER_TRIANGULAR, o.A))
RUN(band_chol_var3, FLAG_Band_Chol_blk_var3(o.A, NB))
RUN(band_lu, FLAG_Band_LU(o.A, o.p))
RUN(band_lu_var5, FLAG_Band_LU_blk_var5(o.A, o.p, NB))
RUN(band_qr, FLAG_Band_QR(o.A, o.t))
RUN(band_qr_var2, FLAG_Band_QR_blk_var2(o.A, o.t, NB))
RUN(band_solve, FLAG_Band_solve(FLAG_NO_TRANSPOSE, o.A, o.b, o.x))

/* For the reductions, which take x for a second set of scalars. */
enum { K = 3 };
#define LOWER FLAG_LOWER_TRIANGULAR
#define TAUS(t, k) FLAG_Obj_view(o.t, 0, 0, FLAG_Obj_width(o.A) - (k), 1)
RUN(tridiag, FLAG_Tridiag(LOWER, o.A, TAUS(t, 1)))
RUN(tridiag_var1, FLAG_Tridiag_blk_var1(o.A, TAUS(t, 1), NB))
RUN(bidiag, FLAG_Bidiag(o.A, o.t, o.x))
RUN(bidiag_var1, FLAG_Bidiag_blk_var1(o.A, o.t, o.x, NB))
RUN(to_band, FLAG_Hermitian_to_band(LOWER, o.A, K, TAUS(t, K)))
RUN(to_band_var2, FLAG_Hermitian_to_band_var2(o.A, K, TAUS(t, K), NB))
RUN(general_to_band, FLAG_General_to_band(o.A, K, o.t, TAUS(x, K)))
RUN(general_var2, FLAG_General_to_band_var2(o.A, K, o.t, TAUS(x, K), NB))
RUN(chase_q, FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, o.A, K, o.b))
RUN(chase_q_var1, FLAG_Chase_apply_Q_blk_var1(o.A, K, o.b, NB))
RUN(chase_qh, FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, o.A, K, o.b))
RUN(chase_qh_var1, FLAG_Chase_apply_QH_blk_var1(o.A, K, o.b, NB))
RUN(chase_form, FLAG_Chase_form_Q(o.A, K, o.b))
RUN(chase_form_var1, FLAG_Chase_form_Q_blk_var1(o.A, K, o.b, NB))
RUN(gest_il, FLAG_Eig_gest(FLAG_INVERSE, LOWER, o.A, o.L))
RUN(gest_il_var5, FLAG_Eig_gest_il_blk_var5(o.A, o.L, NB))
RUN(gest_nl, FLAG_Eig_gest(FLAG_NO_INVERSE, LOWER, o.A, o.L))
RUN(gest_nl_var5, FLAG_Eig_gest_nl_blk_var5(o.A, o.L, NB))
RUN(hess, FLAG_Hess(o.A, TAUS(t, 1)))
RUN(hess_var1, FLAG_Hess_blk_var1(o.A, TAUS(t, 1), NB))
RUN(ldl, FLAG_LDL(LOWER, FLAG_CONJUGATE, o.A, o.t, o.p))
RUN(ldl_var1, FLAG_LDL_blk_var1(FLAG_CONJUGATE, FLAG_BUNCH_KAUFMAN, o.A, o.t, o.p, NB))
RUN(ldl_sym, FLAG_LDL(LOWER, FLAG_NO_CONJUGATE, o.A, o.t, o.p))
RUN(ldl_sym_var1, FLAG_LDL_blk_var1(FLAG_NO_CONJUGATE, FLAG_BUNCH_KAUFMAN, o.A, o.t, o.p, NB))
RUN(ldl_rook, FLAG_LDL_rook(LOWER, FLAG_CONJUGATE, o.A, o.t, o.p))
RUN(ldl_rook_var1, FLAG_LDL_blk_var1(FLAG_CONJUGATE, FLAG_ROOK, o.A, o.t, o.p, NB))

/* The calls that a run makes, with the shapes of their arguments. */
static const char *calls_of(FLAG_Error (*run)(operands o), key where)
{
    const operands o = operands_for(where);
    assert_success(FLAG_Trace_start());
    assert_success(run(o));
    assert_success(FLAG_Trace_stop());

    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (event->kind != FLAG_EVENT_CALL)
            continue;
        fputs(event->name, stream);
        for (int j = 0; j < event->argument_count; j++)
            fprintf(stream, " %dx%d", (int)FLAG_Trace_argument(event, j)->m,
                    (int)FLAG_Trace_argument(event, j)->n);
        fputc('\n', stream);
    }
    assert_int_equal(fclose(stream), 0);
    scratch_defer(free, text);
    return text;
}

TEST(each_call_runs_what_its_entry_says)
{
    static const struct {
        key where;
        const char *variant;
        FLAG_Error (*call)(operands o), (*by_hand)(operands o);
    } cases[] = {
        {{"lu-nopiv", 2, {30, 20}}, "blk_var2", lu_nopiv, lu_nopiv_var2},
        {{"qr-piv", 2, {30, 20}}, "blocked", qr_piv, qr_piv_blocked},
        {{"lstsq", 2, {30, 20}}, "blk_var1", lstsq, qr_var1},
        {{"lstsq", 2, {20, 30}}, "blk_var1", lstsq, lq_var1},
        {{"lstsq", 2, {150, 16}}, "tsqr", lstsq, tsqr},
        {{"lstsq", 2, {90, 10}}, "cholqr", lstsq, gram},
        {{"trinv", 2, {30, 30}}, "blk_var1", trinv, trinv_var1},
        {{"trinv", 2, {30, 30}}, "blk_var1", unit_trinv, trinv_var1},
        {{"trinv", 2, {30, 30}}, "blk_var1", spdinv, trinv_var1},
        {{"ttmm", 2, {30, 30}}, "blk_var3", ttmm, ttmm_var3},
        {{"spdinv", 2, {30, 30}}, "blocked", spdinv, trinv_var3},
        {{"band-chol", 4, {40, 40, 9, 9}}, "blk_var3", band_chol, band_chol_var3},
        {{"band-lu", 4, {40, 30, 9, 0}}, "blk_var5", band_lu, band_lu_var5},
        {{"band-lu", 4, {20, 20, 64, 64}}, "blk_var5", band_lu, band_lu_var5},
        {{"band-lu", 4, {40, 40, 9, 3}}, "blk_var5", band_solve, band_lu_var5},
        {{"band-qr", 4, {40, 30, 3, 9}}, "blk_var2", band_qr, band_qr_var2},
        {{"band-solve", 4, {40, 40, 9, 3}}, "blk_var5", band_solve, band_lu_var5},
        {{"band-solve", 4, {520, 520, 9, 3}}, "blk_var5", band_solve, band_lu_var5},
        {{"tridiag", 2, {30, 30}}, "blk_var1", tridiag, tridiag_var1},
        {{"bidiag", 2, {30, 20}}, "blk_var1", bidiag, bidiag_var1},
        {{"hermitian-to-band", 2, {30, 30}}, "blk_var2", to_band, to_band_var2},
        {{"general-to-band", 2, {30, 20}}, "blk_var2", general_to_band, general_var2},
        {{"chase-apply-q", 2, {30, 30}}, "blk_var1", chase_q, chase_q_var1},
        {{"chase-apply-qh", 2, {30, 30}}, "blk_var1", chase_qh, chase_qh_var1},
        {{"chase-form-q", 2, {30, 30}}, "blk_var1", chase_form, chase_form_var1},
        {{"eig-gest", 2, {30, 30}}, "blk_var5", gest_il, gest_il_var5},
        {{"eig-gest-noinv", 2, {30, 30}}, "blk_var5", gest_nl, gest_nl_var5},
        {{"hess", 2, {30, 30}}, "blk_var1", hess, hess_var1},
        {{"ldl", 2, {30, 30}}, "blk_var1", ldl, ldl_var1},
        {{"ldl-sym", 2, {30, 30}}, "blk_var1", ldl_sym, ldl_sym_var1},
        {{"ldl-rook", 2, {30, 30}}, "blk_var1", ldl_rook, ldl_rook_var1},
    };
    FLAG_Context *const by_hand = FLAG_Get_context();
    start_afresh();
    FLAG_Context *const tuned = FLAG_Get_context();
    for (size_t k = 0; k < COUNT(cases); k++) {
        const key where = cases[k].where;
        const FLAG_Strategy last = where.sizes[0] < 100 ? FLAG_STRATEGY_IMP1 : device;
        for (FLAG_Strategy strategy = device; strategy <= last; strategy++) {
            assert_success(FLAG_Set_context(by_hand));
            assert_success(FLAG_Set_strategy(strategy));
            const char *expected = calls_of(cases[k].by_hand, where);

            assert_success(FLAG_Set_context(tuned));
            assert_success(FLAG_Tuning_clear());
            const char *untuned = calls_of(cases[k].call, where);
            assert_success(FLAG_Tuning_set_for(where.operation, FLAG_DOUBLE, where.count,
                                               where.sizes, cases[k].variant, NB, strategy, true));
            const char *found = calls_of(cases[k].call, where);
            describe_case("case %zu: %s %s", k, where.operation, cases[k].variant);
            assert_that(strstr(found, expected) != NULL && strstr(untuned, expected) == NULL);
            assert_that(FLAG_Get_strategy() == device);
        }
    }
}

TEST(a_band_is_known_by_its_widths)
{
    start_afresh();
    const key narrow = {"band-lu", 4, {400, 400, 2, 0}}, wide = {"band-lu", 4, {400, 400, 160, 90}};
    const char *loop = choice(wide);
    assert_string_equal(choice(narrow), "fused 0");
    assert_contains(loop, "blk_var5");
    assert_null(strstr(calls_of(band_lu, narrow), "FLAG_Gemm"));
    assert_contains(calls_of(band_lu, wide), "FLAG_Gemm");

    assert_success(set(narrow, "blk_var5", 2));
    assert_string_equal(choice((key){"band-lu", 4, {500, 500, 3, 0}}), "blk_var5 2");
    assert_string_equal(choice((key){"band-lu", 4, {400, 400, 4, 0}}), "fused 0");
    assert_string_equal(choice((key){"band-lu", 4, {400, 400, 2, 1}}), "fused 0");
    assert_string_equal(choice(wide), loop);

    assert_success(set(wide, "fused", 0));
    assert_string_equal(choice(wide), loop);
    assert_contains(calls_of(band_lu, wide), "FLAG_Gemm");
}

/* ---- No entry weakens a promise ---- */

TEST(an_entry_adds_no_band_to_the_partitioned_solver)
{
    start_afresh();
    const key bands[] = {{"band-solve", 4, {40, 40, 2, 2}}, {"band-solve", 4, {1800, 1800, 2, 2}}};
    for (size_t k = 0; k < COUNT(bands); k++) {
        const char *before = choice(bands[k]), *calls = calls_of(band_solve, bands[k]);
        assert_string_equal(before, k == 1 && on_gpu() ? "partitioned 0" : "fused 0");
        assert_success(set(bands[k], "partitioned", 0));
        assert_string_equal(choice(bands[k]), before);
        assert_string_equal(calls_of(band_solve, bands[k]), calls);
    }
}

/* |L X - I| / (eps |L| |X|) for the inverse by the table, or by the variant that none may name. */
static double inverse_error(dense L, bool by_table)
{
    const operand *A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, L);
    assert_success(by_table ? FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, A->view)
                            : FLAG_Trinv_blk_var4(A->view, NB));
    const dense X = fetch(A), R = difference(product(A->value, X), identity(L.m, L.n));
    return one_norm(R) / (DBL_EPSILON * one_norm(L) * one_norm(X));
}

/* A power of a triangle, as in Du Croz and Higham's study of these methods. */
TEST(every_entry_inverts_an_ill_conditioned_triangle_stably)
{
    enum { N = 40, POWER = 12, BOUND = 100 };
    const key where = {"trinv", 2, {N, N}};
    start_afresh();
    dense T = filled(N, N, 0), L = identity(N, N);
    FOR_EACH_ENTRY (i, j, T)
        at(T, i, j)->value = i == j ? 1 : i > j ? sin((double)(i * i + 3 * j)) : 0;
    for (int k = 0; k < POWER; k++)
        L = product(L, T);
    assert_that(inverse_error(L, false) > BOUND);
    for (int k = 0; FLAG_Tuning_variant_for("trinv", k) != NULL; k++) {
        assert_success(FLAG_Tuning_set_for("trinv", FLAG_DOUBLE, where.count, where.sizes,
                                           FLAG_Tuning_variant_for("trinv", k), NB,
                                           FLAG_STRATEGY_IMP2, true));
        assert_that(inverse_error(L, true) < BOUND);
    }
    assert_error(set(where, "blk_var4", NB), FLAG_ERROR_ARGUMENT, "no such variant");
}

TEST(every_entry_keeps_the_rank_and_the_least_norm)
{
    enum { LONG = 48, SHORT = 20, RANK = 9 };
    start_afresh();
    assert_success(set((key){"qr-piv", 2, {SHORT, SHORT}}, "blocked", NB));
    for (int k = 0; FLAG_Tuning_variant_for("lstsq", k) != NULL; k++) {
        for (int wide = 0; wide < 2; wide++) {
            const FLAG_Dim m = wide ? SHORT : LONG, n = wide ? LONG : SHORT;
            assert_success(set((key){"lstsq", 2, {m, n}}, FLAG_Tuning_variant_for("lstsq", k), NB));
            const dense full = integer_factor(FLAG_DOUBLE, m, n);
            const dense B = integer_factor(FLAG_DOUBLE, m, 2);
            assert_solutions(must_fit(FLAG_DOUBLE, full, B, SHORT).X->expected,
                             pseudo_solved(full, B), 1e-12);

            const dense F = integer_factor(FLAG_DOUBLE, m, RANK);
            const dense G = integer_factor(FLAG_DOUBLE, RANK, n);
            assert_solutions(must_fit(FLAG_DOUBLE, product(F, G), B, RANK).X->expected,
                             pseudo_solved(G, pseudo_solved(F, B)), 1e-12);
        }
    }
}

TEST(a_tuned_inverse_reports_its_failure)
{
    start_afresh();
    assert_success(set((key){"spdinv", 2, {30, 30}}, "blocked", NB));
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 30, 30);
    assert_success(FLAG_Set_to_identity(A));
    assert_success(FLAG_Set(FLAG_MINUS_ONE, FLAG_Obj_view(A, 20, 20, 1, 1)));
    assert_error(FLAG_SPDinv(FLAG_UPPER_TRIANGULAR, A), FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                 "column 21");
}

/* ---- Users' variants, and bad arguments ---- */

TEST(a_users_entry_is_theirs_alone)
{
    start_afresh();
    const key own = {"chol/mine", 1, {100}}, library = {"chol", 2, {100, 100}};
    const char *built_in = choice(library);
    assert_string_equal(choice(own), "none -1");
    assert_success(set(own, "mine", 24));
    assert_string_equal(choice((key){"chol/mine", 1, {150}}), "mine 24");
    assert_string_equal(choice((key){"chol/mine", 1, {151}}), "none -1");
    assert_string_equal(choice((key){"chol/other", 1, {100}}), "none -1");
    assert_string_equal(choice(library), built_in);
    assert_null(FLAG_Tuning_variant_for("chol/mine", 0));
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Error bad = FLAG_ERROR_ARGUMENT;
    assert_error(set((key){"gemm", 3, {8, 8, 8}}, "blk_var1", 8), bad, "OPERATION/VARIANT");
    assert_error(set((key){"a b/c", 1, {8}}, "c", 8), bad, "operation must be a word");
    assert_error(set((key){"a/c", 1, {8}}, "c%", 8), bad, "no word");
    assert_error(set((key){"a/c", 1, {8}}, "c", -1), bad, "negative");
    assert_error(set((key){"a/c", 1, {-8}}, "c", 8), bad, "sizes[0] is -8");
    assert_error(set((key){"a/c", 17, {8}}, "c", 8), bad, "count is 17");
    assert_error(set((key){NULL, 1, {8}}, "c", 8), bad, "operation");
    assert_error(set((key){"band-lu", 2, {8, 8}}, "fused", 0), bad, "4 sizes");
    assert_error(set((key){"band-chol", 4, {8, 8, 1, 2}}, "fused", 0), bad, "kl = ku");
    assert_error(FLAG_Tuning_get_for("chol", FLAG_DOUBLE, 2, NULL, NULL, NULL, NULL, NULL), bad,
                 "sizes");
    assert_error(FLAG_Tuning_get_for("chol", FLAG_DOUBLE, 0, NULL, NULL, NULL, NULL, NULL), bad,
                 "2 sizes");
    assert_error(FLAG_Tuning_get_for("gemm", FLAG_DOUBLE, 0, NULL, NULL, NULL, NULL, NULL), bad,
                 "gemm");
    assert_null(FLAG_Tuning_variant_for("gemm", 0));
    assert_null(FLAG_Tuning_variant_for(NULL, 0));
}

/* ---- Files ---- */

static const char *table_text(void)
{
    return cli(0, "tr -s ' ' <table.txt").output;
}

TEST(a_table_of_version_1_keeps_its_lines_and_its_version_while_it_can)
{
    start_afresh();
    const char *path = scratch_file("table.txt", file_text(FIXTURE_1));
    cli(0, "sed -i -e '1s/$/ %% of my GPU/' -e '3s/$/ %% caf\\xe9 \\x81/' -e '4i %% by hand' "
           "-e '$a %% the end' table.txt && cp table.txt before.txt");
    assert_success(set((key){"chol", 2, {100, 100}}, "blk_var1", 12));
    assert_success(FLAG_Tuning_save(path));
    assert_string_equal(cli(0, "diff -a before.txt table.txt | grep -a '^>' | tr -s ' '").output,
                        "> chol d 100 100 blk_var1 12 device on % caf\xe9 \x81\n");

    cli(0, "cp table.txt before.txt");
    assert_success(set((key){"band-qr", 4, {100, 90, 5, 0}}, "blk_var2", 4));
    assert_success(FLAG_Tuning_save(path));
    assert_string_equal(cli(0, "diff -a before.txt table.txt | tr -s ' '").output,
                        "1c1\n< flag-tuning 1 % of my GPU\n---\n> flag-tuning 2 % of my GPU\n"
                        "10a11\n> band-qr d 100 90 5 0 blk_var2 4 device on\n");
    assert_success(FLAG_Tuning_load(path));
    assert_string_equal(choice((key){"qr", 2, {400, 10}}), "tsqr 64");
    assert_string_equal(choice((key){"band-qr", 4, {100, 90, 5, 0}}), "blk_var2 4");
}

TEST(a_table_of_version_2_opens_and_keeps_what_a_later_release_wrote)
{
    start_afresh();
    const char *built_in = choice((key){"lu", 2, {100, 100}});
    const char *path = scratch_file("table.txt", file_text(FIXTURE_2));
    cli(0, "sed -i '$i eig d 64 jacobi 8 device on\\nlu d 100 100 tiled 8 device on' table.txt");
    const char *before = table_text();
    assert_success(FLAG_Tuning_load(path));
    assert_string_equal(choice((key){"lstsq", 2, {400, 10}}), "cholqr 0");
    assert_string_equal(choice((key){"band-lu", 4, {900, 900, 30, 20}}), "blk_var5 16");
    assert_string_equal(choice((key){"sylvester/mine", 3, {64, 32, 8}}), "mine 24");
    assert_string_equal(choice((key){"lu", 2, {100, 100}}), built_in);
    assert_contains(FLAG_Get_info(FLAG_INFO_TUNING_WARNING), "table.txt:8: this entry is not");

    assert_success(set((key){"lstsq", 2, {400, 10}}, "cholqr", 5));
    assert_success(FLAG_Tuning_save(path));
    assert_string_equal(table_text(), before);

    assert_success(set((key){"lu", 2, {120, 120}}, "blk_var4", 5));
    assert_string_equal(choice((key){"lu", 2, {100, 100}}), "blk_var4 5");
}

TEST(a_damaged_table_of_version_2_is_refused)
{
    static const char *const damaged[][2] = {
        {"lu d blk_var3 1 on", "6 to 22 words, not 5"},
        {"band-lu d 9 9 blk_var5 1 device on", "4 sizes"},
        {"trinv d 9 8 blk_var1 1 device on", "m = n"},
        {"a/b d 9 8 device on", "must not start with a digit"},
        {"a/b d 9 x b 1 device on", "'x' is not a whole number"},
        {"a/b d 9 b 1 device on\na/b d 9 b 2 device on", ":3: an earlier entry"}};
    start_afresh();
    for (size_t k = 0; k < COUNT(damaged); k++) {
        const char *text = scratch_text("flag-tuning 2\n%s\nend\n", damaged[k][0]);
        assert_error(FLAG_Tuning_load(scratch_file("table.txt", text)), FLAG_ERROR_FILE,
                     damaged[k][1]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_call_runs_what_its_entry_says),
        library_test(a_band_is_known_by_its_widths),
        library_test(an_entry_adds_no_band_to_the_partitioned_solver),
        library_test(every_entry_inverts_an_ill_conditioned_triangle_stably),
        library_test(every_entry_keeps_the_rank_and_the_least_norm),
        library_test(a_tuned_inverse_reports_its_failure),
        library_test(a_users_entry_is_theirs_alone),
        library_test(bad_arguments_are_refused),
        library_test(a_table_of_version_1_keeps_its_lines_and_its_version_while_it_can),
        library_test(a_table_of_version_2_opens_and_keeps_what_a_later_release_wrote),
        library_test(a_damaged_table_of_version_2_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
