// Stand-in for the cuBLAS names that host code beside kernels uses most. Arguments go unchecked.
#pragma once

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef struct cublasContext *cublasHandle_t;
enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_TF32_TENSOR_OP_MATH = 3
};
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 };
enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
};

const char *cublasGetStatusString(cublasStatus_t);
cublasStatus_t cublasCreate(...);
cublasStatus_t cublasDestroy(...);
cublasStatus_t cublasSetStream(...);
cublasStatus_t cublasSetMathMode(...);
cublasStatus_t cublasSaxpy(...);
cublasStatus_t cublasScopy(...);
cublasStatus_t cublasSdot(...);
cublasStatus_t cublasSscal(...);
cublasStatus_t cublasSnrm2(...);
cublasStatus_t cublasSgemv(...);
cublasStatus_t cublasSgeam(...);
cublasStatus_t cublasSgemm(...);
cublasStatus_t cublasSgemmBatched(...);
cublasStatus_t cublasSgemmStridedBatched(...);
cublasStatus_t cublasDaxpy(...);
cublasStatus_t cublasDcopy(...);
cublasStatus_t cublasDdot(...);
cublasStatus_t cublasDscal(...);
cublasStatus_t cublasDnrm2(...);
cublasStatus_t cublasDgemv(...);
cublasStatus_t cublasDgeam(...);
cublasStatus_t cublasDgemm(...);
cublasStatus_t cublasDgemmBatched(...);
cublasStatus_t cublasDgemmStridedBatched(...);
cublasStatus_t cublasHgemm(...);
cublasStatus_t cublasGemmEx(...);
cublasStatus_t cublasGemmBatchedEx(...);
cublasStatus_t cublasGemmStridedBatchedEx(...);
