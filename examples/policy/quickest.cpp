// `quickest` sends a task where it should end first, and gives classes of short jobs more.
#include <gridq/policy.hpp>

#include <algorithm>
#include <map>

using namespace gridq::policy;

class QuickestResource : public Placement {
 public:
  explicit QuickestResource(const Setup& setup) : smoothing_(setup.number("smoothing")) {}

  Decision place(const Job&, std::uint64_t, Resources candidates, Seconds) override {
    const auto finish = [&](const Resource* resource) {
      const double rounds = 1 + static_cast<double>(resource->outstanding) / resource->cores;
      return std::pair{rounds * service_[resource->index], rounds};  // The untried come first.
    };
    return Decision::send_to(*std::ranges::min_element(candidates, {}, finish));
  }

  void on_ended(const Job&, const Resource& resource, const Outcome& outcome, Seconds) override {
    Seconds& mean = service_[resource.index];
    if (outcome.succeeded) {
      mean += (mean == 0 ? 1 : smoothing_) * (outcome.service - mean);
    }
  }

 private:
  double smoothing_;
  std::map<std::size_t, Seconds> service_;
};

class QuickestClass : public Sharing {
 public:
  explicit QuickestClass(const Setup& setup) : reserves_(setup.reserves()) {}

  void apportion(JobClasses classes, std::span<double> shares) override {
    for (std::size_t i = 0; i < classes.size() && !reserves_; ++i) {
      if (classes[i]->service > 0) {
        shares[i] = std::clamp(1 / classes[i]->service, 0.001, 1000.0);
      }
    }
  }

  bool demotes(Seconds time_left, Seconds service_left) const override {
    return time_left < service_left;
  }

 private:
  bool reserves_;
};

GRIDQ_PLUGIN(registry) {
  registry.placement<QuickestResource>("quickest");
  registry.sharing<QuickestClass>("quickest");
  registry.number("quickest", "smoothing", 0.2, 0, 1);
}
