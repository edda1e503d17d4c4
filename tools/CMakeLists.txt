add_subdirectory(lanelint)
