#include "live/executors/slurm/task_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/strings.hpp"
#include "messages/codec.hpp"

namespace gridq::live::slurm {
namespace {

template <class Kind>
std::optional<Kind> read_message(const fs::path& file) {
  const std::optional<std::string> bytes = read_if_there(file);
  const std::optional<Batch> batch = bytes ? decode<Batch>(*bytes) : std::nullopt;
  const Kind* const message =
      batch && !batch->messages.empty() ? std::get_if<Kind>(&batch->messages.front()) : nullptr;
  return message != nullptr ? std::optional{*message} : std::nullopt;
}

fs::file_time_type written_at(const fs::path& file) {
  std::error_code missing;
  const fs::file_time_type time = fs::last_write_time(file, missing);
  return missing ? fs::file_time_type::clock::now() : time;
}

}  // namespace

std::string TaskFolder::last_error() const {
  const std::string errors = read_if_there(path_ / "errors").value_or("");
  const std::string_view said = trim(errors);
  return std::string{said.substr(said.rfind('\n') + 1)};
}

void TaskFolder::save_order(const Dispatch& dispatch) const {
  save_private(path_ / "order", encode(Batch{{dispatch}}));
}

std::optional<Dispatch> TaskFolder::order() const {
  return read_message<Dispatch>(path_ / "order");
}

bool TaskFolder::is_revoked() const {
  // Opening it, unlike `stat`, makes NFS ask its server.
  const File order{::open((path_ / "order").c_str(), O_RDONLY | O_CLOEXEC)};
  return !order && (errno == ENOENT || errno == ESTALE);
}

void TaskFolder::revoke() const { ::unlink((path_ / "order").c_str()); }

void TaskFolder::offer(const Slot& slot) const {
  const File offer{path_ / ("offer-" + slot), O_WRONLY | O_CREAT};
}

bool TaskFolder::claim(const Slot& slot) const {
  return std::rename((path_ / ("offer-" + slot)).c_str(), (path_ / ("claim-" + slot)).c_str()) == 0;
}

bool TaskFolder::withdraw(const Slot& slot) const {
  return ::unlink((path_ / ("offer-" + slot)).c_str()) == 0;
}

Slot TaskFolder::slot() const {
  // A listing can miss a file that is renamed meanwhile, but that happens only once.
  for (int pass = 0; pass < 2; ++pass) {
    for (const fs::directory_entry& entry : fs::directory_iterator{path_}) {
      const std::string name = entry.path().filename();
      if (name.starts_with("offer-") || name.starts_with("claim-")) {
        return name.substr(name.find('-') + 1);
      }
    }
  }
  return {};
}

void TaskFolder::save_report(const Result& report) const {
  save_private(path_ / "report", encode(Batch{{report}}));
}

std::optional<Result> TaskFolder::report() const {
  // NFS remembers that a file was missing until it sees that the folder has changed.
  const File folder{::open(path_.c_str(), O_RDONLY | O_CLOEXEC)};
  return read_message<Result>(path_ / "report");
}

fs::file_time_type TaskFolder::ordered_at() const { return written_at(path_ / "order"); }

fs::file_time_type TaskFolder::reported_at() const { return written_at(path_ / "report"); }

}  // namespace gridq::live::slurm
