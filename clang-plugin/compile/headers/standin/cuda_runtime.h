// Stand-in for the C++ overloads of the CUDA runtime API.
#pragma once
#define __CUDA_RUNTIME_H__

#include <cuda_runtime_api.h>

template <class T> __host__ __device__ cudaError_t cudaMalloc(T **to, size_t size) {
  return cudaMalloc((void **)to, size);
}
template <class T> cudaError_t cudaMallocHost(T **to, size_t size, unsigned flags = 0) {
  return cudaHostAlloc((void **)to, size, flags);
}
template <class T> cudaError_t cudaHostAlloc(T **to, size_t size, unsigned flags) {
  return cudaHostAlloc((void **)to, size, flags);
}
template <class T>
cudaError_t cudaMallocManaged(T **to, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void **)to, size, flags);
}
template <class T> cudaError_t cudaMallocPitch(T **to, size_t *pitch, size_t width, size_t height) {
  return cudaMallocPitch((void **)to, pitch, width, height);
}
template <class T> cudaError_t cudaMallocAsync(T **to, size_t size, cudaStream_t stream) {
  return cudaMallocAsync((void **)to, size, stream);
}
template <class T> cudaError_t cudaHostGetDevicePointer(T **to, void *host, unsigned flags) {
  return cudaHostGetDevicePointer((void **)to, host, flags);
}

cudaError_t cudaEventCreate(cudaEvent_t *, unsigned flags);
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation);
cudaError_t cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation, unsigned, cudaStream_t = 0);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *, cudaGraph_t, cudaGraphNode_t *, char *, size_t);
template <class T> cudaChannelFormatDesc cudaCreateChannelDesc();
inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void *at, size_t pitch, size_t x, size_t y) {
  return {at, pitch, x, y};
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T &, const void *, size_t, size_t = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T &, const void *, size_t, size_t = 0,
                                    cudaMemcpyKind = cudaMemcpyHostToDevice, cudaStream_t = 0);
template <class T>
cudaError_t cudaMemcpyFromSymbol(void *, const T &, size_t, size_t = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost);
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void *, const T &, size_t, size_t = 0,
                                      cudaMemcpyKind = cudaMemcpyDeviceToHost, cudaStream_t = 0);
template <class T> cudaError_t cudaGetSymbolAddress(void **, const T &);
template <class T> cudaError_t cudaGetSymbolSize(size_t *, const T &);

template <class F> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, F *);
template <class F> cudaError_t cudaFuncSetAttribute(F *, cudaFuncAttribute, int);
template <class F> cudaError_t cudaFuncSetCacheConfig(F *, cudaFuncCache);
template <class F> cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, F, int, size_t);
template <class F>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *, int *, F, size_t = 0, int = 0);
template <class F, class Bytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *, int *, F, Bytes, int = 0) {
  return cudaSuccess;
}

template <class F>
cudaError_t cudaLaunchKernel(F *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem = 0, cudaStream_t stream = 0) {
  return cudaLaunchKernel((const void *)func, gridDim, blockDim, args, sharedMem, stream);
}
template <class F>
cudaError_t cudaLaunchCooperativeKernel(F *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem = 0, cudaStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void *)func, gridDim, blockDim, args, sharedMem,
                                     stream);
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               Arguments &&...args) {
  return [&](Parameters... values) {
    void *addresses[] = {(void *)&values..., nullptr};
    return cudaLaunchKernelExC(config, (const void *)kernel, addresses);
  }(static_cast<Arguments &&>(args)...);
}
