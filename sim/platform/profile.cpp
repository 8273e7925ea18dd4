#include "sim/platform/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/strings.hpp"

namespace gridq::sim {
namespace {

using Law = Profile::Law;

/// The words of one line.
class Line {
 public:
  Line(std::string_view text, const Origin& origin) : rest_(text), origin_(origin) {}

  bool take(std::string_view word) { return peek() == word && !next_word().empty(); }

  double number() {
    const std::string_view word = next_word();
    const std::optional<double> number = parse_number<double>(word);
    if (!number || std::isnan(*number) || *number < 0 || *number >= 1e19) {
      throw InputError(origin_, fmt::format(R"(expected a number of 0 or more, but found "{}"; a )"
                                            R"(line is a time and a value, like "10 0.5")",
                                            printable(word.substr(0, 40))));
    }
    return *number;
  }

  Law law() {
    using enum Law::Kind;
    static const std::map<std::string_view, Law::Kind> kinds{
        {"DET", fixed},       {"NORM", normal},     {"NORMAL", normal},
        {"GAUSS", normal},    {"GAUSSIAN", normal}, {"UNIF", uniform},
        {"UNIFORM", uniform}, {"EXP", exponential}, {"EXPONENTIAL", exponential}};
    const auto named = kinds.find(peek());
    if (named == kinds.end()) {
      return {fixed, number()};
    }
    next_word();
    Law law{named->second, number()};
    if (law.kind == normal || law.kind == uniform) {
      law.second = number();
    } else if (law.kind == exponential && law.first == 0) {
      throw InputError(origin_, "the rate after EXP must be more than 0");
    }
    return law;
  }

 private:
  std::string_view peek() const { return rest_.substr(0, rest_.find_first_of(" \t")); }

  std::string_view next_word() {
    const std::string_view word = peek();
    rest_ = trim(rest_.substr(word.size()));
    return word;
  }

  std::string_view rest_;
  const Origin& origin_;
};

void add_step(Line& line, const Origin& origin, Profile& profile) {
  const Profile::Step step{line.law(), line.law()};
  if (!profile.stochastic && step.time.kind != Law::Kind::fixed) {
    throw InputError(origin, "a time drawn at random needs the line STOCHASTIC above it");
  }
  if (!profile.stochastic && !profile.steps.empty() &&
      step.time.first < profile.steps.back().time.first) {
    throw InputError(origin, "this time is earlier than the one above it; sort the lines");
  }
  profile.steps.push_back(step);
}

}  // namespace

double Law::draw(Random& random) const {
  switch (kind) {
    case Kind::normal:
      return std::max(first + second * random.normal(), 0.0);
    case Kind::uniform:
      return first + (second - first) * random.uniform();
    case Kind::exponential:
      return random.exponential(mean());
    case Kind::fixed:
      break;
  }
  return first;
}

double Law::mean() const {
  if (kind == Kind::uniform) {
    return (first + second) / 2;
  }
  return kind == Kind::exponential ? 1 / first : first;
}

Duration Profile::period() const {
  double length = 0;
  for (const Step& step : steps) {
    length = step.time.mean() + (stochastic ? length : 0);
  }
  return Duration{length} + pause.value_or(Duration{});
}

Profile parse_profile(std::string_view text, Origin origin, double periodicity) {
  Profile profile;
  for (const std::string_view written : split_lines(text)) {
    ++origin.line;
    const std::string_view words = trim(written.substr(0, written.find_first_of("#%")));
    Line line{words, origin};
    if (line.take("PERIODICITY")) {
      periodicity = line.number();
    } else if (line.take("LOOPAFTER")) {
      profile.pause = Duration{line.number()};
    } else if (line.take("STOCHASTIC")) {
      profile.stochastic = true;
      profile.pause = line.take("LOOP") ? profile.pause.value_or(Duration{}) : profile.pause;
    } else if (!words.empty()) {
      add_step(line, origin, profile);
    }
  }
  origin.line = 0;
  if (periodicity > 0) {
    if (profile.stochastic || profile.pause || Duration{periodicity} < profile.period()) {
      throw InputError(origin,
                       "a periodicity must be no less than the last time, and goes with neither "
                       "LOOPAFTER nor STOCHASTIC");
    }
    profile.pause = Duration{periodicity} - profile.period();
  }
  if (profile.steps.size() == 1 && profile.period() == Duration{}) {
    profile.pause.reset();
  }
  if (profile.pause && !profile.steps.empty() && profile.period() < Duration{1e-3}) {
    throw InputError(origin, "the profile loops in less than a millisecond; lengthen it");
  }
  return profile;
}

std::optional<ProfileCursor::Change> ProfileCursor::next() {
  if (position_ == profile_.steps.size()) {
    if (!profile_.pause || profile_.steps.empty()) {
      return std::nullopt;
    }
    position_ = 0;
    round_start_ = last_ = last_ + *profile_.pause;
  }
  const Profile::Step& step = profile_.steps[position_++];
  last_ = (profile_.stochastic ? last_ : round_start_) + Duration{step.time.draw(random_)};
  return Change{last_, step.value.draw(random_)};
}

}  // namespace gridq::sim
