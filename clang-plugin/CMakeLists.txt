lanelint_component(lanelint_clang client hosts rewrites/gpu rewrites/loops rewrites/vectors)
include(${PROJECT_SOURCE_DIR}/cmake/StandIns.cmake)
lanelint_embed(lanelint_clang embeddedHeaders ${PROJECT_BINARY_DIR}/share/lanelint/include *.h)
target_link_libraries(lanelint_clang PUBLIC ${LANELINT_CLANG_LIBRARY})

# The rewrites spend their time in the toolkit, so optimizing them would only lengthen the build. Link
# them last, so that the optimized copies of inline functions are the ones that are kept.
file(GLOB sources CONFIGURE_DEPENDS rewrites/*/*.cpp)
add_library(lanelint_rewrites OBJECT ${sources})
target_link_libraries(lanelint_rewrites PUBLIC lanelint_options)
target_compile_options(lanelint_rewrites PRIVATE -O0)
target_precompile_headers(lanelint_rewrites PRIVATE rewrites/Precompiled.h)

# What a host needs to ask a worker, without the engine itself.
file(GLOB sources CONFIGURE_DEPENDS client/*.cpp)
add_library(lanelint_client OBJECT ${sources})
target_link_libraries(lanelint_client PUBLIC lanelint_options ${CMAKE_DL_LIBS})

add_subdirectory(hosts)
