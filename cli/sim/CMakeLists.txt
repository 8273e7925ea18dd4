gridq_program(gridq-sim gridq::cli gridq::experiment)
