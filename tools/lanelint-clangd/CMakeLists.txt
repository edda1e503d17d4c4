file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanelint-clangd ${sources} ../lanelint/inputs/Includers.cpp)
# It starts that program as its worker.
add_dependencies(lanelint-clangd lanelint)

set(lib ${LLVM_LIBRARY_DIR}/libclang)
file(GLOB tidy_modules ${lib}Tidy*Module.a)
set(archives ${lib}dMain.a ${lib}Daemon.a ${lib}dSupport.a ${lib}IncludeCleaner.a ${lib}Query.a
  ${lib}Tidy.a ${lib}TidyUtils.a ${tidy_modules})
target_link_libraries(lanelint-clangd PRIVATE
  lanelint_core lanelint_passes lanelint_clang lanelint_client lanelint_host lanelint_checks
  lanelint_rewrites
  # Refactorings register themselves, and nothing refers to them.
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,${lib}DaemonTweaks.a>"
  "$<LINK_GROUP:RESCAN,${archives}>"
  ${LANELINT_CLANG_LIBRARY} LLVM)

# The linker sends clangd's calls of each function that Symbols.h names to Hooks.cpp.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Symbols.h)
file(READ Symbols.h contents)
string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" symbols "${contents}")
list(TRANSFORM symbols PREPEND "LINKER:--wrap=")
target_link_options(lanelint-clangd PRIVATE ${symbols})
