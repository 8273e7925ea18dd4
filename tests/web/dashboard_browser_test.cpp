// The dashboard as its user meets it: typing, clicking and waiting.
#include "base/strings.hpp"
#include "tests/support/browser_session.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class DashboardInUse : public LiveGrid {
 protected:
  DashboardInUse()
      : url(trim(run(R"sh(grid <<<$'[resource.n]\ncores = 4'
                          gridq dashboard --port 0 >url 2>errors </dev/null &
                          echo $! >dashboard.pid; await test -s url; cat url)sh"))) {}
  ~DashboardInUse() override { box.run("kill -KILL $(cat dashboard.pid)"); }

  std::string without_token() const { return url.substr(0, url.find("t/")); }

  const std::string url;
};

TEST_F(DashboardInUse, InABrowserAFailedTaskIsFoundAmong300AndItsStderrRead) {
  run(R"sh(seq -f 'sample-%g' 300 >lines
           code gridq submit -q --wait --name sweep --each-line lines -- \
             sh -c 'case $GRIDQ_TASK in 250|270|290) echo "cannot read $GRIDQ_LINE" >&2; exit 3; esac'
           for _ in $(seq 12); do gridq submit -q -- true; done; gridq wait -q 2-13)sh");
  BrowserSession browser{box};
  browser.open(url);
  EXPECT_THAT(browser.text(),
              AllOf(HasSubstr("1\njob failed"), HasSubstr("297 completed, 3 failed")));
  browser.type("[name=q]", "swe");
  browser.press_enter();
  EXPECT_THAT(browser.text(), HasSubstr("1–1 of 1"));
  browser.follow("1");
  EXPECT_THAT(browser.text(), AllOf(HasSubstr("sample-250"), HasSubstr("sample-290")));
  browser.follow("1.270");
  EXPECT_EQ(browser.ask("document.querySelector('pre').innerText"), "cannot read sample-270\n");
  EXPECT_THAT(browser.text(), HasSubstr("sh -c 'case"));
  browser.follow("Learned");
  EXPECT_THAT(browser.text(), AllOf(HasSubstr("sweep\tn\t"), HasSubstr("\t1%\t300")));
  browser.open(url + "jobs/1");
  browser.follow("all 300");
  browser.follow("Next tasks");
  EXPECT_THAT(browser.text(),
              AllOf(HasSubstr("1.51"), HasSubstr("1.100"), Not(HasSubstr("1.101"))));

  const std::map<std::string, std::string> finds{
      {"7-9", "1–3 of 3"}, {"#2", "1–1 of 1"}, {"500-600", R"(No job matches "500-600".)"}};
  for (const auto& [typed, shown] : finds) {
    browser.follow("Grid");
    browser.type("[name=q]", typed);
    browser.press_enter();
    EXPECT_THAT(browser.text(), HasSubstr(shown));
  }
  for (const std::string& root : {without_token(), without_token() + "t/00/"}) {
    browser.open(root + "jobs/1.270");
    EXPECT_THAT(
        browser.ask("document.documentElement.outerHTML"),
        AllOf(HasSubstr("exit code 3"), Not(HasSubstr("sample-")), Not(HasSubstr("GRIDQ_TASK"))));
  }
}

TEST_F(DashboardInUse, InABrowserTypedTextFocusAndScrollSurviveAnUpdateAndStatesFitAPhone) {
  run(R"sh(gridq submit -q --name "$(printf 'long%.0s' $(seq 45))" -- sleep 600; await is 1 running)sh");
  BrowserSession browser{box, 390, 700};
  browser.open(url);
  const std::string wide = "[...document.querySelectorAll('.list:not(.jobs) .scroll')].at(-1)";
  browser.type("[name=q]", "half a wo");
  browser.ask(wide + ".scrollLeft = 40");
  run("gridq submit -q --name second -- sleep 600; await is 2 running; code gridq run -- false");
  ASSERT_TRUE(browser.sees("document.body.innerText.includes('1\\njob failed')"));
  EXPECT_EQ(browser.ask("document.activeElement.value"), "half a wo");
  EXPECT_EQ(browser.ask(wide + ".scrollLeft"), "40");

  browser.ask("scrollTo(0, 300)");
  run("gridq cancel 2");
  ASSERT_TRUE(browser.sees("document.querySelector('.bar.stopped[href]')"));
  EXPECT_GT(std::stod(browser.ask("scrollY")), 200);

  for (const std::string page : {"", "jobs"}) {
    browser.open(url + page);
    EXPECT_EQ(browser.ask("document.documentElement.scrollWidth <= 390"), "true");
    EXPECT_EQ(browser.ask("[...document.querySelectorAll('.jobs tbody tr')].slice(-3).map((row) => "
                          "row.offsetHeight < 130 && row.cells[1].getBoundingClientRect().right <= "
                          "390 && row.cells[1].innerText)"),
              "failed,cancelled,running");
  }
}

TEST_F(DashboardInUse, InABrowserALogFollowsAndMarkupStaysText) {
  run(R"sh(tag='</script><img src=x onerror=console.error(1)>'
           gridq submit -q --name "$tag" -- sh -c 'seq 200; until [ -e go ]; do sleep 0.05; done; echo "$0"' "$tag"
           await is 1 running)sh");
  BrowserSession browser{box};
  browser.open(url + "jobs/1");
  ASSERT_TRUE(browser.sees("document.querySelector('pre')?.innerText.includes('200')"));
  run("touch go");
  EXPECT_TRUE(
      browser.sees("document.querySelector('pre').innerText.includes('200\\n</script><img')"));
  EXPECT_EQ(
      browser.ask("(({scrollTop, clientHeight, scrollHeight}) => scrollTop > 0 && scrollTop + "
                  "clientHeight > scrollHeight - 4)(document.querySelector('pre'))"),
      "true");
  EXPECT_THAT(browser.ask("document.querySelector('.command').innerText"), HasSubstr("<img src=x"));
  for (const std::string page : {"jobs/1", "", "jobs?q=%3Cimg", "learned"}) {
    browser.open(url + page);
    EXPECT_EQ(browser.ask("document.images.length"), "0") << page;
    EXPECT_TRUE(page == "learned" || browser.text().find("</script><img") != std::string::npos)
        << page;
  }
}

TEST_F(DashboardInUse, InABrowserAStalledServerOrBrokerIsFlaggedUntilItAnswersAgain) {
  const std::string flagged = "!document.getElementById('trouble').hidden";
  BrowserSession browser{box};
  browser.open(url);
  EXPECT_THAT(browser.text(), HasSubstr("Updated "));
  run("kill -STOP $(cat dashboard.pid)");
  EXPECT_TRUE(browser.sees(flagged));
  EXPECT_THAT(browser.text(), HasSubstr("The server does not answer. This is how things stood "));
  run("kill -CONT $(cat dashboard.pid)");
  EXPECT_TRUE(browser.sees("!" + flagged));
  run("gridq down");
  EXPECT_TRUE(browser.sees("document.getElementById('trouble').innerText.includes('broker')"));
  EXPECT_THAT(browser.text(), HasSubstr("Who uses what"));
}

}  // namespace
}  // namespace gridq::testing
