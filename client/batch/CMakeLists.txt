# Apart from the client, since it links the solver.
gridq_layer(client_batch COLD USES gridq::client gridq::planner_formats PRIVATE gridq::solver)
