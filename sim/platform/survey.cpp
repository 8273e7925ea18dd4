#include "sim/platform/survey.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>
#include <nlohmann/json.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include <cmath>
#include <csignal>
#include <cstring>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "sim/child_runs.hpp"
#include "sim/memory_file.hpp"
#include "sim/runtime/platform.hpp"

namespace gridq::sim {
namespace {

namespace s4u = simgrid::s4u;

/// SimGrid's first line, without the name of the copy that it read.
InputError complaint(std::string_view said, const PlatformFile& file, std::string_view otherwise) {
  constexpr std::string_view copy = "/proc/self/fd/";
  Origin origin{file.path.string()};
  said.remove_prefix(std::min(said.find_first_not_of(" \n"), said.size()));
  said = said.substr(0, said.find('\n'));
  if (const std::size_t name = said.find(copy); name != std::string_view::npos) {
    const std::vector<std::string_view> parts = split(said.substr(name), ':');
    if (const auto line = parse_number<std::size_t>(parts.size() > 2 ? parts[1] : "")) {
      origin.line = *line;
      said = trim(said.substr(name + parts[0].size() + parts[1].size() + 2));
    }
  }
  const bool crashed =
      said.empty() || said.starts_with("Segmentation") || said.starts_with("Access violation");
  std::string problem{crashed ? otherwise : said.substr(0, 400)};
  if (const auto lines = split_lines(file.xml); origin.line > 0 && origin.line <= lines.size()) {
    problem += fmt::format("; in `{}`", trim(lines[origin.line - 1]).substr(0, 200));
  }
  return {origin, printable(problem)};
}

/// A few parameters, such as a fat tree's, can ask for any amount of memory and time.
void limit_this_process() {
  constexpr rlim_t most_memory = 2'000'000'000;
  constexpr rlim_t most_seconds = 60;
  // The sixth number is the pages of data that the process has so far.
  const std::string sizes = read_file("/proc/self/statm", Bytes{1000});
  const rlim_t held = parse_number<rlim_t>(split(sizes, ' ').at(5)).value_or(0) *
                      static_cast<rlim_t>(::getpagesize());
  for (const auto& [kind, most] : {std::pair{RLIMIT_CORE, rlim_t{0}},
                                   {RLIMIT_DATA, held + most_memory},
                                   {RLIMIT_CPU, most_seconds}}) {
    rlimit limit{};
    ::getrlimit(kind, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    ::setrlimit(kind, &limit);
  }
  static constexpr auto give_up = [](std::string_view words) {
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, words.data(), words.size());
    ::_exit(1);
  };
  std::set_new_handler([] { give_up("SimGrid needs more than the limit of 2GB to load it"); });
  std::signal(SIGXCPU, [](int /*signal*/) {
    give_up("SimGrid needs more than the limit of 60s to load it");
  });
}

/// `otherwise` is the problem if SimGrid ends without naming one.
std::string ask_simgrid(const PlatformFile& file, std::string_view otherwise,
                        const std::function<std::string()>& question) {
  const MemoryFile last_words;
  const auto ask = [&](std::size_t /*run*/, const Child& child) {
    limit_this_process();
    ::dup2(last_words.descriptor(), STDERR_FILENO);
    try {
      child.finish(question());
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
    }
  };
  try {
    return run_in_children(1, 1, ask, [](double /*share*/) {}).front();
  } catch (const RunFailed&) {
    throw complaint(read_text(last_words.path(), Bytes{1'000'000'000}), file, otherwise);
  }
}

bool is_positive(double amount) { return amount > 0 && std::isfinite(amount); }

bool is_usable_latency(double seconds) { return seconds >= 0 && seconds <= 86400; }

/// SimGrid loads these without a word.
void check_amounts(const s4u::Engine& engine, const PlatformFile& file) {
  for (const s4u::Host* const host : engine.get_all_hosts()) {
    if (!is_positive(host->get_speed()) || host->get_core_count() < 1) {
      throw InputError(
          fmt::format(R"(the host "{}" needs a speed and a core count above 0)", host->get_name()));
    }
  }
  for (const s4u::Link* const link : engine.get_all_links()) {
    if (!is_positive(link->get_bandwidth()) || !is_usable_latency(link->get_latency())) {
      throw InputError(fmt::format(
          R"(the link "{}" needs a bandwidth above 0, and a latency of 0 or more, up to a day)",
          link->get_name()));
    }
  }
  for (const auto& [kind, name, profile] : file.profiles) {
    const bool of_host = kind <= PlatformFile::Profiled::Kind::speed;
    if (of_host ? s4u::Host::by_name_or_null(name) == nullptr : links_named(name).empty()) {
      throw InputError(fmt::format(R"(a trace is connected to "{}", which is no {})", name,
                                   of_host ? "host" : "link"));
    }
  }
}

}  // namespace

std::vector<PlatformHost> list_hosts(const PlatformFile& file) {
  const std::string answer = ask_simgrid(file, "SimGrid cannot load it", [&] {
    const s4u::Engine& engine = load_platform(file);
    check_amounts(engine, file);
    nlohmann::json hosts = nlohmann::json::array();
    for (const s4u::Host* const host : engine.get_all_hosts()) {
      if (host->get_name() != backstage_host) {
        hosts.push_back({host->get_name(), host->get_core_count(), host->get_speed()});
      }
    }
    const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(hosts);
    return std::string{bytes.begin(), bytes.end()};
  });
  std::vector<PlatformHost> hosts;
  for (const nlohmann::json& host : nlohmann::json::from_cbor(answer)) {
    hosts.push_back({host[0], host[1], Speed{host[2].get<double>()}});
  }
  std::ranges::sort(hosts, [](const PlatformHost& a, const PlatformHost& b) {
    return ::strverscmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  return hosts;
}

void check_routes(const PlatformFile& file, const GridConfig& config) {
  ask_simgrid(
      file, "SimGrid cannot send between the agents' hosts; give each two neighbours a route", [&] {
        const Platform platform{config, &file};
        platform.try_routes();
        return std::string{};
      });
}

}  // namespace gridq::sim
