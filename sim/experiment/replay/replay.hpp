// `gridq sim --replay`: writes a config and a trace from a grid's history, for `sim` to run as it
// runs any others.
#pragma once

#include <filesystem>

#include "client/grid_choice.hpp"
#include "sim/experiment/options.hpp"

namespace gridq::sim {

struct ReplayOptions {
  bool wanted = false;
  GridChoice grid;
  std::string file;
  std::optional<Duration> since;
  bool teach = false;
};

class Replay {
 public:
  /// With `--replay`, points `sim` at the twin, which it writes under `--out` or
  /// else in a folder that lasts as long as it does. Without, it only checks the flags.
  Replay(const ReplayOptions& options, SimOptions& sim);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  /// With `--teach`, gives this machine's agents what their twins have learned.
  void hand_back(const std::filesystem::path& saved) const;

 private:
  struct Scratch {
    std::filesystem::path folder;

    ~Scratch();
  };

  std::filesystem::path choose_folder(const std::string& out);

  const ReplayOptions& options_;
  Scratch scratch_;
};

}  // namespace gridq::sim
