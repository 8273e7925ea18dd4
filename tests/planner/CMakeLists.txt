gridq_test(planner_test unit
  SOURCES
    packing_properties_test.cpp
    packing_test.cpp
  USES gridq::planner rapidcheck)

gridq_test(models_test unit
  SOURCES
    classify_test.cpp
    mlp_test.cpp
    prediction_test.cpp
  USES gridq::planner)

gridq_test(batch_plans_test unit
  SOURCES
    batch_methods_test.cpp
    batch_nets_test.cpp
  USES gridq::solver)
