#include "sim/workload/trace_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>
#include <memory>

#include "agents/text/strings.hpp"
#include "agents/text/table_reader.hpp"
#include "sim/workload/batsim.hpp"
#include "sim/workload/job_list.hpp"
#include "sim/workload/swf.hpp"

namespace gridq::sim {
namespace {

constexpr std::size_t largest_text = std::size_t{4} << 30U;

enum class Format : std::uint8_t { swf, batsim, job_list };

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

Format format_of(const std::filesystem::path& file, std::string_view text) {
  const std::filesystem::path unpacked = file.extension() == ".gz" ? file.stem() : file;
  const std::string ending = fold_heading(unpacked.extension().string());
  if (ending == ".swf" || ending == ".csv" || ending == ".tsv") {
    return ending == ".swf" ? Format::swf : Format::job_list;
  }
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (ending == ".json" || first == text.find('{')) {
    return Format::batsim;
  }
  return first == text.find_first_of(";0123456789") ? Format::swf : Format::job_list;
}

}  // namespace

Trace read_trace(const std::filesystem::path& file, const Classes& classes) {
  std::string text = read_text(file);
  const Format format = format_of(file, text);
  if (format == Format::job_list) {
    return parse_job_list(std::move(text), file.string(), classes);
  }
  return (format == Format::swf ? parse_swf : parse_batsim)(text, file.string());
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
