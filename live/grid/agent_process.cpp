#include "live/grid/agent_process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include <fmt/ranges.h>
#include "live/broker/live_broker.hpp"
#include "live/executors/process/supervisor.hpp"
#include "live/executors/table.hpp"
#include "live/grid/folder_watch.hpp"
#include "live/grid/learned_file.hpp"
#include "live/system/log.hpp"
#include "live/system/machine.hpp"
#include "live/system/spawn.hpp"
#include "router/router.hpp"

namespace gridq::live {
namespace {

class AgentProcess {
 public:
  AgentProcess(AgentPlan plan, const StateFolder& state, const Policies& policies, bool detached)
      : plan_(std::move(plan)),
        state_(state),
        policies_(policies),
        detached_(detached),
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
                     {public_address(), plan_.config_text}}};
    client_api_ = &live.clients;
    store_ = &live.store;
    admit_owner();
    serve(live.broker);
    live.sharing.save_use();
    live.store.flush();
    flush();
  }

  void run_router() {
    Router router{context()};
    connect_all();
    serve(router);
  }

  void run_resource(const Containers* containers) {
    const std::unique_ptr<LiveExecutor> executor =
        make_executor({loop_, plan_.agent, plan_.settings, folder(), containers});
    Capacity capacity = executor->capacity();
    capacity.stream_version = links_and_times;
    Resource resource{context(), std::move(capacity), *executor};
    executor->on_trouble([this] { review_troubles_.ring_soon(); });
    executor->attach(resource);
    executor_ = executor.get();
    connect_all();
    serve(resource);
    if (executor->shut_down()) {
      resource.bid_farewell();
    }
    flush();
  }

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

  void serve(LinkedAgent& agent) {
    agent_ = &agent;
    learned_.emplace(loop_, agent, state_.learned_of(plan_.agent.name),
                     state_.taught_of(plan_.agent.name));
    review_troubles();
    mesh_.attach(agent);
    log::info("{} is ready, as process {}", gridq::to_text(plan_.agent.role), ::getpid());
    const FolderWatch watch{loop_, folder(), [this] { check_state(); }};
    if (detached_) {
      close_standard_error();
    }
    loop_.run_until([this] { return stopping_; });
    log::info("stopping");
    if (!has_lost_state()) {
      learned_->save();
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
  bool detached_;
  Loop loop_;
  Mesh mesh_;
  std::optional<FileId> lock_ = file_id(state_.lock_of(plan_.agent.name));
  LinkedAgent* agent_ = nullptr;
  Store* store_ = nullptr;
  const LiveExecutor* executor_ = nullptr;
  std::uint64_t refused_frames_ = 0;
  ClientApi* client_api_ = nullptr;
  std::optional<LearnedFile> learned_;
  std::vector<Loop::Watch> signals_;
  bool stopping_ = false;
  std::optional<std::string> refusal_;
  Alarm review_troubles_{loop_, [this] { review_troubles(); }};
};

void run_claimed_agent(AgentPlan plan, const StateFolder& state, const Policies& policies,
                       bool detached, const Containers* containers) {
  const std::string name = plan.agent.name;
  const Role role = plan.agent.role;
  AgentProcess process{std::move(plan), state, policies, detached};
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
  if (process.has_lost_state()) {
    throw std::runtime_error(fmt::format("{} was deleted or replaced while {} ran, so it has ended",
                                         state.folder_of(name).string(), name));
  }
}

}  // namespace

void run_agent(AgentPlan plan, const StateFolder& state, const Policies& policies, bool detached) {
  const std::string name = plan.agent.name;
  const Role role = plan.agent.role;
  fs::current_path("/");  // So that it keeps no file system from being unmounted.
  std::signal(SIGPIPE, SIG_IGN);
  // A write past `ulimit -f` then fails like any other. Jobs would inherit SIG_IGN.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  raise_descriptor_limit();
  std::unique_ptr<Containers> containers;
  if (role == Role::resource) {
    if (std::optional<ContainerRuntime> runtime = ContainerRuntime::find(plan.agent)) {
      containers =
          std::make_unique<Containers>(std::move(*runtime), state.folder_of(name) / "containers");
    }
    continue_under_supervisor(containers.get());
  }
  const AgentLock lock = state.claim(name, role);
  plan.settings.seed = plan.settings.incarnation = state.next_incarnation(name);
  log::open(name, detached ? std::optional{state.log_of(name)} : std::nullopt);
  try {
    run_claimed_agent(std::move(plan), state, policies, detached, containers.get());
  } catch (const std::exception& error) {
    lock.leave_word(error.what());
    throw;
  }
}

}  // namespace gridq::live
