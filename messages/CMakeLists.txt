gridq_layer(messages
  SOURCES ids.cpp)
