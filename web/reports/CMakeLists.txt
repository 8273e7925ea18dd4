# Apart from the pages, since it links the solver.
gridq_layer(web_reports COLD USES gridq::client_batch gridq::web)
