#include "base/strings.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Dashboard : public LiveGrid {
 protected:
  Dashboard()
      : url(trim(run(R"sh(grid <<<'[class."a \"quoted\" class"]
                                   [router.hub]
                                   [resource.near]
                                   [resource.far]
                                   [[link]]
                                   between = ["main", "hub"]
                                   [[link]]
                                   between = ["hub", "near"]
                                   [[link]]
                                   between = ["hub", "far"]'
                          gridq run --class 'a "quoted" class' --name '<img src=x onerror=alert(1)>' -- true
                          gridq submit --require gpu --array 1-3 -- true >/dev/null 2>&1
                          gridq dashboard --port 0 >url 2>errors </dev/null &
                          echo $! >dashboard.pid; await test -s url; cat url)sh"))) {}
  ~Dashboard() override { box.run("kill $(cat dashboard.pid)"); }

  std::string curl(const std::string& path, const std::string& flags = {}) const {
    return run("curl --noproxy '*' -sS " + flags + " '" + url + path + "'");
  }

  std::string status_of(const std::string& path, const std::string& flags = {}) const {
    return curl(path, "-o /dev/null -w '%{http_code}' " + flags);
  }

  void start_service() const {
    box.write("web.toml", "[service.web]\ncommand = ['sleep', '600']\nreplicas = 2\ncpu = 0.1\n");
    run("gridq service apply --wait web.toml");
  }

  const std::string url;
};

TEST_F(Dashboard, InABrowserShowsTheGridAndWhyEachJobIsWhereItIsAndNamesStayText) {
  EXPECT_THAT(browse(box, url, 3),
              AllOf(HasSubstr("2 of 2"), HasSubstr(R"(class="router up")"), HasSubstr("<line"),
                    HasSubstr("100.0%"), HasSubstr("<canvas"),
                    HasSubstr(R"(far lacks the tag "gpu")"), HasSubstr(R"(/jobs/2">2</a>)"),
                    HasSubstr("&lt;img src=x onerror=alert(1)&gt;"), Not(HasSubstr("<img"))));
  EXPECT_THAT(browse(box, url + "jobs/1"), HasSubstr("It went to "));
  EXPECT_THAT(browse(box, url + "jobs/2.2"), HasSubstr("2.2 waiting: it fits no resource"));
}

TEST_F(Dashboard, InABrowserShowsEachReplicaOfAService) {
  start_service();
  EXPECT_THAT(browse(box, url),
              AllOf(HasSubstr(">Services<"), HasSubstr(">web<"), HasSubstr(">1 of 2<"),
                    HasSubstr(">2 of 2<"), HasSubstr(">running<")));
  EXPECT_THAT(curl("metrics"),
              AllOf(HasSubstr("gridq_service_replicas_declared{service=\"web\"} 2\n"),
                    HasSubstr("gridq_service_replicas_running{service=\"web\"} 2\n")));
}

TEST_F(Dashboard, ListensAndAnswersOnlyAsTheLoopbackAndChangesNothing) {
  EXPECT_THAT(url, StartsWith("http://127.0.0.1:"));
  EXPECT_EQ(status_of("", "-H 'Host: localhost:9999'"), "200");
  for (const std::string host : {"example.org", "localhost.example.org", "127.0.0.1:80@x", ""}) {
    EXPECT_EQ(status_of("metrics", "-H 'Host: " + host + "'"), "403") << host;
  }
  const std::string released = url.substr(0, url.find("t/"));
  EXPECT_EQ(run("for path in '' jobs/1 blocks/ blocks/jobs/1 metrics; do curl --noproxy '*' -s -o "
                "/dev/null "
                "-w '%{http_code} ' " +
                released + "$path; done"),
            "200 200 200 200 200 ");
  EXPECT_EQ(status_of("", "-X POST"), "405");
  EXPECT_EQ(status_of("", "--head"), "200");
  EXPECT_EQ(status_of("jobs/99") + status_of("jobs/<b>") + status_of("other"), "404404404");
  EXPECT_THAT(curl("jobs/<b>x"), Not(HasSubstr("<b>x")));
}

TEST_F(Dashboard, MetricsFollowTheGridAndOutliveItsBroker) {
  EXPECT_THAT(
      curl("metrics"),
      AllOf(HasSubstr("gridq_up 1\n"), HasSubstr(R"(gridq_agent_up{agent="hub",role="router"} 1)"),
            HasSubstr(R"(ended_total{class="a \"quoted\" class",outcome="completed"} 1)"),
            HasSubstr(R"(,state="waiting"} 3)"), HasSubstr("gridq_resource_share{")));
  run("gridq down");
  EXPECT_THAT(curl("metrics"), HasSubstr("gridq_up 0\n"));
  EXPECT_THAT(curl("blocks/"), HasSubstr("gridq up"));
  run("gridq up --detach");
  EXPECT_THAT(curl("metrics"), HasSubstr("gridq_up 1\n"));
}

TEST_F(Dashboard, AFailureWithoutADeadlineIsNoMissedDeadline) {
  EXPECT_EQ(run("url=" + url + R"sh(
      sums() { curl --noproxy '*' -s "${url}blocks/" | jq -c '.[] | select(.title == "Outcomes") | .series | map((.y | add) > 0)'; }
      sums; code gridq run --array 1-10 -- false >/dev/null
      shows_failures() { [[ $(sums) == '[false,false,true]' ]]; }; await shows_failures)sh"),
            "[false,false,false]\n");
}

TEST_F(Dashboard, PromtoolAcceptsTheMetrics) {
  if (box.run("command -v promtool").exit_code != 0) {
    GTEST_SKIP() << "promtool, of the package prometheus, is not installed";
  }
  start_service();
  box.write("metrics", curl("metrics"));
  EXPECT_EQ(run("test -s metrics; promtool check metrics <metrics 2>&1"), "");
}

}  // namespace
}  // namespace gridq::testing
