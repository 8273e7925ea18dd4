#include "sim/workload/swf.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "agents/text/strings.hpp"

namespace gridq::sim {
namespace {

constexpr std::size_t largest_text = std::size_t{4} << 30U;

// The format counts its fields from 1.
enum Field : std::size_t {
  submit_time = 2,
  run_time = 4,
  allocated_cpus = 5,
  requested_cpus = 8,
  requested_time = 9,
};

using Fields = std::array<double, requested_time + 1>;

/// zlib passes a plain file through as it is.
std::string read_text(const std::filesystem::path& path) {
  const Origin origin{path.string()};
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{::gzopen(path.c_str(), "rb"), ::gzclose};
  if (!file) {
    throw InputError(origin, fmt::format("cannot read it: {}", std::strerror(errno)));
  }
  std::string text;
  std::vector<char> block(1U << 16U);
  for (int size = 0; (size = ::gzread(file.get(), block.data(), 1U << 16U)) > 0;) {
    text.append(block.data(), static_cast<std::size_t>(size));
    if (text.size() > largest_text) {
      throw InputError(origin, "it holds more than 4 GiB; split the trace");
    }
  }
  int status = Z_OK;
  ::gzerror(file.get(), &status);
  if (status != Z_OK) {
    throw InputError(origin, status == Z_ERRNO
                                 ? fmt::format("cannot read it: {}", std::strerror(errno))
                                 : "the gzip data is damaged or cut short; fetch the file again");
  }
  return as_utf8(std::move(text));
}

Fields parse_fields(std::string_view line, const Origin& origin) {
  Fields fields;
  fields.fill(-1);
  std::size_t field = 1;
  for (; field < fields.size() && !line.empty(); ++field) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const std::optional<double> number = parse_number<double>(word);
    if (!number || !(std::abs(*number) < 1e12)) {
      throw InputError(origin,
                       fmt::format(R"(field {} is "{}"; a record is numbers between blanks, )"
                                   "with -1 for an absent one, and a comment starts with ;",
                                   field, printable(word.substr(0, 40))));
    }
    fields[field] = *number;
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
    const Field request = fields[requested_time] > 0 ? requested_time : run_time;
    trace.records.push_back({.submitted = Duration{fields[submit_time]},
                             .run_time = Duration{fields[run_time]},
                             .requested_time = Duration{fields[request]},
                             .cpus = static_cast<std::uint32_t>(std::min(std::ceil(cpus), 1e9))});
  }
}

}  // namespace

Trace read_swf(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  Trace trace;
  Origin origin{file.string()};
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
  if (trace.records.empty() && trace.skipped.empty()) {
    throw InputError(Origin{file.string()}, "it has no records; export or fetch the trace again");
  }
  for (Trace::Record& record : trace.records) {
    record.submitted -= start;
  }
  std::ranges::stable_sort(trace.records, {}, &Trace::Record::submitted);
  return trace;
}

}  // namespace gridq::sim
