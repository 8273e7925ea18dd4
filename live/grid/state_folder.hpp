// The folder that holds all that gridq keeps on one machine. docs/deploying.md lists its files.
#pragma once

#include <vector>

#include "live/system/file.hpp"
#include "messages/agent.hpp"

namespace gridq::live {

struct LocalAgent {
  std::string name;
  Role role{};
  /// While it runs on this host.
  std::optional<pid_t> pid;
  /// While it runs on another host that mounts the folder: which.
  std::optional<std::string> elsewhere;
};

/// Marks an agent as running in this process for as long as it lives.
class AgentLock {
 public:
  explicit AgentLock(File file);
  AgentLock(const AgentLock&) = delete;
  AgentLock& operator=(const AgentLock&) = delete;
  ~AgentLock();

  /// For clients that wait: why the agent is about to end. See `StateFolder::last_words_of`.
  void leave_word(std::string_view words) const;
  int descriptor() const { return file_.descriptor(); }

 private:
  File file_;
};

/// The last words of an agent that had no time for any.
inline constexpr std::string_view still_running = "running";

class StateFolder {
 public:
  /// `chosen`, else $GRIDQ_DIR, else the XDG state folder. If that holds the private grid of
  /// another host that mounts it, this host's own folder is beneath it.
  explicit StateFolder(const std::string& chosen);

  const fs::path& path() const { return path_; }
  fs::path folder_of(const std::string& agent) const { return path_ / "agents" / agent; }
  fs::path socket_of(const std::string& agent) const { return folder_of(agent) / "socket"; }
  fs::path lock_of(const std::string& agent) const { return folder_of(agent) / "lock"; }
  fs::path log_of(const std::string& agent) const { return folder_of(agent) / "log"; }
  fs::path journal_of(const std::string& broker) const { return folder_of(broker) / "journal.db"; }
  fs::path learned_of(const std::string& agent) const { return folder_of(agent) / "learned.json"; }
  /// A state that waits there for the agent to take it over.
  fs::path taught_of(const std::string& agent) const { return folder_of(agent) / "taught.json"; }
  /// The program that the agent is asked to restart as, until it has, and why it did so with its
  /// old config, if it did.
  fs::path restart_request(const std::string& agent) const { return folder_of(agent) / "restart"; }
  fs::path restart_problem(const std::string& agent) const {
    return folder_of(agent) / "restart-problem";
  }
  /// With which a broker's own user reaches it.
  fs::path owner_access(const std::string& broker) const {
    return folder_of(broker) / "owner.access";
  }
  fs::path client_access() const { return path_ / "client.access"; }
  fs::path resource_access(const std::string& name) const {
    return path_ / "joined" / (name + ".access");
  }
  std::vector<fs::path> joined_resources() const;
  /// Where a resource with an access file finds the grid's plugins.
  fs::path plugins() const { return path_ / "plugins"; }

  /// The config whose agents were last started here.
  std::optional<fs::path> config() const;
  void remember(const fs::path& config) const;
  fs::path private_config() const { return path_ / "private.toml"; }
  /// No config has been started here, and no grid joined.
  bool is_private() const;

  /// All that have ever run here, by role and name.
  std::vector<LocalAgent> agents() const;
  std::optional<pid_t> pid_of(const std::string& agent) const;
  /// Of an agent that has ended: its error, `still_running`, or nothing if it was told to stop.
  std::string last_words_of(const std::string& agent) const;
  /// The one of that name, or else the only one. Throws an InputError if there is none.
  std::string broker_with_journal(const std::string& named) const;

  /// Whether the agent runs, and was started before the file was last written.
  bool runs_since_before(const std::string& agent, const fs::path& file) const;

  /// Throws if the agent runs in another process. One that restarts passes the lock that it `held`.
  [[nodiscard]] AgentLock claim(const std::string& agent, Role role, File held = {}) const;
  /// Larger than the last, whatever the clock has done.
  std::uint64_t next_incarnation(const std::string& agent) const;

 private:
  LocalAgent look_at(const std::string& agent, Role role) const;
  bool is_private_to_another_host() const;

  fs::path path_;
};

}  // namespace gridq::live
