gridq_layer(broker USES gridq::history gridq::router)
