#include "cli/plan/verbs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <memory>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "planner/formats/packing/readers.hpp"
#include "web/reports/packing.hpp"

namespace gridq::cli {
namespace {

namespace fs = std::filesystem;

constexpr Bytes largest_table{2'000'000'000};
constexpr Bytes largest_file{100'000'000};

struct Request {
  std::string file;
  std::string format;
  std::string capacity;
  std::string nodes;
  std::string from;
  std::string out;
  std::string page;
  std::vector<std::string> ignored;
  std::size_t moves = 0;
  std::optional<Duration> time_limit;
  packing::Options options;
  bool peak = false;
  bool list = false;
  bool json = false;
};

packing::Draft read_apps(const Request& request) {
  const std::string extension = fold_heading(fs::path{request.file}.extension().string());
  const auto is = [&](const std::string& format) {
    return request.format.empty() ? extension == "." + format : request.format == format;
  };
  if (is("toml") || is("vbp")) {
    return (is("toml") ? packing::read_toml : packing::read_vbp)(
        read_file(request.file, largest_file), request.file);
  }
  return packing::read_app_table(read_file(request.file, largest_table), request.file,
                                 request.ignored);
}

/// Unnamed values are cores, then memory, then the others in the file's order, so that a command
/// means the same after a table's columns are shuffled.
void read_capacity(std::string_view text, packing::Draft& draft) {
  std::vector<std::string> names = draft.resources;
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    return std::pair{name != "cores", name != "memory"};
  });
  const std::vector<std::string_view> values = split(text, ',');
  const bool named = text.find('=') != std::string_view::npos;
  if (!named && values.size() != names.size()) {
    throw InputError(
        fmt::format("expected one value for each of {}, but found {}; --ignore skips a column that "
                    "is no resource",
                    printable(fmt::format("{}", fmt::join(names, ", "))), values.size()));
  }
  if (!named && names != draft.resources) {
    draft.notes.push_back(
        printable(fmt::format("--capacity is read in the order {}", fmt::join(names, ", "))));
  }
  draft.new_node = packing::Profile{Origin{"--capacity"}};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::vector<std::string_view> parts = split(values[i], '=');
    packing::Series& series =
        draft.new_node->amounts[named ? packing::resource_key(parts.front()) : names[i]];
    if (parts.size() != (named ? 2 : 1) || !series.values.empty()) {
      throw InputError("name each resource once, as in cores=64,memory=128GiB, or name none");
    }
    series.append(parts.back());
  }
}

packing::Draft read_draft(const Request& request) {
  packing::Draft draft = read_apps(request);
  if (draft.problem.apps.empty()) {
    throw InputError(Origin{request.file}, "it lists no applications");
  }
  if (draft.resources.empty()) {
    throw InputError(Origin{request.file},
                     "its applications ask for no resource; add cores or memory");
  }
  if (!request.capacity.empty()) {
    if (draft.bound_as_written) {
      draft.bound_as_written = 1;  // It was for the file's own capacity.
    }
    try {
      read_capacity(request.capacity, draft);
    } catch (const InputError& error) {
      throw InputError(Origin{"--capacity"}, error.what());
    }
  }
  if (!request.nodes.empty()) {
    read_node_table(read_file(request.nodes, largest_file), request.nodes, draft);
  }
  if (!draft.new_node && draft.problem.nodes.empty()) {
    throw InputError(
        Origin{request.file},
        printable(fmt::format("the nodes' size is missing; add --capacity {}=N, or --nodes FILE",
                              fmt::join(draft.resources, "=N,"))));
  }
  if (!request.from.empty()) {
    read_placement(read_file(request.from, largest_table), request.from, draft);
  }
  draft.problem.most_moves = request.moves;
  return draft;
}

void check_flags(const Request& request) {
  if (request.file.empty()) {
    throw InputError("name a file of applications; see `gridq pack --help`");
  }
  if (request.moves > 0 && request.from.empty()) {
    throw InputError(Origin{"--moves"}, "nothing runs yet; give the present placement with --from");
  }
  if (request.out == "-" && request.json) {
    throw InputError(Origin{"--out"}, "--json takes standard output; name a file");
  }
  for (const std::string& input : {request.file, request.nodes}) {
    refuse_overwriting("--out", request.out, input);
    refuse_overwriting("--report", request.page, input);
  }
}

ExitCode run(Request request) {
  check_flags(request);
  if (request.time_limit) {
    request.options.time_is_up = [start = std::chrono::steady_clock::now(),
                                  limit = *request.time_limit] {
      return std::chrono::steady_clock::now() - start >=
             std::chrono::duration<double>{limit.value()};
    };
  }
  packing::Draft draft = read_draft(request);
  for (const std::string& note : draft.notes) {
    fmt::print(stderr, "gridq: {}\n", note);
  }
  const std::optional<std::size_t> bound_as_written = draft.bound_as_written;
  const packing::Study study = assemble(std::move(draft), request.peak);
  packing::Plan plan = packing::pack(study.problem, request.options);
  plan.lower_bound = std::min(plan.lower_bound, bound_as_written.value_or(plan.lower_bound));

  const packing::Report report{study, request.options, plan};
  const bool complete = plan.placement.unplaced.empty();
  if (!request.page.empty()) {
    write_file(request.page, report.html(fs::path{request.file}.filename()));
  }
  if (request.out == "-") {
    fmt::print("{}", complete ? report.csv() : "");
  } else {
    if (complete && !request.out.empty()) {
      write_file(request.out, report.csv());
    }
    fmt::print("{}",
               request.json ? report.json(request.out.empty()) : report.text(request.out.empty()));
  }
  if (!complete) {
    fmt::print(stderr,
               "gridq: found no room for {}{}; add nodes{}, or allow new ones with --capacity\n",
               report.unplaced(), request.out.empty() ? "" : ", so no placement was written",
               request.from.empty() ? "" : " or --moves");
  }
  return complete ? ExitCode::success : ExitCode::failed;
}

Action declare_pack(Flags& flags) {
  const auto request = std::make_shared<Request>();
  packing::Options& options = request->options;
  flags.option("file", "FILE", request->file,
               "The applications: a table, .toml or .vbp; - is standard input");
  flags.option("--capacity", "AMOUNTS", request->capacity,
               "Of each new node: 64,128 or cores=64,memory=128GiB");
  flags.option("--nodes", "FILE", request->nodes, "A table of the nodes that exist");
  flags.option("--from", "FILE", request->from, "The placement that runs now");
  flags.integer<std::size_t>("--moves", request->moves, 0, packing::no_limit,
                             "How many running replicas may move (default 0)");
  flags.option("--out", "FILE", request->out,
               "Write the placement there as CSV, instead of printing it");
  flags.option("--report", "FILE", request->page, "Also write the plan there as an HTML page");
  flags.flag("--peak", request->peak, "Count a demand over time as its highest value");
  flags.option("--algorithm", "NAME", "One of --list", [&options](const std::string& name) {
    options.algorithm = packing::algorithm_named(name).name;
  });
  flags.flag("--list", request->list, "List the algorithms");
  flags.quantity("--time-limit", "TIME", request->time_limit,
                 "End the search after this long, such as 10s");
  flags.option("--effort", "FACTOR", "Search this many times as long (default 1, a second or two)",
               [&options](const std::string& text) {
                 options.effort = parse_number<double>(text).value_or(-1);
                 if (std::isnan(options.effort) || options.effort < 0 || options.effort > 1e9) {
                   throw InputError(fmt::format("{} is not a number from 0 to 1e9", quote(text)));
                 }
               });
  flags.integer<std::uint64_t>("--seed", options.seed, 0, UINT64_MAX, "Of the search (default 1)");
  flags.option("--format", "FORMAT", "table, toml or vbp (default: by the file's ending)",
               [request](const std::string& format) {
                 const std::vector<std::string> formats{"table", "toml", "vbp"};
                 if (std::ranges::count(formats, format) == 0) {
                   throw InputError(fmt::format("unknown format {}; {}", quote(format),
                                                suggest(format, formats)));
                 }
                 request->format = format;
               });
  flags.option("--ignore", "COLUMN", request->ignored,
               "A column that is no resource; may be repeated");
  flags.flag("--json", request->json, "Print JSON");
  return [request] {
    if (request->list) {
      fmt::print("{}", packing::algorithm_list(request->json));
      return ExitCode::success;
    }
    return run(*request);
  };
}

}  // namespace

Verb pack_verb() {
  return {.name = "pack",
          .summary = "Fit services on the fewest nodes",
          .example = "gridq pack services.csv --capacity cores=16,memory=64GiB --out placement.csv",
          .declare = declare_pack};
}

}  // namespace gridq::cli
