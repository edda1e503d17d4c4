# The CMake package, the installed tree and the .deb. The parts find each other by relative paths,
# so the folders are those of the build tree and not those of GNUInstallDirs.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/lanelint)
configure_file(cmake/lanelintConfig.cmake.in ${package}/lanelintConfig.cmake @ONLY)
configure_file(cmake/lanelintEnable.cmake ${package}/lanelintEnable.cmake COPYONLY)
# Nothing is linked against, so a cross build for any word size may use it.
write_basic_package_version_file(${package}/lanelintConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

set(parts lanelint lanelint-passes
  lanelint-tidy lanelint-tidy-loader lanelint-plugin lanelint-plugin-loader)
if(TARGET lanelint-clangd)
  list(APPEND parts lanelint-clangd)
endif()
# LLVM's libraries may lie where the loader does not look.
set_target_properties(${parts} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${parts} RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY ${package} DESTINATION lib/cmake)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/lanelint/include DESTINATION share/lanelint)
# The program writes its own man page and completions.
set(help_files man/man1/lanelint.1 bash-completion/completions/lanelint
  zsh/site-functions/_lanelint fish/vendor_completions.d/lanelint.fish)
set(help_options --man --completions=bash --completions=zsh --completions=fish)
foreach(file option IN ZIP_LISTS help_files help_options)
  set(output ${PROJECT_BINARY_DIR}/share/${file})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${output} COMMAND lanelint ${option} -o ${output} DEPENDS lanelint VERBATIM)
  install(FILES ${output} DESTINATION share/${folder})
endforeach()
list(TRANSFORM help_files PREPEND ${PROJECT_BINARY_DIR}/share/)
add_custom_target(lanelint-help ALL DEPENDS ${help_files})
install(FILES README.md DESTINATION share/doc/lanelint)
install(DIRECTORY docs DESTINATION share/doc/lanelint)

set(CPACK_PACKAGE_CONTACT "The lanelint project" CACHE STRING "The .deb's Maintainer field")
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "linter for SIMD and GPU code in C, C++, CUDA, HIP, OpenCL and Ascend C")
set(CPACK_PACKAGE_DESCRIPTION
  "Finds the loops that fail to vectorize and the kernels that waste warp lanes.
It runs on its own, in clang-tidy, in the compiler and in an editor.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The engine needs Clang's own headers too. dpkg-shlibdeps adds the other libraries, but not LLVM's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${LLVM_VERSION_MAJOR}, libclang-cpp${LLVM_VERSION_MAJOR}, libllvm${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS clang-tidy-${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, llvm-${LLVM_VERSION_MAJOR}")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git" "^${PROJECT_BINARY_DIR}/")
include(CPack)
