// The agent's side of its talk with Slurm's controller. One command runs at a time, which spares
// the controller, and means that a listing is never older than a submission before it.
#pragma once

#include <list>

#include "agents/alarm.hpp"
#include "live/executors/slurm/call.hpp"
#include "live/executors/slurm/setup.hpp"

namespace gridq::live::slurm {

/// The name of an attempt's TaskFolder.
std::string folder_name(Ticket ticket);

class Controller {
 public:
  struct Events {
    /// The attempt is about to be submitted in this slot.
    std::function<void(Ticket, const Slot&)> on_slot;
    /// Neither of these comes if it is unknown what became of it. The next listing tells.
    std::function<void(Ticket)> on_accepted;
    std::function<void(Ticket, const std::string& problem)> on_refused;
    std::function<void(const Listing&)> on_listing;
    /// Nothing can be submitted for now.
    std::function<void(const std::string& problem)> on_held_back;
  };

  Controller(Loop& loop, const Setup& setup, Events events);

  /// Attempts with equal options that come at about the same time go as one array.
  void submit(Ticket ticket, Words options);
  /// Takes back one that has no slot yet.
  void recall(Ticket ticket);
  /// Tries once. Whoever wants a job gone asks again if it is still listed.
  void cancel(Words ids);
  void list_within(Duration delay);

 private:
  struct Waiting {
    Ticket ticket{};
    Words options;
    Time since;
  };

  void proceed();
  void call(const Words& command, std::function<void(const Answer&)> on_answer);
  void submit_batch();
  void on_submitted(const std::vector<Ticket>& batch, const Answer& answer);
  void on_listed(const Answer& answer);
  void hold_back(const std::string& problem);

  Loop& loop_;
  const Setup& setup_;
  Events events_;
  std::list<Waiting> waiting_;
  Words to_cancel_;
  Time listing_due_ = never;
  /// The most tasks that Slurm is believed to take in an array, ever and at present.
  std::size_t largest_array_;
  std::size_t room_;
  Duration pause_;
  Time paused_until_;
  std::string last_problem_;
  std::optional<Call> call_;
  Alarm turn_{loop_, [this] { proceed(); }};
};

}  // namespace gridq::live::slurm
