# What every lanelint target shares: flags, and helpers to declare a component or embed files.

add_library(lanelint_options INTERFACE)
target_include_directories(lanelint_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(lanelint_options SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/generated)
target_compile_options(lanelint_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  # Clang reports the use of a deprecated function inside libstdc++ 12's own stable_sort.
  -Wno-deprecated-declarations
  $<$<BOOL:${LANELINT_WERROR}>:-Werror>
  # Without this ccache cannot reuse anything that was built with a precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_link_libraries(lanelint_options INTERFACE LLVM Threads::Threads)
target_link_options(lanelint_options INTERFACE $<$<CXX_COMPILER_ID:Clang>:-fuse-ld=lld>)

# An object library of every source below this folder, except in the subfolders that follow the
# name. Rules register themselves, so an archive, which drops unreferenced members, would lose them.
function(lanelint_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  foreach(folder IN LISTS ARGN)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC lanelint_options)
  target_precompile_headers(${name} PRIVATE Precompiled.h)
endfunction()

# Defines `lanelint::FUNCTION()`, which returns the files below FOLDER that match PATTERN.
function(lanelint_embed target function folder pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/${pattern})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DFOLDER=${folder} -DPATTERN=${pattern}
            -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
