#include <gmock/gmock.h>

#include "messages/codec.hpp"
#include "services/service_file.hpp"
#include "tests/support/input_errors.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

ApplyServices parse(const std::string& text) {
  return services::parse_service_file(text, "/srv/shop.toml", "desk");
}

TEST(ServiceFile, EveryKeyIsReadAndSurvivesTheJournal) {
  const ApplyServices read = parse(R"(
    [service.web]
    command = ["./server", "--fast"]
    replicas = 3
    cpu = 1.25
    memory = "2GiB"
    gpus = 1
    max_per_node = 2
    limits = { db = 0 }
    require = ["ssd"]
    env = { MODE = "live" }
    cwd = "web"
    warmup = "30s"
    log_limit = "5MB"

    [rescheduler]
    policy = "threshold"
    interval = "5s"
    cooldown = "2h"
    moves_per_hour = 7
    high = 0.8
    low = 0.3
    smoothing = 6)");
  const ServiceSpec web = decode<ServiceSpec>(encode(read.services.at(0))).value();
  EXPECT_EQ(web.replicas, 3);
  EXPECT_THAT(web.command.arguments, ElementsAre("./server", "--fast"));
  EXPECT_THAT(web.command.environment, ElementsAre("MODE=live"));
  EXPECT_EQ(web.command.folder, "/srv/web");
  EXPECT_EQ(web.command.log_limit, Bytes{5'000'000});
  EXPECT_THAT(web.requirements.needs, FieldsAre(2, Bytes{2ULL << 30U}, 1, 1250, 0));
  EXPECT_THAT(web.requirements.tags, ElementsAre("ssd"));
  EXPECT_THAT(web.limits, ElementsAre(FieldsAre("web", 2), FieldsAre("db", 0)));
  EXPECT_EQ(web.warmup, Duration{30});
  EXPECT_THAT(decode<Rescheduling>(encode(read.rescheduling)).value(),
              FieldsAre("threshold", Duration{5}, Duration{7200}, 7, 0.8, 0.3, 6, ""));
}

TEST(ServiceFile, AnImageRunsAnywhereThatHasARuntime) {
  const ServiceSpec spec = parse("[service.cache]\nimage = 'redis:7'").services.at(0);
  EXPECT_EQ(spec.command.image, "redis:7");
  EXPECT_EQ(spec.requirements.folder, "");
  EXPECT_THAT(spec.requirements.tags, ElementsAre("container"));
}

TEST(ServiceFile, ATextIsAShellLineThatRunsBesideTheFile) {
  const ApplyServices read = parse("[service.web]\ncommand = 'a | b'\ncores = 2");
  EXPECT_THAT(read.services.at(0).command.arguments, ElementsAre("sh", "-c", "a | b"));
  EXPECT_EQ(read.services.at(0).requirements.folder, "/srv");
  EXPECT_EQ(read.services.at(0).requirements.needs.millicores, 2000);
  EXPECT_FALSE(read.has_rescheduling);
}

TEST(ServiceFile, AMistakeIsNamedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"replica = 2", R"(:3: service.web.replica: unknown key; did you mean "replicas"?)"},
      {"cpu = 0", ":3: service.web.cpu"},
      {"cpu = 1\ncores = 1", ":4: service.web.cores: another key gives the CPU too"},
      {"memory = 'lots'", ":3: service.web.memory"},
      {"limits = { web = 0 }", ":3: service.web.limits.web"},
      {"scratch = true\ncwd = 'x'", ":4: service.web.cwd"},
      {"[service.'a b']\ncommand = 'x'", R"(:3: service.a b: "a b" cannot name a service)"},
      {"[service.db]", ":3: service.db.command: missing"},
      {"[rescheduler]\npolicy = 'learnt'", R"(did you mean "learned"?)"},
      {"[rescheduler]\ninterval = '1ms'", ":4: rescheduler.interval"},
      {"[rescheduler]\nhigh = 0.5\nlow = 0.6", ":5: rescheduler.low"},
      {"[rescheduler]\nmodel = 'absent'", ":4: rescheduler.model"}};
  for (const auto& [lines, message] : cases) {
    EXPECT_THAT(refusal_of([&, &more = lines] { parse("[service.web]\ncommand = 'x'\n" + more); }),
                HasSubstr(message));
  }
  EXPECT_THAT(refusal_of([] { parse(""); }), HasSubstr("declares nothing"));
}

}  // namespace
}  // namespace gridq::testing
