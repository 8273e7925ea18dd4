#include "live/journal/backup.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "live/journal/schema.hpp"
#include "live/system/file.hpp"

namespace gridq::live {
namespace {

std::uint64_t jobs_in_journal(const fs::path& file) {
  const Database database{file};
  Database::Rows row = database.query("SELECT count(*) FROM jobs, journal");
  row.next();
  return row.number(0);
}

void check_replaceable(const fs::path& copy, const fs::path& journal) {
  if (!fs::exists(copy) || (fs::is_regular_file(copy) && fs::is_empty(copy))) {
    return;
  }
  if (fs::equivalent(copy, journal) || fs::exists(copy.parent_path() / "role")) {
    throw InputError(Origin{copy}, "this file is a broker's own; name another");
  }
  try {
    jobs_in_journal(copy);
  } catch (const JournalError&) {
    throw InputError(Origin{copy}, "it exists, and is no earlier backup; name another file");
  }
}

}  // namespace

std::uint64_t back_up_journal(const fs::path& journal, const fs::path& copy) {
  check_replaceable(copy, journal);
  const fs::path draft = fmt::format("{}.new{}", copy.string(), ::getpid());
  const File file{draft, O_WRONLY | O_CREAT | O_EXCL};
  try {
    Database source{journal};
    schema_version(source, journal);
    source.run(Statement{"VACUUM INTO ?", draft.string()});
    const std::uint64_t jobs = jobs_in_journal(draft);
    file.sync();
    fs::rename(draft, copy);
    File{copy.parent_path(), O_RDONLY}.sync();
    return jobs;
  } catch (const std::runtime_error& error) {
    remove_tree(draft);
    throw std::runtime_error(
        fmt::format("no backup was made in {}: {}", copy.string(), error.what()));
  }
}

}  // namespace gridq::live
