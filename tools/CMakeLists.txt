add_subdirectory(lanelint)
add_subdirectory(lanelint-clangd)
