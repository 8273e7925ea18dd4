#include "live/grid/agent_process.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>

#include "live/broker/live_broker.hpp"
#include "live/executors/process/supervisor.hpp"
#include "live/executors/table.hpp"
#include "live/files/local_copy.hpp"
#include "live/grid/folder_watch.hpp"
#include "live/grid/learned_file.hpp"
#include "live/grid/worker_life.hpp"
#include "live/system/log.hpp"
#include "live/system/machine.hpp"
#include "live/system/spawn.hpp"
#include "router/router.hpp"

namespace gridq::live {
namespace {

class AgentProcess {
 public:
  AgentProcess(AgentPlan plan, const StateFolder& state, const Policies& policies, AgentLife& life,
               const AgentLock& lock)
      : plan_(std::move(plan)),
        state_(state),
        policies_(policies),
        life_(life),
        lock_descriptor_(lock.descriptor()),
        mesh_(loop_, {plan_.agent.name, plan_.keys, plan_.listens_on, *plan_.settings.packet},
              {[this](const Session& session, const std::string& request) {
                 learned_->on_request();
                 client_api_->on_request(session, request);
               },
               [this](const Session& session) { client_api_->on_client_gone(session); },
               [this](const std::string& reason) { on_refused(reason); }, [this] { on_activity(); },
               [this] { review_troubles_.ring_soon(); }}) {
    log::on_trouble([this] { review_troubles_.ring_soon(); });
    for (const int signal : {SIGINT, SIGTERM}) {
      signals_.push_back(loop_.on_signal(signal, [this] { stopping_ = true; }));
    }
    signals_.push_back(loop_.on_signal(restart_signal, [this] { restart_wanted_ = true; }));
  }

  ~AgentProcess() { log::on_trouble({}); }

  void run_broker() {
    DiskThreads disk{loop_};
    LiveBroker live{context(),
                    policies_.placements,
                    mesh_,
                    disk,
                    {state_.journal_of(plan_.agent.name),
                     plan_.agent.retention,
                     plan_.others,
                     plan_.neighbours,
                     {public_address(), plan_.config_text},
                     {plan_.workers, access_for_workers(), folder() / "workers"}}};
    if (life_.is_restart() && life_.problem.empty()) {
      live.admissions.check_busy_are_admitted();
    }
    client_api_ = &live.clients;
    store_ = &live.store;
    admit_owner();
    get_ready(live.broker);
    serve();
    if (!restarts() && !has_lost_state()) {
      stop_workers(live.broker.pools());
    }
    live.sharing.save_use();
    live.store.flush();
    flush();
  }

  void run_router() {
    Router router{context()};
    connect_all();
    get_ready(router);
    serve();
  }

  void run_resource(const Containers* containers) {
    const std::unique_ptr<LiveExecutor> executor =
        make_executor({loop_, plan_.agent, plan_.settings, folder(), containers, life_.tasks});
    Capacity capacity = executor->capacity();
    capacity.stream_version = links_and_times;
    capacity.command_version = pipeline_commands;
    // A router, or a link with a bandwidth, is there to be used.
    const auto is_direct = [](const Neighbour& peer) {
      return peer.role == Role::broker && peer.cap == unlimited;
    };
    capacity.file_view = std::ranges::all_of(plan_.neighbours, is_direct) ? own_file_view() : "";
    executor_ = executor.get();
    capacity.price = plan_.agent.price;
    if (plan_.as_worker) {
      plan_.settings.leaves = loop_.now() + plan_.as_worker->lifetime;
    }
    std::optional<Resource> resource;
    try {
      resource.emplace(context(), std::move(capacity), *executor);
      executor->on_trouble([this] { review_troubles_.ring_soon(); });
      connect_all();
      get_ready(*resource);
    } catch (const std::exception& error) {
      fall_back(state_, plan_.agent.name, life_, error);  // Before the executor ends the jobs.
      throw;
    }
    executor->attach(*resource);
    if (plan_.as_worker) {
      worker_life_.emplace(loop_, *plan_.as_worker, *resource, [this](std::string_view reason) {
        log::info("{}", reason);
        stopping_ = true;
      });
    }
    serve();
    if (restarts()) {
      learned_.reset();
      restart_with(executor->hand_over());
    }
    await_checkpoints();
    if (executor->shut_down()) {
      resource->bid_farewell();
    }
    flush();
  }

  bool restarts() const { return restart_wanted_ && !stopping_; }

  [[noreturn]] void restart_with(std::vector<HandedTask> tasks) const {
    restart(state_, plan_.agent.name,
            {life_.file, {}, life_.detached, lock_descriptor_, std::move(tasks), life_.text});
  }

  bool was_in_vain() const { return worker_life_ && !worker_life_->has_met_broker(); }
  const std::optional<std::string>& refusal() const { return refusal_; }
  bool has_lost_state() const { return file_id(state_.lock_of(plan_.agent.name)) != lock_; }

 private:
  fs::path folder() const { return state_.folder_of(plan_.agent.name); }
  AgentContext context() { return {plan_.settings, policies_.sharings, loop_, mesh_}; }

  void connect_all() {
    for (const Neighbour& neighbour : plan_.neighbours) {
      mesh_.add(neighbour);
    }
  }

  std::string public_address() const {
    std::optional<Address> address = plan_.agent.address;
    if (address && address->is_wildcard()) {
      address->host = host_name();
    }
    return address ? address->text() : "";
  }

  Access access_for_workers() const {
    const std::string address = public_address();
    return {.role = Role::resource,
            .keys = plan_.keys,
            .broker = plan_.agent.name,
            .broker_key = plan_.keys.public_key,
            .endpoint = address.empty() ? Endpoint{state_.socket_of(plan_.agent.name)}
                                        : Endpoint{Address::parse(address)},
            .config = plan_.config_text,
            .worker = WorkerTerms{plan_.config_file}};
  }

  /// The next broker stops those that take longer than `gridq down` waits.
  void stop_workers(Pools& pools) {
    pools.stop_all();
    run_for_at_most(Duration{12}, [&] { return !pools.has_workers(); });
    flush();
  }

  void run_for_at_most(Duration patience, const std::function<bool()>& is_done) {
    bool is_over = false;
    Timers timers{loop_};
    timers.after(patience, [&] { is_over = true; });
    loop_.run_until([&] { return is_over || is_done(); });
  }

  /// The key stays the same, so that a client that waits can carry on after a restart.
  void admit_owner() {
    const fs::path file = state_.owner_access(plan_.agent.name);
    const Access access{.name = user_name(),
                        .keys = fs::exists(file) ? Access::load(file).keys : KeyPair::generate(),
                        .broker = plan_.agent.name,
                        .broker_key = plan_.keys.public_key,
                        .endpoint = state_.socket_of(plan_.agent.name)};
    access.save(file);
    mesh_.admit_client(access.keys.public_key, {access.name, Role::client, true});
  }

  /// One that has other neighbours, or clients, still has work to do.
  void on_refused(const std::string& reason) {
    if (plan_.neighbours.size() == 1 && plan_.agent.role != Role::broker) {
      refusal_ = reason;
      stopping_ = true;
    }
  }

  void on_activity() {
    learned_->on_activity();
    if (worker_life_) {
      worker_life_->on_activity();
    }
    for (; refused_frames_ < agent_->refused_frames(); ++refused_frames_) {
      log::dropped("a neighbour");
    }
  }

  void check_state() {
    if (store_ != nullptr) {
      store_->check_files();
    }
    stopping_ = stopping_ || has_lost_state();
  }

  /// Tells `status`, and looks again until all is well.
  void review_troubles() {
    auto troubles = executor_ != nullptr ? executor_->troubles() : std::vector<std::string>{};
    troubles.insert(troubles.end(), {mesh_.trouble(), log::trouble()});
    std::erase(troubles, "");
    agent_->set_trouble(fmt::format("{}", fmt::join(troubles, "; ")));
    if (!troubles.empty()) {
      review_troubles_.ring_by(loop_.now() + Duration{1});
    }
  }

  /// Whoever started the agent waits for this.
  void close_standard_error() const {
    File crash{
        ::open((folder() / "crash").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
    if (!crash) {
      crash = File{"/dev/null", O_WRONLY};
    }
    ::dup2(crash.descriptor(), STDERR_FILENO);
  }

  void get_ready(LinkedAgent& agent) {
    agent_ = &agent;
    learned_.emplace(loop_, agent, state_.learned_of(plan_.agent.name),
                     state_.taught_of(plan_.agent.name));
    review_troubles();
    mesh_.attach(agent);
  }

  void serve() {
    finish_restart(state_, plan_.agent.name, life_);
    log::info("{} is ready, as process {}", gridq::to_text(plan_.agent.role), ::getpid());
    const FolderWatch watch{loop_, folder(), [this] { check_state(); }};
    if (life_.detached) {
      close_standard_error();
    }
    loop_.run_until([this] {
      return stopping_ || (restart_wanted_ && (executor_ == nullptr || executor_->settle()));
    });
    log::info("{}", restarts() ? "restarting" : "stopping");
    if (!has_lost_state()) {
      learned_->save();
    }
  }

  /// Not for long, since the broker may be away, and `gridq down` loses patience.
  void await_checkpoints() {
    if (!has_lost_state()) {
      run_for_at_most(Duration{7}, [this] { return executor_->hand_in_checkpoints(); });
    }
  }

  /// Lets what the agent has just said reach its sockets.
  void flush() {
    bool flushed = false;
    loop_.soon([&] { flushed = true; });
    loop_.run_until([&] { return flushed; });
  }

  AgentPlan plan_;
  const StateFolder& state_;
  const Policies& policies_;
  AgentLife& life_;
  int lock_descriptor_;
  Loop loop_;
  Mesh mesh_;
  std::optional<FileId> lock_ = file_id(state_.lock_of(plan_.agent.name));
  LinkedAgent* agent_ = nullptr;
  Store* store_ = nullptr;
  LiveExecutor* executor_ = nullptr;
  std::uint64_t refused_frames_ = 0;
  ClientApi* client_api_ = nullptr;
  std::optional<LearnedFile> learned_;
  std::optional<WorkerLife> worker_life_;
  std::vector<Loop::Watch> signals_;
  bool stopping_ = false;
  bool restart_wanted_ = false;
  std::optional<std::string> refusal_;
  Alarm review_troubles_{loop_, [this] { review_troubles(); }};
};

std::unique_ptr<Containers> containers_of(const AgentConfig& agent, const StateFolder& state,
                                          const AgentLife& life) {
  try {
    std::optional<ContainerRuntime> runtime = ContainerRuntime::find(agent);
    return runtime ? std::make_unique<Containers>(std::move(*runtime),
                                                  state.folder_of(agent.name) / "containers")
                   : nullptr;
  } catch (const std::exception& error) {
    fall_back(state, agent.name, life, error);
    throw;
  }
}

/// Returns whether it is to restart.
bool run_claimed_agent(AgentPlan plan, const StateFolder& state, const Policies& policies,
                       AgentLife& life, const AgentLock& lock, const Containers* containers) {
  const std::string name = plan.agent.name;
  const Role role = plan.agent.role;
  const std::string broker = plan.as_worker ? to_text(*plan.neighbours.front().endpoint) : "";
  AgentProcess process{std::move(plan), state, policies, life, lock};
  if (role == Role::broker) {
    process.run_broker();
  } else if (role == Role::router) {
    process.run_router();
  } else {
    process.run_resource(containers);
  }
  if (process.refusal()) {
    throw Refused(*process.refusal());
  }
  if (process.was_in_vain()) {
    throw std::runtime_error(fmt::format("{} has never reached its broker at {}", name, broker));
  }
  if (process.has_lost_state()) {
    throw std::runtime_error(fmt::format("{} was deleted or replaced while {} ran, so it has ended",
                                         state.folder_of(name).string(), name));
  }
  return process.restarts();
}

}  // namespace

void run_agent(AgentPlan plan, const StateFolder& state, const Policies& policies, AgentLife life) {
  const std::string name = plan.agent.name;
  const Role role = plan.agent.role;
  fs::current_path("/");  // So that it keeps no file system from being unmounted.
  std::signal(SIGPIPE, SIG_IGN);
  // A write past `ulimit -f` then fails like any other. Jobs would inherit SIG_IGN.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  raise_descriptor_limit();
  std::unique_ptr<Containers> containers;
  if (role == Role::resource) {
    containers = containers_of(plan.agent, state, life);
    if (!life.is_restart()) {
      continue_under_supervisor(containers.get());
    }
  }
  const AgentLock lock = state.claim(name, role, File{life.lock});
  plan.settings.seed = plan.settings.incarnation = state.next_incarnation(name);
  log::open(name, life.detached ? std::optional{state.log_of(name)} : std::nullopt);
  try {
    if (run_claimed_agent(std::move(plan), state, policies, life, lock, containers.get())) {
      restart(state, name, {life.file, {}, life.detached, lock.descriptor(), {}, life.text});
    }
  } catch (const std::exception& error) {
    fall_back(state, name, life, error);
    lock.leave_word(error.what());
    throw;
  }
}

}  // namespace gridq::live
