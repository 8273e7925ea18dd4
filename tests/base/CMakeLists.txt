gridq_test(properties_test unit
  SOURCES
    codec_test.cpp
    parsers_test.cpp
    queues_test.cpp
  USES gridq::live rapidcheck)
