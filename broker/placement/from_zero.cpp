#include "broker/placement/from_zero.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace gridq {
namespace {

/// Of a larger grid it sees an evenly spread sample.
constexpr std::size_t most_actions = 16;

std::size_t level_at(const ResourceView* resource) {
  return PlainTable::level_of(resource->outstanding / resource->capacity.cores);
}

}  // namespace

PlacementFromZero::PlacementFromZero(const PlacementContext& context, Learner learner)
    : classes_(context.settings.classes),
      random_(Random{context.random}.next()),
      table_(std::move(learner)) {}

Decision PlacementFromZero::place(const Applicant& task, Candidates candidates, Time now) {
  std::vector<const ResourceView*> seen(std::min(candidates.size(), most_actions));
  const std::size_t first = random_.below(candidates.size());
  for (std::size_t i = 0; i < seen.size(); ++i) {
    seen[i] = candidates[(first + i * candidates.size() / seen.size()) % candidates.size()];
  }
  std::ranges::stable_sort(seen, {}, level_at);

  // With two resources this is the whole state. With more, the emptiest other stands for the rest.
  const ClassId job_class = task.job().terms.job_class;
  const std::string& class_name = classes_[job_class].name;
  const std::size_t least = level_at(seen[0]);
  const std::size_t next_least = level_at(seen[1 % seen.size()]);
  const Feature state = table_.feature(
      PlainTable::Kind::state, (index_of(job_class) * 3 + least) * 3 + next_least, [&] {
        return fmt::format("{} and {} on the emptiest: {} to any", PlainTable::level_name(least),
                           PlainTable::level_name(next_least), class_name);
      });
  std::vector<Action> actions;
  actions.reserve(seen.size());
  for (const ResourceView* resource : seen) {
    const std::size_t there = level_at(resource);
    const std::size_t elsewhere = resource == seen[0] ? next_least : least;
    const std::size_t pairing = resource->index * classes_.size() + index_of(job_class);
    const Feature action =
        table_.feature(PlainTable::Kind::action, (pairing * 3 + there) * 3 + elsewhere, [&] {
          return fmt::format("{} there, {} elsewhere: {} to {}", PlainTable::level_name(there),
                             PlainTable::level_name(elsewhere), class_name, resource->name);
        });
    actions.push_back({0, {state, action}});
  }
  const std::size_t taken = table_.learner().decide(actions, now);
  decided_ = true;
  return Choice{.resource = seen[taken],
                .rationale = {.learned = table_.learner().values().of(actions[taken])}};
}

void PlacementFromZero::on_placed(const Placed& attempt) {
  if (!std::exchange(decided_, false)) {
    return;
  }
  // Once it is as late again as it was allowed to take, its reward can fall no further.
  table_.learner().expect(attempt.ticket, attempt.job->deadline + attempt.job->terms.deadline);
  if (attempt.late) {
    table_.learner().miss(attempt.ticket);
  }
}

void PlacementFromZero::on_reward(const Placed& attempt, bool met) {
  if (!met) {
    table_.learner().miss(attempt.ticket);
  }
}

void PlacementFromZero::on_grade(const Placed& attempt, double spent) {
  table_.learner().pay(attempt.ticket, spent);
}

void PlacementFromZero::on_ended(const Placed& attempt, const Result* /*result*/, Time /*now*/) {
  table_.learner().forget(attempt.ticket);
}

}  // namespace gridq
