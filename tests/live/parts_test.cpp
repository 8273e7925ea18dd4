// The parts of the live runtime that need no running grid.
#include <gmock/gmock.h>
#include <unistd.h>

#include "live/executors/process/cgroups.hpp"
#include "live/files/stream_sink.hpp"
#include "live/files/stream_source.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::live {
namespace {

using testing::Sandbox;

TEST(FileStream, ArrivesWholeHoweverItIsCut) {
  const Sandbox box;
  box.write("from/folder/empty", "");
  box.write("from/folder/text", "some text");
  fs::create_symlink("text", box.path() / "from/folder/link");
  const StreamSource source{list_tree(box.path() / "from", {"folder"}, {}), links_and_times};
  for (const std::uint64_t step : {1U, 7U, 16U, 100'000U}) {
    const std::string to = std::to_string(step);
    StreamSink sink{box.path() / to};
    for (Bytes offset; offset < source.size(); offset += Bytes{step}) {
      sink.append(source.read(offset, Bytes{step}));
    }
    sink.finish();
    EXPECT_TRUE(box.has(to + "/folder/empty"));
    EXPECT_EQ(box.read(to + "/folder/text"), "some text");
    EXPECT_EQ(fs::read_symlink(box.path() / to / "folder/link"), "text");
    EXPECT_EQ(fs::last_write_time(box.path() / to / "folder"),
              fs::last_write_time(box.path() / "from/folder"));
  }
}

TEST(FileStream, RefusesAPathThatLeavesItsFolder) {
  const Sandbox box;
  for (const std::string& path :
       std::vector<std::string>{"../out", "a/../../out", box.path() / "out"}) {
    StreamSink sink{box.path() / "root"};
    const RecordHeader header{RecordHeader::Kind::file, 0600,
                              static_cast<std::uint32_t>(path.size())};
    EXPECT_THROW(sink.append(header.bytes() + path), std::runtime_error) << path;
  }
  EXPECT_FALSE(box.has("out"));
}

TEST(FileStream, WritesThroughNoLinkThatItHasMade) {
  const Sandbox box;
  box.write("outside/kept", "");
  const auto record = [](RecordHeader::Kind kind, const std::string& label) {
    return RecordHeader{kind, 0700, static_cast<std::uint32_t>(label.size())}.bytes() + label;
  };
  const auto link = [&](const std::string& name) {
    return record(RecordHeader::Kind::link, name + '\0' + "../outside");
  };
  for (const std::string& next :
       {record(RecordHeader::Kind::file, "door/new"),
        record(RecordHeader::Kind::folder, "door/new"), link("door/new")}) {
    StreamSink sink{box.path() / "root"};
    sink.append(link("door"));
    EXPECT_THROW(sink.append(next), std::runtime_error);
  }
  EXPECT_EQ(names_in(box.path() / "outside"), std::vector<std::string>{"kept"});
}

TEST(Hardware, CountsCoresNotThreadsWithinAffinityAndQuota) {
  const Sandbox box;
  for (unsigned cpu = 0; cpu < 8; ++cpu) {
    box.write("sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/thread_siblings_list",
              std::to_string(cpu % 4) + "," + std::to_string(cpu % 4 + 4));
  }
  const Hardware hardware{box.path()};
  EXPECT_EQ(hardware.cores({0, 1, 2, 3, 4, 5, 6, 7}), 4);
  EXPECT_EQ(hardware.cores({0, 1, 4}), 2);
  box.write("proc/self/cgroup", "0::/slice/unit\n");
  box.write("sys/fs/cgroup/slice/unit/cpu.max", "max 100000\n");
  box.write("sys/fs/cgroup/slice/cpu.max", "250000 100000\n");
  EXPECT_EQ(hardware.cores({0, 1, 2, 3, 4, 5, 6, 7}), 3);
}

TEST(Cgroups, LeavesAloneAV2GroupThatOthersLiveIn) {
  const Sandbox box;
  box.write("proc/self/cgroup", "0::/session\n");
  box.write("sys/fs/cgroup/session/cgroup.controllers", "cpu memory\n");
  box.write("sys/fs/cgroup/session/cgroup.procs",
            "999999999\n" + std::to_string(::getpid()) + "\n");
  EXPECT_EQ(Cgroups::create(Hardware{box.path()}, 2), nullptr);
  EXPECT_FALSE(box.has("sys/fs/cgroup/session/agent"));
}

}  // namespace
}  // namespace gridq::live
