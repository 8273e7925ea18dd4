#include <array>

#include "cli/common/command_line.hpp"

int main(int argc, char** argv) {
  using gridq::cli::Verb;
  const std::array verbs{
      Verb{.name = "pack", .summary = "Fit services on the fewest nodes", .sibling = "gridq-plan"},
      Verb{.name = "sim", .summary = "Compare policies in SimGrid", .sibling = "gridq-sim"},
  };
  return gridq::cli::run_program(verbs, argc, argv);
}
