// Plays the profiles of a platform file, for the hosts and links that the grid uses.
#pragma once

#include <deque>

#include "sim/runtime/grid.hpp"

namespace gridq::sim {

class ProfilePlayer {
 public:
  /// Jobs arrive until `last_arrival`. After that, the profiles play for as long as any is open.
  ProfilePlayer(const PlatformFile& file, const GridConfig& config, Grid& grid, std::uint64_t seed,
                Time last_arrival);

 private:
  struct Track {
    const PlatformFile::Profiled& of;
    ProfileCursor cursor;
    /// Those on its host, or the config's links whose routes it is on.
    std::vector<std::size_t> users;
  };

  void schedule_next(Track& track);
  void apply(const Track& track, double value);
  bool is_stalled();

  const GridConfig& config_;
  Grid& grid_;
  Time last_arrival_;
  std::deque<Track> tracks_;
  /// Of those that do not loop.
  std::size_t unfinished_ = 0;
  Time quiet_since_;
  Duration patience_{86400};
};

}  // namespace gridq::sim
