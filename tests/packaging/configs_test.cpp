// The examples in configs/.
#include <fmt/core.h>

#include <map>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

namespace fs = std::filesystem;

class Configs : public LiveGrid {
 protected:
  Configs() { fs::copy(source_file("configs"), box.path(), fs::copy_options::recursive); }
};

TEST_F(Configs, EveryFileIsCheckedOrRun) {
  const std::string plan = "gridq batch plan --time-limit 1s ";
  const std::string pack = "gridq pack --effort 0.1 ";
  const std::string read_by_platform = R"(grep -qF "${file##*/}" platform.toml platform/*.xml)";
  // By name, or else by folder and extension.
  const std::map<std::string, std::string> commands{
      {"/.toml", R"(gridq check "$file"
          length=60s; ! grep -qF '[pool.' "$file" || length=12h
          ! grep -qF '[[workload]]' "$file" || gridq sim "$file" --set sim.duration=$length --json |
            jq -e '.runs[0].completed > 0')"},
      {"services/.toml", R"(gridq up --detach; gridq service apply "$file"; gridq down)"},
      {"batch/.csv", plan + "$file --nodes batch/nodes.csv"},
      {"batch/nodes.csv", plan + "batch/tasks.csv --nodes $file"},
      {"batch/learning-tasks.csv", plan + "batch/learning.cpn --tasks $file"},
      {"batch/.cpn", plan + "$file --tasks batch/learning-tasks.csv"},
      {"batch/.pnml", plan + "$file"},
      {"pack/.toml", pack + "$file"},
      {"pack/.csv", pack + "$file --nodes pack/nodes.csv"},
      {"pack/nodes.csv", pack + "pack/services.csv --nodes $file"},
      {"platform/.xml", read_by_platform},
      {"platform/.profile", read_by_platform},
  };
  for (const auto& entry : fs::recursive_directory_iterator{source_file("configs")}) {
    const fs::path file = entry.path().lexically_relative(source_file("configs"));
    if (entry.is_directory() || file.parent_path().extension() == ".keys") {
      continue;
    }
    SCOPED_TRACE(file);
    const std::string kind = file.parent_path().string() + '/' + file.extension().string();
    const auto command = commands.find(commands.contains(file) ? file.string() : kind);
    ASSERT_NE(command, commands.end()) << "add the command that checks this kind of file";
    run(fmt::format("set -o pipefail; file='{}'\n{}", file.string(), command->second));
  }
}

TEST_F(Configs, TheLabRunsOnThreeMachines) {
  EXPECT_EQ(run(R"sh(sed -i "s/head:7400/127.0.0.1:$(free_port)/" lab.toml; gridq init lab.toml
      export GRIDQ_MACHINE=head
      gridq up lab.toml --detach
      for host in gpu1 gpu2; do
        GRIDQ_MACHINE=$host gridq up lab.toml --detach --dir state-$host
        await agent_is $host up
      done
      gridq run --scratch --class interactive --gpus 2 -- true
      field last resource)sh"),
            "gpu1\n");
}

TEST_F(Configs, AReservationKeepsAFloodFromTheOtherClass) {
  EXPECT_EQ(
      run(R"sh(gridq sim reservation.toml --policy round-robin/none,round-robin/static --json |
      jq -c '.runs | map(.classes.control | .missed / .jobs < 0.02)'
      gridq up reservation.toml --detach
      gridq run --class control -- echo served)sh"),
      "[false,true]\nserved\n");
}

}  // namespace
}  // namespace gridq::testing
