gridq_test(agents_test unit
  SOURCES
    config_test.cpp
    learning_test.cpp
    link_test.cpp
    strings_test.cpp
    units_test.cpp)
