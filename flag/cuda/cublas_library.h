/* cuBLAS, which is loaded when the first context on a GPU is made. Loading it takes a tenth of a
   second and 200 MB, and a machine without a GPU need not have it. */
#ifndef FLAG_CUBLAS_LIBRARY_H
#define FLAG_CUBLAS_LIBRARY_H

#include <cublas_v2.h>

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
#define CUBLAS_IN_EACH_TYPE(X, name)                                                               \
    X(cublasS##name##_v2_64) X(cublasD##name##_v2_64) CUBLAS_IN_COMPLEX(X, name)
#define CUBLAS_IN_COMPLEX(X, name) X(cublasC##name##_v2_64) X(cublasZ##name##_v2_64)

/* The functions that FLAG calls. */
#define CUBLAS_FUNCTIONS(X)                                                                        \
    X(cublasCreate_v2) X(cublasDestroy_v2) X(cublasGetVersion_v2) X(cublasGetStatusName)           \
    X(cublasSetStream_v2) X(cublasSetWorkspace_v2) X(cublasSetPointerMode_v2)                      \
    X(cublasSetMathMode) X(cublasGemmEx_64)                                                        \
    X(cublasSgemmStridedBatched_64) X(cublasDgemmStridedBatched_64)                                \
    X(cublasCgemmStridedBatched_64) X(cublasZgemmStridedBatched_64)                                \
    CUBLAS_IN_EACH_TYPE(X, gemv)  CUBLAS_IN_EACH_TYPE(X, gemm)                                     \
    CUBLAS_IN_EACH_TYPE(X, symv)  CUBLAS_IN_COMPLEX(X, hemv)                                       \
    CUBLAS_IN_EACH_TYPE(X, symm)  CUBLAS_IN_COMPLEX(X, hemm)                                       \
    CUBLAS_IN_EACH_TYPE(X, syrk)  CUBLAS_IN_COMPLEX(X, herk)                                       \
    CUBLAS_IN_EACH_TYPE(X, syr2k) CUBLAS_IN_COMPLEX(X, her2k)                                      \
    CUBLAS_IN_EACH_TYPE(X, trmv)  CUBLAS_IN_EACH_TYPE(X, trmm)                                     \
    CUBLAS_IN_EACH_TYPE(X, trsv)  CUBLAS_IN_EACH_TYPE(X, trsm)
/* clang-format on */

#ifdef __cplusplus
#define CUBLAS_MEMBER(name) decltype(&::name) name;
#else
#define CUBLAS_MEMBER(name) __typeof__ (&(name))(name);
#endif

typedef struct flag_cublas_functions {
    CUBLAS_FUNCTIONS(CUBLAS_MEMBER)
} flag_cublas_functions;

/* Valid once flag_cublas_load has succeeded. */
extern flag_cublas_functions flag_cublas;

/* Gives the cause of a failure, or NULL. Any thread may call it at any time. */
const char *flag_cublas_load(void);

#ifdef __cplusplus
}
#endif

#endif
