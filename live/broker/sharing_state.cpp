#include "live/broker/sharing_state.hpp"

#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_saves_of_use{1};
/// Long tasks add to their users' use without any commit.
constexpr Duration between_saves_while_quiet{60};

}  // namespace

SharingState::SharingState(Clock& clock, Store& store, Broker& broker)
    : clock_(clock), store_(store), broker_(broker) {
  broker.pause_starts(stored("starts") == "paused");
  if (const std::optional<std::string> use = stored("use")) {
    restore_use(*use);
  }
  store.on_commit([this] { on_commit(); });
}

std::optional<std::string> SharingState::stored(const std::string& subject) const {
  Database::Rows row = store_.query("SELECT text FROM sharing WHERE subject = ?", subject);
  return row.next() ? std::optional{row.bytes(0)} : std::nullopt;
}

void SharingState::restore_use(const std::string& text) {
  const auto saved = nlohmann::json::parse(text);
  const Duration age{wall_clock() - saved.at("time").get<double>()};
  for (const auto& [user, used] : saved.at("users").items()) {
    broker_.shares().restore(user, used.get<ByScale>(), age);
  }
}

void SharingState::pause_starts(bool paused) {
  store_.write("REPLACE INTO sharing VALUES ('starts', ?)", Blob{paused ? "paused" : "free"});
  broker_.pause_starts(paused);
}

void SharingState::on_commit() {
  // Its own commit must not bring on the next, though tasks may have ended in it too.
  const bool is_own = std::exchange(awaits_commit_, false);
  if (!is_own || broker_.attempts().all().empty()) {
    save_.ring_by(std::max(clock_.now(), next_save_));
  }
}

void SharingState::save_use() {
  next_save_ = clock_.now() + between_saves_of_use;
  auto users = nlohmann::json::object();
  for (const auto& [name, account] : broker_.shares().accounts()) {
    ByScale used{};
    for (std::size_t scale = 0; scale < used.size(); ++scale) {
      used[scale] = account.used_at(scale, clock_.now());
    }
    if (used.back() > 0) {
      users[valid_utf8(name)] = used;
    }
    if (account.tasks > 0) {
      save_.ring_by(clock_.now() + between_saves_while_quiet);
    }
  }
  if (store_.trouble() || users.dump() == saved_use_) {
    return;
  }
  saved_use_ = users.dump();
  const nlohmann::json saved{{"time", wall_clock()}, {"users", std::move(users)}};
  store_.write("REPLACE INTO sharing VALUES ('use', ?)", Blob{saved.dump()});
  awaits_commit_ = true;
}

void SharingState::describe(Status& status) const {
  status.starts_paused = broker_.dispatcher().starts_are_paused();
  for (const auto& [name, account] : broker_.shares().accounts()) {
    const Duration use{account.used_at(account.used.size() - 1, clock_.now())};
    if (!name.empty() && !name.starts_with("service:") && (account.has_work || use > Duration{})) {
      const UserSettings& given = account.settings;
      status.users.push_back(
          {name, given.share, account.cpus, account.gpus(), given.max_cpus, given.max_gpus, use});
    }
  }
}

}  // namespace gridq::live
