#include "services/study/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "services/rules.hpp"

namespace gridq::services {
namespace {

/// Table I of the paper.
constexpr std::array<Use, 5> paper_nodes{{{2, 16e9}, {2, 4e9}, {2, 8e9}, {2, 8e9}, {2, 8e9}}};
constexpr std::uint32_t nodes_in_all = 100;
constexpr std::uint32_t replicas_per_node = 4;
/// The shares of the cluster that the replicas reserve. Each starts out using what it reserves.
constexpr Use reserved_share{0.6, 0.5};
constexpr Weather weather{.off = 0.1,
                          .drift = 0.4,
                          .drift_time = Weather::day / 4,
                          .swing = 0.5,
                          .spikes_per_day = 12,
                          .noise = 0.05};

std::vector<ServiceSpec> services_for(const std::vector<Use>& nodes, Random& random) {
  std::vector<std::pair<std::uint32_t, Use>> drawn;
  Use weights;
  for (std::size_t left = nodes.size() * replicas_per_node; left > 0; left -= drawn.back().first) {
    const auto replicas =
        static_cast<std::uint32_t>(std::min({1 + random.below(3), left, nodes.size()}));
    const Use weight{0.2 + 1.6 * random.uniform(), 0.2 + 1.6 * random.uniform()};
    drawn.emplace_back(replicas, weight);
    weights = weights + Use{weight.cpu * replicas, weight.memory * replicas};
  }
  Use whole;
  for (const Use& node : nodes) {
    whole = whole + node;
  }
  std::vector<ServiceSpec> specs;
  specs.reserve(drawn.size());
  for (const auto& [replicas, weight] : drawn) {
    specs.push_back(
        simulated_service(specs.size(), replicas,
                          {whole.cpu * reserved_share.cpu * weight.cpu / weights.cpu,
                           whole.memory * reserved_share.memory * weight.memory / weights.memory}));
  }
  return specs;
}

Cluster::Totals run_cluster(const Rescheduling& settings, std::uint32_t size, Duration length,
                            Random random) {
  std::vector<Use> nodes;
  for (std::uint32_t i = 0; i < size; ++i) {
    nodes.push_back(paper_nodes.at(i % paper_nodes.size()));
  }
  const std::vector<ServiceSpec> specs = services_for(nodes, random);
  Cluster cluster{nodes, settings, specs, random.next()};
  for (const ServiceSpec& spec : specs) {
    const Needs& needs = spec.requirements.needs;
    const Random of_service{random.next()};
    for (std::uint32_t replica = 1; replica <= spec.replicas; ++replica) {
      cluster.set_load(spec.name, replica,
                       {{needs.reserved_cores(), needs.memory.real()},
                        weather,
                        of_service,
                        Random{random.next()}});
    }
  }
  cluster.run(static_cast<std::size_t>(length / settings.interval));
  return cluster.totals();
}

/// Walks over a grid of settings for as long as that does better.
class ThresholdTuner {
 public:
  ThresholdTuner(std::uint32_t nodes, Duration length) : nodes_(nodes), length_(length) {}

  Rescheduling tune() {
    // The landscape is rough, so the walk starts from the best of a coarse scan.
    const auto is_better = [&](const Point& one, const Point& other) {
      return unmet_at(one) < unmet_at(other);
    };
    Point best = std::min({Point{14, 13, 2}, Point{15, 15, 4}, Point{16, 15, 3}, Point{17, 14, 3},
                           Point{18, 16, 4}, Point{19, 19, 3}},
                          is_better);
    for (Point start{}; start != best;) {
      start = best;
      for (const Point& step : {Point{1, 1, 0}, Point{0, 1, 0}, Point{1, 0, 0}, Point{0, 0, 1}}) {
        for (const int sign : {1, -1}) {
          const Point next{best[0] + sign * step[0], best[1] + sign * step[1],
                           best[2] + sign * step[2]};
          best = std::min(best, next, is_better);
        }
      }
    }
    return settings_at(best);
  }

 private:
  /// The high and the low limit in twentieths, and the smoothing as a power of two.
  using Point = std::array<int, 3>;

  static Rescheduling settings_at(const Point& point) {
    Rescheduling settings = default_rescheduling();
    settings.policy = "threshold";
    settings.high = point[0] / 20.0;
    settings.low = point[1] / 20.0;
    settings.smoothing = 1U << static_cast<unsigned>(point[2]);
    return settings;
  }

  double unmet_at(const Point& point) {
    const auto [high, low, smoothing] = point;
    if (low < 1 || low > high || high > 30 || smoothing < 0 || smoothing > 7) {
      return std::numeric_limits<double>::infinity();
    }
    if (!tried_.contains(point)) {
      tried_[point] = run_policy(settings_at(point), nodes_, length_, 0, "training").unmet();
    }
    return tried_[point];
  }

  std::uint32_t nodes_;
  Duration length_;
  std::map<Point, double> tried_;
};

}  // namespace

StudyRow run_policy(const Rescheduling& settings, std::uint32_t nodes, Duration length,
                    std::uint64_t seed, std::string_view stream) {
  StudyRow row{nodes, std::max(nodes_in_all / nodes, 1U), settings};
  for (std::uint32_t i = 0; i < row.clusters; ++i) {
    row.totals += run_cluster(settings, nodes, length,
                              Random{seed, fmt::format("{} {} {}", stream, nodes, i)});
  }
  return row;
}

Rescheduling tune_threshold(std::uint32_t nodes, Duration length) {
  return ThresholdTuner{nodes, length}.tune();
}

std::vector<StudyRow> study(
    const StudyPlan& plan,
    const std::function<void(std::uint32_t nodes, const std::string& policy)>& before_row) {
  std::vector<StudyRow> rows;
  for (const std::uint32_t nodes : plan.sizes) {
    for (const std::string& policy : policy_names()) {
      before_row(nodes, policy);
      Rescheduling settings =
          policy == "threshold" ? tune_threshold(nodes, plan.length) : default_rescheduling();
      settings.policy = policy;
      settings.model = plan.model;
      rows.push_back(run_policy(settings, nodes, plan.length, plan.seed, "study"));
    }
  }
  return rows;
}

}  // namespace gridq::services
