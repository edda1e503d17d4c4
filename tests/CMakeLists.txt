find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^fixtures/")
add_executable(lanelint-tests ${sources})
target_link_libraries(lanelint-tests PRIVATE
  lanelint_core lanelint_passes lanelint_clang lanelint_client lanelint_rewrites
  GTest::gtest_main GTest::gmock)
target_precompile_headers(lanelint-tests PRIVATE Precompiled.h)
# The tests spend their time in the engine, so optimizing them would only lengthen the build.
target_compile_options(lanelint-tests PRIVATE -O0)
target_compile_definitions(lanelint-tests PRIVATE
  LANELINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LANELINT_PROGRAM="$<TARGET_FILE:lanelint>"
  LANELINT_CXX="${CMAKE_CXX_COMPILER}")
add_dependencies(lanelint-tests lanelint lanelint-help)
add_dependencies(lanelint-tests lanelint-clangd lanelint-passes lanelint-plugin lanelint-tidy)
target_sources(lanelint-tests PRIVATE ${PROJECT_SOURCE_DIR}/tools/lanelint-clangd/CarryOver.cpp)
gtest_discover_tests(lanelint-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

add_test(NAME Benchmark.KernelsAgreeWithTheProfiler
  COMMAND python3 -B ${PROJECT_SOURCE_DIR}/bench/gpu/accuracy.py compare
          ${PROJECT_SOURCE_DIR}/bench/gpu/measured-h100.tsv --lanelint $<TARGET_FILE:lanelint>)

add_test(NAME Benchmark.TransfersAgreeWithTheProfiler
  COMMAND python3 -B ${PROJECT_SOURCE_DIR}/bench/gpu/accuracy.py compare
          ${PROJECT_SOURCE_DIR}/bench/gpu/measured-h200.tsv --lanelint $<TARGET_FILE:lanelint>)

add_test(NAME Page.WorksInChromium COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/page/test_page.py)
set_tests_properties(Page.WorksInChromium PROPERTIES
  ENVIRONMENT LANELINT=$<TARGET_FILE:lanelint> TIMEOUT 600)

# For scripts/fuzz, which builds it with the sanitizers.
set(translator flags/Command.cpp flags/FlagFilter.cpp flags/NvccFlags.cpp toolchain/Cuda.cpp)
list(TRANSFORM translator PREPEND ${PROJECT_SOURCE_DIR}/clang-plugin/compile/)
add_executable(lanelint-fuzz EXCLUDE_FROM_ALL core/Fuzzing.cpp ${translator})
set_target_properties(lanelint-fuzz PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(lanelint-fuzz PRIVATE lanelint_core ${LANELINT_CLANG_LIBRARY})
target_link_options(lanelint-fuzz PRIVATE -fsanitize=fuzzer)
