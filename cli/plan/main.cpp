#include <array>

#include "cli/plan/verbs.hpp"

int main(int argc, char** argv) {
  using namespace gridq::cli;
  const Verb batch{
      .name = "batch",
      .summary = "Plan and run a set of tasks so that the last ends soonest",
      .example = "gridq batch run tasks.csv",
      .subverbs = {
          {"plan", "Plan tasks, or chains of them, from a table or a Petri net",
           "gridq batch plan tasks.csv --nodes a=1.6,b=3,c=0.9 --out plan", declare_batch_plan},
          {"run", "Run a batch on the grid, and compare it with its plan",
           "gridq batch run tasks.csv --out report", declare_batch_run},
          {"study", "Compare the methods as predictions get worse",
           "gridq batch study --tasks 30 --speeds 1.6,3,0.9 --sigma 0,100 --runs 100",
           declare_batch_study}}};
  return run_program(std::array{batch, pack_verb()}, argc, argv);
}
