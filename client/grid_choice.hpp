// Which grid a command is about, and how it gets there.
#pragma once

#include <algorithm>
#include <memory>

#include "agents/config/grid_config.hpp"
#include "client/client.hpp"
#include "live/grid/launcher.hpp"

namespace gridq {

struct GridChoice {
  std::string dir;
  std::string broker;

  live::StateFolder state() const { return live::StateFolder{dir}; }
  /// Null if no broker runs here and no grid has been joined as a client.
  std::shared_ptr<Client> try_connect() const;
  /// Throws, saying what to do, in place of that.
  std::shared_ptr<Client> connect() const;
  /// First starts the private grid, if no other has been set up.
  std::shared_ptr<Client> connect_or_start() const;
};

/// While it lives, one command after another gets the same connection to a broker.
class KeptConnection {
 public:
  KeptConnection();
  KeptConnection(const KeptConnection&) = delete;
  KeptConnection& operator=(const KeptConnection&) = delete;
  ~KeptConnection();

 private:
  std::shared_ptr<Client> client_;
};

/// With an absolute path in `file`, since agents leave the working folder.
GridConfig load_live_config(const std::filesystem::path& file);
GridConfig parse_live_config(const std::string& text, const std::filesystem::path& file);

/// This machine's agents of `config`; or without one, of what the folder was last set up for.
std::vector<live::Launch> prepare_launches(const live::StateFolder& state,
                                           std::optional<std::filesystem::path> config);

/// Starts them, and gives a broker on this machine a moment to hear of them.
std::vector<std::string> bring_up(const GridChoice& grid,
                                  const std::vector<live::Launch>& launches);

}  // namespace gridq
