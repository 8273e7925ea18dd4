gridq_test(router_test unit
  SOURCES routing_test.cpp
  USES gridq::fake_grid)
