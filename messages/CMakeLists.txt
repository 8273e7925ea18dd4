set(CAPNPC_OUTPUT_DIR "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${CAPNPC_OUTPUT_DIR}")
capnp_generate_cpp(generated_sources generated_headers
  agent.capnp
  client.capnp
  history.capnp
  job.capnp
  link.capnp
  packet.capnp
  service.capnp)

gridq_layer(messages
  SOURCES
    ${generated_sources}
    codec/agent.cpp
    codec/client.cpp
    codec/job.cpp
    codec/link.cpp
    codec/packet.cpp
    ids.cpp
  PRIVATE CapnProto::capnp)
target_include_directories(gridq_messages SYSTEM PRIVATE "${CAPNPC_OUTPUT_DIR}")
if(CapnProto_VERSION VERSION_LESS 1.0)
  target_compile_options(gridq_messages PRIVATE -include messages/codec/kj_for_clang.hpp)
endif()
