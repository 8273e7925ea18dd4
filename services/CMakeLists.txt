gridq_layer(services USES gridq::broker gridq::planner)
gridq_embed(gridq_services gridq::services::built_in_model policies/built_in.model)
