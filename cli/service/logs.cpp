#include <fmt/core.h>

#include "base/strings.hpp"
#include "cli/grid_flags.hpp"
#include "cli/service/list.hpp"
#include "cli/service/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli::service {
namespace {

/// Prints what replicas' runs have written since it last looked.
class LogReader {
 public:
  LogReader(Client& client, const std::string& target) : client_(client) {
    const std::size_t dot = target.find('.');
    service_ = target.substr(0, dot);
    if (dot != std::string::npos) {
      number_ = parse_number<std::uint32_t>(target.substr(dot + 1)).value_or(0);
    }
    const std::uint32_t replicas =
        service_named(client.ask<Status>(GetStatus{}), service_).replicas;
    if (number_ && (*number_ == 0 || *number_ > replicas)) {
      throw InputError(fmt::format(R"(there is no replica "{}"; {} has {}, numbered from 1)",
                                   printable(target), service_, replicas));
    }
    labelled_ = !number_ && replicas > 1;
  }

  /// Returns whether the service is still there.
  bool look() {
    const auto status = client_.ask<Status>(GetStatus{});
    const auto service = std::ranges::find(status.services, service_, &ServiceStatus::name);
    std::map<JobId, Position> present;
    for (std::size_t i = 0; service != status.services.end() && i < service->runs.size(); ++i) {
      const ReplicaStatus& run = service->runs[i];
      if (run.job != JobId{} && number_.value_or(run.number) == run.number) {
        present[run.job] = {fmt::format("{}.{}| ", service_, run.number), {.task = {run.job}}};
      }
    }
    runs_.insert(present.begin(), present.end());
    for (auto& [job, position] : runs_) {
      catch_up(position);
    }
    std::erase_if(runs_, [&](const auto& run) { return !present.contains(run.first); });
    return service != status.services.end();
  }

 private:
  struct Position {
    std::string label;
    Read read;
  };

  void catch_up(Position& position) {
    Read& read = position.read;
    for (bool more = true; more;) {
      const auto output = client_.ask<Output>(read);
      read.attempt = output.attempt;
      read.out_offset += Bytes{output.out.size()};
      read.err_offset += Bytes{output.err.size()};
      print(stdout, position.label, output.out);
      print(stderr, position.label, output.err);
      more = output.more;
    }
  }

  void print(std::FILE* stream, const std::string& label, std::string_view bytes) {
    std::string& open_line = open_lines_[stream];
    while (!bytes.empty()) {
      const std::string_view line =
          bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
      if (labelled_ && open_line != label) {
        fmt::print(stream, "{}{}", open_line.empty() ? "" : "\n", label);
      }
      std::fwrite(line.data(), 1, line.size(), stream);
      open_line = line.ends_with('\n') ? "" : label;
      bytes.remove_prefix(line.size());
    }
    std::fflush(stream);
  }

  Client& client_;
  std::string service_;
  std::optional<std::uint32_t> number_;
  bool labelled_ = false;
  std::map<JobId, Position> runs_;
  /// The label of the line that has not ended yet, if there is one.
  std::map<std::FILE*, std::string> open_lines_;
};

}  // namespace

Action declare_logs(Flags& flags) {
  struct Options {
    GridChoice grid;
    std::string target;
    bool follow = false;
  };
  auto options = std::make_shared<Options>();
  flags.option("service", "NAME[.N]", options->target, "A service, or one of its replicas");
  flags.require("service");
  flags.flag("-f,--follow", options->follow, "Go on, through restarts and moves");
  declare(flags, options->grid);
  return [options] {
    const auto client = options->grid.connect();
    LogReader reader{*client, options->target};
    while (reader.look() && options->follow) {
      client->pause(Duration{0.25});
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli::service
