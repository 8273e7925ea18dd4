// The files that one remote client uploads or fetches. All of it runs on a disk thread.
#pragma once

#include "live/files/stream_sink.hpp"
#include "live/files/stream_source.hpp"
#include "messages/client.hpp"

namespace gridq::live {

class ClientFiles {
 public:
  /// `held` has a folder for each token.
  explicit ClientFiles(fs::path held) : held_(std::move(held)) {}
  ClientFiles(const ClientFiles&) = delete;
  ClientFiles& operator=(const ClientFiles&) = delete;
  /// Removes an upload that was not stored.
  ~ClientFiles() { drop_upload(); }

  void take(const Upload& upload);
  /// Puts the upload, whole and durable, in its token's folder.
  void store(const std::string& token);
  /// At offset 0 it lists the outputs under the token, which is otherwise not needed.
  Output fetch(const Fetch& fetch, const std::string& token);

 private:
  void drop_upload();

  fs::path held_;
  std::string token_;
  std::optional<StreamSink> upload_;
  Bytes uploaded_;
  std::optional<StreamSource> download_;
};

}  // namespace gridq::live
