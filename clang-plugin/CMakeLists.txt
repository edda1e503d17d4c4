lanelint_component(lanelint_clang client hosts)
lanelint_embed(lanelint_clang embeddedHeaders ${CMAKE_CURRENT_SOURCE_DIR}/compile/headers *.h)
target_link_libraries(lanelint_clang PUBLIC ${LANELINT_CLANG_LIBRARY})
target_compile_definitions(lanelint_clang PRIVATE LANELINT_CLANG_DRIVER="${LLVM_TOOLS_BINARY_DIR}/clang")

# Clang's own tools need on disk what lanelint has embedded.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/compile/headers
  compile/headers/*.h)
foreach(header IN LISTS headers)
  configure_file(compile/headers/${header} ${PROJECT_BINARY_DIR}/share/lanelint/include/${header}
    COPYONLY)
endforeach()

# What a host needs to ask a worker, without the engine itself.
file(GLOB sources CONFIGURE_DEPENDS client/*.cpp)
add_library(lanelint_client OBJECT ${sources})
target_link_libraries(lanelint_client PUBLIC lanelint_options ${CMAKE_DL_LIBS})

add_subdirectory(hosts)
