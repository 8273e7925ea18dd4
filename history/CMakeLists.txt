gridq_layer(history USES gridq::base PRIVATE Eigen3::Eigen ${LIBSVM_LIBRARY})
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  # After a precompiled header, GCC 12 cannot compile Eigen's intrinsics without optimising.
  set_target_properties(gridq_history PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
