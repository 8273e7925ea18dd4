// One pool's workers and its money.
#pragma once

#include <map>

#include "agents/config/settings.hpp"
#include "broker/roster.hpp"
#include "messages/pool.hpp"

namespace gridq {

struct Worker {
  using Stage = WorkerRecord::Stage;

  std::uint32_t number = 0;
  std::uint64_t token = 0;
  ResourceState* resource = nullptr;
  Stage stage{};
  Time asked;
  Time billed_from = never;
  Time billed_until = never;
  /// When it joined, or until then when a plan last counted on it.
  Time wanted;
  Time unreachable_since = never;
  /// While it is stopping and no try is under way.
  Time next_stop = never;
  std::uint32_t failed_stops = 0;

  Duration billed(Time now) const {
    return billed_from == never ? Duration{} : std::min(billed_until, now) - billed_from;
  }
};

struct Pool {
  PoolSettings settings;
  /// What a new worker will be.
  ResourceView model;
  std::map<std::uint32_t, Worker> workers;
  /// These are as in a PoolRecord.
  double spent = 0;
  std::uint32_t deliveries = 0;
  Duration delay;
  Duration delay_deviation;
  bool drained = false;

  /// In a row. After each it rests for longer, and then tries one worker under the next number.
  std::uint32_t failures = 0;
  Time rests_until;
  std::uint32_t first_number = 1;
  std::string problem;

  std::uint32_t count(Worker::Stage stage) const;
  double spent_by(Time now) const;
  /// What its cap leaves, less what so many more workers and the present ones could cost if the
  /// broker were gone.
  double money_left(Time now, std::uint32_t more = 0) const;
  /// How many more workers its size and its cap allow, if each is to run for that long.
  std::uint32_t room(Time now, Duration stay) const;
  PoolRecord record(Time now) const;
  PoolStatus status(Time now) const;
};

}  // namespace gridq
