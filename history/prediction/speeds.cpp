#include "history/prediction/speeds.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "history/prediction/run_times.hpp"

namespace gridq::prediction {
namespace {

constexpr int speed_rounds = 20;
/// Jobs that use less of a core mostly wait, so their use says nothing of the resource.
constexpr double least_telling_use = 0.02;
/// In less than this, the use of a core is mostly chance, and the mean of all resources stands in.
constexpr Duration least_telling_time{0.5};
/// A difference in the times counts once it passes this many standard errors.
constexpr double convincing_errors = 2;

struct Gauged {
  Duration cpu;
  Duration offered;
  double first_guess = 1;
  double speed = 1;

  /// Of the logarithm of each job's fitted work over its time.
  double count = 0;
  double sum = 0;
  double squares = 0;

  double mean() const { return sum / count; }
  double standard_error() const {
    return std::sqrt(std::max(squares / count - mean() * mean(), 0.0) / (count - 1));
  }
};

struct Timed {
  Gauged* resource = nullptr;
  Sample sample;
};

void guess_from_use(std::map<std::string, Gauged>& resources) {
  Duration cpu;
  Duration offered;
  for (const auto& [name, resource] : resources) {
    cpu += resource.cpu;
    offered += resource.offered;
  }
  const auto use_of = [&](const Gauged& resource) {
    return resource.offered < least_telling_time ? cpu / offered : resource.cpu / resource.offered;
  };
  const auto is_telling = [&](const auto& named) {
    return use_of(named.second) > least_telling_use;
  };
  if (offered > Duration{} && std::ranges::all_of(resources, is_telling)) {
    for (auto& [name, resource] : resources) {
      resource.speed = resource.first_guess = use_of(resource);
    }
  }
}

/// Fits one name's work to its sizes, with the speeds as they stand, and notes what is left over.
void compare_times(const std::vector<Timed>& jobs) {
  std::vector<Sample> works;
  works.reserve(jobs.size());
  for (const auto& [resource, sample] : jobs) {
    works.push_back({sample.size, sample.time * resource->speed});
  }
  const Curve work{works};
  std::vector<double> excesses;
  double mean = 0;
  for (const auto& [size, actual] : works) {
    excesses.push_back(std::log(std::max(work.at(size) / actual, 1e-6)));
    mean += excesses.back() / static_cast<double>(works.size());
  }
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Gauged& resource = *jobs[i].resource;
    resource.count += 1;
    resource.sum += excesses[i] - mean;
    resource.squares += (excesses[i] - mean) * (excesses[i] - mean);
  }
}

/// The logarithm of the speed that the times point to, over the first guess.
double surprise(const Gauged& resource) { return std::log(resource.speed / resource.first_guess); }

/// Only ratios of speeds mean anything, so the surprises are measured from their mean.
void keep_what_convinces(std::map<std::string, Gauged>& resources) {
  double jobs = 0;
  double sum = 0;
  for (const auto& [name, resource] : resources) {
    jobs += resource.count;
    sum += resource.count * surprise(resource);
  }
  for (auto& [name, resource] : resources) {
    double kept = 0;
    if (resource.count > 2) {
      const double own = surprise(resource) - sum / jobs;
      const double doubt = convincing_errors * resource.standard_error();
      kept = std::abs(own) > doubt ? own - doubt * doubt / own : 0;
    }
    resource.speed = resource.first_guess * std::exp(kept);
  }
}

}  // namespace

std::map<std::string, double> relative_speeds(std::span<const HistoryRecord> records) {
  std::map<std::string, Gauged> resources;
  std::map<std::string_view, std::vector<Timed>> names;
  for (const HistoryRecord& record : records) {
    Gauged& resource = resources[record.resource];
    const Duration service = service_in(record.usage);
    resource.cpu += record.usage.cpu;
    resource.offered += service * record.needs.cpus;
    if (record.state == TaskState::completed && service > Duration{}) {
      names[record.name].push_back({&resource, {record.data_size, service}});
    }
  }
  std::erase_if(names, [](const auto& named) {
    const std::vector<Timed>& jobs = named.second;
    return std::ranges::all_of(jobs,
                               [&](const Timed& job) { return job.resource == jobs[0].resource; });
  });

  guess_from_use(resources);
  for (int round = 0; round < speed_rounds; ++round) {
    for (auto& [name, resource] : resources) {
      resource.count = resource.sum = resource.squares = 0;
    }
    for (const auto& [name, jobs] : names) {
      compare_times(jobs);
    }
    for (auto& [name, resource] : resources) {
      resource.speed *= resource.count > 0 ? std::exp(resource.mean()) : 1;
    }
  }
  keep_what_convinces(resources);

  double fastest = 0;
  for (const auto& [name, resource] : resources) {
    fastest = std::max(fastest, resource.speed);
  }
  std::map<std::string, double> speeds;
  for (const auto& [name, resource] : resources) {
    speeds[name] = resource.speed / fastest;
  }
  return speeds;
}

}  // namespace gridq::prediction
