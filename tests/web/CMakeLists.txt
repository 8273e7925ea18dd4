gridq_test(report_test system
  SOURCES report_test.cpp
  USES gridq::report)
