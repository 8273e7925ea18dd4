// What the pages of plans, runs and packings make plain.
#include "tests/support/browser_session.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class ReportPages : public LiveGrid {
 protected:
  /// Leaves every text that the page's charts draw in `drawn`.
  void open(BrowserSession& browser, const std::string& file) const {
    browser.open("file://" + (box.path() / file).string());
    browser.ask(R"((window.drawn = [],
                    CanvasRenderingContext2D.prototype.fillText = (text) => drawn.push(text),
                    Object.values(Chart.instances).forEach((chart) => chart.draw())))");
  }
};

TEST_F(ReportPages, InABrowserBarsHaveNamesAndARunMarksItsFailureOnOneTimeScale) {
  run(R"sh(grid <<<$'[resource.n]\ncores = 4'
           { echo name,time,command; echo slow,0.1,sleep 1.5; echo broken,0.1,false
             for i in $(seq 9); do echo "step$i,0.1,true"; done; } >tasks.csv
           gridq batch plan tasks.csv --out plan; code gridq batch run tasks.csv --out run)sh");
  BrowserSession browser{box};
  open(browser, "plan/plan.html");
  EXPECT_THAT(browser.ask("drawn"), AllOf(HasSubstr("broken"), HasSubstr("step9")));
  open(browser, "run/run.html");
  EXPECT_THAT(browser.ask("drawn"), HasSubstr("✕ broken failed"));
  EXPECT_THAT(browser.text(), HasSubstr("Failed: broken"));
  EXPECT_EQ(browser.ask("Chart.instances[0].scales.x.max === Chart.instances[1].scales.x.max"),
            "true");

  browser.ask(
      R"(gridq.show(document.querySelector("main"), [{type: "chart", kind: "lines", title: "t",
      x_label: "", y_label: "", marks: [], series: [{name: "s", x: [-289.998, 0], y: [1, 2], error: []}]}]))");
  EXPECT_EQ(browser.ask("Object.values(Chart.instances)[0].scales.x.ticks.map(({label}) => label)"),
            "-250,-200,-150,-100,-50,0");
}

TEST_F(ReportPages, InABrowserAPackingsDemandIncludesWhatFoundNoRoom) {
  box.write("services.csv", "name,replicas,cores\nweb,9,8\n");
  box.write("nodes.csv", "name,cores\na,8\nb,8\nc,8\n");
  const std::string pack = "gridq pack services.csv --nodes nodes.csv --report plan.html --json";
  EXPECT_EQ(run(pack + " 2>/dev/null | jq -c '.resources[0] | [.demand, .placed] | map(. + 0)'"),
            "[72,24]\n");
  BrowserSession browser{box};
  open(browser, "plan.html");
  EXPECT_EQ(browser.ask("document.querySelector('.alarm').innerText"), "Without room: web ×6");
  EXPECT_THAT(browser.text(), HasSubstr("cores\t72\t24\t100.0%\t48"));
}

}  // namespace
}  // namespace gridq::testing
