#include <array>

#include "cli/sim/sim_verb.hpp"

int main(int argc, char** argv) {
  const std::array verbs{gridq::cli::Verb{
      .name = "sim",
      .summary = "Compare policies in SimGrid",
      .example = "gridq sim configs/paper.toml --policy round-robin/none,smart --seeds 3",
      .declare = gridq::cli::declare_sim}};
  return gridq::cli::run_program(verbs, argc, argv);
}
