set(CAPNPC_OUTPUT_DIR "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${CAPNPC_OUTPUT_DIR}")
capnp_generate_cpp(generated_sources generated_headers
  agent.capnp
  client.capnp
  history.capnp
  job.capnp
  link.capnp
  packet.capnp
  pool.capnp
  service.capnp
  watching.capnp)

# What a file needs in order to include the generated headers. Only the codec and its test do.
add_library(gridq_schemas INTERFACE)
add_library(gridq::schemas ALIAS gridq_schemas)
target_link_libraries(gridq_schemas INTERFACE CapnProto::capnp)
target_include_directories(gridq_schemas SYSTEM INTERFACE "${CAPNPC_OUTPUT_DIR}")
if(CapnProto_VERSION VERSION_LESS 1.0)
  target_compile_options(gridq_schemas INTERFACE "SHELL:-include messages/codec/kj_for_clang.hpp")
endif()

gridq_layer(messages PRIVATE gridq::schemas)
target_sources(gridq_messages PRIVATE ${generated_sources})
set_source_files_properties(${generated_sources} PROPERTIES UNITY_GROUP gridq_messages)
