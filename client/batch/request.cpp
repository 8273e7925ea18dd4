#include "cli/plan/batch/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/common/files.hpp"
#include "cli/live/data_sizes.hpp"
#include "cli/plan/batch/readers.hpp"
#include "cli/plan/quote.hpp"

namespace gridq::cli::batches {
namespace {

namespace fs = std::filesystem;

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

/// A command of plain words needs no shell, which an image may lack.
std::vector<std::string> arguments_of(const std::string& command) {
  const std::vector<std::string> words = leading_words(command);
  constexpr std::array shell_words{"exit", "cd", "exec", "export", "source",
                                   ".",    ":",  "eval", "time"};
  const bool plain = !words.empty() && words.front().find('=') == std::string::npos &&
                     std::ranges::count(shell_words, words.front()) == 0 &&
                     command.find_first_of("|&;<>()$`\\\"'*?[]#~{}!\t\r\n") == std::string::npos;
  return plain ? words : std::vector<std::string>{"sh", "-c", command};
}

}  // namespace

std::vector<std::string> leading_words(std::string_view command) {
  std::vector<std::string> words(1);
  char open_quote = 0;
  for (const char letter : command.substr(0, command.find_first_of("|&;>\n"))) {
    if (open_quote == 0 ? letter == '"' || letter == '\'' : letter == open_quote) {
      open_quote = open_quote == 0 ? letter : '\0';
    } else if (open_quote == 0 && (letter == ' ' || letter == '<')) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

PreparedJob prepare_task(const JobOptions& options, const Entry& entry) {
  PreparedJob job = prepare(options);
  Order unwrapped = job.order;
  unwrapped.command.arguments = leading_words(entry.command);
  measure_data(unwrapped);
  job.order.terms.data_size = entry.input_size.value_or(unwrapped.terms.data_size);
  return job;
}

void Request::declare(Flags& flags) {
  flags.option("file", "FILE", file,
               "A table of tasks, a .pnml or .cpn net, or a plan.json; - is stdin");
  flags.require("file");
  flags.option("--tasks", "FILE", tasks, "A table with the times and commands of a net's tasks");
  flags.option("--nodes", "NODES", nodes,
               "With their speeds, as a=1.6,b=3 or a table (the grid's)");
  flags.option("--speeds", "A,B,...", "The nodes' speeds alone, in their order",
               [this](const std::string& list) { speeds = parse_speeds(list); });
  flags.integer<std::size_t>("--slots", slots, 1, most_slots,
                             "Tasks at once on each node (1, or on the grid as many as fit)");
  flags.integer("--cpus", cpus, 1U, 1'000'000U, "Cores for each task (1)");
  flags.option("--image", "IMAGE", image, "The container image of tasks that name none");
  flags.option("--method", "NAME", "random, greedy, mip or replan (replan)",
               [this](const std::string& name) { method = parse_method(name); });
  flags.quantity("--time-limit", "TIME", time_limit,
                 "For the solver (10s; for a run, at most 2% of its time)");
  flags.option("--gap", "SHARE", "Stop this close to the shortest possible (0.01%)",
               [this](const std::string& text) { gap = parse_gap(text); });
  flags.integer<std::uint64_t>("--seed", seed, 0, UINT64_MAX, "Of the random method (1)");
  flags.option("--out", "DIR", out, "Write the files there");
  flags.flag("--json", json, "Print JSON");
  job.grid.declare(flags);
}

JobOptions Request::job_for(const Entry& entry) const {
  JobOptions options = job;
  Order& order = options.order;
  order.terms.name = entry.job_name();
  order.terms.requirements.needs.cpus = cpus;
  order.command.arguments = arguments_of(entry.command);
  order.command.image = entry.image;
  order.command.inputs = entry.inputs;
  order.command.outputs = entry.outputs;
  options.variables.push_back("GRIDQ_BATCH_TASK=" + entry.name);
  options.variables.push_back("GRIDQ_CHAIN=" + entry.chain);
  return options;
}

void Request::make_out_folder() const {
  std::error_code error;
  if (!out.empty() && !fs::create_directories(out, error) && error) {
    throw InputError(Origin{"--out"},
                     fmt::format("cannot make the folder {}: {}", quote(out), error.message()));
  }
}

void Request::write(const std::string& name, std::string_view bytes) const {
  write_file(fs::path{out} / name, bytes);
}

}  // namespace gridq::cli::batches
