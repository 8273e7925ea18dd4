// Plays a broker's open jobs forward: in the order of the dispatcher's own claims, with the
// estimator's times, and as if no other job came. docs/watching.md says what it leaves out.
#pragma once

#include <span>

#include "broker/attempts.hpp"
#include "broker/dispatch/outlook.hpp"
#include "broker/forecast/calibration.hpp"
#include "broker/forecast/estimate_errors.hpp"
#include "broker/forecast/skyline.hpp"

namespace gridq {

/// What a forecast may look at.
struct BrokerView {
  const std::map<JobId, Job>& jobs;
  const Attempts& attempts;
  const Roster& roster;
  const GridView& grid;
};

/// What a rehearsal makes of one job.
struct Prognosis {
  JobId job{};
  EndForecast::Basis basis{};
  /// What its durations count from.
  Time made;
  Duration start;
  /// Without a history, `end` is the least that it can take.
  Calibration::Guess guess;
  Duration task_time;
  std::uint64_t more_slots = 0;
  /// The forecaster fills these in, for searches.
  JobMarks marks = 0;
};

/// Tasks that are expected on a resource.
struct ExpectedRun {
  JobId job{};
  const ResourceView* resource = nullptr;
  Time from;
  Time to;
  std::uint32_t cpus = 0;
};

class Rehearsal {
 public:
  /// `newcomer` is a job that the broker does not have, with the highest id; or null.
  Rehearsal(const BrokerView& broker, const EstimateErrors& errors, const Job* newcomer, Time now);

  /// By id.
  std::vector<Prognosis> prognoses() const;
  /// The first of each resource.
  const std::vector<ExpectedRun>& bookings() const { return bookings_; }
  /// Its cost, in steps of about one look at one resource.
  double steps() const { return steps_; }

  /// Lets go of the broker's jobs, and keeps what `add` needs.
  void detach();
  /// After `detach`: puts a job behind those that go before it, at next to no cost. It may start
  /// `ready` after `now`. A trial leaves no trace.
  Prognosis add(const Job& job, Duration ready, bool is_trial, Time now);

 private:
  struct Machine {
    const ResourceState* resource = nullptr;
    Amounts all;
    Skyline free;
    /// Of tasks that run there and are not booked yet, because they may be overtaken.
    double unbooked_cores = 0;
    /// It has work whose length is a guess.
    bool guessed = false;
    std::size_t bookings = 0;
    /// Once tasks are only poured: when it is through with those so far.
    std::optional<Duration> level;
  };

  /// Of the jobs that need about the same.
  struct Pool {
    std::vector<Machine*> machines;
    double slots = 0;
    Duration level;
    /// When the jobs of each place are through.
    std::map<Contest::Place, Duration> through;
  };

  struct Part;

  struct Plan {
    const Job* job = nullptr;
    Estimator::Prospect prospect;
    EstimateErrors::Doubt doubt;
    Pool* pool = nullptr;
    /// How many of its tasks can run at once.
    double slots = 0;
    /// What its own limit or its user's caps leave free, if it has any, and what a task takes.
    Skyline* lanes = nullptr;
    Amounts lane;
    /// In `shares_`, with the scale that its tasks are charged at.
    Account* account = nullptr;
    std::size_t scale = 0;
    EndForecast::Basis basis{};
    /// Its tasks that are on no resource and not booked.
    std::uint64_t waiting = 0;
    std::uint32_t open_parts = 0;
    std::size_t blockers = 0;
    /// Its waiting tasks, if their turn came while they had blockers.
    Part* passed = nullptr;
    Duration longest_run;
    Duration ready;
    Duration start = forever;
    Duration end;
    /// The length of the task that ends last.
    Duration last_length;
    double tasks_in_time = 0;
  };

  /// A task that is on a resource, or all the waiting tasks of a job.
  struct Part {
    Plan* plan = nullptr;
    const Assignment* task = nullptr;
    Duration work;
    bool has_cores = false;
    bool is_booked = false;
    Claim claim;
    Contender contender;
    std::tuple<Contest::Place, JobId, int> order;
  };

  struct Option {
    Machine* machine = nullptr;
    Amounts needs;
    /// Of one task: the median, and the mean.
    Duration length;
    Duration pace;
    Skyline::Gap gap;
    Duration cost;
  };

  // rehearsal.cpp: the cast, and what comes of it.
  Plan plan_for(const Job& job);
  void apply_limits(Plan& plan);
  Pool& pool_for(const Job& job);
  void add_task(Plan& plan, const Assignment& task);
  Plan* find_plan(JobId job);
  Duration length_of(const Plan& plan, const Estimate& estimate) const;
  /// Until its deadline.
  Duration time_for(const Plan& plan) const;
  static void note_end(Plan& plan, Duration start, Duration end, Duration length);
  void note_booking(Plan& plan, Machine& machine, Duration from, Duration to, double tasks);
  Prognosis prognosis_of(const Plan& plan) const;

  // rehearsal_order.cpp: who goes when.
  void play();
  void copy_shares();
  void charge(const Plan& plan, Duration core_time) const;
  void take_turns(std::span<Part* const> parts);
  void rank(Part& part) const;
  /// It can be compared with those of other times.
  Contest::Place place_on_clock(Rank rank) const;
  void sort(std::vector<Part*>& parts);
  void put_behind_overtakers(Part& part, std::span<Part* const> waiting, const Contest& contest);
  void reorder_by(Duration time);
  void serve(Part& first);
  void release_dependants(const Plan& plan, std::vector<Part*>& freed);

  // rehearsal_booking.cpp: where they go.
  bool book_task(Part& part);
  bool book_waiting(Part& part);
  /// If its waiting tasks cannot, its basis says why.
  bool can_start(Plan& plan) const;
  std::vector<Option> options_for(const Plan& plan);
  void look_again(Option& option, const Plan& plan);
  void book_batch(Plan& plan, Option& option, Duration span);
  Duration pour(Plan& plan);
  void share_level();
  /// Past this, tasks are no longer booked one by one.
  bool is_spent() const { return steps_ - first_steps_ > 20'000; }

  BrokerView broker_;
  const EstimateErrors& errors_;
  const Job* newcomer_;
  Time now_;
  /// By the resource's index.
  std::vector<Machine> machines_;
  std::map<Requirements, Pool> pools_;
  /// By the job, or by the account of its user.
  std::map<const void*, Skyline> lanes_;
  /// While several users compete: their accounts, with the use that is booked.
  std::optional<FairShare> shares_;
  double all_cores_ = 0;
  std::vector<Plan> plans_;
  std::vector<Part> parts_;
  std::vector<ExpectedRun> bookings_;
  /// The span in which the present order holds.
  Duration from_;
  Duration until_ = forever;
  int orders_left_ = 24;
  const Pool* poured_last_ = nullptr;
  Duration poured_core_time_;
  double steps_ = 0;
  double first_steps_ = 0;
};

}  // namespace gridq
