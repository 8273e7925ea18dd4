# gridq_embed(TARGET NAMESPACE::NAME file...)
#
# Gives the target `extern const std::string_view NAME`, which holds the text of the files.
function(gridq_embed target symbol)
  string(REGEX MATCH "^(.+)::([^:]+)$" symbol "${symbol}")
  set(namespace "${CMAKE_MATCH_1}")
  set(name "${CMAKE_MATCH_2}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp")
  file(WRITE "${source}.new" "#include <string_view>\nnamespace ${namespace} {\n"
    "using namespace std::string_view_literals;\n"
    "extern const std::string_view ${name} = R\"embedded(")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    file(READ "${path}" text)
    file(APPEND "${source}.new" "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  endforeach()
  file(APPEND "${source}.new" ")embedded\"sv;\n}\n")
  file(COPY_FILE "${source}.new" "${source}" ONLY_IF_DIFFERENT)
  target_sources(${target} PRIVATE "${source}")
endfunction()
