#include "live/broker/alerts.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_alert_reviews{1};

}  // namespace

Time Alerts::review() {
  if (next_review_ && broker_.now() < *next_review_) {
    return *next_review_;
  }
  were_up_.resize(broker_.roster().resources().size());
  for (const ResourceState& resource : broker_.roster().resources()) {
    const bool is_up = resource.reachable && !resource.silent;
    if (next_review_ && is_up != were_up_[resource.index]) {
      events_.add({.kind = is_up ? Event::Kind::resource_up : Event::Kind::resource_down,
                   .resource = resource.name});
    }
    were_up_[resource.index] = is_up;
  }
  if (Forecaster* const forecaster = broker_.forecaster()) {
    review_deadlines(*forecaster);
  }
  return *(next_review_ = broker_.now() + between_alert_reviews);
}

void Alerts::review_deadlines(Forecaster& forecaster) {
  forecaster.refresh();
  std::vector<JobId> announced;
  auto before = announced_.begin();
  for (const Prognosis& prognosis : forecaster.prognoses()) {
    while (before != announced_.end() && *before < prognosis.job) {
      ++before;
    }
    const bool is_known = before != announced_.end() && *before == prognosis.job;
    const bool is_news = !is_known && (prognosis.marks & bit_of(JobMark::at_risk)) != 0 &&
                         broker_.open_job(prognosis.job) != nullptr;
    if (is_news) {
      events_.add({.kind = Event::Kind::at_risk, .job = prognosis.job});
    }
    if (is_known || is_news) {
      announced.push_back(prognosis.job);
    }
  }
  announced_ = std::move(announced);
}

}  // namespace gridq::live
