// What a command line asks for: each policy at each point of a sweep, under each seed.
#pragma once

#include "plugins/load.hpp"
#include "sim/experiment/options.hpp"
#include "sim/experiment/sweep.hpp"
#include "sim/scenario.hpp"

namespace gridq::sim {

/// One policy at one point.
struct Variant {
  Scenario scenario;
  plugins::Loaded loaded;
  Point point;
  /// The config with every flag applied, as a file that runs from any folder.
  std::string resolved;

  std::string policy() const { return policy_name(scenario.config); }
  /// Like "speed=1MIPS, rate=2/s".
  std::string point_text() const;
  /// Like "smart/smart, 1MIPS, 2/s".
  std::string label() const;
};

class Experiment {
 public:
  /// Reads and checks every input, so that no run starts if one would fail on it.
  explicit Experiment(const SimOptions& options);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  /// Each point's policies in turn.
  const std::vector<Variant>& variants() const { return variants_; }
  std::size_t policies() const { return policies_; }
  std::uint64_t seeds() const { return seeds_; }
  /// The variant with which another is compared: the first policy at its point, or with only one
  /// policy the first point.
  std::size_t baseline_of(std::size_t variant) const {
    return policies_ > 1 ? variant - variant % policies_ : 0;
  }

  /// Runs are numbered from 0, each variant's seeds in turn.
  std::size_t runs() const { return variants_.size() * seeds_; }
  const Variant& variant_of(std::size_t run) const { return variants_[run / seeds_]; }
  std::uint64_t seed_of(std::size_t run) const { return first_seed_ + run % seeds_; }

  const std::filesystem::path& file() const { return variants_.front().scenario.config.file; }
  /// As a variant's, without policy and point.
  const std::string& resolved() const { return resolved_; }
  std::map<std::string, std::uint64_t> skipped() const { return inputs_.skipped(); }
  std::vector<std::string> notes() const { return inputs_.notes(); }

 private:
  Inputs inputs_;
  std::vector<Variant> variants_;
  std::size_t policies_ = 1;
  std::uint64_t first_seed_;
  std::uint64_t seeds_;
  std::string resolved_;
};

}  // namespace gridq::sim
