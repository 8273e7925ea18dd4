// The resource agent: takes attempts from any broker, runs them, and keeps each result until it is
// released. It never gives up on a broker, so jobs outlive an outage of any length.
#pragma once

#include <map>

#include "resource/class_census.hpp"
#include "router/transfers.hpp"

namespace gridq {

class Resource final : public LinkedAgent {
 public:
  Resource(const AgentContext& context, Capacity capacity, Executor& executor);

  /// Before any link is up: an attempt that the executor started for an earlier agent, and still
  /// has. Its output must go on from what that agent sent.
  void adopt(const Dispatch& dispatch, const TaskProgress& progress = {});
  /// Why the attempt is still in the executor's own queue.
  void on_pending(Ticket ticket, const std::string& reason);
  /// The attempt has left the executor's own queue, and runs.
  void on_launch(Ticket ticket);
  /// A running attempt's output has grown to this size.
  void on_output(Ticket ticket, Bytes size);
  /// All of the attempt's processes are gone.
  void on_exit(Ticket ticket, Ending ending, Usage usage, Bytes output_size);
  /// The attempt's output can no longer be read.
  void on_output_lost(Ticket ticket, const std::string& problem);
  void on_spool_change(Ticket ticket);
  /// The disk takes the input again, but what came from `offset` on has been dropped.
  void on_disk_room(Ticket ticket, Bytes offset) { transfers_.receive_anew(ticket, offset); }
  /// The executor may have room again.
  void on_room() { queue_.rebalance(); }
  /// The agent is about to stop, and its jobs' processes are gone.
  void bid_farewell();
  double price() const { return queue_.price(); }

 private:
  enum class Stage : std::uint8_t { receiving, queued, running, stopping, finished };

  struct Attempt {
    AgentId broker{};
    TaskTerms terms;
    Bytes input_size;
    Stage stage{};
    /// When all its input had come.
    Time complete;
    /// Under an executor with its own queue, this comes some time into the running stage.
    bool launched = false;
    /// How long it had been in the running stage by then.
    Duration pending_time;
    /// Until then, why it has not.
    std::string pending_for;
    /// Once it is finished.
    Result result;
    /// What each cacheable file adds to the input's size, until the broker is told which are
    /// wanted.
    std::vector<Bytes> cacheable;
    std::optional<Wanted> wanted;
    /// The broker has sent a Stop.
    bool is_stopped = false;
    Duration paid_time = forever;
  };

  void on_neighbour(AgentId neighbour, bool up) override;
  void on_message(const Path& path, Message message) override;
  void on_chunk(AgentId broker, const Chunk& chunk, const Payload& payload) override;
  void advertise_again() override;
  void on_notice(const Notice& notice) override;
  void save_tables(Learned& learned) const override;
  void load_tables(Learned& learned) override;

  void advertise_to(AgentId neighbour);
  bool comes_by_present_path(const Path& path, const Message& message);
  Attempt* attempt_of(AgentId broker, Ticket ticket);
  Attempt& enter(const Dispatch& dispatch, Bytes received);
  void on_dispatch(AgentId broker, const Dispatch& dispatch);
  void on_release(AgentId broker, Ticket ticket);
  void on_stop(AgentId broker, Ticket ticket);
  void watch_paid_time(Ticket ticket);
  void report(AgentId broker, Message message);
  bool knows_its_input(Ticket ticket, Attempt& attempt);
  void on_signal(AgentId broker, const Signal& signal);
  void on_amend(AgentId broker, const Amend& amend);
  void on_withdraw(AgentId broker, const Withdraw& withdraw);
  void on_classes(AgentId broker, const std::vector<JobClass>& classes);
  void on_renew(AgentId broker, const Renew& renew);
  void on_poll_replicas(AgentId broker, const PollReplicas& poll);
  void drop_half_received(AgentId broker);
  void on_start(Ticket ticket);

  void queue_if_complete(Ticket ticket, Attempt& attempt);
  void note_disk_trouble(Ticket ticket, std::string reason);
  DiskTrouble disk_trouble() const;
  void turn_away_crowded_out();
  void finish(Attempt& attempt, Result result);

  Executor& executor_;
  Transfers transfers_;
  RunQueue queue_;
  ClassCensus census_;
  std::map<Ticket, Attempt> attempts_;
  /// Why attempts wait for the disk.
  std::map<Ticket, std::string> disk_troubles_;
  /// Of each broker's latest Renew.
  std::map<AgentId, std::uint64_t> rounds_;
};

}  // namespace gridq
