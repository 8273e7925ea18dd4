#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "client/outcomes.hpp"
#include "client/slurm/batch_order.hpp"
#include "client/slurm/commands.hpp"
#include "client/slurm/job_flags.hpp"
#include "client/slurm/rows.hpp"
#include "client/slurm/values.hpp"
#include "live/system/machine.hpp"

namespace gridq::slurm_commands {
namespace {

constexpr Bytes largest_batch_script{900'000};

BatchScript script_named_by(const Arguments& given) {
  const Words& rest = given.rest();
  if (given.has("wrap")) {
    if (!rest.empty()) {
      throw InputError("Script arguments not permitted with --wrap option");
    }
    return {"wrap", fmt::format("#!/bin/sh\n{}\n", given.text("wrap"))};
  }
  if (rest.empty()) {
    return {"sbatch", read_file("-", largest_batch_script)};
  }
  return {std::filesystem::path{rest.front()}.filename(),
          read_file(rest.front(), largest_batch_script),
          {rest.begin() + 1, rest.end()}};
}

void check_script(std::string_view text) {
  if (trim(text).empty()) {
    throw InputError("Batch script is empty");
  }
  if (!text.starts_with("#!")) {
    throw InputError(
        "This does not look like a batch script. Its first line must start with #!, as in "
        "#!/bin/sh");
  }
  if (text.find("\r\n") != std::string_view::npos) {
    throw InputError("Batch script contains DOS line breaks (\\r\\n); run dos2unix on it");
  }
}

/// The highest of its tasks' exit codes, where any other ending counts as 1.
int await_exit_code(Client& client, JobId job) {
  await_end(client, job);
  int highest = 0;
  client.each_record({{job}, true}, [&](const TaskRecord& record) {
    highest =
        std::max({highest, 1, record.ending.kind == Ending::Kind::exited ? record.ending.code : 1});
    return true;
  });
  return highest;
}

}  // namespace

int sbatch(const Words& words) {
  const Arguments given = read_job_flags(words);
  const BatchScript script = script_named_by(given);
  check_script(script.text);
  Arguments flags = given.has("wrap") ? Arguments{} : job_flags_in_script(script.text, script.name);
  flags.append(job_flags_in_environment());
  flags.append(given);
  if (flags.text("output").empty()) {
    flags.set("output", flags.has("array") ? "slurm-%A_%a.out" : "slurm-%j.out");
  }

  const auto client = GridChoice{}.connect_or_start();
  Order order = batch_order(*client, flags, script);
  if (flags.has("test-only")) {
    const EndForecast forecast = client->ask<Accepted>(Preview{std::move(order)}).forecast;
    fmt::print(stderr, "sbatch: Job to start at {}\n",
               date_text(forecast.has_times() ? live::wall_clock() + forecast.start.value() : 0,
                         "a time that is not yet known"));
    return 0;
  }
  const JobId job = submit_batch(*client, std::move(order));
  if (flags.has("parsable") || !flags.has("quiet")) {
    fmt::print("{}{}\n", flags.has("parsable") ? "" : "Submitted batch job ", label_of(job));
    std::fflush(stdout);
  }
  return flags.has("wait") ? await_exit_code(*client, job) : 0;
}

}  // namespace gridq::slurm_commands
