gridq_layer(planner
  SOURCES
    batch/balance.cpp
    batch/batch.cpp
    batch/formulation.cpp
    batch/methods.cpp
    batch/net.cpp
    batch/progress.cpp
    batch/reorder.cpp
    batch/search.cpp
    batch/study.cpp
    classify/assessment.cpp
    classify/classifiers.cpp
    classify/encoding.cpp
    learning/mlp.cpp
    learning/svm.cpp
    learning/words.cpp
    packing/affinity.cpp
    packing/bound.cpp
    packing/classic/app_centric.cpp
    packing/classic/catalogue.cpp
    packing/classic/node_centric.cpp
    packing/classic/progress.cpp
    packing/fill.cpp
    packing/layout.cpp
    packing/overload.cpp
    packing/pack.cpp
    packing/problem.cpp
    packing/repair.cpp
    packing/search.cpp
    packing/verify.cpp
    prediction/curve.cpp
    prediction/run_times.cpp
    prediction/speeds.cpp
  USES gridq::agents
  PRIVATE Eigen3::Eigen ${LIBSVM_LIBRARY})

add_subdirectory(solver)
