gridq_test(broker_test unit
  SOURCES
    classes_test.cpp
    dispatch_test.cpp
    jobs_test.cpp
    leases_test.cpp
    transfers_test.cpp
  USES gridq::fake_grid)
