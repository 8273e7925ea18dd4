// SimGrid's profile files, which say how a speed, a bandwidth, a latency or a state changes.
//
// gridq plays them itself. SimGrid has no way to say when its next change is due, which the
// calendar must know, and it would draw a stochastic profile alike under every seed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/random.hpp"
#include "messages/quantity.hpp"

namespace gridq::sim {

struct Profile {
  /// A number, or a distribution to draw it from.
  struct Law {
    enum class Kind : std::uint8_t { fixed, normal, uniform, exponential };

    Kind kind{};
    double first = 0;
    double second = 0;

    /// Never negative.
    double draw(Random& random) const;
    double mean() const;
  };

  struct Step {
    /// From the round's start, or in a stochastic profile from the step before.
    Law time;
    Law value;
  };

  std::vector<Step> steps;
  bool stochastic = false;
  /// From the last step to the start of the next round, if it loops.
  std::optional<Duration> pause;

  /// The mean length of a round.
  Duration period() const;
};

/// `origin` has the line before the text's first. A `periodicity` above 0 makes it loop.
/// Throws an InputError with the line of the first problem.
Profile parse_profile(std::string_view text, Origin origin, double periodicity = 0);

class ProfileCursor {
 public:
  struct Change {
    Time time;
    double value = 0;
  };

  ProfileCursor(const Profile& profile, Random random) : profile_(profile), random_(random) {}

  std::optional<Change> next();

 private:
  const Profile& profile_;
  Random random_;
  std::size_t position_ = 0;
  Time round_start_;
  Time last_;
};

}  // namespace gridq::sim
