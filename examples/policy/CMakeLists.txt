cmake_minimum_required(VERSION 3.25)
project(quickest LANGUAGES CXX)

find_package(gridq REQUIRED)

add_library(quickest MODULE quickest.cpp)
target_link_libraries(quickest PRIVATE gridq::policy)
