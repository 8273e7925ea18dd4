// Asks a live broker, which has a journal but no resources, and then starts it again from that.
#include "broker/policies.hpp"
#include "live/broker/live_broker.hpp"
#include "messages/codec.hpp"
#include "tests/fuzz/steps.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/fake/fake_network.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::testing {
namespace {

std::vector<std::string> request_seeds() {
  const std::string token(32, 'a');
  const Target job{JobId{1}};
  const Order order{.token = token,
                    .terms = {.name = "sum", .deadline = 5_s, .expire = 9_s, .tasks = {{1, 2}}},
                    .data_sizes = {Bytes{1}, Bytes{2}},
                    .command = {.arguments = {"sum", "{}"}, .outputs = {"{.}.sum"}},
                    .numbering = {{1, 2}},
                    .lines = std::string{"a\0b\0", 4}};
  const ApplyServices services{{{.name = "web",
                                 .command = {.arguments = {"serve"}},
                                 .requirements = {.needs = {.millicores = 100}},
                                 .limits = {{"web", 1}}}},
                               true,
                               {.policy = "threshold", .interval = 1_s, .high = 0.9, .low = 0.5}};
  const std::vector<Question> questions{
      Order{.token = std::string(32, 'b'),
            .terms = {.after = {job.job}},
            .command = {.arguments = {"true"}}},
      Retry{std::string(32, 'c'), job, {{job.job, job.job}}},
      Upload{std::string(32, 'd'), {}, std::string{"\3\0\xa4\1\1\0\0\0\1\0\0\0\0\0\0\0fx", 18}},
      Find{},
      Page{job},
      Watch{job},
      Read{{job.job, 1}},
      Fetch{job.job},
      Explain{{job.job, 2}},
      Search{.states = 0xffff, .name = "s*", .resource = "r"},
      Describe{{job.job, 2}},
      Preview{order},
      ReadEvents{1, false, true},
      GetOverview{},
      GetStatus{},
      GetLearned{},
      Admit{"guest", Role::resource, std::string(40, 'k')},
      Revoke{"guest"},
      Drain{"guest"},
      AdjustService{"web", AdjustService::Action::scale, 3},
      Rebalance{},
      TrainRescheduler{0.5, 1_s},
      Await{{job.job}, 1_s},
      QueryHistory{0, {"sum"}, 5},
      Import{token, {{.name = "sum", .usage = {.wall = 1_s}, .resource = "r", .loads = {{"r"}}}}},
      SetClassifiers{"gridq-classifiers 1"}};
  const auto step = [](const Question& question) {
    return FuzzStep{0, encode(Request{1, question})};
  };
  std::vector<std::string> seeds{joined({step(services)})};
  for (const Question& question : questions) {
    const bool needs_service = std::holds_alternative<AdjustService>(question);
    seeds.push_back(joined({needs_service ? step(services) : step(order),
                            step(Cancel{{job.job, {1, 1}}}), step(question)}));
  }
  return seeds;
}

/// One life of the broker. Its time is not the machine's, so that timers cost no waiting.
class BrokerLife {
 public:
  explicit BrokerLife(const std::filesystem::path& folder)
      : mesh_(loop_, {"broker", keys(), {folder / "socket"}, Bytes{1000}}, {}),
        live_({{.name = "broker", .packet = Bytes{1000}}, policies_.sharings, clock_, mesh_},
              policies_.placements, mesh_, disk_, {.journal_file = folder / "journal"}) {
    clock_.attach(&live_.broker);
  }

  void ask(const FuzzStep& step) {
    const bool is_owner = step.way % 2 == 0;
    live_.clients.on_request({step.way % 4U, {"user", Role::client, is_owner}}, step.bytes);
    pause(step.way < 128 ? 20_ms : 10_s);
  }

  void pause(Duration span) {
    disk_.wait();
    disk_.follow_up();
    timeline_.run_for(span);
  }

 private:
  static const live::KeyPair& keys() {
    static const live::KeyPair pair = live::KeyPair::generate();
    return pair;
  }

  Timeline timeline_;
  AgentPorts clock_{timeline_, "broker", Role::broker};
  Policies policies_;
  live::Loop loop_;
  live::DiskThreads disk_{loop_};
  live::Mesh mesh_;
  live::LiveBroker live_;
};

bool feed_requests(std::string_view input) {
  const Sandbox box;
  bool well_formed = true;
  {
    BrokerLife first{box.path()};
    for (const FuzzStep& step : steps_in(input)) {
      first.ask(step);
      well_formed = well_formed && decode<Request>(step.bytes).has_value();
    }
  }
  BrokerLife{box.path()}.pause(1_s);
  return well_formed;
}

}  // namespace

FuzzTarget requests_target() { return {"requests", request_seeds, feed_requests}; }

}  // namespace gridq::testing
