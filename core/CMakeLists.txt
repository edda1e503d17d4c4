lanelint_component(lanelint_core)
lanelint_embed(lanelint_core embeddedRules ${PROJECT_SOURCE_DIR}/rules *.yaml)
# The target has had a namespace since version 0.8.
target_link_libraries(lanelint_core PUBLIC
  $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

# core/RuleIds.h: a constant for each rule, named after its file.
file(GLOB rules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/rules ${PROJECT_SOURCE_DIR}/rules/*.yaml)
set(constants "")
foreach(rule IN LISTS rules)
  cmake_path(REMOVE_EXTENSION rule)
  string(REPLACE "-" ";" words ${rule})
  set(name k)
  foreach(word IN LISTS words)
    string(REGEX MATCH "(.)(.*)" word ${word})
    string(TOUPPER ${CMAKE_MATCH_1} initial)
    string(APPEND name ${initial}${CMAKE_MATCH_2})
  endforeach()
  string(APPEND constants "inline constexpr RuleId ${name}(\"${rule}\");\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/core/RuleIds.h
  CONTENT "#pragma once\n#include \"core/RuleId.h\"\nnamespace lanelint {\n${constants}}\n")
