#include "sim/runtime/share_watch.hpp"

namespace gridq::sim {
namespace {

class WatchedSharing final : public Sharing {
 public:
  WatchedSharing(std::unique_ptr<Sharing> policy, Allocation allocation, const Calendar& calendar,
                 Observer::OnShares report)
      : policy_(std::move(policy)),
        allocation_(allocation),
        calendar_(calendar),
        report_(std::move(report)) {}

  void apportion(const Load& load, Shares& shares) override {
    policy_->apportion(load, shares);
    if (contended_ && calendar_.now() > since_) {
      report_(in_force_, since_, calendar_.now());
    }
    since_ = calendar_.now();
    contended_ = std::ranges::count_if(load.classes, std::identity{}, &ClassLoad::jobs) > 1;
    if (contended_) {
      remember(load, shares);
    }
  }

  Order order() const override { return policy_->order(); }
  bool demotes(Duration time_left, Duration service_left) const override {
    return policy_->demotes(time_left, service_left);
  }
  std::optional<Tactic> tactic() const override { return policy_->tactic(); }
  void on_departure(Ticket ticket, Time deadline, const Load& load, Time now) override {
    policy_->on_departure(ticket, deadline, load, now);
  }
  void on_reward(Ticket ticket, bool met, bool present) override {
    policy_->on_reward(ticket, met, present);
  }
  void on_grade(Ticket ticket, double spent) override { policy_->on_grade(ticket, spent); }
  void save(LearnedTable& table) const override { policy_->save(table); }
  void load(const LearnedTable& table) override { policy_->load(table); }

 private:
  /// A weight becomes a share of the weights of the classes that have jobs.
  void remember(const Load& load, const Shares& shares) {
    in_force_.resize(load.classes.size());
    double sum = 0;
    for (std::size_t i = 0; i < in_force_.size(); ++i) {
      in_force_[i] = load.classes[i].jobs > 0 ? shares[i] : 0;
      sum += in_force_[i];
    }
    for (double& share : in_force_) {
      share /= allocation_ == Allocation::provisioning && sum > 0 ? sum : 1;
    }
  }

  std::unique_ptr<Sharing> policy_;
  Allocation allocation_;
  const Calendar& calendar_;
  Observer::OnShares report_;
  bool contended_ = false;
  Shares in_force_;
  Time since_;
};

}  // namespace

SharingTable watched(const SharingTable& sharings, const Calendar& calendar, Observer& observer) {
  SharingTable table = sharings;
  for (SharingTable::Entry& entry : table.entries) {
    entry.make = [make = entry.make, &calendar,
                  &observer](const SharingContext& context) -> std::unique_ptr<Sharing> {
      Observer::OnShares report = observer.watch_shares(context.settings.name, context.neighbour);
      if (!report) {
        return make(context);
      }
      return std::make_unique<WatchedSharing>(make(context), context.allocation, calendar,
                                              std::move(report));
    };
  }
  return table;
}

}  // namespace gridq::sim
