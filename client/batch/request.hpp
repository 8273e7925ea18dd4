// What a user asks of `batch plan` or `batch run`.
#pragma once

#include "client/job_options.hpp"
#include "planner/formats/batch/agenda.hpp"

namespace gridq::batch {

struct Request {
  std::string file;
  std::string tasks;
  std::string nodes;
  std::vector<double> speeds;
  /// For each node, or 0.
  std::size_t slots = 0;
  std::string image;

  std::optional<Method> method;
  std::optional<Duration> time_limit;
  double gap = 1e-4;
  std::uint64_t seed = 1;

  std::string out;
  bool json = false;
  /// What the jobs of all tasks have in common.
  JobOptions job;

  std::uint32_t cpus() const { return job.cpus.value_or(1); }
  JobOptions job_for(const Entry& entry) const;
  /// Makes the folder of --out, if there is one, so that a bad one is refused before the work.
  void make_out_folder() const;
  /// Into that folder.
  void write(const std::string& name, std::string_view bytes) const;
};

/// A command up to its first pipe, list or redirection of output: the program and what it reads.
std::vector<std::string> leading_words(std::string_view command);

/// As `prepare`, with the size of the data that the entry states, or that its leading words name.
PreparedJob prepare_task(const JobOptions& options, const Entry& entry);

}  // namespace gridq::batch
