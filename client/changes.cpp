#include "client/changes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/strings.hpp"
#include "base/typed_units.hpp"
#include "client/task_options.hpp"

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

}  // namespace

std::int32_t parse_priority(std::string_view text) {
  const auto priority = parse_number<std::int32_t>(text.substr(text.starts_with('+') ? 1 : 0));
  if (!priority || *priority < -most_priority || *priority > most_priority) {
    throw InputError(fmt::format(R"("{}" is no whole number from -{} to {})", printable(text),
                                 most_priority, most_priority));
  }
  return *priority;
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
  change.picks = selection.picks();
  change.all_users = selection.all_users;
  const Done done = selection.grid.connect()->ask<Done>(std::move(change));
  for (const std::string& warning : done.warnings) {
    fmt::print(stderr, "gridq: {}\n", printable(warning));
  }
  return done.count;
}

}  // namespace gridq
