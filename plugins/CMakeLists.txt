# The installed interface. Nothing else of gridq's is needed to build against it.
add_library(gridq_policy INTERFACE)
add_library(gridq::policy ALIAS gridq_policy)
set_target_properties(gridq_policy PROPERTIES EXPORT_NAME policy)
target_compile_features(gridq_policy INTERFACE cxx_std_20)
target_sources(gridq_policy INTERFACE FILE_SET HEADERS
  BASE_DIRS include FILES include/gridq/policy.hpp)

gridq_layer(plugins COLD USES gridq::broker PRIVATE gridq::policy ${CMAKE_DL_LIBS})
