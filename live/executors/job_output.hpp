// Collects a running job's stdout and stderr for its file stream.
#pragma once

#include <array>

#include "live/files/stream_sink.hpp"
#include "live/system/loop.hpp"

namespace gridq::live {

class JobOutput {
 public:
  /// What comes beyond `limit` is dropped, and a mark says so.
  JobOutput(StreamSink::LogWriter write_log, Bytes limit);

  /// What an agent that takes over the job needs: the pipes' reading ends, and what came of them.
  struct Handed {
    std::array<int, 2> readers{};
    Bytes seen;
  };
  /// It reads from copies of the descriptors.
  JobOutput(StreamSink::LogWriter write_log, Bytes limit, const Handed& handed);
  Handed handed() const {
    return {{channels_[0].pipe.reader.descriptor(), channels_[1].pipe.reader.descriptor()}, seen_};
  }

  int out() const { return channels_[0].pipe.writer.descriptor(); }
  int err() const { return channels_[1].pipe.writer.descriptor(); }

  /// Once the job has the pipes' other ends.
  void start(Loop& loop, const std::function<void()>& on_growth);
  /// While it is held it reads nothing, so a job that writes has to wait.
  void set_held(bool held);
  /// A line of gridq's own, which `finish` adds to its stderr.
  void note(std::string_view text);
  /// Once the job is gone. Returns why some output was lost, if any was.
  std::string finish();
  /// The last line of its stderr, or the end of a long one.
  std::string last_words() const;

 private:
  struct Channel {
    RecordHeader::Kind kind{};
    Pipe pipe;
    Loop::Watch watch;
    bool is_held = false;
  };

  void watch(Channel& channel);
  bool read_some(Channel& channel);
  void keep(RecordHeader::Kind kind, std::string_view bytes);

  StreamSink::LogWriter write_log_;
  Loop* loop_ = nullptr;
  std::function<void()> on_growth_;
  Bytes limit_;
  Bytes seen_;
  std::string problem_;
  std::string last_errors_;
  std::string notes_;
  std::array<Channel, 2> channels_;
};

}  // namespace gridq::live
