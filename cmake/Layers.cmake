# gridq_sources(TARGET HEADERS)
#
# Gives the target every .cpp beneath the current folder, except in folders that have a
# CMakeLists.txt of their own. They are compiled as one unity file, since each file would otherwise
# compile the same templates again. HEADERS is a target of gridq_headers.
function(gridq_sources target headers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  file(GLOB_RECURSE others RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CMakeLists.txt)
  list(REMOVE_ITEM others CMakeLists.txt)
  foreach(other IN LISTS others)
    cmake_path(GET other PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()

  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    set(group ${target})
    if(GRIDQ_UNITY_BY_FOLDER AND source MATCHES "^([a-z_]+)/")
      set(group ${CMAKE_MATCH_1})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_precompile_headers(${target} REUSE_FROM ${headers})
  target_link_libraries(${target} PRIVATE ${headers})
endfunction()

# gridq_layer(NAME [COLD] [USES target...] [PRIVATE target...])
#
# Makes the current folder the library gridq::NAME. Its headers are found only through a link in
# an include root of its own, so including a layer that is not under USES fails to compile.
# COLD is for code that runs once per command or mostly waits for the kernel, where optimising hard
# costs more than it saves.
function(gridq_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 "" COLD "" "USES;PRIVATE")
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${folder}" SYMBOLIC)

  add_library(gridq_${name} STATIC)
  add_library(gridq::${name} ALIAS gridq_${name})
  if(_COLD)
    gridq_sources(gridq_${name} gridq_cold_headers)
  else()
    gridq_sources(gridq_${name} gridq_common_headers)
  endif()
  target_include_directories(gridq_${name} PUBLIC "${root}")
  target_link_libraries(gridq_${name} PUBLIC ${_USES} PRIVATE ${_PRIVATE})
endfunction()

# gridq_program(NAME target...) makes the current folder a program.
function(gridq_program name)
  add_executable(${name})
  gridq_sources(${name} gridq_cold_headers)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# gridq_headers(NAME [OPTIONS option...] [ALSO header...])
#
# Precompiles what nearly every file includes. A precompiled header holds only under the options
# that it was made with, so whatever uses it gets them too.
function(gridq_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "OPTIONS;ALSO")
  file(CONFIGURE OUTPUT "${name}.cpp" CONTENT "")
  add_library(${name} STATIC "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_compile_options(${name} PUBLIC ${_OPTIONS})
  target_include_directories(${name} PRIVATE "${PROJECT_BINARY_DIR}/include/messages")
  target_link_libraries(${name} PUBLIC fmt::fmt)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <charconv> <chrono> <cmath> <deque> <filesystem> <fstream> <functional>
    <list> <map> <memory> <numeric> <optional> <ranges> <set> <span> <sstream> <string> <thread>
    <unordered_map> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>
    <messages/client.hpp> <messages/packet.hpp> ${_ALSO})
endfunction()

gridq_headers(gridq_common_headers)
gridq_headers(gridq_cold_headers OPTIONS $<$<CONFIG:Release>:-O1>)
