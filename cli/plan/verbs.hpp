#pragma once

#include "cli/common/command_line.hpp"

namespace gridq::cli::batches {

Action declare_plan(Flags& flags);
Action declare_run(Flags& flags);
Action declare_study(Flags& flags);

inline Verb verb() {
  return {
      .name = "batch",
      .summary = "Plan and run a set of tasks so that the last ends soonest",
      .example = "gridq batch run tasks.csv",
      .subverbs = {{"plan", "Plan tasks, or chains of them, from a table or a Petri net",
                    "gridq batch plan tasks.csv --nodes a=1.6,b=3,c=0.9 --out plan", declare_plan},
                   {"run", "Run a batch on the grid, and compare it with its plan",
                    "gridq batch run tasks.csv --out report", declare_run},
                   {"study", "Compare the methods as predictions get worse",
                    "gridq batch study --tasks 30 --speeds 1.6,3,0.9 --sigma 0,100 --runs 100",
                    declare_study}}};
}

}  // namespace gridq::cli::batches
