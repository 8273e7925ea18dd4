#include "client/changes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/strings.hpp"
#include "base/typed_units.hpp"
#include "client/task_options.hpp"
#include "client/transfer.hpp"

namespace gridq {
namespace {

std::uint32_t parse_count(std::string_view text, std::uint32_t least, std::uint32_t most) {
  const auto count = parse_number<std::uint32_t>(text);
  if (!count || *count < least || *count > most) {
    throw InputError(
        fmt::format(R"("{}" is no whole number from {} to {})", printable(text), least, most));
  }
  return *count;
}

/// As a broker of version 0.1 takes it.
std::uint64_t cancel_one_by_one(Client& client, const Selection& selection) {
  std::uint64_t cancelled = 0;
  // The newest first, or each would start as the one before it is cancelled.
  for (auto jobs = selection.resolve(client, Selection::Use::change); !jobs.empty();
       jobs.pop_back()) {
    if (const Counts& counts = jobs.back().job.counts; counts.ended() < counts.total()) {
      cancelled += client.ask<Done>(Cancel{jobs.back().target()}).count;
    }
  }
  return cancelled;
}

}  // namespace

std::int32_t parse_priority(std::string_view text) {
  const auto priority = parse_number<std::int32_t>(text.substr(text.starts_with('+') ? 1 : 0));
  if (!priority || *priority < -most_priority || *priority > most_priority) {
    throw InputError(fmt::format(R"("{}" is no whole number from -{} to {})", printable(text),
                                 most_priority, most_priority));
  }
  return *priority;
}

double parse_budget(std::string_view text) {
  const double budget = parse_number<double>(text).value_or(-1);
  if (const bool is_sane = budget >= 0 && budget <= most_money; !is_sane) {
    throw InputError(fmt::format(
        R"("{}" is no amount of money; write a plain number like 12.50, in the unit of the prices)",
        printable(text)));
  }
  return budget;
}

void Edit::set(ChangeJobs::Field field, const std::string& text) {
  using Field = ChangeJobs::Field;
  if (std::ranges::count(change_.fields, field) == 0) {
    change_.fields.push_back(field);
  }
  if (text == "none") {
    return;  // The terms begin as those of a job without flags.
  }

  JobTerms& terms = change_.terms;
  Needs& needs = terms.requirements.needs;
  switch (field) {
    case Field::deadline:
      times_.deadline = parse_moment(text);
      break;
    case Field::expire:
      times_.expire = parse_moment(text);
      break;
    case Field::not_before:
      times_.not_before = parse_moment(text);
      break;
    case Field::priority:
      terms.priority = parse_priority(text);
      break;
    case Field::time_limit:
      terms.time_limit = parse_typed<Duration>(text);
      break;
    case Field::max_running:
      terms.max_running = parse_count(text, 0, 1'000'000'000);
      break;
    case Field::cpus:
      needs.cpus = parse_count(text, 1, 1'000'000);
      break;
    case Field::memory:
      needs.memory = parse_typed<Bytes>(text);
      break;
    case Field::gpus:
      parse_gpus(text, needs);
      break;
    case Field::tags:
      terms.requirements.tags.push_back(text);
      break;
    case Field::budget:
      terms.budget = parse_budget(text);
      break;
    case Field::front:
      terms.front = true;
      break;
  }
}

ChangeJobs Edit::request() const {
  if (change_.fields.empty()) {
    throw InputError("say what to change, as in `gridq edit 7 --deadline 17:00`");
  }
  ChangeJobs change = change_;
  times_.apply(change.terms);
  times_.print_readings();
  return change;
}

std::uint64_t change_jobs(const Selection& selection, ChangeJobs change) {
  const auto client = selection.grid.connect();
  const bool cancels = change.action == ChangeJobs::Action::cancel;
  change.picks = selection.picks();
  change.all_users = selection.all_users;
  Done done;
  try {
    done = client->ask<Done>(std::move(change));
  } catch (const std::runtime_error&) {
    // Asked only now, because the answer takes the broker's disk, which a cancel may have to free.
    if (!cancels || is_recent_broker(*client)) {
      throw;
    }
    return cancel_one_by_one(*client, selection);
  }
  for (const std::string& warning : done.warnings) {
    fmt::print(stderr, "gridq: {}\n", printable(warning));
  }
  return done.count;
}

}  // namespace gridq
