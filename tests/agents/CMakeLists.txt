gridq_test(agents_test unit
  SOURCES
    strings_test.cpp
    units_test.cpp)
