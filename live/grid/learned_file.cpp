#include "live/grid/learned_file.hpp"

#include "base/files.hpp"
#include "live/files/disk_errors.hpp"
#include "live/system/log.hpp"

namespace gridq::live {

constexpr Bytes largest_learned{1'000'000'000};
namespace {

constexpr Duration between_saves{30};
constexpr Duration between_checks_for_taught{1};

}  // namespace

LearnedFile::LearnedFile(Loop& loop, LinkedAgent& agent, fs::path file, fs::path taught)
    : clock_(loop), disk_(loop), agent_(agent), file_(std::move(file)), taught_(std::move(taught)) {
  const PolicySettings& policy = agent.settings().policy;
  const fs::path trained = policy.learned / (agent.settings().name + ".json");
  const bool has_own = fs::exists(file_);
  if (!policy.learned.empty() && fs::exists(trained) &&
      (policy.frozen || !has_own || fs::last_write_time(trained) > fs::last_write_time(file_))) {
    load_trained(trained);
  } else if (has_own) {
    load_own();
  }
  take_taught();
}

void LearnedFile::load_trained(const fs::path& trained) {
  const std::string text = read_file(trained, largest_learned);
  try {
    agent_.load_learned(text);
  } catch (const InputError& error) {
    throw InputError(Origin{trained}, error.what());
  }
  log::info("starting from what {} has learned", trained.string());
}

void LearnedFile::load_own() {
  const std::string text = read_file(file_, largest_learned);
  try {
    agent_.load_learned(text);
  } catch (const InputError& error) {
    const fs::path aside =
        fmt::format("{}.{}.unread", file_.string(), agent_.settings().incarnation);
    fs::rename(file_, aside);
    log::warn("set {} aside, and starts afresh: {}", aside.string(), error.what());
  }
}

void LearnedFile::take_taught() {
  looked_ = clock_.now();
  if (const std::optional<std::string> text = read_if_there(taught_)) {
    try {
      agent_.load_learned(*text);
      log::info("took over what a replay has learned");
      save();
    } catch (const InputError& error) {
      log::warn("ignored {}: {}", taught_.string(), error.what());
    }
    remove_tree(taught_);
  }
}

void LearnedFile::on_activity() {
  save_.ring_by(clock_.now() + between_saves);
  look_.ring_by(std::max(clock_.now(), looked_ + between_checks_for_taught));
}

void LearnedFile::on_request() {
  if (clock_.now() >= looked_ + between_checks_for_taught) {
    take_taught();
  }
}

void LearnedFile::start_saving() {
  if (std::string text = agent_.save_learned(); text != saved_) {
    saved_ = text;
    saves_.run([file = file_, text = std::move(text)] { save_private(file, text); },
               [this](const std::exception_ptr& error) {
                 if (error) {
                   log::warn("cannot save what it has learned: {}", DiskFailure::of(error).message);
                   saved_.clear();
                 }
               });
  }
}

void LearnedFile::save() {
  start_saving();
  disk_.wait();
  disk_.follow_up();
}

}  // namespace gridq::live
