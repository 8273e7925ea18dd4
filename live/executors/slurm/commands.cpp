#include "live/executors/slurm/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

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

/// [[DAYS-]HOURS:]MINUTES:SECONDS. Nothing for a word such as NOT_SET.
std::optional<Duration> parse_time_limit(std::string_view text) {
  if (text == "UNLIMITED" || text == "infinite") {
    return forever;
  }
  const std::vector<std::string_view> halves = split(text, '-');
  double seconds = 0;
  for (const std::string_view part : split(halves.back(), ':')) {
    const std::optional<double> number = parse_number<double>(part);
    if (!number) {
      return std::nullopt;
    }
    seconds = seconds * 60 + *number;
  }
  const double days = halves.size() > 1 ? parse_number<double>(halves.front()).value_or(0) : 0;
  return Duration{days * 86400 + seconds};
}

/// `limits` are one kind of node in one partition: see `limits_command`.
bool admits(const std::vector<std::string_view>& limits, const ListedJob& job) {
  const auto most = [](std::string_view text) {
    return parse_number<std::uint32_t>(text).value_or(UINT32_MAX);
  };
  const auto least_nodes = parse_number<std::uint32_t>(split(limits[2], '-').front()).value_or(1);
  return job.time_limit.value_or(Duration{}) <= parse_time_limit(limits[1]).value_or(forever) &&
         least_nodes <= 1 && job.cpus <= std::min(most(limits[3]), most(limits[4]));
}

bool is_too_much_for_all(const ListedJob& job, std::string_view limits) {
  const std::vector<std::string_view> own = split(job.partitions, ',');
  std::set<std::string_view> refusing;
  for (const std::string_view line : split_lines(limits)) {
    const std::vector<std::string_view> fields = split(line, '|');
    if (fields.size() >= 5 && std::ranges::count(own, fields[0]) > 0) {
      if (admits(fields, job)) {
        return false;
      }
      refusing.insert(fields[0]);
    }
  }
  return refusing.size() == own.size();
}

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
  const bool passes = mentions(errors, {"Unable to contact slurm controller",
                                        "Socket timed out",
                                        "Zero Bytes were",
                                        "Communication connection failure",
                                        "Connection refused",
                                        "Connection reset",
                                        "Connection timed out",
                                        "Transport endpoint",
                                        "missing socket",
                                        "standby mode",
                                        "temporarily",
                                        "try again",
                                        "authentication error",
                                        "System submissions disabled",
                                        "(inactive or drain)",
                                        "Rate limit exceeded",
                                        "rate limit exceeded",
                                        "please retry",
                                        "Unable to resolve",
                                        "Unable to establish control",
                                        "Message send failure",
                                        "Message receive failure",
                                        "Munge encode failed"});
  return passes ? Failure::passing : Failure::refusal;
}

bool ListedJob::has_ended() const {
  return is_among(state, {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                          "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});
}

bool ListedJob::is_over_a_limit() const {
  // As in QOSMaxWallDurationPerJobLimit. Limits per user or group pass as other jobs end.
  const bool is_of_policy = reason.starts_with("QOS") || reason.starts_with("Assoc");
  return state == "PENDING" &&
         (is_among(reason, {"PartitionTimeLimit", "PartitionNodeLimit", "PartitionConfig",
                            "BadConstraints", "MaxMemPerLimit", "AccountNotAllowed",
                            "QOSNotAllowed", "DependencyNeverSatisfied"}) ||
          (is_of_policy && mentions(reason, {"PerJob", "PerNode", "QOSMin"})));
}

bool ListedJob::is_called_invalid() const {
  return state == "PENDING" && is_among(reason, {"InvalidAccount", "InvalidQOS"});
}

Words listing_command() {
  return {"squeue",
          "--me",
          "--all",
          "--states=all",
          "--array",
          "--noheader",
          "--format=%j|%K|%i|%T|%r|%P|%N|%C|%l"};
}

Listing parse_listing(std::string_view text, std::string_view prefix) {
  Listing listing;
  for (const std::string_view line : split_lines(text)) {
    std::vector<std::string_view> fields = split(line, '|');
    if (!line.starts_with(prefix) || fields.size() < 5) {
      continue;
    }
    fields.resize(9);
    const std::uint32_t index = parse_number<std::uint32_t>(fields[1]).value_or(0);
    listing[fmt::format("{}.{}", fields[0].substr(prefix.size()), index)] = {
        .id = std::string{fields[2]},
        .state = std::string{fields[3]},
        .reason = std::string{fields[4]},
        .partitions = std::string{fields[5]},
        .node = std::string{fields[6]},
        .cpus = parse_number<std::uint32_t>(fields[7]).value_or(0),
        .time_limit = parse_time_limit(fields[8])};
  }
  return listing;
}

/// The name, the longest time, the range of nodes, the most CPUs of a node for jobs, and its CPUs.
Words limits_command() {
  return {"sinfo", "--all", "--exact", "--noheader", "--format=%R|%l|%s|%B|%c"};
}

void rule_out(Listing& listing, std::string_view limits) {
  for (auto& [slot, job] : listing) {
    job.can_never_start = job.is_over_a_limit() &&
                          (!job.has_several_partitions() || is_too_much_for_all(job, limits));
  }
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
