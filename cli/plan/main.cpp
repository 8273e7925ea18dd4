#include <array>

#include "cli/common/command_line.hpp"
#include "cli/plan/batch/verbs.hpp"
#include "cli/plan/pack/verb.hpp"

int main(int argc, char** argv) {
  const std::array verbs{gridq::cli::batches::verb(), gridq::cli::pack::verb()};
  return gridq::cli::run_program(verbs, argc, argv);
}
