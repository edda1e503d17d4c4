# What the hosts inside Clang share.
add_library(lanelint_host OBJECT Host.cpp)
target_link_libraries(lanelint_host PUBLIC lanelint_options ${LANELINT_CLANG_LIBRARY})

# lanelint-clangd links the checks too.
add_library(lanelint_checks OBJECT TidyChecks.cpp TidyCommand.cpp TidyOptions.cpp)
target_link_libraries(lanelint_checks PUBLIC lanelint_options)

add_library(lanelint-tidy MODULE TidyPlugin.cpp)
target_link_libraries(lanelint-tidy PRIVATE lanelint_checks)
add_library(lanelint-plugin MODULE CompilerPlugin.cpp)
foreach(plugin lanelint-tidy lanelint-plugin)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
  target_link_libraries(${plugin} PRIVATE lanelint_core lanelint_client lanelint_host)
  # They start it as their worker.
  add_dependencies(${plugin} lanelint)
endforeach()
