lanelint_component(lanelint_core)
lanelint_embed(lanelint_core embeddedRules ${PROJECT_SOURCE_DIR}/rules *.yaml)
target_link_libraries(lanelint_core PUBLIC yaml-cpp)
