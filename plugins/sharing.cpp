// A library's sharing policy, as links and cores see one.
#include <fmt/core.h>

#include "agents/sharing/fixed.hpp"
#include "plugins/plugged.hpp"

namespace gridq::plugins {
namespace {

class PluggedSharing final : public Sharing {
 public:
  PluggedSharing(const std::shared_ptr<const Plugged>& plugged, const SharingContext& context)
      : reserves_(context.allocation == Allocation::reservation),
        classes_(context.settings.classes),
        configured_(configured_shares(context)),
        policy_(plugged->new_sharing(context)),
        guard_(plugged, context.settings.name, "static") {
    for (const JobClass& job_class : classes_) {
      loads_.push_back({.name = job_class.name});
    }
    for (const policy::JobClass& load : loads_) {
      offered_.push_back(&load);
    }
    guard_.attempt([&] { by_deadline_ = policy_->order() == policy::Sharing::Order::deadline; });
  }

  Order order() const override { return by_deadline_ ? Order::deadline : Order::arrival; }

  void apportion(const Load& load, Shares& shares) override {
    for (std::size_t i = 0; i < load.classes.size(); ++i) {
      loads_[i].jobs = load.classes[i].jobs;
      loads_[i].earliest_deadline = load.classes[i].earliest_deadline.seconds();
      loads_[i].service = load.classes[i].service.value();
    }
    shares = configured_;
    if (!guard_.attempt([&] { ask(shares); })) {
      shares = configured_;
    }
  }

  bool demotes(Duration time_left, Duration service_left) const override {
    bool demoted = false;
    if (by_deadline_) {
      guard_.attempt([&] { demoted = policy_->demotes(time_left.value(), service_left.value()); });
    }
    return demoted;
  }

  void on_reward(Ticket /*ticket*/, bool met, bool /*present*/) override {
    guard_.attempt([&] { policy_->on_reward(met); });
  }

 private:
  void ask(Shares& shares) {
    // As under `urgent`, it lets a demoted job finish however busy the others are.
    constexpr double demoted_part = 0.03;
    const std::span<double> of_classes{shares.data(), loads_.size()};
    policy_->apportion(offered_, of_classes);
    check(of_classes);
    double heaviest = 0;
    for (std::size_t i = 0; i < loads_.size(); ++i) {
      heaviest = std::max(heaviest, loads_[i].jobs > 0 ? shares[i] : 0);
    }
    if (!reserves_ && heaviest > 0) {
      shares.back() = demoted_part * heaviest;
    }
  }

  void check(std::span<const double> shares) const {
    const auto [least, most] = reserves_ ? std::pair{0.0, 1.0} : std::pair{0.001, 1000.0};
    double sum = 0;
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const bool in_range = shares[i] >= least && shares[i] <= most;  // Never true of nan.
      if (!in_range) {
        throw std::out_of_range(
            fmt::format("it gave the class {} a {} of {}; keep it from {} to {}", loads_[i].name,
                        reserves_ ? "reservation" : "weight", shares[i], least, most));
      }
      sum += shares[i];
    }
    if (reserves_ && sum > 1 + 1e-9) {
      throw std::out_of_range(
          fmt::format("its reservations add up to {:.3g}; keep their sum to 1", sum));
    }
  }

  bool reserves_;
  Classes classes_;
  Shares configured_;
  std::unique_ptr<policy::Sharing> policy_;
  mutable Guard guard_;
  bool by_deadline_ = false;
  std::vector<policy::JobClass> loads_;
  std::vector<const policy::JobClass*> offered_;
};

}  // namespace

std::unique_ptr<Sharing> adapt_sharing(const std::shared_ptr<const Plugged>& plugged,
                                       const SharingContext& context) {
  return std::make_unique<PluggedSharing>(plugged, context);
}

}  // namespace gridq::plugins
