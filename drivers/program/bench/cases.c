#include "cases.h"

#include <string.h>

#include "blocks.h"
#include "from_host.h"
#include "mixed.h"
#include "operations/catalog.h"
#include "quantile.h"
#include "rank.h"
#include "stepwise.h"
#include "textbook.h"
#include "update.h"

#define NAMED(f, how) (&(const Variant){#f, FLAG_FUNCTION(FLAG_##f), .kind = (how)})

/* An operation and its variant. */
#define CHOL &chol_operation, chol_operation.variants
#define LU &lu_operation, lu_operation.variants
#define QR &qr_operation, qr_operation.variants
#define QR_STREAMS &qr_operation, NAMED(QR_streams, FLAG_UNBLOCKED)
#define QR_ILL &ill_qr_operation, ill_qr_operation.variants
#define QR_PIV &qr_piv_operation, qr_piv_operation.variants
#define SKETCH &sketched_qr_operation, sketched_qr_operation.variants
#define DEFICIENT &deficient_lstsq_operation, deficient_lstsq_operation.variants
#define CHOL_UPDATE &chol_update_operation, chol_update_operation.variants
#define CHOL_UNB(k) &chol_operation, NAMED(Chol_unb_var##k, FLAG_UNBLOCKED)
#define CHOL_BLK(k) &chol_operation, NAMED(Chol_blk_var##k, FLAG_BLOCKED)
#define LU_BLK(k) &lu_operation, NAMED(LU_piv_blk_var##k, FLAG_BLOCKED)
#define QR_BLK(k) &qr_operation, NAMED(QR_blk_var##k, FLAG_BLOCKED)
#define LSTSQ &lstsq_operation, lstsq_operation.variants
#define TEXTBOOK_CHOL &chol_operation, &textbook_chol
#define TEXTBOOK_LU &lu_operation, &textbook_lu
#define TRSM_LOOP &trsm_loop_operation, trsm_loop_operation.variants
#define FROM_HOST &chol_from_host_operation, chol_from_host_operation.variants
#define MIXED_CHOL &mixed_chol_operation, mixed_chol_operation.variants
#define MIXED_LU &mixed_lu_operation, mixed_lu_operation.variants
#define MIXED_GESV &mixed_gesv_operation, mixed_gesv_operation.variants
#define BAND_LU &band_lu_operation, band_lu_operation.variants
#define BAND_CHOL &band_chol_operation, band_chol_operation.variants
#define BAND_SOLVE &band_solve_operation, band_solve_operation.variants
#define CG &cg_operation, cg_operation.variants
#define SLSQP NULL, NULL
#define SIMPLEX &quantile_operation, quantile_operation.variants
#define INTERIOR &quantile_operation, quantile_operation.variants + 1
#define STEPWISE &stepwise_operation, stepwise_operation.variants
#define BLOCK(name) &name##_block, name##_block.variants

#define LOWER FLAG_LOWER_TRIANGULAR
#define UPPER FLAG_UPPER_TRIANGULAR
#define S FLAG_FLOAT
#define D FLAG_DOUBLE
#define Z FLAG_DOUBLE_COMPLEX

typedef struct Row {
    const char *name;
    const Operation *operation;
    const Variant *variant;
    FLAG_Datatype type;
    FLAG_Uplo uplo;
    FLAG_Dim m, n, nb;
    FLAG_Dim k; /* the operation's k, or kl and ku of a band */
    double floor, goal;
    Suite suites;
} Row;

/* A case whose name says the rest. */
typedef struct NamedRow {
    const char *name;
    double floor, goal;
    enum { RATIO, MS } unit;
    Suite suites;
} NamedRow;

/* clang-format off */
static const Row rows[] = {
    /* name                      what                           m        n    nb     k floor goal */
    {"chol-d-256",               CHOL,          D, LOWER,     256,     256,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-d-1024",              CHOL,          D, LOWER,    1024,    1024,    0,    0, 1.7,  2.5,  ON_HOST | ON_GPU | IN_QUICK},
    {"chol-d-2048",              CHOL,          D, LOWER,    2048,    2048,    0,    0, 0,    0,    ON_HOST},
    {"chol-d-4096",              CHOL,          D, LOWER,    4096,    4096,    0,    0, 1.7,  2.4,  ON_GPU | IN_QUICK},
    {"chol-d-8192",              CHOL,          D, LOWER,    8192,    8192,    0,    0, 1.75, 2.05, ON_GPU | IN_QUICK},
    {"chol-d-16384",             CHOL,          D, LOWER,   16384,   16384,    0,    0, 1.25, 1.45, ON_GPU},
    {"chol-d-32768",             CHOL,          D, LOWER,   32768,   32768,    0,    0, 1.15, 1.27, ON_GPU},
    {"chol-upper-d-512",         CHOL,          D, UPPER,     512,     512,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-upper-d-8192",        CHOL,          D, UPPER,    8192,    8192,    0,    0, 3.2,  3.8,  ON_GPU | IN_QUICK},
    {"chol-s-512",               CHOL,          S, LOWER,     512,     512,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-s-8192",              CHOL,          S, LOWER,    8192,    8192,    0,    0, 2,    3,    ON_GPU | IN_QUICK},
    {"chol-s-20000",             CHOL,          S, LOWER,   20000,   20000,    0,    0, 1.8,  2.5,  ON_GPU},
    {"chol-z-512",               CHOL,          Z, LOWER,     512,     512,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-z-8192",              CHOL,          Z, LOWER,    8192,    8192,    0,    0, 1.45, 1.8,  ON_GPU | IN_QUICK},
    {"lu-d-256",                 LU,            D, LOWER,     256,     256,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"lu-d-1024",                LU,            D, LOWER,    1024,    1024,    0,    0, 1.7,  2.5,  ON_HOST | ON_GPU | IN_QUICK},
    {"lu-d-2048",                LU,            D, LOWER,    2048,    2048,    0,    0, 0,    0,    ON_HOST},
    {"lu-d-4096",                LU,            D, LOWER,    4096,    4096,    0,    0, 2,    2.6,  ON_GPU | IN_QUICK},
    {"lu-d-8192",                LU,            D, LOWER,    8192,    8192,    0,    0, 2.1,  2.8,  ON_GPU | IN_QUICK},
    {"lu-d-16384",               LU,            D, LOWER,   16384,   16384,    0,    0, 1.8,  2.2,  ON_GPU},
    {"lu-d-32768",               LU,            D, LOWER,   32768,   32768,    0,    0, 1.35, 1.6,  ON_GPU},
    {"lu-s-512",                 LU,            S, LOWER,     512,     512,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"lu-s-8192",                LU,            S, LOWER,    8192,    8192,    0,    0, 2,    3,    ON_GPU | IN_QUICK},
    {"lu-s-20000",               LU,            S, LOWER,   20000,   20000,    0,    0, 1.7,  2.5,  ON_GPU},
    {"lu-z-512",                 LU,            Z, LOWER,     512,     512,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"lu-z-8192",                LU,            Z, LOWER,    8192,    8192,    0,    0, 1.5,  2,    ON_GPU | IN_QUICK},
    {"qr-d-256",                 QR,            D, LOWER,     256,     256,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qr-d-1024",                QR,            D, LOWER,    1024,    1024,    0,    0, 1.6,  2.5,  ON_HOST | ON_GPU | IN_QUICK},
    {"qr-d-4096",                QR,            D, LOWER,    4096,    4096,    0,    0, 1.8,  2.6,  ON_GPU | IN_QUICK},
    {"qr-d-8192",                QR,            D, LOWER,    8192,    8192,    0,    0, 1.9,  2.5,  ON_GPU | IN_QUICK},
    {"qr-d-16384",               QR,            D, LOWER,   16384,   16384,    0,    0, 1.45, 1.75, ON_GPU},
    {"qr-d-32768",               QR,            D, LOWER,   32768,   32768,    0,    0, 1.12, 1.28, ON_GPU},
    {"qr-s-512",                 QR,            S, LOWER,     512,     512,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qr-s-8192",                QR,            S, LOWER,    8192,    8192,    0,    0, 1.8,  3,    ON_GPU | IN_QUICK},
    {"qr-s-20000",               QR,            S, LOWER,   20000,   20000,    0,    0, 1.5,  2.3,  ON_GPU},
    {"qr-z-512",                 QR,            Z, LOWER,     512,     512,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qr-z-8192",                QR,            Z, LOWER,    8192,    8192,    0,    0, 1.3,  1.7,  ON_GPU | IN_QUICK},
    {"qr-d-8000x32",             QR,            D, LOWER,    8000,      32,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qr-d-31000x500",           QR,            D, LOWER,   31000,     500,    0,    0, 2.3,  4,    ON_GPU | IN_QUICK},
    {"qr-d-126000x500",          QR,            D, LOWER,  126000,     500,    0,    0, 4.2,  6,    ON_GPU | IN_QUICK},
    {"qr-d-1000000x32",          QR,            D, LOWER, 1000000,      32,    0,    0, 5.8,  9,    ON_GPU | IN_QUICK},
    {"qr-d-1000000x128",         QR,            D, LOWER, 1000000,     128,    0,    0, 6.5,  10,   ON_GPU | IN_QUICK},
    {"qr-ill-d-8000x32",         QR_ILL,        D, LOWER,    8000,      32,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qr-ill-d-200000x200",      QR_ILL,        D, LOWER,  200000,     200,    0,    0, 3,    4,    ON_GPU | IN_QUICK},
    {"qr-ill-d-31000x500",       QR_ILL,        D, LOWER,   31000,     500,    0,    0, 0,    0,    ON_GPU | IN_QUICK},
    {"qr-ill-d-126000x500",      QR_ILL,        D, LOWER,  126000,     500,    0,    0, 0,    0,    ON_GPU | IN_QUICK},
    {"qr-ill-d-1000000x32",      QR_ILL,        D, LOWER, 1000000,      32,    0,    0, 0,    0,    ON_GPU | IN_QUICK},
    {"qrpiv-d-200",              QR_PIV,        D, LOWER,     200,     200,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qrpiv-d-1000",             QR_PIV,        D, LOWER,    1000,    1000,    0,    0, 9,    5,    ON_GPU | IN_QUICK},
    {"qrpiv-d-5000",             QR_PIV,        D, LOWER,    5000,    5000,    0,    0, 190,  130,  ON_GPU},
    {"qrpiv-d-100000x300",       QR_PIV,        D, LOWER,  100000,     300,    0,    0, 8,    5,    ON_GPU | IN_QUICK},
    {"qrpiv-sketch-d-256",       SKETCH,        D, LOWER,     256,     256,   64,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qrpiv-sketch-d-8192",      SKETCH,        D, LOWER,    8192,    8192,  256,    0, 0.7,  1.1,  ON_GPU},
    {"lstsq-d-8000x32",          LSTSQ,         D, LOWER,    8000,      32,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"lstsq-d-126000x500",       LSTSQ,         D, LOWER,  126000,     500,    0,    0, 5.3,  8,    ON_GPU | IN_QUICK},
    {"lstsq-d-2000x40-rank30",   DEFICIENT,     D, LOWER,    2000,      40,    0,   30, 0,    0,    ON_HOST | IN_QUICK},
    {"lstsq-d-20000x2000-rank1500", DEFICIENT,  D, LOWER,   20000,    2000,    0, 1500, 70,   35,   ON_GPU},
    {"lstsq-d-200000x100-rank90", DEFICIENT,    D, LOWER,  200000,     100,    0,   90, 8,    4,    ON_GPU | IN_QUICK},
    {"chol-update-d-200-k3",     CHOL_UPDATE,   D, LOWER,     200,     200,    0,    3, 0,    0,    ON_HOST | IN_QUICK},
    {"chol-update-d-1000-k1",    CHOL_UPDATE,   D, LOWER,    1000,    1000,    0,    1, 0.25, 0.1,  ON_GPU | IN_QUICK},
    {"chol-update-d-6000-k1",    CHOL_UPDATE,   D, LOWER,    6000,    6000,    0,    1, 1.2,  0.5,  ON_GPU | IN_QUICK},
    {"chol-update-d-6000-k64",   CHOL_UPDATE,   D, LOWER,    6000,    6000,    0,   64, 5,    2,    ON_GPU | IN_QUICK},
    {"qr-streams-d-256",         QR_STREAMS,    D, LOWER,     256,     256,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"qr-streams-d-1024",        QR_STREAMS,    D, LOWER,    1024,    1024,    0,    0, 0.4,  1,    ON_GPU | IN_QUICK},
    {"textbook-chol-d-512",      TEXTBOOK_CHOL, D, LOWER,     512,     512,  128,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"textbook-chol-d-16384",    TEXTBOOK_CHOL, D, LOWER,   16384,   16384, 8192,    0, 1.25, 1.45, ON_GPU},
    {"textbook-lu-d-512",        TEXTBOOK_LU,   D, LOWER,     512,     512,  128,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"textbook-lu-d-16384",      TEXTBOOK_LU,   D, LOWER,   16384,   16384, 1024,    0, 1.7,  2.2,  ON_GPU},
    {"loop-chol-unb1-d-256",     CHOL_UNB(1),   D, LOWER,     256,     256,    0,    0, 2,    1,    ON_HOST | ON_GPU | IN_QUICK},
    {"loop-chol-unb2-d-256",     CHOL_UNB(2),   D, LOWER,     256,     256,    0,    0, 1.5,  0.7,  ON_HOST | ON_GPU | IN_QUICK},
    {"loop-chol-unb3-d-256",     CHOL_UNB(3),   D, LOWER,     256,     256,    0,    0, 1.2,  0.6,  ON_HOST | ON_GPU | IN_QUICK},
    {"loop-chol1-d-6000-nb64",   CHOL_BLK(1),   D, LOWER,    6000,    6000,   64,    0, 14,   7,    ON_GPU | IN_QUICK},
    {"loop-chol1-d-6000-nb256",  CHOL_BLK(1),   D, LOWER,    6000,    6000,  256,    0, 6,    3.8,  ON_GPU | IN_QUICK},
    {"loop-chol2-d-6000-nb64",   CHOL_BLK(2),   D, LOWER,    6000,    6000,   64,    0, 4.7,  3.4,  ON_GPU | IN_QUICK},
    {"loop-chol3-d-6000-nb64",   CHOL_BLK(3),   D, LOWER,    6000,    6000,   64,    0, 4.7,  3.4,  ON_GPU | IN_QUICK},
    {"loop-lu3-d-300-nb64",      LU_BLK(3),     D, LOWER,     300,     300,   64,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"loop-lu3-d-6000-nb64",     LU_BLK(3),     D, LOWER,    6000,    6000,   64,    0, 24,   15,   ON_GPU | IN_QUICK},
    {"loop-qr1-d-300-nb64",      QR_BLK(1),     D, LOWER,     300,     300,   64,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"loop-qr1-d-6000-nb64",     QR_BLK(1),     D, LOWER,    6000,    6000,   64,    0, 45,   28,   ON_GPU | IN_QUICK},
    {"api-overhead-d-4096",      TRSM_LOOP,     D, LOWER,    4096,    4096,  128,    0, 0.98, 1.0,  ON_GPU | IN_QUICK},
    {"chol-from-host-d-2048",    FROM_HOST,     D, LOWER,    2048,    2048,    0,    0, 0,    0,    ON_GPU | IN_QUICK},
    {"chol-from-host-d-16384",   FROM_HOST,     D, LOWER,   16384,   16384,    0,    0, 5.5,  8,    ON_GPU},
    {"mixed-chol-d-256",         MIXED_CHOL,    D, LOWER,     256,     256,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"mixed-chol-d-8192",        MIXED_CHOL,    D, LOWER,    8192,    8192,    0,    0, 0,    0,    ON_GPU | IN_QUICK},
    {"mixed-chol-d-16384",       MIXED_CHOL,    D, LOWER,   16384,   16384,    0,    0, 0,    0,    ON_GPU},
    {"mixed-chol-d-32768",       MIXED_CHOL,    D, LOWER,   32768,   32768,    0,    0, 0,    0,    ON_GPU},
    {"mixed-lu-d-256",           MIXED_LU,      D, LOWER,     256,     256,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"mixed-lu-d-8192",          MIXED_LU,      D, LOWER,    8192,    8192,    0,    0, 0,    0,    ON_GPU | IN_QUICK},
    {"mixed-lu-d-16384",         MIXED_LU,      D, LOWER,   16384,   16384,    0,    0, 0,    0,    ON_GPU},
    {"mixed-lu-d-32768",         MIXED_LU,      D, LOWER,   32768,   32768,    0,    0, 0,    0,    ON_GPU},
    {"mixed-gesv-d-8192",        MIXED_GESV,    D, LOWER,    8192,    8192,    0,    0, 0,    0,    ON_GPU | IN_QUICK},
    {"mixed-gesv-d-16384",       MIXED_GESV,    D, LOWER,   16384,   16384,    0,    0, 0,    0,    ON_GPU},
    {"band-lu-d-2000-k32",       BAND_LU,       D, LOWER,    2000,    2000,    0,   32, 0,    0,    ON_HOST | IN_QUICK},
    {"band-lu-d-100000-k128",    BAND_LU,       D, LOWER,  100000,  100000,    0,  128, 3,    6,    ON_GPU | IN_QUICK},
    {"band-lu-d-50000-k512",     BAND_LU,       D, LOWER,   50000,   50000,    0,  512, 10,   20,   ON_GPU},
    {"band-lu-d-32768-k2048",    BAND_LU,       D, LOWER,   32768,   32768,    0, 2048, 25,   60,   ON_GPU},
    {"band-solve-d-20000-k8",    BAND_SOLVE,    D, LOWER,   20000,   20000,    0,    8, 0,    0,    ON_HOST | IN_QUICK},
    {"band-solve-d-1000000-k8",  BAND_SOLVE,    D, LOWER, 1000000, 1000000,    0,    8, 80,   200,  ON_GPU | IN_QUICK},
    {"band-solve-d-200000-k32",  BAND_SOLVE,    D, LOWER,  200000,  200000,    0,   32, 16,   40,   ON_GPU | IN_QUICK},
    {"band-chol-d-2000-k64",     BAND_CHOL,     D, LOWER,    2000,    2000,    0,   64, 0,    0,    ON_HOST | IN_QUICK},
    {"band-chol-d-50000-k512",   BAND_CHOL,     D, LOWER,   50000,   50000,    0,  512, 15,   35,   ON_GPU | IN_QUICK},
    {"cg-d-500",                 CG,            D, LOWER,     500,     500,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"cg-d-2500",                CG,            D, LOWER,    2500,    2500,    0,    0, 2.4,  3.5,  ON_GPU | IN_QUICK},
    {"cg-d-10000",               CG,            D, LOWER,   10000,   10000,    0,    0, 1.1,  1.4,  ON_GPU | IN_QUICK},
    {"slsqp-d-100",              SLSQP,         D, LOWER,      50,     100,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"slsqp-d-1250",             SLSQP,         D, LOWER,     625,    1250,    0,    0, 200,  500,  ON_GPU},
    {"quantile-simplex-120x90",  SIMPLEX,       D, LOWER,     120,      90,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"quantile-interior-120x90", INTERIOR,      D, LOWER,     120,      90,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"quantile-simplex-2000x1500",  SIMPLEX,    D, LOWER,    2000,    1500,    0,    0, 600,  200,  ON_GPU},
    {"quantile-interior-2000x1500", INTERIOR,   D, LOWER,    2000,    1500,    0,    0, 25,   12,   ON_GPU | IN_QUICK},
    {"stepwise-200x120",         STEPWISE,      D, LOWER,     200,     120,    0,    0, 0,    0,    ON_HOST | IN_QUICK},
    {"stepwise-1000x600",        STEPWISE,      D, LOWER,    1000,     600,    0,    0, 9,    5,    ON_GPU | IN_QUICK},
    {"stepwise-4000x2000",       STEPWISE,      D, LOWER,    4000,    2000,    0,    0, 55,   30,   ON_GPU | IN_QUICK},
    {"blocks-diag-d-200x100",              BLOCK(diag),       D, LOWER,     200,     100, 0,  0, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-diag-d-4096x4096",            BLOCK(diag),       D, LOWER,    4096,    4096, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-inv-diag-d-200x100",          BLOCK(inv_diag),   D, LOWER,     200,     100, 0,  0, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-inv-diag-d-4096x4096",        BLOCK(inv_diag),   D, LOWER,    4096,    4096, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-product-d-200x100",           BLOCK(product),    D, LOWER,     200,     100, 0,  0, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-product-d-4096x4096",         BLOCK(product),    D, LOWER,    4096,    4096, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-quotient-d-200x100",          BLOCK(quotient),   D, LOWER,     200,     100, 0,  0, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-quotient-d-4096x4096",        BLOCK(quotient),   D, LOWER,    4096,    4096, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-norms-d-200x100",             BLOCK(norms),      D, LOWER,     200,     100, 0,  0, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-norms-d-4096x4096",           BLOCK(norms),      D, LOWER,    4096,    4096, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-norms-d-1000000x16",          BLOCK(norms),      D, LOWER, 1000000,      16, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-dots-d-200x100",              BLOCK(dots),       D, LOWER,     200,     100, 0,  0, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-dots-d-4096x4096",            BLOCK(dots),       D, LOWER,    4096,    4096, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-dots-d-1000000x16",           BLOCK(dots),       D, LOWER, 1000000,      16, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-trace-d-200x100",             BLOCK(trace),      D, LOWER,     200,     100, 0,  0, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-trace-d-4096x4096",           BLOCK(trace),      D, LOWER,    4096,    4096, 0,  0, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-band-set-d-1000-k1",          BLOCK(band_set),   D, LOWER,    1000,    1000, 0,  1, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-band-set-d-250000-k32",       BLOCK(band_set),   D, LOWER,  250000,  250000, 0, 32, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-band-scal-d-1000-k1",         BLOCK(band_scal),  D, LOWER,    1000,    1000, 0,  1, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-band-scal-d-250000-k32",      BLOCK(band_scal),  D, LOWER,  250000,  250000, 0, 32, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-band-axpy-d-1000-k1",         BLOCK(band_axpy),  D, LOWER,    1000,    1000, 0,  1, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-band-axpy-d-250000-k32",      BLOCK(band_axpy),  D, LOWER,  250000,  250000, 0, 32, 0, 0, ON_GPU | IN_QUICK},
    {"blocks-band-shift-d-1000-k1",        BLOCK(band_shift), D, LOWER,    1000,    1000, 0,  1, 0, 0, ON_HOST | ON_GPU | IN_QUICK},
    {"blocks-band-shift-d-250000-k32",     BLOCK(band_shift), D, LOWER,  250000,  250000, 0, 32, 0, 0, ON_GPU | IN_QUICK},
};

static const NamedRow named_rows[] = {
    /* name                                floor goal */
    {"batch-chol-d-16-count200",           0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-chol-d-32-count10000",         2.5,  4,   RATIO, ON_GPU | IN_QUICK},
    {"batch-chol-d-128-count1000",         1.8,  3,   RATIO, ON_GPU | IN_QUICK},
    {"batch-chol-d-200-count300",          1.4,  2.2, RATIO, ON_GPU | IN_QUICK},
    {"batch-chol-d-500-count60",           1.4,  2.2, RATIO, ON_GPU | IN_QUICK},
    {"batch-chol-s-500-count200",          1.3,  2.2, RATIO, ON_GPU | IN_QUICK},
    {"batch-lu-d-16-count200",             0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-lu-d-3-count300000",           1.2,  2,   RATIO, ON_GPU | IN_QUICK},
    {"batch-lu-d-12-count50000",           1.3,  2.5, RATIO, ON_GPU | IN_QUICK},
    {"batch-lu-d-32-count10000",           1.6,  2.5, RATIO, ON_GPU | IN_QUICK},
    {"batch-lu-d-128-count1000",           2.2,  4,   RATIO, ON_GPU | IN_QUICK},
    {"batch-lu-d-256-count1024",           6,    3,   MS,    ON_GPU},
    {"batch-lu-d-1024-count64",            10,   5,   MS,    ON_GPU},
    {"batch-qr-d-16-count200",             0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-qr-d-3-count300000",           1.5,  3,   RATIO, ON_GPU | IN_QUICK},
    {"batch-qr-d-12-count50000",           1.5,  3,   RATIO, ON_GPU | IN_QUICK},
    {"batch-qr-d-32-count10000",           4.2,  8,   RATIO, ON_GPU | IN_QUICK},
    {"batch-qr-d-128-count1000",           10,   20,  RATIO, ON_GPU | IN_QUICK},
    {"batch-solve-lu-d-16-count200",       0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-solve-lu-d-12-count50000",     1.3,  2,   RATIO, ON_GPU | IN_QUICK},
    {"batch-solve-lu-d-500-count60",       1.3,  2.5, RATIO, ON_GPU | IN_QUICK},
    {"batch-gemm-d-16-count200",           0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-gemm-d-12-count50000",         1.2,  2,   RATIO, ON_GPU | IN_QUICK},
    {"batch-gemm-d-100-count1000",         0.97, 1.2, RATIO, ON_GPU | IN_QUICK},
    {"batch-gemm-d-500-count60",           0.97, 1.1, RATIO, ON_GPU | IN_QUICK},
    {"batch-inverse-d-16-count200",        0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-inverse-d-12-count50000",      1.3,  2.5, RATIO, ON_GPU | IN_QUICK},
    {"batch-inverse-d-100-count1000",      1.3,  2.5, RATIO, ON_GPU | IN_QUICK},
    {"batch-tridiagonal-d-64-count200",                0, 0, RATIO, ON_HOST | IN_QUICK},
    {"batch-tridiagonal-d-16-count200000",             0, 0, RATIO, ON_GPU | IN_QUICK},
    {"batch-tridiagonal-d-256-count20000",             0, 0, RATIO, ON_GPU | IN_QUICK},
    {"batch-tridiagonal-s-2048-count2000",             0, 0, RATIO, ON_GPU | IN_QUICK},
    {"batch-tridiagonal-interleaved-d-256-count20000", 0, 0, RATIO, ON_GPU | IN_QUICK},
    {"batch-band-solve-d-64-k2-count200",              0, 0, RATIO, ON_HOST | IN_QUICK},
    {"batch-band-solve-d-256-k2-count10000",           0, 0, RATIO, ON_GPU | IN_QUICK},
    {"batch-band-solve-d-128-k8-count2000",            0, 0, RATIO, ON_GPU | IN_QUICK},
    {"batch-band-lu-d-512-k16-count200",               0, 0, RATIO, ON_GPU},
    {"batch-band-chol-d-512-k16-count200",             0, 0, RATIO, ON_GPU},
    {"ldl-d-256",                          0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"ldl-d-4096",                         5,    12,  RATIO, ON_GPU | IN_QUICK},
    {"ldl-d-8192",                         4,    10,  RATIO, ON_GPU},
    {"sylv-d-256",                         0,    0,   MS,    ON_HOST | IN_QUICK},
    {"sylv-d-4096",                        25,   8,   MS,    ON_GPU | IN_QUICK},
    {"hess-d-256",                         0,    0,   MS,    ON_HOST | IN_QUICK},
    {"hess-d-4096",                        200,  120, MS,    ON_GPU | IN_QUICK},
    {"eig-d-128",                          0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"eig-d-1024",                         1.5,  2.5, RATIO, ON_GPU | IN_QUICK},
    {"eig-d-4096",                         1.6,  2.5, RATIO, ON_GPU | IN_QUICK},
    {"eig-d-8192",                         1.4,  2.2, RATIO, ON_GPU},
    {"eig-d-16384",                        1.3,  2,   RATIO, ON_GPU},
    {"eig-s-8192",                         1.3,  2,   RATIO, ON_GPU},
    {"eig-z-4096",                         1.3,  2,   RATIO, ON_GPU},
    {"eig-values-d-128",                   0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"eig-values-d-4096",                  2,    3.2, RATIO, ON_GPU | IN_QUICK},
    {"eig-values-d-8192",                  1.5,  2.5, RATIO, ON_GPU},
    {"eig-values-d-16384",                 1.3,  2,   RATIO, ON_GPU},
    {"eig-general-d-128",                  0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"eig-general-d-4096",                 1.5,  2.4, RATIO, ON_GPU | IN_QUICK},
    {"svd-d-128",                          0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"svd-d-1024",                         1.2,  2,   RATIO, ON_GPU | IN_QUICK},
    {"svd-d-4096",                         1.3,  2,   RATIO, ON_GPU | IN_QUICK},
    {"svd-d-8192",                         1.3,  2,   RATIO, ON_GPU},
    {"svd-values-d-128",                   0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"svd-values-d-4096",                  1.8,  3.5, RATIO, ON_GPU},
    {"svd-d-100000x512",                   2,    3.5, RATIO, ON_GPU | IN_QUICK},
    {"batch-eig-d-16-count200",            0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-eig-d-3-count20000",           4,    10,  RATIO, ON_GPU | IN_QUICK},
    {"batch-eig-d-32-count10000",          2,    4,   RATIO, ON_GPU | IN_QUICK},
    {"batch-eig-d-128-count1000",          1.3,  2.2, RATIO, ON_GPU | IN_QUICK},
    {"batch-eig-d-512-count64",            1.2,  2,   RATIO, ON_GPU | IN_QUICK},
    {"batch-svd-d-16-count200",            0,    0,   RATIO, ON_HOST | IN_QUICK},
    {"batch-svd-d-32-count10000",          2.5,  5,   RATIO, ON_GPU | IN_QUICK},
};
/* clang-format on */

enum { ROWS = LENGTH(rows) };

int listed_count(void)
{
    return ROWS + (int)LENGTH(named_rows);
}

Suite listed_suites(int k)
{
    return k < ROWS ? rows[k].suites : named_rows[k - ROWS].suites;
}

static bool has_peer(const Row *row)
{
    if (strstr(row->name, "loop-") == row->name)
        return false;
    const PeerKind peer = row->operation ? operation_builtin(row->operation)->peer : PEER_BY_NAME;
    if (row->operation == &cg_operation || peer == PEER_CUBLAS)
        return uses_gpu();
    return peer != PEER_NONE && row->operation != &quantile_operation &&
           row->operation != &stepwise_operation;
}

static Shape shape_of(const Row *row)
{
    Shape shape = {.m = row->m, .n = row->n};
    if (row->k > 0 && operation_is_banded(row->operation))
        shape.kl = shape.ku = row->k;
    else if (row->k > 0)
        *shape_size(row->operation, &shape, "k") = row->k;
    return shape;
}

static BenchCase case_of_row(const Row *row)
{
    BenchCase bench = {.operation = row->operation,
                       .variant = row->variant,
                       .type = row->type,
                       .uplo = row->uplo,
                       .shape = shape_of(row),
                       .nb = row->nb,
                       .alone = !has_peer(row),
                       .floor = row->floor,
                       .goal = row->goal};
    snprintf(bench.name, sizeof bench.name, "%s", row->name);
    return bench;
}

static BenchCase case_of_name(const NamedRow *row)
{
    BenchCase bench;
    if (!case_parse(row->name, &bench))
        refuse("%s is listed, but is not the name of a case", row->name);
    bench.alone = row->unit == MS;
    bench.floor = row->floor;
    bench.goal = row->goal;
    return bench;
}

BenchCase listed_case(int k)
{
    return k < ROWS ? case_of_row(&rows[k]) : case_of_name(&named_rows[k - ROWS]);
}

const Variant *bench_baseline(const BenchCase *bench)
{
    const bool has_one =
        bench->operation == &mixed_chol_operation || bench->operation == &mixed_lu_operation;
    return has_one ? &bench->operation->variants[1] : NULL;
}

bool bench_is_mixed(const BenchCase *bench)
{
    return bench_baseline(bench) != NULL || bench->operation == &mixed_gesv_operation;
}
