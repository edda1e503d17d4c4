lanelint_component(lanelint_passes plugin)

file(GLOB sources CONFIGURE_DEPENDS plugin/*.cpp)
add_library(lanelint-passes MODULE ${sources})
set_target_properties(lanelint-passes PROPERTIES PREFIX "")
target_link_libraries(lanelint-passes PRIVATE lanelint_core lanelint_passes)
target_precompile_headers(lanelint-passes PRIVATE Precompiled.h)
target_compile_definitions(lanelint-passes PRIVATE LANELINT_VERSION="${PROJECT_VERSION}")
# Every compile loads it, and need not look up the plugin's own functions in all of LLVM first.
target_link_options(lanelint-passes PRIVATE LINKER:-Bsymbolic-functions)
