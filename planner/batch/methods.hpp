// The ways of deciding which task starts where. The same ones run in a rehearsal and on a grid.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "base/random.hpp"
#include "planner/batch/progress.hpp"

namespace gridq::batch {

class Dispatcher {
 public:
  virtual ~Dispatcher() = default;
  /// Starts, in `progress`, the tasks that should begin now, and returns them.
  virtual Schedule dispatch(Progress& progress, Duration now) = 0;
};

enum class Method : std::uint8_t { random, greedy, mip, replan };

inline constexpr std::array<std::string_view, 4> method_names{"random", "greedy", "mip", "replan"};

constexpr std::string_view to_text(Method method) {
  return method_names.at(static_cast<std::size_t>(method));
}

constexpr bool needs_plan(Method method) { return method >= Method::mip; }

/// A slot that frees takes the task whose chain has most left to do.
std::unique_ptr<Dispatcher> greedy(const Batch& batch);

/// `random` is as `greedy`, in a random order. `mip` keeps to `plan` for as long as its slots are
/// there, and `replan` starts from it and plans the rest again at every call.
std::unique_ptr<Dispatcher> make_dispatcher(Method method, const Batch& batch, Schedule plan,
                                            Random random);

/// What happens if the tasks of `batch` take the times that they have in `actual`.
Schedule rehearse(const Batch& batch, Dispatcher& dispatcher, const Batch& actual);

}  // namespace gridq::batch
