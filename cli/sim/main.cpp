#include <array>

#include "cli/service/verbs.hpp"
#include "cli/sim/verbs.hpp"

int main(int argc, char** argv) {
  const std::array verbs{
      gridq::cli::Verb{
          .name = "sim",
          .summary = "Compare policies in SimGrid",
          .example = "gridq sim configs/paper.toml --policy round-robin/none,smart --out results",
          .declare = gridq::cli::declare_sim},
      gridq::cli::service::verb(gridq::cli::service::declare_study,
                                gridq::cli::service::declare_train)};
  return gridq::cli::run_program(verbs, argc, argv);
}
