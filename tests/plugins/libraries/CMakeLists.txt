# Like a user's, these are built without the flags of gridq's own build type.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CXX_FLAGS_${build_type} "")

# gridq_test_plugin(NAME SOURCE [DEFINITION...]) builds libNAME.so.
function(gridq_test_plugin name source)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE gridq::policy)
  target_compile_definitions(${name} PRIVATE ${ARGN})
  add_dependencies(plugins_test ${name})
endfunction()

gridq_test_plugin(quickest "${PROJECT_SOURCE_DIR}/examples/policy/quickest.cpp")
gridq_test_plugin(probe probe.cpp)
gridq_test_plugin(unfit_later unfit.cpp LATER)
gridq_test_plugin(unfit_nameless unfit.cpp)
