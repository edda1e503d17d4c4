# Each plugin for Clang gives up its name to a loader that links no LLVM.
foreach(plugin lanelint-tidy lanelint-plugin)
  set(real ${plugin}-llvm${LLVM_VERSION_MAJOR})
  set_target_properties(${plugin} PROPERTIES OUTPUT_NAME ${real})

  set(loader ${plugin}-loader)
  add_library(${loader} MODULE Loader.cpp ${PROJECT_SOURCE_DIR}/core/LlvmVersion.cpp)
  set_target_properties(${loader} PROPERTIES
    PREFIX "" OUTPUT_NAME ${plugin} CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${loader} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${loader} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_compile_options(${loader} PRIVATE
    $<TARGET_PROPERTY:lanelint_options,INTERFACE_COMPILE_OPTIONS>)
  target_compile_definitions(${loader} PRIVATE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1
    LANELINT_LOADER="${plugin}.so" LANELINT_PLUGIN="${real}.so")
  target_link_libraries(${loader} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(${plugin} ${loader})
endforeach()
