/* The control trees of FLAME/C. A node gives its block sizes to the variant that it is passed to.
   Below that, each _internal call is FLAG's whole operation, whatever its subtree says, so a
   subtree may be NULL. Include FLAME.h. */
#ifndef FLAG_FLAME_CONTROL_H
#define FLAG_FLAME_CONTROL_H

#include <stdlib.h>
#include <string.h>

#include "FLAME_partition.h"

typedef int FLA_Matrix_type;
enum { FLA_FLAT = 9000 };

/* One type serves all operations. `names` has a word for each subtree. */
typedef struct flag_flame_tree {
    FLA_Matrix_type matrix_type;
    int variant;
    fla_blocksize_t *blocksize;
    const char *names;
    struct flag_flame_tree *subtrees[12];
} flag_flame_tree;

typedef flag_flame_tree fla_axpy_t, fla_axpyt_t, fla_copy_t, fla_copyt_t, fla_copyr_t, fla_scal_t,
    fla_scalr_t, fla_swap_t, fla_tpose_t, fla_gemv_t, fla_trsv_t, fla_gemm_t, fla_hemm_t,
    fla_herk_t, fla_her2k_t, fla_symm_t, fla_syrk_t, fla_syr2k_t, fla_trmm_t, fla_trsm_t,
    fla_chol_t, fla_lu_t, fla_appiv_t, fla_trinv_t, fla_ttmm_t, fla_spdinv_t, fla_sylv_t,
    fla_lyap_t, fla_eig_gest_t, fla_qrut_t, fla_lqut_t, fla_qr2ut_t, fla_caqr2ut_t, fla_uddateut_t,
    fla_apqut_t, fla_apq2ut_t, fla_apcaq2ut_t, fla_apqudut_t, fla_hessut_t, fla_tridiagut_t,
    fla_bidiagut_t;

/* ---- The variant that a node names, for programs that choose by it ---- */

#define FLAG_FLAME_TEN(name, offset)                                                               \
    name##1 = (offset) + 1, name##2, name##3, name##4, name##5, name##6, name##7, name##8,         \
    name##9, name##10

enum {
    FLA_SUBPROBLEM,
    FLA_UNBLOCKED_EXTERN,
    FLA_BLOCKED_EXTERN,
    FLA_UNB_VAR_OFFSET = 40,
    FLA_OPT_VAR_OFFSET = 80,
    FLA_BLK_VAR_OFFSET = 120,
    FLA_BLF_VAR_OFFSET = 160,
    FLAG_FLAME_TEN(FLA_UNBLOCKED_VARIANT, FLA_UNB_VAR_OFFSET),
    FLAG_FLAME_TEN(FLA_UNB_OPT_VARIANT, FLA_OPT_VAR_OFFSET),
    FLAG_FLAME_TEN(FLA_BLK_FUS_VARIANT, FLA_BLF_VAR_OFFSET),
    FLAG_FLAME_TEN(FLA_BLOCKED_VARIANT, FLA_BLK_VAR_OFFSET),
    FLA_BLOCKED_VARIANT11,
    FLA_BLOCKED_VARIANT12,
    FLA_BLOCKED_VARIANT13,
    FLA_BLOCKED_VARIANT14,
    FLA_BLOCKED_VARIANT15,
    FLA_BLOCKED_VARIANT16,
    FLA_BLOCKED_VARIANT17,
    FLA_BLOCKED_VARIANT18,
    FLA_BLOCKED_VARIANT19,
    FLA_BLOCKED_VARIANT20
};

/* ---- Making a node, from its matrix type, variant, block sizes and subtrees ---- */

/* Gives NULL if there is no memory. */
static inline flag_flame_tree *flag_flame_new_node(flag_flame_tree contents)
{
    flag_flame_tree *node = (flag_flame_tree *)malloc(sizeof *node);
    if (node != NULL)
        *node = contents;
    return node;
}

#define FLAG_FLAME_NODE(names, type, variant, sizes, ...)                                          \
    flag_flame_new_node((flag_flame_tree){type, variant, sizes, names, {__VA_ARGS__}})

/* Frees one node, and neither its subtrees nor its block sizes. */
#define FLA_Cntl_obj_free free

#define FLA_Cntl_axpy_obj_create(...) FLAG_FLAME_NODE("axpy", __VA_ARGS__)
#define FLA_Cntl_axpyt_obj_create(...) FLAG_FLAME_NODE("axpyt", __VA_ARGS__)
#define FLA_Cntl_copy_obj_create(...) FLAG_FLAME_NODE("copy", __VA_ARGS__)
#define FLA_Cntl_copyt_obj_create(...) FLAG_FLAME_NODE("copyt", __VA_ARGS__)
#define FLA_Cntl_copyr_obj_create(...) FLAG_FLAME_NODE("copyr copy", __VA_ARGS__)
#define FLA_Cntl_scal_obj_create(...) FLAG_FLAME_NODE("scal", __VA_ARGS__)
#define FLA_Cntl_scalr_obj_create(...) FLAG_FLAME_NODE("scalr scal", __VA_ARGS__)
#define FLA_Cntl_swap_obj_create(...) FLAG_FLAME_NODE("swap", __VA_ARGS__)
#define FLA_Cntl_tpose_obj_create(...) FLAG_FLAME_NODE("trans swap", __VA_ARGS__)
#define FLA_Cntl_gemv_obj_create(...) FLAG_FLAME_NODE("scal gemv", __VA_ARGS__)
#define FLA_Cntl_trsv_obj_create(...) FLAG_FLAME_NODE("trsv gemv", __VA_ARGS__)
#define FLA_Cntl_gemm_obj_create(...) FLAG_FLAME_NODE("scal gemm", __VA_ARGS__)
#define FLA_Cntl_hemm_obj_create(...) FLAG_FLAME_NODE("scal hemm gemm1 gemm2", __VA_ARGS__)
#define FLA_Cntl_herk_obj_create(...) FLAG_FLAME_NODE("scalr herk gemm", __VA_ARGS__)
#define FLA_Cntl_her2k_obj_create(...) FLAG_FLAME_NODE("scalr her2k gemm1 gemm2", __VA_ARGS__)
#define FLA_Cntl_symm_obj_create(...) FLAG_FLAME_NODE("scal symm gemm1 gemm2", __VA_ARGS__)
#define FLA_Cntl_syrk_obj_create(...) FLAG_FLAME_NODE("scalr syrk gemm", __VA_ARGS__)
#define FLA_Cntl_syr2k_obj_create(...) FLAG_FLAME_NODE("scalr syr2k gemm1 gemm2", __VA_ARGS__)
#define FLA_Cntl_trmm_obj_create(...) FLAG_FLAME_NODE("scal trmm gemm", __VA_ARGS__)
#define FLA_Cntl_trsm_obj_create(...) FLAG_FLAME_NODE("scal trsm gemm", __VA_ARGS__)
#define FLA_Cntl_chol_obj_create(...) FLAG_FLAME_NODE("chol herk trsm gemm", __VA_ARGS__)
#define FLA_Cntl_lu_obj_create(...)                                                                \
    FLAG_FLAME_NODE("lu gemm1 gemm2 gemm3 trsm1 trsm2 appiv1 appiv2", __VA_ARGS__)
#define FLA_Cntl_appiv_obj_create(...) FLAG_FLAME_NODE("appiv", __VA_ARGS__)
#define FLA_Cntl_trinv_obj_create(...) FLAG_FLAME_NODE("trinv trmm trsm1 trsm2 gemm", __VA_ARGS__)
#define FLA_Cntl_ttmm_obj_create(...) FLAG_FLAME_NODE("ttmm herk trmm gemm", __VA_ARGS__)
#define FLA_Cntl_spdinv_obj_create(...) FLAG_FLAME_NODE("chol trinv ttmm", __VA_ARGS__)
#define FLA_Cntl_sylv_obj_create(...)                                                              \
    FLAG_FLAME_NODE("sylv1 sylv2 sylv3 gemm1 gemm2 gemm3 gemm4 gemm5 gemm6 gemm7 gemm8",           \
                    __VA_ARGS__)
#define FLA_Cntl_lyap_obj_create(...)                                                              \
    FLAG_FLAME_NODE("scal lyap sylv gemm1 gemm2 hemm her2k", __VA_ARGS__)
#define FLA_Cntl_eig_gest_obj_create(...)                                                          \
    FLAG_FLAME_NODE("eig_gest axpy1 axpy2 gemm1 gemm2 gemm3 hemm her2k trmm1 trmm2 trsm1 trsm2",   \
                    __VA_ARGS__)
#define FLA_Cntl_qrut_obj_create(...) FLAG_FLAME_NODE("qrut apqut", __VA_ARGS__)
#define FLA_Cntl_lqut_obj_create(...) FLAG_FLAME_NODE("lqut apqut", __VA_ARGS__)
#define FLA_Cntl_qr2ut_obj_create(...)                                                             \
    FLAG_FLAME_NODE("qr2ut gemm1 gemm2 trsm copy axpy", __VA_ARGS__)
#define FLA_Cntl_caqr2ut_obj_create(...)                                                           \
    FLAG_FLAME_NODE("caqr2ut gemm1 gemm2 trmm1 trmm2 trsm axpy1 axpy2 axpy3 copy", __VA_ARGS__)
#define FLA_Cntl_uddateut_obj_create(...) FLAG_FLAME_NODE("uddateut apqudut", __VA_ARGS__)
#define FLA_Cntl_apqut_obj_create(...)                                                             \
    FLAG_FLAME_NODE("apqut trmm1 trmm2 gemm1 gemm2 trsm copyt axpyt", __VA_ARGS__)
#define FLA_Cntl_apq2ut_obj_create(...)                                                            \
    FLAG_FLAME_NODE("apq2ut gemm1 gemm2 trsm copyt axpyt", __VA_ARGS__)
#define FLA_Cntl_apcaq2ut_obj_create(...)                                                          \
    FLAG_FLAME_NODE("apcaq2ut gemm1 gemm2 trmm1 trmm2 trsm axpy1 axpy2 axpy3 copy", __VA_ARGS__)
#define FLA_Cntl_apqudut_obj_create(...)                                                           \
    FLAG_FLAME_NODE("apqudut gemm1 gemm2 gemm3 gemm4 trsm copyt axpyt", __VA_ARGS__)
#define FLA_Cntl_hessut_obj_create(...) FLAG_FLAME_NODE("", __VA_ARGS__, NULL)
#define FLA_Cntl_tridiagut_obj_create(...) FLAG_FLAME_NODE("", __VA_ARGS__, NULL)
#define FLA_Cntl_bidiagut_obj_create(...) FLAG_FLAME_NODE("", __VA_ARGS__, NULL)

/* ---- Reading a node. NULL stands for one with the default block sizes and no subtrees. ---- */

static inline const flag_flame_tree *flag_flame_node(const flag_flame_tree *node)
{
    static fla_blocksize_t sizes = {FLAG_FLAME_BLOCK, FLAG_FLAME_BLOCK, FLAG_FLAME_BLOCK,
                                    FLAG_FLAME_BLOCK};
    static const flag_flame_tree leaf = {FLA_FLAT, FLA_SUBPROBLEM, &sizes, "", {NULL}};
    return node != NULL ? node : &leaf;
}

static inline flag_flame_tree *flag_flame_subtree(const flag_flame_tree *node, const char *name)
{
    const char *word = flag_flame_node(node)->names;
    for (int k = 0; *word != '\0'; k++) {
        const size_t length = strcspn(word, " ");
        if (length == strlen(name) && strncmp(word, name, length) == 0)
            return node->subtrees[k];
        word += length + (word[length] == ' ');
    }
    return NULL;
}

#define FLA_Cntl_matrix_type(node) (flag_flame_node(node)->matrix_type)
#define FLA_Cntl_variant(node) (flag_flame_node(node)->variant)
#define FLA_Cntl_blocksize(node) (flag_flame_node(node)->blocksize)

#define FLA_Cntl_sub_apcaq2ut(node) flag_flame_subtree(node, "apcaq2ut")
#define FLA_Cntl_sub_appiv(node) flag_flame_subtree(node, "appiv")
#define FLA_Cntl_sub_appiv1(node) flag_flame_subtree(node, "appiv1")
#define FLA_Cntl_sub_appiv2(node) flag_flame_subtree(node, "appiv2")
#define FLA_Cntl_sub_apq2ut(node) flag_flame_subtree(node, "apq2ut")
#define FLA_Cntl_sub_apqudut(node) flag_flame_subtree(node, "apqudut")
#define FLA_Cntl_sub_apqut(node) flag_flame_subtree(node, "apqut")
#define FLA_Cntl_sub_axpy(node) flag_flame_subtree(node, "axpy")
#define FLA_Cntl_sub_axpy1(node) flag_flame_subtree(node, "axpy1")
#define FLA_Cntl_sub_axpy2(node) flag_flame_subtree(node, "axpy2")
#define FLA_Cntl_sub_axpy3(node) flag_flame_subtree(node, "axpy3")
#define FLA_Cntl_sub_axpyt(node) flag_flame_subtree(node, "axpyt")
#define FLA_Cntl_sub_caqr2ut(node) flag_flame_subtree(node, "caqr2ut")
#define FLA_Cntl_sub_chol(node) flag_flame_subtree(node, "chol")
#define FLA_Cntl_sub_copy(node) flag_flame_subtree(node, "copy")
#define FLA_Cntl_sub_copyr(node) flag_flame_subtree(node, "copyr")
#define FLA_Cntl_sub_copyt(node) flag_flame_subtree(node, "copyt")
#define FLA_Cntl_sub_eig_gest(node) flag_flame_subtree(node, "eig_gest")
#define FLA_Cntl_sub_gemm(node) flag_flame_subtree(node, "gemm")
#define FLA_Cntl_sub_gemm1(node) flag_flame_subtree(node, "gemm1")
#define FLA_Cntl_sub_gemm2(node) flag_flame_subtree(node, "gemm2")
#define FLA_Cntl_sub_gemm3(node) flag_flame_subtree(node, "gemm3")
#define FLA_Cntl_sub_gemm4(node) flag_flame_subtree(node, "gemm4")
#define FLA_Cntl_sub_gemm5(node) flag_flame_subtree(node, "gemm5")
#define FLA_Cntl_sub_gemm6(node) flag_flame_subtree(node, "gemm6")
#define FLA_Cntl_sub_gemm7(node) flag_flame_subtree(node, "gemm7")
#define FLA_Cntl_sub_gemm8(node) flag_flame_subtree(node, "gemm8")
#define FLA_Cntl_sub_gemv(node) flag_flame_subtree(node, "gemv")
#define FLA_Cntl_sub_hemm(node) flag_flame_subtree(node, "hemm")
#define FLA_Cntl_sub_her2k(node) flag_flame_subtree(node, "her2k")
#define FLA_Cntl_sub_herk(node) flag_flame_subtree(node, "herk")
#define FLA_Cntl_sub_lqut(node) flag_flame_subtree(node, "lqut")
#define FLA_Cntl_sub_lu(node) flag_flame_subtree(node, "lu")
#define FLA_Cntl_sub_lyap(node) flag_flame_subtree(node, "lyap")
#define FLA_Cntl_sub_qr2ut(node) flag_flame_subtree(node, "qr2ut")
#define FLA_Cntl_sub_qrut(node) flag_flame_subtree(node, "qrut")
#define FLA_Cntl_sub_scal(node) flag_flame_subtree(node, "scal")
#define FLA_Cntl_sub_scalr(node) flag_flame_subtree(node, "scalr")
#define FLA_Cntl_sub_swap(node) flag_flame_subtree(node, "swap")
#define FLA_Cntl_sub_sylv(node) flag_flame_subtree(node, "sylv")
#define FLA_Cntl_sub_sylv1(node) flag_flame_subtree(node, "sylv1")
#define FLA_Cntl_sub_sylv2(node) flag_flame_subtree(node, "sylv2")
#define FLA_Cntl_sub_sylv3(node) flag_flame_subtree(node, "sylv3")
#define FLA_Cntl_sub_symm(node) flag_flame_subtree(node, "symm")
#define FLA_Cntl_sub_syr2k(node) flag_flame_subtree(node, "syr2k")
#define FLA_Cntl_sub_syrk(node) flag_flame_subtree(node, "syrk")
#define FLA_Cntl_sub_trans(node) flag_flame_subtree(node, "trans")
#define FLA_Cntl_sub_trinv(node) flag_flame_subtree(node, "trinv")
#define FLA_Cntl_sub_trmm(node) flag_flame_subtree(node, "trmm")
#define FLA_Cntl_sub_trmm1(node) flag_flame_subtree(node, "trmm1")
#define FLA_Cntl_sub_trmm2(node) flag_flame_subtree(node, "trmm2")
#define FLA_Cntl_sub_trsm(node) flag_flame_subtree(node, "trsm")
#define FLA_Cntl_sub_trsm1(node) flag_flame_subtree(node, "trsm1")
#define FLA_Cntl_sub_trsm2(node) flag_flame_subtree(node, "trsm2")
#define FLA_Cntl_sub_trsv(node) flag_flame_subtree(node, "trsv")
#define FLA_Cntl_sub_ttmm(node) flag_flame_subtree(node, "ttmm")
#define FLA_Cntl_sub_uddateut(node) flag_flame_subtree(node, "uddateut")

/* ---- The leaves. An _internal call has the operation's arguments, and then a tree. ---- */

#define FLAG_FLAME_LEAF(tree, call) ((void)(tree), call)

#define FLA_Axpy_internal(alpha, A, B, tree) FLAG_FLAME_LEAF(tree, FLA_Axpy(alpha, A, B))
#define FLA_Axpyt_internal(trans, alpha, A, B, tree)                                               \
    FLAG_FLAME_LEAF(tree, FLA_Axpyt(trans, alpha, A, B))
#define FLA_Copy_internal(A, B, tree) FLAG_FLAME_LEAF(tree, FLA_Copy(A, B))
#define FLA_Copyt_internal(trans, A, B, tree) FLAG_FLAME_LEAF(tree, FLA_Copyt(trans, A, B))
#define FLA_Copyr_internal(uplo, A, B, tree) FLAG_FLAME_LEAF(tree, FLA_Copyr(uplo, A, B))
#define FLA_Scal_internal(alpha, A, tree) FLAG_FLAME_LEAF(tree, FLA_Scal(alpha, A))
#define FLA_Scalr_internal(uplo, alpha, A, tree) FLAG_FLAME_LEAF(tree, FLA_Scalr(uplo, alpha, A))
#define FLA_Gemv_internal(trans, alpha, A, x, beta, y, tree)                                       \
    FLAG_FLAME_LEAF(tree, FLA_Gemv(trans, alpha, A, x, beta, y))
#define FLA_Trsv_internal(uplo, trans, diag, A, x, tree)                                           \
    FLAG_FLAME_LEAF(tree, FLA_Trsv(uplo, trans, diag, A, x))
#define FLA_Gemm_internal(transa, transb, alpha, A, B, beta, C, tree)                              \
    FLAG_FLAME_LEAF(tree, FLA_Gemm(transa, transb, alpha, A, B, beta, C))
#define FLA_Hemm_internal(side, uplo, alpha, A, B, beta, C, tree)                                  \
    FLAG_FLAME_LEAF(tree, FLA_Hemm(side, uplo, alpha, A, B, beta, C))
#define FLA_Symm_internal(side, uplo, alpha, A, B, beta, C, tree)                                  \
    FLAG_FLAME_LEAF(tree, FLA_Symm(side, uplo, alpha, A, B, beta, C))
#define FLA_Herk_internal(uplo, trans, alpha, A, beta, C, tree)                                    \
    FLAG_FLAME_LEAF(tree, FLA_Herk(uplo, trans, alpha, A, beta, C))
#define FLA_Syrk_internal(uplo, trans, alpha, A, beta, C, tree)                                    \
    FLAG_FLAME_LEAF(tree, FLA_Syrk(uplo, trans, alpha, A, beta, C))
#define FLA_Her2k_internal(uplo, trans, alpha, A, B, beta, C, tree)                                \
    FLAG_FLAME_LEAF(tree, FLA_Her2k(uplo, trans, alpha, A, B, beta, C))
#define FLA_Syr2k_internal(uplo, trans, alpha, A, B, beta, C, tree)                                \
    FLAG_FLAME_LEAF(tree, FLA_Syr2k(uplo, trans, alpha, A, B, beta, C))
#define FLA_Trmm_internal(side, uplo, trans, diag, alpha, A, B, tree)                              \
    FLAG_FLAME_LEAF(tree, FLA_Trmm(side, uplo, trans, diag, alpha, A, B))
#define FLA_Trsm_internal(side, uplo, trans, diag, alpha, A, B, tree)                              \
    FLAG_FLAME_LEAF(tree, FLA_Trsm(side, uplo, trans, diag, alpha, A, B))
#define FLA_Chol_internal(uplo, A, tree) FLAG_FLAME_LEAF(tree, FLA_Chol(uplo, A))
#define FLA_Trinv_internal(uplo, diag, A, tree) FLAG_FLAME_LEAF(tree, FLA_Trinv(uplo, diag, A))
#define FLA_Ttmm_internal(uplo, A, tree) FLAG_FLAME_LEAF(tree, FLA_Ttmm(uplo, A))
#define FLA_SPDinv_internal(uplo, A, tree) FLAG_FLAME_LEAF(tree, FLA_SPDinv(uplo, A))
#define FLA_LU_nopiv_internal(A, tree) FLAG_FLAME_LEAF(tree, FLA_LU_nopiv(A))
#define FLA_LU_piv_internal(A, p, tree) FLAG_FLAME_LEAF(tree, FLA_LU_piv(A, p))
#define FLA_Apply_pivots_internal(side, trans, p, A, tree)                                         \
    FLAG_FLAME_LEAF(tree, FLA_Apply_pivots(side, trans, p, A))

#endif
