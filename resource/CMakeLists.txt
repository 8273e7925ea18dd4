gridq_layer(resource USES gridq::router)
