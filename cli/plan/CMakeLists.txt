gridq_program(gridq-plan gridq::cli gridq::solver gridq::web_reports)
