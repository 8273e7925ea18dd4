#include "live/journal/backup.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"

namespace gridq::cli {
namespace {

struct BackupOptions {
  GridChoice grid;
  std::string file;
  bool json = false;
};

ExitCode backup(const BackupOptions& options) {
  const live::StateFolder state = options.grid.state();
  const std::filesystem::path journal =
      state.journal_of(state.broker_with_journal(options.grid.broker));
  const std::filesystem::path copy = std::filesystem::absolute(options.file);
  const std::uint64_t jobs = live::back_up_journal(journal, copy);
  if (options.json) {
    const nlohmann::ordered_json json{{"file", copy}, {"journal", journal}, {"jobs", jobs}};
    fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
  } else {
    fmt::print(stderr,
               "Saved {} in {}.\nTo restore it: `gridq down`, copy it to {}, and `gridq up "
               "--detach`.\n",
               counted(jobs, "job"), printable(options.file), printable(journal.native()));
  }
  return ExitCode::success;
}

}  // namespace

Action declare_backup(Flags& flags) {
  auto options = std::make_shared<BackupOptions>();
  flags.option("file", "FILE", options->file, "Where the copy goes. It replaces an earlier backup");
  flags.require("file");
  flags.flag("--json", options->json, "Print what was saved as JSON");
  declare(flags, options->grid);
  return [options] { return backup(*options); };
}

}  // namespace gridq::cli
