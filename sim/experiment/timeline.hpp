// What the report keeps of one run. Its size does not grow with the jobs.
#pragma once

#include <functional>

#include "web/body.hpp"

namespace gridq::sim {

struct Timeline {
  /// Of the jobs that were submitted around one time.
  struct Slice {
    Time time;
    double jobs = 0;
    double missed = 0;
    double completed = 0;
    /// The sum over those that were completed, in seconds.
    double responses = 0;
  };

  std::vector<Slice> slices;
  /// In seconds.
  std::vector<web::Mark> marks;
  /// The charts of this run alone.
  web::Body details;

  std::string json() const;
  /// Throws an InputError if it is damaged.
  static Timeline from_json(const std::string& text);
};

/// As many as leave each of them enough jobs for a steady mean.
std::size_t points_for(double jobs);

/// A chart over the bins' time, in a unit that suits it, with a series for each name.
web::Chart chart_over(const web::Bins& bins, const std::vector<std::string>& names,
                      const std::vector<web::Mark>& marks,
                      const std::function<double(std::size_t series, std::size_t bin)>& value);

}  // namespace gridq::sim
