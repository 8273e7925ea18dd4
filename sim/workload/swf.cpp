#include "sim/workload/swf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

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
  user_id = 12,
};

using Fields = std::array<double, user_id + 1>;

Fields parse_fields(std::string_view line, const Origin& origin) {
  Fields fields;
  fields.fill(-1);
  std::size_t field = 1;
  for (; field < fields.size() && !line.empty(); ++field) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const std::optional<double> number = parse_number<double>(word);
    // Some logs have words in the fields that are of no use here.
    if (field <= requested_time && (!number || !(std::abs(*number) < 1e12))) {
      throw InputError(origin,
                       fmt::format(R"(field {} is "{}"; a record is numbers between blanks, )"
                                   "with -1 for an absent one, and a comment starts with ;",
                                   field, printable(word.substr(0, 40))));
    }
    fields[field] = number.value_or(-1);
    line = trim(line.substr(word.size()));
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
         .user = fields[user_id] >= 0 ? fmt::format("{}", fields[user_id]) : ""});
  }
}

}  // namespace

Trace parse_swf(std::string_view text, const std::string& source) {
  Trace trace;
  Origin origin{source};
  Duration start = forever;
  for (std::string_view line : split_lines(text)) {
    ++origin.line;
    line = trim(line.substr(0, line.find(';')));
    if (line.empty()) {
      continue;
    }
    const Fields fields = parse_fields(line, origin);
    if (fields[submit_time] >= 0) {
      start = std::min(start, Duration{fields[submit_time]});
    }
    add_record(fields, trace);
  }
  trace.finish(start, source);
  return trace;
}

}  // namespace gridq::sim
