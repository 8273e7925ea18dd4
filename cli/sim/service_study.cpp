#include "services/study/study.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "cli/service/verbs.hpp"
#include "services/service_file.hpp"

namespace gridq::cli::service {
namespace {

std::vector<std::uint32_t> parse_sizes(const std::string& text) {
  constexpr std::uint32_t most_nodes = 1000;
  std::vector<std::uint32_t> sizes;
  for (const std::string_view word : split(text, ',')) {
    sizes.push_back(parse_number<std::uint32_t>(trim(word)).value_or(0));
    if (sizes.back() < 2 || sizes.back() > most_nodes) {
      throw InputError(
          fmt::format(R"("{}" is not a whole number from 2 to {})", printable(word), most_nodes));
    }
  }
  return sizes;
}

void print_json(const services::StudyPlan& plan, const std::vector<services::StudyRow>& rows) {
  using Json = nlohmann::ordered_json;
  Json listed = Json::array();
  for (const services::StudyRow& row : rows) {
    const Rescheduling& settings = row.settings;
    Json& json = listed.emplace_back(Json{{"nodes", row.nodes},
                                          {"policy", settings.policy},
                                          {"unmet", row.unmet()},
                                          {"moves", row.totals.moves},
                                          {"unavoidable", row.unavoidable()},
                                          {"clusters", row.clusters}});
    if (settings.policy == "threshold") {
      json.update(
          {{"high", settings.high}, {"low", settings.low}, {"smoothing", settings.smoothing}});
    }
  }
  fmt::print(
      "{}\n",
      Json{{"seed", plan.seed}, {"duration", plan.length.value()}, {"rows", listed}}.dump(2));
}

void print_table(const services::StudyPlan& plan, const std::vector<services::StudyRow>& rows) {
  TextTable table{{">nodes", "policy", ">unmet", ">of none", ">of threshold", ">moves", ""}};
  for (const services::StudyRow& row : rows) {
    const auto ratio_to = [&](std::string_view policy) {
      const double other = std::ranges::find_if(rows, [&](const services::StudyRow& one) {
                             return one.nodes == row.nodes && one.settings.policy == policy;
                           })->unmet();
      return other > 0 ? fmt::format("{:.2f}", row.unmet() / other) : "";
    };
    const Rescheduling& settings = row.settings;
    std::string remark;
    if (settings.policy == "threshold") {
      remark = fmt::format("tuned to high {}, low {}, smoothing {}", settings.high, settings.low,
                           settings.smoothing);
    } else if (settings.policy == "none") {
      remark = fmt::format("no layout could leave less than {:.3f}%", 100 * row.unavoidable());
    }
    table.add({fmt::format("{} x {}", row.clusters, row.nodes), settings.policy,
               fmt::format("{:.3f}%", 100 * row.unmet()), ratio_to("none"), ratio_to("threshold"),
               std::to_string(row.totals.moves), remark});
  }
  fmt::print("{}\nThe share of CPU demand that was not served in {}, with seed {}.\n", table.text(),
             to_text(plan.length), plan.seed);
}

}  // namespace

Action declare_study(Flags& flags) {
  struct Options {
    services::StudyPlan plan;
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  services::StudyPlan& plan = options->plan;
  flags.integer<std::uint64_t>("--seed", plan.seed, 0, std::numeric_limits<std::uint64_t>::max(),
                               "Of the services and their load (1)");
  flags.option("--nodes", "N,…", "The sizes of cluster (5,100)",
               [&plan](const std::string& text) { plan.sizes = parse_sizes(text); });
  flags.option("--duration", "TIME", "Of simulated load (48h)", [&plan](const std::string& text) {
    plan.length = parse_quantity<Duration>(text);
    if (plan.length < Duration{600} || plan.length > Duration{100 * 86'400}) {
      throw InputError("must be from 10 minutes to 100 days");
    }
  });
  flags.option("--model", "FILE", "For learned, in place of the built-in one",
               [&plan](const std::string& file) { plan.model = services::read_model(file); });
  flags.flag("--json", options->json, "Print the rows as JSON");
  return [options] {
    const auto rows =
        services::study(options->plan, [](std::uint32_t nodes, const std::string& policy) {
          fmt::print(stderr, "{} on {} nodes…\n",
                     policy == "threshold" ? "Tuning and running threshold" : "Running " + policy,
                     nodes);
        });
    (options->json ? print_json : print_table)(options->plan, rows);
    return ExitCode::success;
  };
}

}  // namespace gridq::cli::service
