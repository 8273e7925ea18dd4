gridq_layer(history USES gridq::base PRIVATE Eigen3::Eigen ${LIBSVM_LIBRARY})
