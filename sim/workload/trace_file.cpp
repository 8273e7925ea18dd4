#include "sim/workload/trace_file.hpp"

#include "base/files.hpp"
#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "sim/digest.hpp"
#include "sim/workload/batsim.hpp"
#include "sim/workload/job_list.hpp"
#include "sim/workload/swf.hpp"

namespace gridq::sim {
namespace {

constexpr Bytes largest_trace{4'000'000'000};
constexpr Bytes longest_trace_line{256'000'000};

enum class Format : std::uint8_t { swf, batsim, job_list };

Format format_of(const std::filesystem::path& file, std::string_view text) {
  const std::filesystem::path unpacked = file.extension() == ".gz" ? file.stem() : file;
  const std::string ending = fold_heading(unpacked.extension().string());
  if (ending == ".swf" || ending == ".gwf") {
    return Format::swf;
  }
  if (ending == ".csv" || ending == ".tsv") {
    return Format::job_list;
  }
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (ending == ".json" || first == text.find('{')) {
    return Format::batsim;
  }
  return first == text.find_first_of(";0123456789") ? Format::swf : Format::job_list;
}

}  // namespace

Trace read_trace(const std::filesystem::path& file, const Classes& classes) {
  std::string text = as_utf8(read_file(file, largest_trace, longest_trace_line));
  const std::string digest = digest_of(text);
  const Format format = format_of(file, text);
  Trace trace = format == Format::job_list
                    ? parse_job_list(std::move(text), file.string(), classes)
                    : (format == Format::swf ? parse_swf : parse_batsim)(text, file.string());
  trace.digest = digest;
  return trace;
}

void require_trace_speed(const WorkloadConfig& workload, const Trace& trace) {
  const auto& jobs = std::get<TraceJobs>(workload.jobs);
  const auto needs_speed = [&](const Trace::Record& record) {
    return std::holds_alternative<Duration>(record.length) ||
           (jobs.deadline_factor && !record.deadline);
  };
  if (!jobs.speed && std::ranges::any_of(trace.records, needs_speed)) {
    throw InputError(workload.origin,
                     R"(workload.trace_speed: missing; add a line like trace_speed = "100MIPS", )"
                     "the speed at which the trace's run times hold");
  }
}

}  // namespace gridq::sim
