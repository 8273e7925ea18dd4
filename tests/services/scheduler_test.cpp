#include "services/scheduler.hpp"

#include <gmock/gmock.h>

#include "tests/services/service_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

class Scheduler : public ::testing::Test {
 protected:
  void add_host(std::uint32_t cores, std::vector<std::string> tags = {}) {
    hosts.push_back({{hosts.size(), "host", {.cores = cores, .tags = std::move(tags)}}, true});
    occupancies.emplace_back();
  }

  /// The host of each replica, or -1.
  std::vector<int> place(const std::vector<ServiceSpec>& specs) const {
    std::vector<services::Wish> wishes;
    for (const ServiceSpec& spec : specs) {
      wishes.insert(wishes.end(), spec.replicas, {&spec});
    }
    std::vector<int> chosen;
    for (const auto host : schedule(wishes, hosts, occupancies)) {
      chosen.push_back(host ? static_cast<int>(*host) : -1);
    }
    return chosen;
  }

  std::vector<services::ReplicaHost> hosts;
  std::vector<services::Occupancy> occupancies;
};

TEST_F(Scheduler, FillsHostsInProportionToTheirSize) {
  add_host(2);
  add_host(4);
  EXPECT_THAT(place({service("web", 6, 0.2)}), UnorderedElementsAre(0, 0, 1, 1, 1, 1));
}

TEST_F(Scheduler, PacksTightlyWhereSpreadingWouldLeaveOneOut) {
  add_host(2);
  add_host(2);
  const std::vector<int> chosen = place({service("large", 1, 2), service("small", 4, 0.5)});
  EXPECT_THAT((std::vector<int>{chosen.begin() + 1, chosen.end()}), Each(1 - chosen[0]));
}

TEST_F(Scheduler, HeedsTagsAndHostsThatAreAway) {
  add_host(2);
  add_host(2, {"ssd"});
  add_host(2, {"ssd"});
  hosts[1].usable = false;
  ServiceSpec db = service("db", 3, 1);
  db.requirements.tags = {"ssd"};
  EXPECT_THAT(place({db}), ElementsAre(2, 2, -1));
}

TEST_F(Scheduler, CountsRunningReplicasAgainstANewcomersLimit) {
  add_host(8);
  const ServiceSpec web = service("web", 2);
  occupancies[0].add(web, web.requirements.needs);
  // Beside the one that runs there is room for db and one more, or for two more.
  EXPECT_THAT(place({service("db", 1, 0.25, {{"web", 2}}), web}), UnorderedElementsAre(0, 0, -1));
}

TEST_F(Scheduler, HeedsTheLimitsOfWhatRunsAlready) {
  add_host(8);
  add_host(1);
  const ServiceSpec db = service("db", 1, 0.25, {{"web", 1}});
  occupancies[0].add(db, db.requirements.needs);
  EXPECT_THAT(place({service("web", 4, 0.5)}), UnorderedElementsAre(0, 1, 1, -1));
}

TEST_F(Scheduler, WithoutHostsGrantsNothing) {
  EXPECT_THAT(place({service("web", 2)}), ElementsAre(-1, -1));
}

}  // namespace
}  // namespace gridq::testing
