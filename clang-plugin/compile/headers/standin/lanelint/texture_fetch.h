// Texture and surface accesses. They take handles, not addresses, so declarations suffice.
#pragma once

#define LANELINT_FETCH(name, ...)                                                                  \
  template <class T> __device__ T name(cudaTextureObject_t, __VA_ARGS__);                          \
  template <class T> __device__ void name(T *, cudaTextureObject_t, __VA_ARGS__);
LANELINT_FETCH(tex1Dfetch, int)
LANELINT_FETCH(tex1D, float)
LANELINT_FETCH(tex2D, float, float)
LANELINT_FETCH(tex3D, float, float, float)
LANELINT_FETCH(tex2DLod, float, float, float)
LANELINT_FETCH(tex1DLayered, float, int)
LANELINT_FETCH(tex2DLayered, float, float, int)
LANELINT_FETCH(texCubemap, float, float, float)
#undef LANELINT_FETCH

#define LANELINT_SURFACE(name, ...)                                                                \
  template <class T>                                                                               \
  __device__ T name##read(cudaSurfaceObject_t, __VA_ARGS__,                                        \
                          cudaSurfaceBoundaryMode = cudaBoundaryModeTrap);                         \
  template <class T>                                                                               \
  __device__ void name##read(T *, cudaSurfaceObject_t, __VA_ARGS__,                                \
                             cudaSurfaceBoundaryMode = cudaBoundaryModeTrap);                      \
  template <class T>                                                                               \
  __device__ void name##write(T, cudaSurfaceObject_t, __VA_ARGS__,                                 \
                              cudaSurfaceBoundaryMode = cudaBoundaryModeTrap);
LANELINT_SURFACE(surf1D, int)
LANELINT_SURFACE(surf2D, int, int)
LANELINT_SURFACE(surf3D, int, int, int)
#undef LANELINT_SURFACE
