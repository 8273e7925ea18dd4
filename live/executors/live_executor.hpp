// What every executor on a real machine shares: how an attempt's files come and go, and how the
// agent starts and stops it.
#pragma once

#include "agents/config/grid_config.hpp"
#include "live/executors/container/containers.hpp"
#include "live/files/stream_sink.hpp"
#include "live/files/stream_source.hpp"
#include "resource/resource.hpp"

namespace gridq::live {

struct ExecutorContext {
  Loop& loop;
  const AgentConfig& agent;
  const AgentSettings& settings;
  /// The agent's own.
  fs::path folder;
  /// Null if it runs none.
  const Containers* containers = nullptr;
};

/// An attempt's command, with the files that come for it and those that go back.
struct Staging {
  /// Inputs are unpacked into `folder`. A `log` keeps what the command writes.
  Staging(const Dispatch& dispatch, fs::path folder, fs::path log = {});

  bool has_private_folder() const { return command.folder.empty(); }
  fs::path working_folder() const {
    return has_private_folder() ? private_folder : fs::path{command.folder};
  }
  /// Readies the folder for the command. Throws the reason if it cannot start.
  void open() const;
  /// After a success it adds the command's outputs to the stream, and fails if one is missing.
  Ending with_outputs(Ending ending);

  Command command;
  fs::path private_folder;
  StreamSink input;
  StreamSource output;
  /// Why it cannot start.
  std::string problem;
};

class LiveExecutor : public Executor {
 public:
  virtual Capacity capacity() const = 0;
  /// Comes before all but `capacity`.
  void attach(Resource& resource);
  /// The agent is stopping. Returns whether that has ended its jobs.
  virtual bool shut_down() = 0;

  Payload read(Ticket ticket, Bytes offset, Bytes size) final;
  void append(Ticket ticket, const Payload& payload) final;

 protected:
  explicit LiveExecutor(Loop& loop) : loop_(loop) {}

  Loop& loop() const { return loop_; }
  Resource& resource() const { return *resource_; }
  virtual Staging& staging_of(Ticket ticket) = 0;
  /// Hands the resource the attempts that earlier agents left running.
  virtual void adopt_left() {}

 private:
  Loop& loop_;
  Resource* resource_ = nullptr;
};

}  // namespace gridq::live
