#include "sim/workload/swf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

#include "base/strings.hpp"

namespace gridq::sim {
namespace {

// The format counts its fields from 1.
enum SwfField : std::size_t {
  job_number = 1,
  submit_time = 2,
  run_time = 4,
  allocated_cpus = 5,
  requested_cpus = 8,
  requested_time = 9,
  status = 11,
  user_id = 12,
};

struct Fields : std::array<double, user_id + 1> {
  /// The Grid Workloads Archive has names here.
  std::string_view user;
};

/// A spreadsheet saves commas in place of the blanks.
std::string_view first_field(std::string_view line, bool by_commas) {
  return line.substr(0, line.find_first_of(by_commas ? "," : " \t"));
}

/// A row of the fields' names, as a spreadsheet has one.
bool is_heading(std::string_view line) {
  return line.find_first_of("0123456789") == std::string_view::npos &&
         std::ranges::count_if(line, [](char letter) {
           return letter == ',' || letter == '\t' || letter == ' ';
         }) >= 11;
}

Fields parse_fields(std::string_view line, const Origin& origin) {
  Fields fields{};
  fields.fill(-1);
  std::size_t field = 1;
  const bool by_commas = first_field(line, false).find(',') != std::string_view::npos;
  for (; field < fields.size() && !line.empty(); ++field) {
    const std::string_view word = first_field(line, by_commas);
    const std::optional<double> number = parse_number<double>(trim(word));
    // Some logs have words in the fields that are of no use here.
    if (field <= requested_time && (!number || !(std::abs(*number) < 1e12))) {
      throw InputError(origin,
                       fmt::format(R"(field {} is "{}"; a record is numbers between blanks, )"
                                   "with -1 for an absent one, and a comment starts with ;",
                                   field, printable(word.substr(0, 40))));
    }
    fields[field] = number.value_or(-1);
    fields.user = field == user_id && !number ? trim(word) : fields.user;
    line = trim(line.substr(std::min(word.size() + 1, line.size())));
  }
  if (field <= allocated_cpus) {
    throw InputError(origin,
                     fmt::format("the record has {} fields; it needs at least {}, with -1 for "
                                 "an absent one",
                                 field - 1, std::size_t{allocated_cpus}));
  }
  return fields;
}

void add_record(const Fields& fields, Trace& trace) {
  const double cpus = fields[allocated_cpus] > 0 ? fields[allocated_cpus] : fields[requested_cpus];
  if (fields[run_time] <= 0) {
    ++trace.skipped["no run time"];
  } else if (cpus <= 0) {
    ++trace.skipped["no processors"];
  } else if (fields[submit_time] < 0) {
    ++trace.skipped["no submit time"];
  } else {
    const Duration requested{fields[requested_time]};
    trace.records.push_back(
        {.id = fmt::format("{}", fields[job_number]),
         .submitted = Duration{fields[submit_time]},
         .length = Duration{fields[run_time]},
         .requested_time = requested > Duration{} ? std::optional{requested} : std::nullopt,
         .needs = {static_cast<std::uint32_t>(std::min(std::ceil(cpus), 1e9))},
         .user =
             fields[user_id] >= 0 ? fmt::format("{}", fields[user_id]) : std::string{fields.user}});
  }
}

}  // namespace

Trace parse_swf(std::string_view text, const std::string& source) {
  Trace trace;
  Origin origin{source};
  Duration start = forever;
  std::unordered_set<double> whole_jobs;
  const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find(ending));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    ++origin.line;
    // Files from DOS end in a Ctrl-Z.
    line = trim(line.substr(0, line.find_first_of(";#\x1A")));
    if (line.find_first_not_of(",\"") == std::string_view::npos ||
        (start == forever && is_heading(line))) {
      continue;
    }
    const Fields fields = parse_fields(line, origin);
    // A job that was swapped out has a record for the whole, and then one for each part.
    if (fields[status] < 2 || fields[status] > 4) {
      whole_jobs.insert(fields[job_number]);
    } else if (whole_jobs.contains(fields[job_number])) {
      ++trace.skipped["only a part of a job"];
      continue;
    }
    if (fields[submit_time] >= 0) {
      start = std::min(start, Duration{fields[submit_time]});
    }
    add_record(fields, trace);
  }
  trace.finish(start, source);
  return trace;
}

}  // namespace gridq::sim
