/* libflame's FLAME.h declares its variants, so their files and their callers count on that. These
   are declarations alone: the program brings the files that it calls. Include FLAME.h. */
#ifndef FLAG_FLAME_VARIANTS_H
#define FLAG_FLAME_VARIANTS_H

#include "FLAME_control.h"

/* The functions f1 to fN, with the parameters P */
#define FLAG_FLAME_1(f, P) f##1 P
#define FLAG_FLAME_2(f, P) FLAG_FLAME_1(f, P), f##2 P
#define FLAG_FLAME_3(f, P) FLAG_FLAME_2(f, P), f##3 P
#define FLAG_FLAME_4(f, P) FLAG_FLAME_3(f, P), f##4 P
#define FLAG_FLAME_5(f, P) FLAG_FLAME_4(f, P), f##5 P
#define FLAG_FLAME_6(f, P) FLAG_FLAME_5(f, P), f##6 P
#define FLAG_FLAME_7(f, P) FLAG_FLAME_6(f, P), f##7 P
#define FLAG_FLAME_8(f, P) FLAG_FLAME_7(f, P), f##8 P
#define FLAG_FLAME_9(f, P) FLAG_FLAME_8(f, P), f##9 P
#define FLAG_FLAME_10(f, P) FLAG_FLAME_9(f, P), f##10 P
#define FLAG_FLAME_18(f, P) FLAG_FLAME_10(f, P), FLAG_FLAME_8(f##1, P)

/* FLA_name_unb_var1 and so on. A blocked one also takes a tree. */
#define FLAG_FLAME_UNB(name, count, ...) FLAG_FLAME_##count(FLA_##name##_unb_var, (__VA_ARGS__))
#define FLAG_FLAME_BLK(name, count, ...)                                                           \
    FLAG_FLAME_##count(FLA_##name##_blk_var, (__VA_ARGS__, flag_flame_tree *))
#define FLAG_FLAME_BOTH(name, ...)                                                                 \
    FLAG_FLAME_UNB(name, __VA_ARGS__), FLAG_FLAME_BLK(name, __VA_ARGS__)

/* Appends each of two letters to the name, or one of each pair, or each letter of a `trans`. */
#define FLAG_FLAME_OR(kind, name, a, b, ...)                                                       \
    FLAG_FLAME_##kind(name##a, __VA_ARGS__), FLAG_FLAME_##kind(name##b, __VA_ARGS__)
#define FLAG_FLAME_PAIRS(kind, name, a, b, c, d, ...)                                              \
    FLAG_FLAME_OR(kind, name##a, c, d, __VA_ARGS__), FLAG_FLAME_OR(kind, name##b, c, d, __VA_ARGS__)
#define FLAG_FLAME_TRANS(kind, name, ...)                                                          \
    FLAG_FLAME_OR(kind, name, n, t, __VA_ARGS__), FLAG_FLAME_OR(kind, name, c, h, __VA_ARGS__)

#define FLAG_OBJ2 FLA_Obj, FLA_Obj
#define FLAG_OBJ3 FLAG_OBJ2, FLA_Obj
#define FLAG_OBJ4 FLAG_OBJ3, FLA_Obj
#define FLAG_OBJ5 FLAG_OBJ4, FLA_Obj

/* ---- The BLAS ---- */

FLA_Error FLAG_FLAME_BLK(Axpy, 4, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BLK, Axpyt_, 4, FLAG_OBJ3);
FLA_Error FLAG_FLAME_BLK(Copy, 4, FLAG_OBJ2);
FLA_Error FLAG_FLAME_TRANS(BLK, Copyt_, 4, FLAG_OBJ2);
FLA_Error FLAG_FLAME_OR(BLK, Copyr_, l, u, 4, FLAG_OBJ2);
FLA_Error FLAG_FLAME_BLK(Scal, 4, FLAG_OBJ2);
FLA_Error FLAG_FLAME_OR(BLK, Scalr_, l, u, 4, FLAG_OBJ2);

FLA_Error FLAG_FLAME_TRANS(BLK, Gemv_, 6, FLAG_OBJ5);
FLA_Error FLAG_FLAME_TRANS(BLK, Trsv_l, 2, FLA_Diag, FLAG_OBJ2);
FLA_Error FLAG_FLAME_TRANS(BLK, Trsv_u, 2, FLA_Diag, FLAG_OBJ2);

FLA_Error FLAG_FLAME_TRANS(BOTH, Gemm_n, 6, FLAG_OBJ5);
FLA_Error FLAG_FLAME_TRANS(BOTH, Gemm_t, 6, FLAG_OBJ5);
FLA_Error FLAG_FLAME_TRANS(BOTH, Gemm_c, 6, FLAG_OBJ5);
FLA_Error FLAG_FLAME_TRANS(BOTH, Gemm_h, 6, FLAG_OBJ5);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Hemm_, l, r, l, u, 10, FLAG_OBJ5);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Symm_, l, r, l, u, 10, FLAG_OBJ5);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Herk_, l, u, n, h, 6, FLAG_OBJ4);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Syrk_, l, u, n, t, 6, FLAG_OBJ4);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Her2k_, l, u, n, h, 10, FLAG_OBJ5);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Syr2k_, l, u, n, t, 10, FLAG_OBJ5);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trmm_ll, 4, FLA_Diag, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trmm_lu, 4, FLA_Diag, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trmm_rl, 4, FLA_Diag, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trmm_ru, 4, FLA_Diag, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trsm_ll, 4, FLA_Diag, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trsm_lu, 4, FLA_Diag, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trsm_rl, 4, FLA_Diag, FLAG_OBJ3);
FLA_Error FLAG_FLAME_TRANS(BOTH, Trsm_ru, 4, FLA_Diag, FLAG_OBJ3);

/* ---- Factorizations, inverses and equations ---- */

FLA_Error FLAG_FLAME_OR(BOTH, Chol_, l, u, 3, FLA_Obj);
FLA_Error FLAG_FLAME_OR(BOTH, Ttmm_, l, u, 3, FLA_Obj);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Trinv_, l, u, n, u, 4, FLA_Obj);
FLA_Error FLAG_FLAME_BOTH(LU_nopiv, 5, FLA_Obj);
FLA_Error FLAG_FLAME_BOTH(LU_piv, 5, FLAG_OBJ2);
FLA_Error FLAG_FLAME_BLK(Apply_pivots_ln, 2, FLAG_OBJ2);
FLA_Error FLAG_FLAME_PAIRS(BOTH, Eig_gest_, i, n, l, u, 5, FLAG_OBJ3);
FLA_Error FLAG_FLAME_PAIRS(BLK, Sylv_, n, h, n, h, 18, FLAG_OBJ5);
FLA_Error FLAG_FLAME_OR(UNB, Lyap_, n, h, 4, FLAG_OBJ3);
FLA_Error FLAG_FLAME_OR(BLK, Lyap_, n, h, 4, FLAG_OBJ4);

/* ---- The UT transform ---- */

FLA_Error FLAG_FLAME_BLK(QR_UT, 3, FLAG_OBJ2), FLAG_FLAME_UNB(QR_UT, 2, FLAG_OBJ2);
FLA_Error FLAG_FLAME_BLK(LQ_UT, 3, FLAG_OBJ2), FLAG_FLAME_UNB(LQ_UT, 2, FLAG_OBJ2);
FLA_Error FLAG_FLAME_PAIRS(BLK, Apply_Q_UT_lh, f, b, c, r, 3, FLAG_OBJ4);
FLA_Error FLAG_FLAME_PAIRS(BLK, Apply_Q_UT_ln, f, b, c, r, 3, FLAG_OBJ4);
FLA_Error FLAG_FLAME_PAIRS(BLK, Apply_Q_UT_rh, f, b, c, r, 3, FLAG_OBJ4);
FLA_Error FLAG_FLAME_PAIRS(BLK, Apply_Q_UT_rn, f, b, c, r, 3, FLAG_OBJ4);

/* ---- The reductions, whose blocked variants take no tree. For a panel these call an optimized
   form of the unblocked variant's step. Here that is the step itself. ---- */

FLA_Error FLAG_FLAME_UNB(Hess_UT, 5, FLAG_OBJ2), FLAG_FLAME_5(FLA_Hess_UT_blk_var, (FLAG_OBJ2));
FLA_Error FLAG_FLAME_UNB(Hess_UT_step, 3, FLAG_OBJ2);
FLA_Error FLA_Hess_UT_step_unb_var4(FLAG_OBJ4);
FLA_Error FLA_Hess_UT_step_unb_var5(FLAG_OBJ4);
#define FLA_Hess_UT_step_opt_var1 FLA_Hess_UT_step_unb_var1
#define FLA_Hess_UT_step_opt_var2 FLA_Hess_UT_step_unb_var2
#define FLA_Hess_UT_step_opt_var3 FLA_Hess_UT_step_unb_var3
#define FLA_Hess_UT_step_opt_var4 FLA_Hess_UT_step_unb_var4
#define FLA_Hess_UT_step_opt_var5 FLA_Hess_UT_step_unb_var5

FLA_Error FLAG_FLAME_UNB(Tridiag_UT_l, 3, FLAG_OBJ2),
    FLAG_FLAME_3(FLA_Tridiag_UT_l_blk_var, (FLAG_OBJ2));
FLA_Error FLAG_FLAME_UNB(Tridiag_UT_l_step, 2, FLAG_OBJ2);
FLA_Error FLA_Tridiag_UT_l_step_unb_var3(FLAG_OBJ3);
#define FLA_Tridiag_UT_l_step_opt_var1 FLA_Tridiag_UT_l_step_unb_var1
#define FLA_Tridiag_UT_l_step_opt_var2 FLA_Tridiag_UT_l_step_unb_var2
#define FLA_Tridiag_UT_l_step_opt_var3 FLA_Tridiag_UT_l_step_unb_var3

FLA_Error FLAG_FLAME_UNB(Bidiag_UT_u, 5, FLAG_OBJ3),
    FLAG_FLAME_5(FLA_Bidiag_UT_u_blk_var, (FLAG_OBJ3));
FLA_Error FLAG_FLAME_UNB(Bidiag_UT_u_step, 3, FLAG_OBJ3);
FLA_Error FLA_Bidiag_UT_u_step_unb_var4(FLAG_OBJ5);
FLA_Error FLA_Bidiag_UT_u_step_unb_var5(FLAG_OBJ5);
#define FLA_Bidiag_UT_u_step_opt_var1 FLA_Bidiag_UT_u_step_unb_var1
#define FLA_Bidiag_UT_u_step_opt_var2 FLA_Bidiag_UT_u_step_unb_var2
#define FLA_Bidiag_UT_u_step_opt_var3 FLA_Bidiag_UT_u_step_unb_var3
#define FLA_Bidiag_UT_u_step_opt_var4 FLA_Bidiag_UT_u_step_unb_var4
#define FLA_Bidiag_UT_u_step_opt_var5 FLA_Bidiag_UT_u_step_unb_var5

#endif
