gridq_program(gridq gridq::cli)
