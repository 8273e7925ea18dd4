#include "live/broker/client_files.hpp"

#include "live/files/delivery.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

std::runtime_error broken_upload() {
  return std::runtime_error{"the connection broke while the inputs were sent; submit again"};
}

}  // namespace

void ClientFiles::drop_upload() {
  if (upload_) {
    remove_tree(upload_->root());
    upload_.reset();
  }
}

void ClientFiles::take(const Upload& upload) {
  if (upload.offset == Bytes{}) {
    drop_upload();
    token_ = upload.token;
    upload_.emplace(held_ / (std::string{staging_prefix} + random_token()));
    uploaded_ = {};
  }
  if (!upload_ || upload.token != token_ || upload.offset != uploaded_) {
    throw broken_upload();
  }
  try {
    upload_->append(upload.bytes);
  } catch (const std::runtime_error&) {
    drop_upload();
    throw;
  }
  uploaded_ += Bytes{upload.bytes.size()};
}

void ClientFiles::store(const std::string& token) {
  if (!upload_ || token != token_) {
    throw broken_upload();
  }
  upload_->finish();
  upload_->sync();
  move_into_place(*upload_, held_ / token / "in", {});
  drop_upload();
}

Output ClientFiles::fetch(const Fetch& fetch, const std::string& token) {
  constexpr Bytes per_reply{500'000};
  if (fetch.offset == Bytes{}) {
    const fs::path outputs = held_ / token / "out";
    download_.reset();
    download_.emplace(fs::exists(outputs)
                          ? list_tree(outputs, {"."}, {.stream_version = fetch.stream_version})
                          : FileTree{},
                      fetch.stream_version);
  }
  if (!download_) {
    throw std::runtime_error("the connection broke while the outputs were fetched; fetch again");
  }
  std::string bytes = download_->read(fetch.offset, per_reply);
  return {.out = std::move(bytes), .more = fetch.offset + per_reply < download_->size()};
}

}  // namespace gridq::live
