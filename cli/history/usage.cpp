#include "client/usage.hpp"

#include <fmt/format.h>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/moments.hpp"
#include "live/system/machine.hpp"

namespace gridq::cli {

Action declare_usage(Flags& flags) {
  struct UsageOptions {
    GridChoice grid;
    UsageQuery query;
    bool json = false;
    bool csv = false;
  };
  auto options = std::make_shared<UsageOptions>();
  const auto bound = [&](const char* name, const char* label, double& date, const char* help) {
    flags.option(name, "TIME", help, [&date, label](const std::string& text) {
      const Moment moment = parse_moment(text, Direction::past);
      date = moment.date.value_or(live::wall_clock() + moment.span.value());
      print_reading(label, moment);
    });
  };
  flags.option("--by", "WHAT", options->query.by, "user, program or machine, or several (user)");
  bound("--since", "Since", options->query.since,
        "Such as 7d, monday or 2031-05-01 (all that is kept)");
  bound("--until", "Until", options->query.until, "The end of the period (now)");
  flags.option("--user", "NAME", options->query.user, "Only this user's tasks");
  flags.flag("--csv", options->csv, "Print it as CSV");
  flags.flag("--json", options->json, "Print it as JSON");
  declare(flags, options->grid);

  return [options] {
    UsageQuery& query = options->query;
    if (options->csv && options->json) {
      throw InputError("--csv and --json both choose the form; give one of them");
    }
    if (query.since >= query.until) {
      throw InputError("--since must come before --until");
    }
    query.by = parse_grouping(query.by);
    UsageReport report{query};
    report.add_all(*options->grid.connect());
    if (options->json) {
      fmt::print("{}\n", report.json().dump(2));
    } else {
      fmt::print("{}", options->csv ? report.csv() : report.text());
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
