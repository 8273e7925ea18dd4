// The folder that holds all that gridq keeps on one machine. docs/deploying.md lists its files.
#pragma once

#include <vector>

#include "live/system/file.hpp"
#include "messages/agent.hpp"

namespace gridq::live {

struct LocalAgent {
  std::string name;
  Role role{};
  /// While it runs.
  std::optional<pid_t> pid;
};

class StateFolder {
 public:
  /// `chosen`, else $GRIDQ_DIR, else the XDG state folder.
  explicit StateFolder(const std::string& chosen);

  const fs::path& path() const { return path_; }
  fs::path folder_of(const std::string& agent) const { return path_ / "agents" / agent; }
  fs::path socket_of(const std::string& agent) const { return folder_of(agent) / "socket"; }
  fs::path log_of(const std::string& agent) const { return folder_of(agent) / "log"; }
  fs::path journal_of(const std::string& broker) const { return folder_of(broker) / "journal.db"; }
  fs::path learned_of(const std::string& agent) const { return folder_of(agent) / "learned.json"; }
  /// A state that waits there for the agent to take it over.
  fs::path taught_of(const std::string& agent) const { return folder_of(agent) / "taught.json"; }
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

  /// Whether the agent runs, and was started before the file was last written.
  bool runs_since_before(const std::string& agent, const fs::path& file) const;

  /// Marks the agent as running in this process for as long as the result lives. Throws if it
  /// runs in another.
  [[nodiscard]] File claim(const std::string& agent, Role role) const;
  /// Larger than the last, whatever the clock has done.
  std::uint64_t next_incarnation(const std::string& agent) const;

 private:
  fs::path path_;
};

}  // namespace gridq::live
