#include "live/executors/slurm/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/strings.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live::slurm {
namespace {

using Phrases = std::initializer_list<std::string_view>;

bool mentions(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return text.find(phrase) != std::string_view::npos;
  });
}

bool is_among(std::string_view word, Phrases words) { return std::ranges::count(words, word) > 0; }

}  // namespace

const std::string_view batch_script = R"(#!/bin/sh
program=$1 resource=$2 tasks=$3 batch=$4 index=${SLURM_ARRAY_TASK_ID:-0}
shift $((4 + index))
exec 2>>"$tasks/$1/errors"
exec "$program" slurm-task --resource="$resource" --folder="$tasks/$1" --slot="$batch.$index"
)";

Words command_environment() {
  constexpr std::array unwanted{"SQUEUE_",           "SCANCEL_",         "SINFO_",
                                "SBATCH_ARRAY_INX=", "SBATCH_CLUSTERS=", "SBATCH_ERROR=",
                                "SBATCH_WAIT=",      "SLURM_ARRAY_",     "SLURM_CLUSTERS="};
  Words variables = own_environment();
  std::erase_if(variables, [&](const std::string& variable) {
    return std::ranges::any_of(unwanted,
                               [&](const char* start) { return variable.starts_with(start); });
  });
  return variables;
}

Words options_for(const SlurmConfig& config, const Needs& needs, Duration time_limit) {
  Words options = config.options;
  if (!config.partition.empty()) {
    options.push_back("--partition=" + config.partition);
  }
  options.insert(options.end(),
                 {"--nodes=1", "--ntasks=1", fmt::format("--cpus-per-task={}", needs.cpus)});
  // Both round up, since 0 would ask for all of a node's memory, and for no time limit.
  if (needs.memory > Bytes{}) {
    std::erase_if(options, [](const auto& option) { return option.starts_with("--mem-per-"); });
    options.push_back(fmt::format("--mem={:.0f}M", std::ceil(needs.memory.real() / (1U << 20U))));
  }
  if (time_limit < forever) {
    constexpr double most_minutes = 100.0 * 365 * 24 * 60;
    options.push_back(fmt::format(
        "--time={:.0f}", std::clamp(std::ceil(time_limit.value() / 60), 1.0, most_minutes)));
  }
  if (needs.gpus > 0) {
    options.push_back(fmt::format("--gres=gpu:{}", needs.gpus));
  }
  return options;
}

/// The commands exit with 1 for every error, so only their words tell one from another.
Failure failure_in(std::string_view errors) {
  if (mentions(errors, {"Invalid job array specification"})) {
    return Failure::array_too_large;
  }
  if (mentions(errors, {"MaxSubmitJob", "GrpSubmitJob", "Unable to create job record"})) {
    return Failure::too_many;
  }
  const bool passes = mentions(
      errors, {"Unable to contact slurm controller", "Socket timed out", "Zero Bytes were",
               "Communication connection failure", "Connection refused", "Connection reset",
               "Connection timed out", "Transport endpoint", "missing socket", "standby mode",
               "temporarily", "try again", "authentication error", "System submissions disabled",
               "(inactive or drain)"});
  return passes ? Failure::passing : Failure::refusal;
}

bool ListedJob::has_ended() const {
  return is_among(state, {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                          "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});
}

bool ListedJob::can_never_start() const {
  return state == "PENDING" && is_among(reason, {"PartitionTimeLimit", "PartitionConfig"});
}

Words listing_command() {
  return {"squeue",
          "--me",
          "--all",
          "--states=all",
          "--array",
          "--noheader",
          "--format=%j|%K|%i|%T|%r"};
}

Listing parse_listing(std::string_view text, std::string_view prefix) {
  Listing listing;
  for (const std::string_view line : split_lines(text)) {
    const std::vector<std::string_view> fields = split(line, '|');
    if (line.starts_with(prefix) && fields.size() >= 5) {
      const std::uint32_t index = parse_number<std::uint32_t>(fields[1]).value_or(0);
      listing[fmt::format("{}.{}", fields[0].substr(prefix.size()), index)] = {
          std::string{fields[2]}, std::string{fields[3]}, std::string{fields[4]}};
    }
  }
  return listing;
}

Words sizing_command() { return {"sinfo", "--all", "--noheader", "--format=%P %C"}; }

std::uint32_t parse_size(std::string_view text, std::string_view partitions) {
  const std::vector<std::string_view> wanted = split(partitions, ',');
  std::uint32_t cpus = 0;
  for (const std::string_view line : split_lines(text)) {
    // As in `main* 0/2/0/2`: the star marks the default, and the last number is the total.
    std::string_view name = line.substr(0, line.find(' '));
    const bool is_default = name.ends_with('*');
    name.remove_suffix(is_default ? 1 : 0);
    if (partitions.empty() ? is_default : std::ranges::count(wanted, name) > 0) {
      cpus += parse_number<std::uint32_t>(trim(line.substr(line.rfind('/') + 1))).value_or(0);
    }
  }
  return cpus;
}

}  // namespace gridq::live::slurm
