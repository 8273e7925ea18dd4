#include "cli/plan/batch_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "planner/formats/batch/readers.hpp"

namespace gridq::cli {
namespace {

batch::Method parse_method(const std::string& name) {
  const std::vector<std::string> names(batch::method_names.begin(), batch::method_names.end());
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(fmt::format("unknown method {}; {}", quote(name), suggest(name, names)));
  }
  return static_cast<batch::Method>(found - names.begin());
}

double parse_gap(std::string_view text) {
  const bool percent = text.ends_with('%');
  const double gap =
      parse_number<double>(text.substr(0, text.size() - (percent ? 1 : 0))).value_or(-1) /
      (percent ? 100 : 1);
  if (gap >= 0 && gap < 1) {
    return gap;
  }
  throw InputError(fmt::format("{} is not a share below 1, such as 0.01 or 1%", quote(text)));
}

}  // namespace

void declare(Flags& flags, batch::Request& request) {
  flags.option("file", "FILE", request.file,
               "A table of tasks, a .pnml or .cpn net, or a plan.json; - is stdin");
  flags.require("file");
  flags.option("--tasks", "FILE", request.tasks,
               "A table with the times and commands of a net's tasks");
  flags.option("--nodes", "NODES", request.nodes,
               "With their speeds, as a=1.6,b=3 or a table (the grid's)");
  flags.option("--speeds", "A,B,...", "The nodes' speeds alone, in their order",
               [&request](const std::string& list) { request.speeds = batch::parse_speeds(list); });
  flags.integer<std::size_t>("--slots", request.slots, 1, batch::most_slots,
                             "Tasks at once on each node (1, or on the grid as many as fit)");
  flags.integer("--cpus", request.job.cpus, 1U, 1'000'000U, "Cores for each task (1)");
  flags.option("--image", "IMAGE", request.image, "The container image of tasks that name none");
  flags.option("--method", "NAME", "random, greedy, mip or replan (replan)",
               [&request](const std::string& name) { request.method = parse_method(name); });
  flags.quantity("--time-limit", "TIME", request.time_limit,
                 "For planning (the solver gets 10s; for a run, at most 2% of its time)");
  flags.option("--gap", "SHARE", "Stop this close to the shortest possible (0.01%)",
               [&request](const std::string& text) { request.gap = parse_gap(text); });
  flags.integer<std::uint64_t>("--seed", request.seed, 0, UINT64_MAX, "Of the random method (1)");
  flags.option("--out", "DIR", request.out, "Write the files there");
  flags.flag("--json", request.json, "Print JSON");
  declare(flags, request.job.grid);
}

}  // namespace gridq::cli
