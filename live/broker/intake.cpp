#include "live/broker/intake.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "live/broker/edits.hpp"
#include "live/broker/explain.hpp"
#include "live/broker/held_inputs.hpp"
#include "live/broker/order_limits.hpp"
#include "live/broker/retry_terms.hpp"
#include "live/broker/rights.hpp"

namespace gridq::live {
namespace {

/// Each takes some of the broker's memory. An array counts as one.
constexpr std::size_t most_open_jobs = 1'000'000;

/// Unlike cores or a tag, a runtime that no resource has is seldom worth waiting for.
void require_containers(const Roster& roster) {
  const auto lacks_them = [](const ResourceState& resource) {
    return resource.incarnation > 0 && !has_tag(resource, container_tag);
  };
  if (!roster.resources().empty() && std::ranges::all_of(roster.resources(), lacks_them)) {
    throw InputError(
        "no resource of this grid runs containers; install Podman or Docker on one, and start it "
        "again with `gridq down` and `gridq up`");
  }
}

}  // namespace

void check_token(const std::string& token) {
  if (token.size() != 32 || token.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw InputError("a token is 32 hexadecimal digits");
  }
}

JobTerms Intake::terms_of(const Identity& client, const Order& order) const {
  const Classes& classes = broker_.settings().classes;
  JobTerms terms = order.terms;
  terms.job_class = order.class_name.empty() ? classes.for_unnamed(terms.deadline < forever)
                                             : classes.named(order.class_name);
  const JobClass& job_class = classes[terms.job_class];
  terms.deadline =
      terms.deadline < forever ? terms.deadline : terms.not_before + job_class.deadline;
  terms.expire = terms.expire < forever ? terms.expire : terms.not_before + job_class.expire;
  terms.user = client.name;
  terms.time_limit = order.command.time_limit;
  terms.front = false;
  check_caps(terms, broker_.settings().people);
  terms.has_checkpoints = !order.command.checkpoints.empty();
  return terms;
}

Accepted Intake::enter(const Identity& client, const std::string& token, const Order& order) {
  if (journal_.open_jobs() >= most_open_jobs) {
    throw std::runtime_error(
        fmt::format("the broker has {} open jobs, which is its limit; wait for some, or use arrays",
                    most_open_jobs));
  }
  const JobTerms terms = terms_of(client, order);
  const JobClass& job_class = broker_.settings().classes[terms.job_class];
  const JobId id =
      journal_.add(token,
                   {.user = client.name,
                    .terms = terms,
                    .class_name = job_class.name,
                    .is_array = !order.numbering.empty(),
                    .holds_outputs = order.home.empty() &&
                                     (!order.command.outputs.empty() || terms.has_checkpoints)},
                   order, [this, terms](JobId accepted) { broker_.submit(accepted, terms); });
  Accepted accepted{id, placement_warnings(broker_, terms.requirements)};
  if (broker_.dispatcher().starts_are_paused()) {
    accepted.warnings.emplace_back("the job waits, because all starts are paused");
  }
  return accepted;
}

void Intake::check(const Order& order) const {
  check_limits(order);
  if (!order.command.image.empty()) {
    require_containers(broker_.roster());
  }
  for (const JobId other : jobs_before(order.terms)) {
    jobs_.job(other);
  }
  for (const JobId other : order.terms.after_each) {
    check_same_tasks(order, jobs_.job(other));
  }
}

Accepted Intake::preview(const Identity& client, const Order& order) const {
  check(order);
  const JobTerms terms = terms_of(client, order);
  return {.warnings = placement_warnings(broker_, terms.requirements),
          .forecast = broker_.forecaster() != nullptr ? broker_.forecaster()->preview(terms)
                                                      : EndForecast{}};
}

Accepted Intake::accept(const Identity& client, Order order) {
  check_token(order.token);
  if (const std::optional<JobId> earlier = journal_.job_with(order.token)) {
    return {*earlier};
  }
  check(order);
  order.terms.user = client.name;
  order.terms.excused.clear();
  order.terms.retry_of = {};
  order.earlier.clear();
  std::vector<std::string> warnings;
  if (!client.is_owner) {
    order.remote_home = fs::path{"/"} / std::exchange(order.home, {});
    warnings = link_to_earlier_jobs(order, journal_);
  }
  Accepted accepted = enter(client, order.token, order);
  accepted.warnings.insert(accepted.warnings.end(), warnings.begin(), warnings.end());
  return accepted;
}

Accepted Intake::accept(const Identity& client, const Retry& retry) {
  check_token(retry.token);
  if (const std::optional<JobId> earlier = journal_.job_with(retry.token)) {
    return {*earlier};
  }
  const JobInfo first = jobs_.job(retry.target.job);
  check_may_change(client, broker_.settings().people, first.id, first.user);
  Order order = journal_.order(first.id);
  keep_edits(order, first.terms);
  if (order.terms.user.empty()) {
    order.terms.user = first.user;  // Its environment stays that user's.
  }
  if (order.terms.requirements.needs.is_replica()) {
    throw InputError("that job is a replica of a service, which restarts it by itself");
  }
  check_tasks(retry.only);
  if (!retry.replacements.empty()) {
    broker_.cancel_if_doomed(retry.target.job);
  }
  const bool freed = make_retry_terms(order.terms, retry, journal_);
  if (order.terms.tasks.empty()) {
    return {};
  }
  Accepted accepted = enter(client, retry.token, order);
  if (freed) {
    accepted.warnings.emplace_back(
        "a job that it came after did not succeed; the retry does not wait for it");
  }
  return accepted;
}

}  // namespace gridq::live
