/* The list of variants. The flag program, the per-variant drivers, the tuning table, the choice of
   FLAG_Chol, FLAG_LU_piv and FLAG_QR, and the tests are all made from it. A line is

       KIND(name, driver, operands, function)

   KIND is BLK if a block size follows the operands, and otherwise UNB. `name` is the word for
   `--variant` and for tuning tables, and `driver` the name of the program in build/drivers. The
   library exports the function only if a header in include/flag declares it too. */
#ifndef FLAG_VARIANTS_H
#define FLAG_VARIANTS_H

#include <flag.h>

#define GEMM_VARIANTS(BLK, UNB) \
    BLK("blk_var1", gemm_blk_var1, A_B_C, FLAG_Gemm_blk_var1) \
    BLK("blk_var2", gemm_blk_var2, A_B_C, FLAG_Gemm_blk_var2) \
    BLK("blk_var3", gemm_blk_var3, A_B_C, FLAG_Gemm_blk_var3) \
    UNB("unb_var1", gemm_unb_var1, A_B_C, FLAG_Gemm_unb_var1) \
    UNB("unb_var2", gemm_unb_var2, A_B_C, FLAG_Gemm_unb_var2) \
    UNB("unb_var3", gemm_unb_var3, A_B_C, FLAG_Gemm_unb_var3)

#define SYMM_VARIANTS(BLK, UNB) \
    BLK("blk_var1", symm_blk_var1, A_B_C, FLAG_Symm_blk_var1) \
    BLK("blk_var2", symm_blk_var2, A_B_C, FLAG_Symm_blk_var2) \
    UNB("unb_var1", symm_unb_var1, A_B_C, FLAG_Symm_unb_var1) \
    UNB("unb_var2", symm_unb_var2, A_B_C, FLAG_Symm_unb_var2)

#define SYRK_VARIANTS(BLK, UNB) \
    BLK("blk_var1", syrk_blk_var1, A_C, FLAG_Syrk_blk_var1) \
    BLK("blk_var2", syrk_blk_var2, A_C, FLAG_Syrk_blk_var2) \
    UNB("unb_var1", syrk_unb_var1, A_C, FLAG_Syrk_unb_var1) \
    UNB("unb_var2", syrk_unb_var2, A_C, FLAG_Syrk_unb_var2)

#define SYR2K_VARIANTS(BLK, UNB) \
    BLK("blk_var1", syr2k_blk_var1, A_B_C, FLAG_Syr2k_blk_var1) \
    BLK("blk_var2", syr2k_blk_var2, A_B_C, FLAG_Syr2k_blk_var2) \
    UNB("unb_var1", syr2k_unb_var1, A_B_C, FLAG_Syr2k_unb_var1) \
    UNB("unb_var2", syr2k_unb_var2, A_B_C, FLAG_Syr2k_unb_var2)

#define TRMM_VARIANTS(BLK, UNB) \
    BLK("blk_var1", trmm_blk_var1, L_B, FLAG_Trmm_blk_var1) \
    BLK("blk_var2", trmm_blk_var2, L_B, FLAG_Trmm_blk_var2) \
    UNB("unb_var1", trmm_unb_var1, L_B, FLAG_Trmm_unb_var1) \
    UNB("unb_var2", trmm_unb_var2, L_B, FLAG_Trmm_unb_var2)

#define TRSM_VARIANTS(BLK, UNB) \
    BLK("blk_var1", trsm_blk_var1, L_B, FLAG_Trsm_blk_var1) \
    BLK("blk_var2", trsm_blk_var2, L_B, FLAG_Trsm_blk_var2) \
    UNB("unb_var1", trsm_unb_var1, L_B, FLAG_Trsm_unb_var1) \
    UNB("unb_var2", trsm_unb_var2, L_B, FLAG_Trsm_unb_var2)

#define CHOL_VARIANTS(BLK, UNB) \
    BLK("blk_var1", chol_blk_var1, A, FLAG_Chol_blk_var1) \
    BLK("blk_var2", chol_blk_var2, A, FLAG_Chol_blk_var2) \
    BLK("blk_var3", chol_blk_var3, A, FLAG_Chol_blk_var3) \
    UNB("unb_var1", chol_unb_var1, A, FLAG_Chol_unb_var1) \
    UNB("unb_var2", chol_unb_var2, A, FLAG_Chol_unb_var2) \
    UNB("unb_var3", chol_unb_var3, A, FLAG_Chol_unb_var3)

#define LU_VARIANTS(BLK, UNB) \
    BLK("blk_var3", lu_blk_var3, A_p, FLAG_LU_piv_blk_var3) \
    BLK("blk_var4", lu_blk_var4, A_p, FLAG_LU_piv_blk_var4) \
    BLK("blk_var5", lu_blk_var5, A_p, FLAG_LU_piv_blk_var5) \
    UNB("unb_var3", lu_unb_var3, A_p, FLAG_LU_piv_unb_var3) \
    UNB("unb_var4", lu_unb_var4, A_p, FLAG_LU_piv_unb_var4) \
    UNB("unb_var5", lu_unb_var5, A_p, FLAG_LU_piv_unb_var5)

#define LU_NOPIV_VARIANTS(BLK, UNB) \
    BLK("blk_var1", lu_nopiv_blk_var1, A, FLAG_LU_nopiv_blk_var1) \
    BLK("blk_var2", lu_nopiv_blk_var2, A, FLAG_LU_nopiv_blk_var2) \
    BLK("blk_var3", lu_nopiv_blk_var3, A, FLAG_LU_nopiv_blk_var3) \
    BLK("blk_var4", lu_nopiv_blk_var4, A, FLAG_LU_nopiv_blk_var4) \
    BLK("blk_var5", lu_nopiv_blk_var5, A, FLAG_LU_nopiv_blk_var5) \
    UNB("unb_var1", lu_nopiv_unb_var1, A, FLAG_LU_nopiv_unb_var1) \
    UNB("unb_var2", lu_nopiv_unb_var2, A, FLAG_LU_nopiv_unb_var2) \
    UNB("unb_var3", lu_nopiv_unb_var3, A, FLAG_LU_nopiv_unb_var3) \
    UNB("unb_var4", lu_nopiv_unb_var4, A, FLAG_LU_nopiv_unb_var4) \
    UNB("unb_var5", lu_nopiv_unb_var5, A, FLAG_LU_nopiv_unb_var5)

/* These three differ in the options that the program passes. */
#define LDL_VARIANTS(BLK, UNB) \
    BLK("blk_var1", ldl_blk_var1, hermitian_A_e_p, FLAG_LDL_blk_var1) \
    UNB("unb_var1", ldl_unb_var1, hermitian_A_e_p, FLAG_LDL_unb_var1)

#define LDL_SYM_VARIANTS(BLK, UNB) \
    BLK("blk_var1", ldl_sym_blk_var1, symmetric_A_e_p, FLAG_LDL_blk_var1) \
    UNB("unb_var1", ldl_sym_unb_var1, symmetric_A_e_p, FLAG_LDL_unb_var1)

#define LDL_ROOK_VARIANTS(BLK, UNB) \
    BLK("blk_var1", ldl_rook_blk_var1, rook_A_e_p, FLAG_LDL_blk_var1) \
    UNB("unb_var1", ldl_rook_unb_var1, rook_A_e_p, FLAG_LDL_unb_var1)

#define QR_VARIANTS(BLK, UNB) \
    BLK("blk_var1", qr_blk_var1,    A_t, FLAG_QR_blk_var1) \
    BLK("blk_var2", qr_blk_var2,    A_t, FLAG_QR_blk_var2) \
    UNB("streams",  qr_unb_streams, A_t, FLAG_QR_streams) \
    UNB("unb_var1", qr_unb_var1,    A_t, FLAG_QR_unb_var1) \
    UNB("unb_var2", qr_unb_var2,    A_t, FLAG_QR_unb_var2)

/* These are meant for one matrix with m >= 2 n. */
#define TALL_QR_VARIANTS(BLK, UNB) \
    BLK("tsqr",   qr_tsqr,   A_t, FLAG_QR_tsqr) \
    UNB("cholqr", qr_cholqr, A_t, FLAG_QR_cholqr)

#define ALL_QR_VARIANTS(BLK, UNB) QR_VARIANTS(BLK, UNB) TALL_QR_VARIANTS(BLK, UNB)

#define QR_PIV_VARIANTS(BLK, UNB) \
    BLK("sketch", qr_piv_sketch, A_t_p, FLAG_QR_piv_sketch)

#define TRINV_VARIANTS(BLK, UNB) \
    BLK("blk_var1", trinv_blk_var1, A, FLAG_Trinv_blk_var1) \
    BLK("blk_var2", trinv_blk_var2, A, FLAG_Trinv_blk_var2) \
    BLK("blk_var3", trinv_blk_var3, A, FLAG_Trinv_blk_var3) \
    BLK("blk_var4", trinv_blk_var4, A, FLAG_Trinv_blk_var4) \
    UNB("unb_var1", trinv_unb_var1, A, FLAG_Trinv_unb_var1) \
    UNB("unb_var2", trinv_unb_var2, A, FLAG_Trinv_unb_var2) \
    UNB("unb_var3", trinv_unb_var3, A, FLAG_Trinv_unb_var3) \
    UNB("unb_var4", trinv_unb_var4, A, FLAG_Trinv_unb_var4)

#define TTMM_VARIANTS(BLK, UNB) \
    BLK("blk_var1", ttmm_blk_var1, A, FLAG_Ttmm_blk_var1) \
    BLK("blk_var2", ttmm_blk_var2, A, FLAG_Ttmm_blk_var2) \
    BLK("blk_var3", ttmm_blk_var3, A, FLAG_Ttmm_blk_var3) \
    UNB("unb_var1", ttmm_unb_var1, A, FLAG_Ttmm_unb_var1) \
    UNB("unb_var2", ttmm_unb_var2, A, FLAG_Ttmm_unb_var2) \
    UNB("unb_var3", ttmm_unb_var3, A, FLAG_Ttmm_unb_var3)

#define SYLV_VARIANTS(BLK, UNB) \
    BLK("blk_var1", sylv_blk_var1, op_A_B_C, FLAG_Sylv_blk_var1) \
    BLK("blk_var2", sylv_blk_var2, op_A_B_C, FLAG_Sylv_blk_var2) \
    UNB("unb_var1", sylv_unb_var1, op_A_B_C, FLAG_Sylv_unb_var1) \
    UNB("unb_var2", sylv_unb_var2, op_A_B_C, FLAG_Sylv_unb_var2)

#define LYAP_VARIANTS(BLK, UNB) \
    BLK("blk_var1", lyap_blk_var1, A_C, FLAG_Lyap_blk_var1) \
    BLK("blk_var2", lyap_blk_var2, A_C, FLAG_Lyap_blk_var2) \
    UNB("unb_var1", lyap_unb_var1, A_C, FLAG_Lyap_unb_var1) \
    UNB("unb_var2", lyap_unb_var2, A_C, FLAG_Lyap_unb_var2)

#define BAND_LU_VARIANTS(BLK, UNB) \
    BLK("blk_var5", band_lu_blk_var5, A_p, FLAG_Band_LU_blk_var5) \
    UNB("unb_var5", band_lu_unb_var5, A_p, FLAG_Band_LU_unb_var5)

#define BAND_CHOL_VARIANTS(BLK, UNB) \
    BLK("blk_var3", band_chol_blk_var3, A, FLAG_Band_Chol_blk_var3) \
    UNB("unb_var3", band_chol_unb_var3, A, FLAG_Band_Chol_unb_var3)

#define BAND_QR_VARIANTS(BLK, UNB) \
    BLK("blk_var2", band_qr_blk_var2, A_t, FLAG_Band_QR_blk_var2) \
    UNB("unb_var2", band_qr_unb_var2, A_t, FLAG_Band_QR_unb_var2)

#define TRIDIAG_VARIANTS(BLK, UNB) \
    BLK("blk_var1", tridiag_blk_var1, A_t, FLAG_Tridiag_blk_var1) \
    UNB("unb_var1", tridiag_unb_var1, A_t, FLAG_Tridiag_unb_var1)

#define BIDIAG_VARIANTS(BLK, UNB) \
    BLK("blk_var1", bidiag_blk_var1, A_tu_tv, FLAG_Bidiag_blk_var1) \
    UNB("unb_var1", bidiag_unb_var1, A_tu_tv, FLAG_Bidiag_unb_var1)

/* The panels of variant 1 are as wide as the band, so it takes no block size. */
#define HERMITIAN_TO_BAND_VARIANTS(BLK, UNB) \
    BLK("blk_var2", hermitian_to_band_var2, A_k_t, FLAG_Hermitian_to_band_var2) \
    UNB("unb_var1", hermitian_to_band_var1, A_k_t, FLAG_Hermitian_to_band_var1)

#define GENERAL_TO_BAND_VARIANTS(BLK, UNB) \
    BLK("blk_var2", general_to_band_var2, A_k_tu_tv, FLAG_General_to_band_var2) \
    UNB("unb_var1", general_to_band_var1, A_k_tu_tv, FLAG_General_to_band_var1)

#define TO_BAND_APPLY_Q_VARIANTS(BLK, UNB) \
    BLK("blk_var1", to_band_apply_q_blk_var1, A_k_t_B, FLAG_Hermitian_to_band_apply_Q_blk_var1)

#define CHASE_APPLY_Q_VARIANTS(BLK, UNB) \
    BLK("blk_var1", chase_apply_q_blk_var1, H_k_B, FLAG_Chase_apply_Q_blk_var1)

#define CHASE_APPLY_QH_VARIANTS(BLK, UNB) \
    BLK("blk_var1", chase_apply_qh_blk_var1, H_k_B, FLAG_Chase_apply_QH_blk_var1)

#define CHASE_FORM_Q_VARIANTS(BLK, UNB) \
    BLK("blk_var1", chase_form_q_blk_var1, H_k_B, FLAG_Chase_form_Q_blk_var1)

#define EIG_GEST_VARIANTS(BLK, UNB) \
    BLK("blk_var4", eig_gest_il_blk_var4, A_L, FLAG_Eig_gest_il_blk_var4) \
    BLK("blk_var5", eig_gest_il_blk_var5, A_L, FLAG_Eig_gest_il_blk_var5) \
    UNB("unb_var4", eig_gest_il_unb_var4, A_L, FLAG_Eig_gest_il_unb_var4) \
    UNB("unb_var5", eig_gest_il_unb_var5, A_L, FLAG_Eig_gest_il_unb_var5)

#define EIG_GEST_NOINV_VARIANTS(BLK, UNB) \
    BLK("blk_var4", eig_gest_nl_blk_var4, A_L, FLAG_Eig_gest_nl_blk_var4) \
    BLK("blk_var5", eig_gest_nl_blk_var5, A_L, FLAG_Eig_gest_nl_blk_var5) \
    UNB("unb_var4", eig_gest_nl_unb_var4, A_L, FLAG_Eig_gest_nl_unb_var4) \
    UNB("unb_var5", eig_gest_nl_unb_var5, A_L, FLAG_Eig_gest_nl_unb_var5)

#define HESS_VARIANTS(BLK, UNB) \
    BLK("blk_var1", hess_blk_var1, A_t, FLAG_Hess_blk_var1) \
    UNB("unb_var1", hess_unb_var1, A_t, FLAG_Hess_unb_var1)

#define APPLY_G_VARIANTS(BLK, UNB) \
    BLK("blk_var1", apply_g_blk_var1, G_A, FLAG_Apply_G_blk_var1) \
    UNB("unb_var1", apply_g_unb_var1, G_A, FLAG_Apply_G_unb_var1)

/* For a kind that a table leaves out. */
#define SKIP_VARIANT(...)

/* A line declares its function, so that the compiler checks the operands. */
#define OPERANDS_A         FLAG_Obj A
#define OPERANDS_A_p       FLAG_Obj A, FLAG_Obj p
#define OPERANDS_A_t       FLAG_Obj A, FLAG_Obj t
#define OPERANDS_A_t_p     FLAG_Obj A, FLAG_Obj t, FLAG_Obj p
#define OPERANDS_A_C       FLAG_Obj A, FLAG_Obj C
#define OPERANDS_L_B       FLAG_Obj L, FLAG_Obj B
#define OPERANDS_A_B_C     FLAG_Obj A, FLAG_Obj B, FLAG_Obj C
#define OPERANDS_A_L       FLAG_Obj A, FLAG_Obj L
#define OPERANDS_A_tu_tv   FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv
#define OPERANDS_A_k_t     FLAG_Obj A, FLAG_Dim k, FLAG_Obj t
#define OPERANDS_A_k_tu_tv FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv
#define OPERANDS_A_k_t_B   FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B
#define OPERANDS_H_k_B     FLAG_Obj H, FLAG_Dim k, FLAG_Obj B
#define OPERANDS_G_A       FLAG_Obj G, FLAG_Obj A
#define OPERANDS_op_A_B_C  FLAG_Trans trans, FLAG_Obj isgn, OPERANDS_A_B_C
#define OPERANDS_hermitian_A_e_p \
    FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e, FLAG_Obj p
#define OPERANDS_symmetric_A_e_p OPERANDS_hermitian_A_e_p
#define OPERANDS_rook_A_e_p      OPERANDS_hermitian_A_e_p
#define DECLARE_BLK(name, driver, operands, function) \
    FLAG_Error function(OPERANDS_##operands, FLAG_Dim nb);
#define DECLARE_UNB(name, driver, operands, function) \
    FLAG_Error function(OPERANDS_##operands);

GEMM_VARIANTS(DECLARE_BLK, DECLARE_UNB)
SYMM_VARIANTS(DECLARE_BLK, DECLARE_UNB)
SYRK_VARIANTS(DECLARE_BLK, DECLARE_UNB)
SYR2K_VARIANTS(DECLARE_BLK, DECLARE_UNB)
TRMM_VARIANTS(DECLARE_BLK, DECLARE_UNB)
TRSM_VARIANTS(DECLARE_BLK, DECLARE_UNB)
CHOL_VARIANTS(DECLARE_BLK, DECLARE_UNB)
LU_VARIANTS(DECLARE_BLK, DECLARE_UNB)
LU_NOPIV_VARIANTS(DECLARE_BLK, DECLARE_UNB)
LDL_VARIANTS(DECLARE_BLK, DECLARE_UNB)
LDL_SYM_VARIANTS(DECLARE_BLK, DECLARE_UNB)
LDL_ROOK_VARIANTS(DECLARE_BLK, DECLARE_UNB)
ALL_QR_VARIANTS(DECLARE_BLK, DECLARE_UNB)
QR_PIV_VARIANTS(DECLARE_BLK, DECLARE_UNB)
TRINV_VARIANTS(DECLARE_BLK, DECLARE_UNB)
TTMM_VARIANTS(DECLARE_BLK, DECLARE_UNB)
SYLV_VARIANTS(DECLARE_BLK, DECLARE_UNB)
LYAP_VARIANTS(DECLARE_BLK, DECLARE_UNB)
BAND_LU_VARIANTS(DECLARE_BLK, DECLARE_UNB)
BAND_CHOL_VARIANTS(DECLARE_BLK, DECLARE_UNB)
BAND_QR_VARIANTS(DECLARE_BLK, DECLARE_UNB)
TRIDIAG_VARIANTS(DECLARE_BLK, DECLARE_UNB)
BIDIAG_VARIANTS(DECLARE_BLK, DECLARE_UNB)
HERMITIAN_TO_BAND_VARIANTS(DECLARE_BLK, DECLARE_UNB)
GENERAL_TO_BAND_VARIANTS(DECLARE_BLK, DECLARE_UNB)
TO_BAND_APPLY_Q_VARIANTS(DECLARE_BLK, DECLARE_UNB)
CHASE_APPLY_Q_VARIANTS(DECLARE_BLK, DECLARE_UNB)
CHASE_APPLY_QH_VARIANTS(DECLARE_BLK, DECLARE_UNB)
CHASE_FORM_Q_VARIANTS(DECLARE_BLK, DECLARE_UNB)
EIG_GEST_VARIANTS(DECLARE_BLK, DECLARE_UNB)
EIG_GEST_NOINV_VARIANTS(DECLARE_BLK, DECLARE_UNB)
HESS_VARIANTS(DECLARE_BLK, DECLARE_UNB)
APPLY_G_VARIANTS(DECLARE_BLK, DECLARE_UNB)

#endif
