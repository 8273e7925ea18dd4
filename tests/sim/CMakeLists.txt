gridq_test(workload_test unit
  SOURCES trace_formats_test.cpp workload_test.cpp
  USES gridq::sim ZLIB::ZLIB)

gridq_test(wire_test system
  SOURCES wire_test.cpp
  USES gridq::sim)
