#include "live/broker/job_id_mark.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/strings.hpp"
#include "live/system/log.hpp"

namespace gridq::live {
namespace {

std::uint64_t last_marked_job(const File& mark, std::uint64_t journal) {
  const std::string text = mark.read_rest();
  const std::vector<std::string_view> words = split(trim(text), ' ');
  return words.size() == 2 && parse_number<std::uint64_t>(words[0]) == journal
             ? parse_number<std::uint64_t>(words[1]).value_or(0)
             : 0;
}

std::uint64_t last_logged_job(const fs::path& logs) {
  std::uint64_t last = 0;
  std::error_code absent;
  for (const fs::path& folder : fs::directory_iterator{logs, absent}) {
    last = std::max(last, parse_number<std::uint64_t>(folder.filename().native()).value_or(0));
  }
  return last;
}

}  // namespace

JobIdMark::JobIdMark(const fs::path& folder, SqliteJournal& journal)
    : journal_(journal), file_(folder / "last-job", O_RDWR | O_CREAT) {
  const auto known = static_cast<std::uint64_t>(journal.last_job());
  const std::uint64_t given =
      std::max(last_marked_job(file_, journal.id()), last_logged_job(folder / "logs"));
  if (given > known) {
    log::warn("the journal is an older copy, which does not know jobs {} to {}", known + 1, given);
    journal.skip_to(JobId{given});
  }
}

void JobIdMark::update() {
  const JobId last = journal_.last_job();
  if (last == marked_) {
    return;
  }
  // Of one width, so that it covers the one before. It is not synced: no outcome depends on it.
  const std::string text =
      fmt::format("{:020} {:020}\n", journal_.id(), static_cast<std::uint64_t>(last));
  if (::pwrite(file_.descriptor(), text.data(), text.size(), 0) > 0) {
    marked_ = last;
  }
}

}  // namespace gridq::live
