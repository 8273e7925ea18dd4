// Policies that copy `round-robin` and `static`, unless `act` says otherwise. $PROBE renames them.
#include <gridq/policy.hpp>

#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace {

using namespace gridq::policy;

class ProbePlacement : public Placement {
 public:
  explicit ProbePlacement(const Setup& setup)
      : act_(setup.text("act")), skip_(setup.boolean("skip")) {
    if (act_ == "undeclared") {
      setup.number("act");
    }
  }

  Decision place(const Job& job, std::uint64_t /*waiting*/, Resources candidates,
                 Seconds now) override {
    if (act_ == "throw") {
      throw std::runtime_error("out of ideas");
    }
    if (act_ == "stranger") {
      return Decision::send_to(&stranger_);
    }
    if (act_ == "past") {
      return Decision::hold(now);
    }
    if (act_ == "forever") {
      return Decision::hold();
    }
    if (act_ == "delay" && now < job.submitted + 7) {
      return Decision::hold(job.submitted + 7);
    }
    if (act_ == "one at a time" && candidates.front()->outstanding > 0) {
      return Decision::hold();
    }
    return Decision::send_to(candidates[skip_ ? 0 : turn_++ % candidates.size()]);
  }

  void on_ended(const Job& /*job*/, const Resource& /*resource*/, const Outcome& /*outcome*/,
                Seconds /*now*/) override {
    if (act_ == "throw 7") {
      throw 7;
    }
  }

 private:
  std::string act_;
  bool skip_;
  std::size_t turn_ = 0;
  Resource stranger_;
};

class ProbeSharing : public Sharing {
 public:
  explicit ProbeSharing(const Setup& setup) : act_(setup.text("act")) {
    if (act_ == "refuse") {
      throw std::runtime_error("not here");
    }
  }

  Order order() const override { return Order::arrival; }

  void apportion(JobClasses /*classes*/, std::span<double> shares) override {
    if (act_ == "garble") {
      shares[0] = std::nan("");
    } else if (act_ == "greedy") {
      shares[0] = shares[1] = 1;
    }
  }

 private:
  std::string act_;
};

}  // namespace

GRIDQ_PLUGIN(registry) {
  const char* const chosen = std::getenv("PROBE");
  const std::string_view name = chosen != nullptr ? chosen : "probe";
  registry.placement<ProbePlacement>(name);
  registry.sharing<ProbeSharing>(name);
  registry.text(name, "act", "");
  registry.boolean(name, "skip", false);
}
