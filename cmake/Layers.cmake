# gridq_layer(NAME SOURCES file... [USES target...] [PRIVATE target...])
#
# Makes the current folder the library gridq::NAME. Its headers are found only through a link in
# an include root of its own, so including a layer that is not under USES fails to compile.
function(gridq_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;PRIVATE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${folder}" SYMBOLIC)

  add_library(gridq_${name} STATIC ${layer_SOURCES})
  add_library(gridq::${name} ALIAS gridq_${name})
  target_include_directories(gridq_${name} PUBLIC "${root}")
  target_link_libraries(gridq_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
endfunction()
