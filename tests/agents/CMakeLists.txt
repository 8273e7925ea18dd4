gridq_test(agents_test unit
  SOURCES
    strings_test.cpp
    table_reader_test.cpp
    units_test.cpp)
