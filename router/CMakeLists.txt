gridq_layer(router
  SOURCES router.cpp
  USES gridq::agents)
