gridq_test(resource_test unit
  SOURCES admission_test.cpp
  USES gridq::fake_grid)
