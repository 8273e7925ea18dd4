#include "client/batch/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/words.hpp"
#include "client/data_sizes.hpp"
#include "planner/formats/batch/readers.hpp"

namespace gridq::batch {
namespace {

namespace fs = std::filesystem;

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

JobOptions Request::job_for(const Entry& entry) const {
  JobOptions options = job;
  Order& order = options.order;
  order.terms.name = entry.job_name();
  order.terms.requirements.needs.cpus = cpus();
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

}  // namespace gridq::batch
