lanelint_component(lanelint_clang)
lanelint_embed(lanelint_clang embeddedHeaders ${CMAKE_CURRENT_SOURCE_DIR}/compile/headers *.h)
target_link_libraries(lanelint_clang PUBLIC ${LANELINT_CLANG_LIBRARY})
target_compile_definitions(lanelint_clang PRIVATE LANELINT_CLANG_DRIVER="${LLVM_TOOLS_BINARY_DIR}/clang")
