// The report's charts of what a run learned, beside those of its twin with learning off.
#pragma once

#include "sim/experiment/resource_names.hpp"
#include "sim/observer.hpp"
#include "sim/scenario.hpp"
#include "web/bins.hpp"
#include "web/body.hpp"

namespace gridq::sim {

/// Whether any of its agents learns, so that it has a twin.
bool has_learners(const Scenario& scenario);
/// The same, with every agent frozen.
Scenario with_learning_off(Scenario scenario);

class LearningCurves final : public Observer {
 public:
  explicit LearningCurves(const GridConfig& config);

  void on_job(const JobOutcome& job) override;

  /// For `draw`, in another process.
  std::string as_twin() const;
  void draw(const std::string& twin, const std::vector<web::Mark>& marks, web::Body& body) const;

 private:
  /// The mean of each of several named series, over the time of submission.
  class Means {
   public:
    Means();

    /// A name that comes after all colours are taken is left out.
    void add(const std::string& name, Time time, double value);
    web::Chart chart(Time end, std::size_t points) const;

   private:
    std::vector<std::string> names_;
    /// For each name, a sum and a count.
    web::Bins bins_;
  };

  enum Topic : std::uint8_t { slowdown, misses, parts, failures, prices, run_times, topics };

  std::vector<web::Chart> charts() const;

  std::size_t first_resource_;
  ResourceGroups groups_;
  std::array<Means, topics> means_;
  Time latest_;
  double jobs_ = 0;
};

}  // namespace gridq::sim
