// What every executor on a real machine shares: how an attempt's files come and go, and how the
// agent starts and stops it.
#pragma once

#include "agents/config/grid_config.hpp"
#include "live/executors/container/containers.hpp"
#include "live/executors/handed_task.hpp"
#include "live/files/cached_inputs.hpp"
#include "live/files/incoming_stream.hpp"
#include "live/files/outgoing_stream.hpp"
#include "live/files/stream_sink.hpp"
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
  /// From the agent that this process was before it restarted.
  std::vector<HandedTask> handed;
};

class LiveExecutor;

/// An attempt's command, with the files that come for it and those that go back.
struct Staging {
  /// Inputs are unpacked into `folder`. A `log` keeps what the command writes.
  Staging(LiveExecutor& executor, const Dispatch& dispatch, fs::path folder, fs::path log = {});

  bool has_private_folder() const { return command.folder.empty(); }
  /// Whether anything is written for it, be it only its stdin or its script.
  bool has_files() const {
    return has_private_folder() || command.has_stdin || !command.script.empty();
  }
  fs::path working_folder() const {
    return has_private_folder() ? private_folder : fs::path{command.folder};
  }
  /// Throws the reason if the command cannot start.
  void open() const;
  /// Just before it starts: copies in the inputs that are in the cache. `then` may run at once.
  void place_cached(std::function<void()> then);
  /// Adds its checkpoints to the stream, and after a success its outputs. It fails if one of those
  /// is missing. `then` may run at once.
  void add_outputs(Ending ending, std::function<void(Ending)> then);
  /// On a disk thread, after all other work on the attempt's files.
  void remove(fs::path folder) const;

  Command command;
  fs::path private_folder;
  /// The broker's.
  std::uint8_t stream_version;
  DiskQueue queue;
  std::shared_ptr<StreamSink> sink;
  IncomingStream input;
  OutgoingStream output;
  /// Why it cannot start.
  std::string problem;

  /// Null if it has no cacheable files.
  std::shared_ptr<CachedInputs> cached;
  std::optional<std::vector<std::uint32_t>> wanted;
  PatientWork cache_work;
  /// The large files that it sends back. They go to the cache once the broker has them.
  std::shared_ptr<FileTree> made = std::make_shared<FileTree>();
  bool is_listed = false;
  LiveExecutor& owner;
};

class LiveExecutor : public Executor {
 public:
  virtual Capacity capacity() const = 0;
  /// Comes before all but `capacity`.
  void attach(Resource& resource);
  /// What holds it below its config, for people to read. Any of them may be empty.
  virtual std::vector<std::string> troubles() const { return {}; }
  void on_trouble(std::function<void()> action) { on_trouble_ = std::move(action); }
  /// The agent is about to stop, so no more tasks start, and those with checkpoints are ended.
  /// Returns whether the broker has all those checkpoints.
  virtual bool hand_in_checkpoints() { return true; }
  /// The agent is stopping. Returns whether that has ended its jobs.
  virtual bool shut_down() = 0;
  /// The agent is about to restart in its own process, so no more tasks start. Returns whether all
  /// are in a state to be handed over.
  virtual bool settle() { return true; }
  /// Then: the tasks that the next agent must be told of. It is not used or destroyed afterwards.
  virtual std::vector<HandedTask> hand_over() {
    shut_down();
    disk_.wait();
    return {};
  }

  Bytes read_ahead(Ticket ticket, Bytes offset, Bytes end) final;
  void rewind(Ticket ticket) final { staging_of(ticket).output.rewind(); }
  void forget(Ticket ticket, Bytes size) final { staging_of(ticket).output.log().forget(size); }
  Payload read(Ticket ticket, Bytes offset, Bytes size) final;
  void append(Ticket ticket, const Payload& payload) final;
  bool is_behind(Ticket ticket) const final { return staging_of(ticket).input.is_behind(); }
  bool store_input(Ticket ticket) final;
  std::optional<std::vector<std::uint32_t>> wanted_files(Ticket ticket) final;
  std::string disk_trouble(Ticket ticket) const final;

 protected:
  explicit LiveExecutor(Loop& loop) : loop_(loop), disk_(loop) {}

  DiskThreads& disk() { return disk_; }
  /// An executor without one advertises a cache of 0.
  void open_cache(fs::path folder, Bytes limit) {
    cache_ = std::make_shared<InputCache>(std::move(folder), limit);
  }
  Loop& loop() const { return loop_; }
  Resource& resource() const { return *resource_; }
  void note_trouble() const { on_trouble_(); }
  virtual Staging& staging_of(Ticket ticket) const = 0;
  /// The attempt's log may have room again. The attempt may be gone.
  virtual void on_log_room(Ticket /*ticket*/) {}
  /// Hands the resource the attempts that earlier agents left running.
  virtual void adopt_left() {}

 private:
  friend struct Staging;

  void on_change(Ticket ticket);
  void on_cache_change();
  void on_unreadable(Ticket ticket, const DiskFailure& failure);

  Loop& loop_;
  DiskThreads disk_;
  Resource* resource_ = nullptr;
  std::shared_ptr<InputCache> cache_;
  /// The attempts that wait for files which are on their way for others.
  std::set<Ticket> awaiting_cache_;
  std::uint64_t cache_changes_ = 0;
  std::function<void()> on_trouble_ = [] {};
};

}  // namespace gridq::live
