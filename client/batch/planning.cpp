#include "client/batch/planning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/files.hpp"
#include "base/table_reader.hpp"
#include "base/words.hpp"
#include "client/batch/times.hpp"
#include "planner/batch/search.hpp"
#include "planner/formats/batch/readers.hpp"
#include "planner/solver/optimise.hpp"

namespace gridq::batch {
namespace {

constexpr Bytes largest_batch{50'000'000};
constexpr Bytes largest_plan{400'000'000};

TaskTable read_noting_columns(std::string text, const std::string& source) {
  TaskTable table = read_task_table(std::move(text), source);
  for (const std::string& heading : table.unknown_columns) {
    fmt::print(stderr, "gridq: {}: the column {} is not used\n", printable(source), quote(heading));
  }
  return table;
}

std::vector<Node> stated_nodes(const Request& request) {
  if (request.nodes.empty()) {
    return {};
  }
  if (std::error_code absent; std::filesystem::is_regular_file(request.nodes, absent) ||
                              request.nodes.ends_with(".csv") ||
                              request.nodes.find('/') != std::string::npos) {
    return read_node_table(read_file(request.nodes, largest_batch), request.nodes);
  }
  try {
    return parse_nodes(request.nodes);
  } catch (const InputError& error) {
    throw InputError(Origin{"--nodes"}, error.what());
  }
}

/// The net says which nodes there are, so `stated` only gives their speeds.
void set_speeds(const std::vector<Node>& stated, Agenda& agenda) {
  const std::vector<std::string> names = agenda.nodes();
  for (const Node& node : stated) {
    if (std::ranges::count(names, node.name) == 0) {
      throw InputError(Origin{"--nodes"}, fmt::format("the net has no node {}; {}",
                                                      quote(node.name), suggest(node.name, names)));
    }
    for (Slot& slot : agenda.slots) {
      slot.speed = slot.node == node.name ? node.speed : slot.speed;
    }
  }
}

/// One for each node, or for each slot: a plain net's tokens have no names to tell them apart.
void set_speeds(const std::vector<double>& speeds, Agenda& agenda) {
  const std::vector<std::string> names = agenda.nodes();
  if (speeds.size() != names.size() && speeds.size() != agenda.slots.size()) {
    throw InputError(Origin{"--speeds"},
                     fmt::format("there are {} speeds for {} nodes with {} slots", speeds.size(),
                                 names.size(), agenda.slots.size()));
  }
  for (SlotIndex slot = 0; slot < agenda.slots.size(); ++slot) {
    const auto node = std::ranges::find(names, agenda.slots[slot].node) - names.begin();
    agenda.slots[slot].speed =
        speeds[speeds.size() == names.size() ? static_cast<std::size_t>(node) : slot];
  }
}

class Planner {
 public:
  Planner(const Request& request, Purpose purpose) : request_(request), purpose_(purpose) {}

  Prepared plan() && {
    const bool saved = fold_heading(request_.file).ends_with(".json");
    std::string text = read_text(request_.file, saved ? largest_plan : largest_batch);
    const std::string_view start = trim(text).substr(0, 1);
    if (start.empty()) {
      throw InputError(Origin{request_.file}, "it is empty");
    }
    if (start != "<" && !request_.tasks.empty()) {
      throw InputError(Origin{"--tasks"},
                       "it goes with a net; a table has its own times and commands");
    }
    if (start == "{") {
      resume(text);
    } else {
      start == "<" ? read_from_net(std::move(text)) : read_from_table(std::move(text));
      complete();
      choose();
    }
    return std::move(made_);
  }

 private:
  /// Null if the plan is only shown and no grid runs.
  GridView* grid() {
    if (!made_.client) {
      const GridChoice& choice = request_.job.grid;
      made_.client = purpose_ == Purpose::run ? choice.connect_or_start() : choice.try_connect();
    }
    if (made_.client && !grid_) {
      grid_.emplace(*made_.client, request_);
    }
    return grid_ ? &*grid_ : nullptr;
  }

  void check_entries() {
    for (Entry& entry : made_.agenda.entries) {
      entry.image = entry.image.empty() ? request_.image : entry.image;
      if (purpose_ == Purpose::run && entry.command.empty()) {
        throw InputError(entry.origin,
                         fmt::format("task {} has no command; give it one in a column "
                                     "named command{}",
                                     quote(entry.id), entry.ways.empty() ? "" : " of --tasks"));
      }
    }
  }

  void read_from_net(std::string text) {
    Agenda& agenda = made_.agenda = agenda_of(read_net(std::move(text), request_.file));
    if (request_.slots > 0) {
      throw InputError(Origin{"--slots"}, "a net's slots are the tokens of its resources");
    }
    if (!request_.tasks.empty()) {
      fill_in(agenda.entries,
              read_noting_columns(read_file(request_.tasks, largest_batch), request_.tasks).rows);
    }
    check_entries();
    check_slots(agenda.slots.size());
    set_speeds(stated_nodes(request_), agenda);
  }

  void read_from_table(std::string text) {
    TaskTable table = read_noting_columns(std::move(text), request_.file);
    std::vector<Node> nodes = request_.nodes.empty() ? table.nodes : stated_nodes(request_);
    made_.agenda.entries = link_chains(std::move(table));
    check_entries();
    if (nodes.empty() && purpose_ == Purpose::show) {
      for (std::size_t number = 0; number < request_.speeds.size(); ++number) {
        nodes.push_back({fmt::format("node{}", number)});
      }
    }
    if (nodes.empty() && grid() == nullptr) {
      throw InputError(
          "no grid runs here, so name the nodes, as in --nodes a=1.6,b=3 or --speeds 1.6,3");
    }
    for (const Node& node : nodes.empty() ? grid()->nodes() : nodes) {
      const std::size_t slots =
          node.slots > 0 ? node.slots : std::max<std::size_t>(request_.slots, 1);
      check_slots(made_.agenda.slots.size() + slots);
      made_.agenda.slots.insert(made_.agenda.slots.end(), slots, {node.name, node.speed});
    }
    uses_grids_nodes_ = nodes.empty();
  }

  static void check_slots(std::size_t slots) {
    if (slots > most_slots) {
      throw InputError(fmt::format("a batch can use {} slots; choose fewer with --nodes or --slots",
                                   most_slots));
    }
  }

  void complete() {
    Agenda& agenda = made_.agenda;
    if (!request_.speeds.empty()) {
      set_speeds(request_.speeds, agenda);
    }
    set_times(agenda, lacks_times(agenda) ? grid() : nullptr);
    if (purpose_ == Purpose::run || uses_grids_nodes_) {
      fit_to_grid();
    }
  }

  void fit_to_grid() {
    for (const std::string& node : made_.agenda.nodes()) {
      grid()->require(node);
    }
    rule_out_misfits(made_.agenda, *grid());
  }

  void resume(const std::string& text) {
    if (!request_.nodes.empty() || !request_.speeds.empty() || request_.slots > 0) {
      throw InputError(Origin{request_.file},
                       "a plan has its nodes; leave out --nodes, --speeds and --slots");
    }
    auto [agenda, plan] = read_plan_json(text, request_.file);
    made_.agenda = std::move(agenda);
    made_.plan = std::move(plan);
    check_entries();
    if (purpose_ == Purpose::run) {
      fit_to_grid();
    }
    for (const Booking& booking : made_.plan.schedule) {
      if (!made_.agenda.batch.tasks[booking.task].fits(booking.slot)) {
        throw InputError(Origin{request_.file},
                         fmt::format("{} cannot run task {}; plan again on this grid",
                                     quote(made_.agenda.slots[booking.slot].node),
                                     quote(made_.agenda.entries[booking.task].id)));
      }
    }
    if (request_.method && request_.method != made_.plan.method) {
      choose();
    }
  }

  void choose() {
    const Batch& tasks = made_.agenda.batch;
    Plan& plan = made_.plan = {.method = request_.method.value_or(Method::replan)};
    if (!needs_plan(plan.method)) {
      plan.schedule = rehearse(tasks, *dispatcher_for(made_.agenda, plan, request_), tasks);
      plan.bound = std::min(lower_bound(tasks), plan.makespan());
      return;
    }
    const auto spent = [began = std::chrono::steady_clock::now()] {
      return Duration{
          std::chrono::duration<double>{std::chrono::steady_clock::now() - began}.count()};
    };
    const std::optional<Duration> limit = request_.time_limit;
    Schedule start = search(tasks, request_.gap, [&] { return limit && spent() >= *limit; });
    // Planning for longer than the batch could gain would be a loss.
    const Duration usual_limit =
        purpose_ == Purpose::show ? Duration{10}
                                  : std::clamp(makespan(start) * 0.02, Duration{0.1}, Duration{10});
    Optimised best =
        optimise(tasks, std::move(start),
                 {.gap = request_.gap, .time = limit ? *limit - spent() : usual_limit});
    if (!best.solved) {
      fmt::print(
          stderr,
          "gridq: the batch is too large for the solver, so its plan is the local search's\n");
    }
    plan.schedule = std::move(best.schedule);
    plan.bound = best.bound;
  }

  const Request& request_;
  Purpose purpose_;
  Prepared made_;
  std::optional<GridView> grid_;
  bool uses_grids_nodes_ = false;
};

}  // namespace

Prepared plan_request(const Request& request, Purpose purpose) {
  return Planner{request, purpose}.plan();
}

std::unique_ptr<Dispatcher> dispatcher_for(const Agenda& agenda, const Plan& plan,
                                           const Request& request) {
  return make_dispatcher(plan.method, agenda.batch, plan.schedule, Random{request.seed, "batch"});
}

}  // namespace gridq::batch
