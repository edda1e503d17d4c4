file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanelint ${sources})
lanelint_embed(lanelint embeddedPageFiles ${CMAKE_CURRENT_SOURCE_DIR}/output/html page.*)
target_link_libraries(lanelint PRIVATE
  lanelint_core lanelint_passes lanelint_clang lanelint_client lanelint_rewrites)
target_precompile_headers(lanelint PRIVATE ${PROJECT_SOURCE_DIR}/core/Precompiled.h)
target_compile_definitions(lanelint PRIVATE LANELINT_VERSION="${PROJECT_VERSION}")
