/* cuSPARSE, which is loaded for the first product or solve with a sparse matrix on a GPU. */
#ifndef FLAG_CUSPARSE_LIBRARY_H
#define FLAG_CUSPARSE_LIBRARY_H

#include <cusparse.h>

/* The functions that FLAG calls. */
/* clang-format off */
#define CUSPARSE_FUNCTIONS(X)                                                                      \
    X(cusparseCreate) X(cusparseDestroy) X(cusparseSetStream) X(cusparseGetErrorString)            \
    X(cusparseCreateCsr) X(cusparseSpMatSetAttribute) X(cusparseDestroySpMat)                      \
    X(cusparseCreateDnVec) X(cusparseDestroyDnVec) X(cusparseSpMV_bufferSize) X(cusparseSpMV)      \
    X(cusparseSpSV_createDescr) X(cusparseSpSV_destroyDescr) X(cusparseSpSV_bufferSize)            \
    X(cusparseSpSV_analysis) X(cusparseSpSV_solve)
/* clang-format on */

#define CUSPARSE_MEMBER(name) __typeof__ (&(name))(name);

typedef struct flag_cusparse_functions {
    CUSPARSE_FUNCTIONS(CUSPARSE_MEMBER)
} flag_cusparse_functions;

/* Valid once flag_cusparse_load has succeeded. */
extern flag_cusparse_functions flag_cusparse;

/* Gives the cause of a failure, or NULL. Any thread may call it at any time. */
const char *flag_cusparse_load(void);

#endif
