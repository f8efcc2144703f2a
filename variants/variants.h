/* The list of variants. The flag program, the per-variant drivers, the tuning table, the choice of
   FLAG_Chol, FLAG_LU_piv and FLAG_QR, and the tests are all made from it. A line is

       KIND(operation, name, driver, operands, function)

   KIND is BLK if a block size follows the operands, and otherwise UNB. The operation is
   OPERATION_operation in drivers/program/operations. `name` is the word for `--variant` and for
   tuning tables, and `driver` the name of the program in build/drivers. */
#ifndef FLAG_VARIANTS_H
#define FLAG_VARIANTS_H

#include <flag.h>

#define CHOL_VARIANTS(BLK, UNB) \
    BLK(chol, "blk_var1", chol_blk_var1, A, FLAG_Chol_blk_var1) \
    BLK(chol, "blk_var2", chol_blk_var2, A, FLAG_Chol_blk_var2) \
    BLK(chol, "blk_var3", chol_blk_var3, A, FLAG_Chol_blk_var3) \
    UNB(chol, "unb_var1", chol_unb_var1, A, FLAG_Chol_unb_var1) \
    UNB(chol, "unb_var2", chol_unb_var2, A, FLAG_Chol_unb_var2) \
    UNB(chol, "unb_var3", chol_unb_var3, A, FLAG_Chol_unb_var3)

#define LU_VARIANTS(BLK, UNB) \
    BLK(lu, "blk_var3", lu_blk_var3, A_p, FLAG_LU_piv_blk_var3) \
    BLK(lu, "blk_var4", lu_blk_var4, A_p, FLAG_LU_piv_blk_var4) \
    BLK(lu, "blk_var5", lu_blk_var5, A_p, FLAG_LU_piv_blk_var5) \
    UNB(lu, "unb_var3", lu_unb_var3, A_p, FLAG_LU_piv_unb_var3) \
    UNB(lu, "unb_var4", lu_unb_var4, A_p, FLAG_LU_piv_unb_var4) \
    UNB(lu, "unb_var5", lu_unb_var5, A_p, FLAG_LU_piv_unb_var5)

#define LU_NOPIV_VARIANTS(BLK, UNB) \
    BLK(lu_nopiv, "blk_var1", lu_nopiv_blk_var1, A, FLAG_LU_nopiv_blk_var1) \
    BLK(lu_nopiv, "blk_var2", lu_nopiv_blk_var2, A, FLAG_LU_nopiv_blk_var2) \
    BLK(lu_nopiv, "blk_var3", lu_nopiv_blk_var3, A, FLAG_LU_nopiv_blk_var3) \
    BLK(lu_nopiv, "blk_var4", lu_nopiv_blk_var4, A, FLAG_LU_nopiv_blk_var4) \
    BLK(lu_nopiv, "blk_var5", lu_nopiv_blk_var5, A, FLAG_LU_nopiv_blk_var5) \
    UNB(lu_nopiv, "unb_var1", lu_nopiv_unb_var1, A, FLAG_LU_nopiv_unb_var1) \
    UNB(lu_nopiv, "unb_var2", lu_nopiv_unb_var2, A, FLAG_LU_nopiv_unb_var2) \
    UNB(lu_nopiv, "unb_var3", lu_nopiv_unb_var3, A, FLAG_LU_nopiv_unb_var3) \
    UNB(lu_nopiv, "unb_var4", lu_nopiv_unb_var4, A, FLAG_LU_nopiv_unb_var4) \
    UNB(lu_nopiv, "unb_var5", lu_nopiv_unb_var5, A, FLAG_LU_nopiv_unb_var5)

#define QR_VARIANTS(BLK, UNB) \
    BLK(qr, "blk_var1", qr_blk_var1,    A_t, FLAG_QR_blk_var1) \
    BLK(qr, "blk_var2", qr_blk_var2,    A_t, FLAG_QR_blk_var2) \
    UNB(qr, "streams",  qr_unb_streams, A_t, FLAG_QR_streams) \
    UNB(qr, "unb_var1", qr_unb_var1,    A_t, FLAG_QR_unb_var1) \
    UNB(qr, "unb_var2", qr_unb_var2,    A_t, FLAG_QR_unb_var2)

/* These are meant for m >= 2 n, and take no batches. */
#define TALL_QR_VARIANTS(BLK, UNB) \
    BLK(qr, "tsqr",   qr_tsqr,   A_t, FLAG_QR_tsqr) \
    UNB(qr, "cholqr", qr_cholqr, A_t, FLAG_QR_cholqr)

#define TRINV_VARIANTS(BLK, UNB) \
    BLK(trinv, "blk_var1", trinv_blk_var1, A, FLAG_Trinv_blk_var1) \
    BLK(trinv, "blk_var2", trinv_blk_var2, A, FLAG_Trinv_blk_var2) \
    BLK(trinv, "blk_var3", trinv_blk_var3, A, FLAG_Trinv_blk_var3) \
    BLK(trinv, "blk_var4", trinv_blk_var4, A, FLAG_Trinv_blk_var4) \
    UNB(trinv, "unb_var1", trinv_unb_var1, A, FLAG_Trinv_unb_var1) \
    UNB(trinv, "unb_var2", trinv_unb_var2, A, FLAG_Trinv_unb_var2) \
    UNB(trinv, "unb_var3", trinv_unb_var3, A, FLAG_Trinv_unb_var3) \
    UNB(trinv, "unb_var4", trinv_unb_var4, A, FLAG_Trinv_unb_var4)

#define TTMM_VARIANTS(BLK, UNB) \
    BLK(ttmm, "blk_var1", ttmm_blk_var1, A, FLAG_Ttmm_blk_var1) \
    BLK(ttmm, "blk_var2", ttmm_blk_var2, A, FLAG_Ttmm_blk_var2) \
    BLK(ttmm, "blk_var3", ttmm_blk_var3, A, FLAG_Ttmm_blk_var3) \
    UNB(ttmm, "unb_var1", ttmm_unb_var1, A, FLAG_Ttmm_unb_var1) \
    UNB(ttmm, "unb_var2", ttmm_unb_var2, A, FLAG_Ttmm_unb_var2) \
    UNB(ttmm, "unb_var3", ttmm_unb_var3, A, FLAG_Ttmm_unb_var3)

#define BAND_VARIANTS(BLK, UNB) \
    BLK(band_lu,   "blk_var5", band_lu_blk_var5,   A_p, FLAG_Band_LU_blk_var5) \
    UNB(band_lu,   "unb_var5", band_lu_unb_var5,   A_p, FLAG_Band_LU_unb_var5) \
    BLK(band_chol, "blk_var3", band_chol_blk_var3, A,   FLAG_Band_Chol_blk_var3) \
    UNB(band_chol, "unb_var3", band_chol_unb_var3, A,   FLAG_Band_Chol_unb_var3) \
    BLK(band_qr,   "blk_var2", band_qr_blk_var2,   A_t, FLAG_Band_QR_blk_var2) \
    UNB(band_qr,   "unb_var2", band_qr_unb_var2,   A_t, FLAG_Band_QR_unb_var2)

#define ALL_QR_VARIANTS(BLK, UNB) QR_VARIANTS(BLK, UNB) TALL_QR_VARIANTS(BLK, UNB)

/* All but the tall ones. */
#define GENERAL_VARIANTS(BLK, UNB) \
    CHOL_VARIANTS(BLK, UNB) LU_VARIANTS(BLK, UNB) LU_NOPIV_VARIANTS(BLK, UNB) \
    QR_VARIANTS(BLK, UNB) TRINV_VARIANTS(BLK, UNB) TTMM_VARIANTS(BLK, UNB) BAND_VARIANTS(BLK, UNB)

/* For a kind that a table leaves out. */
#define SKIP_VARIANT(...)

/* A line declares its function, so that the compiler checks the operands. */
#define OPERANDS_A   FLAG_Obj A
#define OPERANDS_A_p FLAG_Obj A, FLAG_Obj p
#define OPERANDS_A_t FLAG_Obj A, FLAG_Obj t
#define DECLARE_BLK(operation, name, driver, operands, function) \
    FLAG_API FLAG_Error function(OPERANDS_##operands, FLAG_Dim nb);
#define DECLARE_UNB(operation, name, driver, operands, function) \
    FLAG_API FLAG_Error function(OPERANDS_##operands);

GENERAL_VARIANTS(DECLARE_BLK, DECLARE_UNB)
TALL_QR_VARIANTS(DECLARE_BLK, DECLARE_UNB)

#endif
