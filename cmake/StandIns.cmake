# Gathers the stand-in headers in share/lanelint/include, from where they are embedded and installed.
set(from ${PROJECT_SOURCE_DIR}/clang-plugin/compile/headers)
set(to ${PROJECT_BINARY_DIR}/share/lanelint/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*.h)
foreach(header IN LISTS headers)
  configure_file(${from}/${header} ${to}/${header} COPYONLY)
endforeach()

# Most of HIP's API is CUDA's under another name, so most of its stand-in is derived.
set(derived cuda_runtime cuda_runtime_api cuda_fp16 cuda_bf16 driver_types library_types
  texture_types cooperative_groups cuComplex math_constants lanelint/atomics lanelint/float16
  lanelint/texture_fetch lanelint/words)
list(JOIN derived "|" anyDerived)
foreach(header IN LISTS derived)
  file(READ ${from}/standin/${header}.h text)
  string(REGEX REPLACE "#include <(${anyDerived})\\.h>" "#include <derived/\\1.h>" text "${text}")
  string(REPLACE "<vector_types.h>" "<hip/hip_vector_types.h>" text "${text}")
  string(REPLACE "cudaDeviceAttr" "hipDeviceAttribute_t" text "${text}")
  string(REPLACE "cudaDevAttr" "hipDeviceAttribute" text "${text}")
  string(REGEX REPLACE "cudaDeviceProp([^e])" "hipDeviceProp_t\\1" text "${text}")
  string(REPLACE "char name[256];" "char name[256], gcnArchName[256];" text "${text}")
  # HIP's shuffles take any type.
  string(REGEX REPLACE "\n  LANELINT_F16_SHUFFLE\\([^)]*\\)" "\n" text "${text}")
  string(REPLACE "__nv_bfloat" "__hip_bfloat" text "${text}")
  string(REGEX REPLACE "cu(C[a-z]|FloatC|DoubleC)" "hip\\1" text "${text}")
  string(REGEX REPLACE "CUDART_([^C])" "HIP_\\1" text "${text}")
  string(REPLACE "cuda" "hip" text "${text}")
  string(REPLACE "force_hip_host" "force_cuda_host" text "${text}")
  string(REPLACE "CUDA" "HIP" text "${text}")
  string(REPLACE "cuda" "hip" name ${header})
  # Through a copy, which keeps the date of a header that has not changed.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/derived/${name}.h "${text}")
  configure_file(${CMAKE_CURRENT_BINARY_DIR}/derived/${name}.h ${to}/hip/derived/${name}.h COPYONLY)
endforeach()
