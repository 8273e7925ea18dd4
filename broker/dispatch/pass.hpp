// One walk through the backlog, the most pressing task first, that sends all that should go now.
#pragma once

#include "broker/dispatch/backlog.hpp"
#include "broker/dispatch/outlook.hpp"

namespace gridq {

class Pass {
 public:
  struct Actions {
    /// Makes the job's view show the size of this one of its tasks.
    std::function<void(Job&, std::uint32_t task)> measure;
    std::function<void(Backlog::Taken, Choice, const Outlook&)> launch;
  };

  Pass(Backlog& backlog, GridView& grid, Placement& placement, const Actions& actions, Time now)
      : backlog_(backlog), grid_(grid), placement_(placement), actions_(actions), now_(now) {}

  /// Returns when the next is needed, if nothing happens before.
  Time run();

 private:
  /// The next lot to try in one band of one queue.
  struct Cursor {
    Backlog::Queue* queue = nullptr;
    Band band{};
    Backlog::Entry* entry = nullptr;
    Rank rank;
    Contest::Place place;
    std::size_t passed = 0;
    /// How many lots of its user, each with a higher priority, it stands behind at that place.
    std::size_t deferrals = 0;
    std::size_t passed_over = 0;
    /// The latest for its lot, while more tasks may follow that.
    Choice latest;

    bool operator<(const Cursor& other) const {
      return std::tie(other.place, other.deferrals, other.entry->id) <
             std::tie(place, deferrals, entry->id);
    }
  };

  enum class Then : std::uint8_t { same_lot, next_lot, next_queue, stop };

  Outlook outlook_of(const Cursor& cursor) const;
  bool settle_on(Cursor& cursor, const std::optional<Backlog::Position>& after);
  static bool defer(Cursor& cursor, std::span<const Cursor> others);
  bool is_over_cap(const Job& job);
  Then serve(Cursor& cursor);
  std::variant<Choice, Then> choose(Cursor& cursor, const Outlook& task);
  static Then pass_over(Cursor& cursor, Then otherwise, bool is_particular);
  Decision decide(const Outlook& task, Candidates candidates);
  void launch(Backlog::Entry& entry, Choice choice, const Outlook& task);
  Then hold(Cursor& cursor, const Outlook& task, Candidates candidates, const Hold& hold);
  void reserve(Job& job, const Outlook& task, Candidates candidates);

  Backlog& backlog_;
  GridView& grid_;
  Placement& placement_;
  const Actions& actions_;
  Time now_;
  Time again_ = never;
  /// The users whose room under a cap is being kept for a task that needs more of it.
  std::set<const Account*> short_of_cpus_;
  std::set<const Account*> short_of_gpus_;
};

}  // namespace gridq
