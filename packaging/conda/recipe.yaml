# For rattler-build, with conda-forge's packages. scripts/check-install builds and tries it.
context:
  llvm: "22.1"
  # That of RHEL 8.
  glibc: "2.28"

package:
  name: lanelint
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script:
    # The PATH would give the host environment's Clang, whose C++ library is newer than needed.
    - >-
      cmake -B build -G Ninja --log-level=WARNING
      -DCMAKE_C_COMPILER="$BUILD_PREFIX/bin/clang-22" -DCMAKE_CXX_COMPILER="$BUILD_PREFIX/bin/clang++-22"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX" -DLANELINT_TESTS=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - clangxx ${{ llvm }}.*
    - lld ${{ llvm }}.*
    - libstdcxx-devel_linux-64 14.*
    - libgcc-devel_linux-64 14.*
    - sysroot_linux-64 ${{ glibc }}.*
    - cmake
    - ninja
  host:
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - libxml2-devel
    - yaml-cpp
    - zlib
    - zstd
  run:
    - __glibc >=${{ glibc }}
    - libstdcxx >=14
    - libgcc >=14
    - libllvm22 ${{ llvm }}.*
    - libclang-cpp22.1
    # Clang's own headers and the compiler for the plugins, and clang-tidy.
    - clang-22 ${{ llvm }}.*
    - clang-tools ${{ llvm }}.*
    # The standard headers, for code that names no compiler of its own.
    - libstdcxx-devel_linux-64
    - libgcc-devel_linux-64
    - sysroot_linux-64
  ignore_run_exports:
    from_package:
      - libxml2-devel
      - zlib
      - zstd

tests:
  - script:
      - lanelint --version

about:
  summary: Linter for SIMD and GPU code in C, C++, CUDA, HIP, OpenCL and Ascend C
