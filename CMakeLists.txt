cmake_minimum_required(VERSION 3.25)
project(lanelint VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# LLVM's libraries do the heavy work, and -O3 would only lengthen the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(LANELINT_TESTS "Build the tests" ON)
option(LANELINT_WERROR "Treat compiler warnings as errors" ON)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(yaml-cpp REQUIRED)
find_package(Threads REQUIRED)
# Debian's ClangConfig.cmake insists on every Clang tool being installed; the library is enough.
find_library(LANELINT_CLANG_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)

include(cmake/Components.cmake)

add_subdirectory(core)
add_subdirectory(passes)
add_subdirectory(clang-plugin)
add_subdirectory(tools)
add_subdirectory(tools/plugin-loader)
include(cmake/Install.cmake)
if(LANELINT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
