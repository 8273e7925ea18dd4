// Which nets are sequential processes with resources, and what is said of the others.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>

#include "planner/batch/net.hpp"

namespace gridq::batch {
namespace {

using ::testing::StartsWith;

/// A letter is a place, with a token if it is a capital. "AR>bR" is a transition from A and R to b
/// and R. They are named t1, t2…, and the nth takes n seconds unless it ends in a point.
Net net_of(const std::vector<std::string>& transitions) {
  Net net;
  for (const std::string& arcs : transitions) {
    const std::size_t number = net.transitions.size() + 1;
    net.transitions.push_back({fmt::format("t{}", number),
                               {"net"},
                               Duration{arcs.ends_with('.') ? 0 : static_cast<double>(number)}});
    bool to_place = false;
    for (const char letter : arcs) {
      to_place = to_place || letter == '>';
      if (std::isalpha(letter) == 0) {
        continue;
      }
      const std::string name{letter};
      const auto place = static_cast<PlaceIndex>(
          std::ranges::find(net.places, name, &Net::Place::name) - net.places.begin());
      if (place == net.places.size()) {
        net.places.push_back(
            {name, {"net"}, std::vector<std::string>(std::isupper(letter) != 0 ? 1 : 0)});
      }
      net.arcs.push_back({place, number - 1, to_place});
    }
  }
  return net;
}

/// Like "A: t1=R1 t2=R2|S3;": each step with the resource and the time of each way. Or the error.
std::string processes_of(const std::vector<std::string>& transitions) {
  const Net net = net_of(transitions);
  std::string text;
  try {
    for (const Process& process : find_processes(net, 4)) {
      text += net.places[process.start].name + ':';
      for (const Step& step : process.steps) {
        text += ' ' + net.transitions[step.transition].name;
        for (const Way& way : step.ways) {
          text += fmt::format("{}{}{}", &way == step.ways.data() ? '=' : '|',
                              net.places[way.resource].name, way.time.value());
        }
      }
      text += ';';
    }
  } catch (const InputError& error) {
    return std::string{error.what()}.substr(std::string_view{"net: "}.size());
  }
  return text;
}

TEST(BatchNets, TheUsualWaysOfDrawingATaskAreRead) {
  EXPECT_EQ(processes_of({"AR>bR", "bR>cR", "DR>eR"}), "A: t1=R1 t2=R2;D: t3=R3;");
  EXPECT_EQ(processes_of({"AR>b", "b>c", "c>dR", "d>e.", "eS>S"}), "A: t1=R6 t5=S5;");
  EXPECT_EQ(processes_of({"AR>b", "bS>cR", "cS>dS", "d>eS"}), "A: t1=R1 t2=S2 t3=S7;");
  EXPECT_EQ(processes_of({"AR>bR", "AS>x", "x>bS", "bR>cR"}), "A: t1=R1|S5 t4=R4;");
}

TEST(BatchNets, AProcessDrawnAsACycleRunsOnce) {
  EXPECT_EQ(processes_of({"RA>b", "b>RA", "RC>d", "d>RC"}), "A: t1=R3;C: t3=R7;");
  EXPECT_EQ(processes_of({"RA>b", "bS>cR", "c>SA"}), "A: t1=R1 t2=S5;");
}

TEST(BatchNets, AnyOtherNetIsRefusedWithWhatIsAtFault) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"AR>bcR"}, R"(transition "t1" forks into "b" and "c")"},
      {{"AR>b"}, R"(transition "t1" joins "A" and "R")"},
      {{"ARS>bRS"}, R"(transition "t1" takes both "R" and "S")"},
      {{"AR>b", "bS>c", "c>dS", "d>eR"}, R"(transition "t2" takes "S" while "R" is held)"},
      {{"AR>b", "CR>dR"}, R"(transition "t1" ends a process that still holds "R")"},
      {{"AR>bS", "CS>dR"}, R"(transition "t1" returns a token to "S", which)"},
      {{"AR>bR", "bR>cR", "cR>bR"}, R"(transition "t2" lies on a loop)"},
      {{"AR>bR", "xR>yR"}, R"(transition "t2" can never fire)"},
      {{"AR>bR", "R>cR"}, R"(transition "t2" belongs to no process)"},
      {{"AR>bR", "b>c"}, R"(transition "t2" takes time but holds no resource)"},
      {{"AR>bR", "AR>cR"}, R"(place "A" is a choice, which)"},
      {{"AR>bR", "AS>cS", "bR>dR"}, R"(place "A" is a choice whose branches)"},
      {{"AR>b", "b>cR", "b>dR"}, R"(place "b" is a choice in the middle)"},
      {{"A>b."}, R"(place "A" starts a process that takes no resource)"},
      {{"AR>bR", "bR>cR", "cR>dR", "ER>bR"}, R"(place "E" brings the tasks to more than 4)"}};
  for (const auto& [transitions, error] : cases) {
    EXPECT_THAT(processes_of(transitions), StartsWith(error));
  }
}

}  // namespace
}  // namespace gridq::batch
