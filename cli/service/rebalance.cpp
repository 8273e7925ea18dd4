#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "cli/grid_flags.hpp"
#include "cli/service/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli::service {
namespace {

void print_json(const Rebalanced& pass, bool dry_run) {
  using Json = nlohmann::ordered_json;
  Json moves = Json::array();
  for (const ReplicaMove& move : pass.moves) {
    moves.push_back({{"service", move.service},
                     {"replica", move.number},
                     {"from", move.from},
                     {"to", move.to},
                     {"reason", move.reason}});
  }
  const Json all{
      {"policy", pass.policy}, {"dry_run", dry_run}, {"moves", moves}, {"remark", pass.remark}};
  fmt::print("{}\n", all.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_text(const Rebalanced& pass, bool dry_run) {
  for (const ReplicaMove& move : pass.moves) {
    fmt::print("{} {}.{} from {} to {}\n", dry_run ? "Would move" : "Moving", move.service,
               move.number, printable(move.from), printable(move.to));
    for (const std::string_view part : split(move.reason, ';')) {
      fmt::print("  {}\n", printable(trim(part)));
    }
  }
  if (pass.moves.empty()) {
    fmt::print("No move ({}).\n", printable(pass.policy));
  }
  if (!pass.remark.empty()) {
    fmt::print("Note: {}.\n", printable(pass.remark));
  }
}

}  // namespace

Action declare_rebalance(Flags& flags) {
  struct Options {
    GridChoice grid;
    Rebalance request;
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  flags.flag("--dry-run", options->request.dry_run, "Only say what it would move, and why");
  flags.flag("--json", options->json, "Print the moves as JSON");
  declare(flags, options->grid);
  return [options] {
    const auto pass = options->grid.connect()->ask<Rebalanced>(options->request);
    (options->json ? print_json : print_text)(pass, options->request.dry_run);
    return ExitCode::success;
  };
}

}  // namespace gridq::cli::service
