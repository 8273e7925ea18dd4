gridq_layer(broker
  SOURCES
    attempts.cpp
    backlog.cpp
    broker.cpp
    broker_attempts.cpp
    leases.cpp
    placement/estimate.cpp
    placement/estimator.cpp
    placement/exp_average.cpp
    placement/peak_ewma.cpp
    placement/table.cpp
    roster.cpp
    task_set.cpp
  USES gridq::agents)
