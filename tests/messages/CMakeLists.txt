gridq_test(messages_test unit
  SOURCES codec_test.cpp)
