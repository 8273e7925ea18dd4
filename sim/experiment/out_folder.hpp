// The folder of `--out`. Each run has a folder in it, whose run.json is written last and says what
// the run was made from. So an experiment that is given again makes only the runs that it lacks.
#pragma once

#include "sim/experiment/findings.hpp"
#include "sim/experiment/timeline.hpp"

namespace gridq::sim {

class OutFolder {
 public:
  OutFolder(std::filesystem::path path, const Experiment& experiment);

  /// Its result, if this program has made the run from the same inputs.
  std::optional<RunResult> finished(std::size_t run) const;

  /// Returns where the run's jobs go.
  std::filesystem::path begin(std::size_t run) const;
  void finish(std::size_t run, const RunResult& result, const Timeline& timeline) const;

  /// Writes the files that cover all runs, and returns the path of the report.
  std::filesystem::path summarise(const Findings& findings) const;

 private:
  std::string name_of(std::size_t run) const;
  std::string runs_csv(const Findings& findings) const;
  Timeline timeline_of(std::size_t run) const;

  std::filesystem::path path_;
  const Experiment& experiment_;
  /// For each variant.
  std::vector<std::string> stems_;
  std::vector<std::string> fingerprints_;
};

}  // namespace gridq::sim
