// Keeps each user's recent use, and whether starts are paused, across a broker's restarts.
#pragma once

#include "broker/broker.hpp"
#include "live/journal/store.hpp"

namespace gridq::live {

class SharingState {
 public:
  /// Hands the broker what was stored.
  SharingState(Clock& clock, Store& store, Broker& broker);

  void pause_starts(bool paused);
  /// It does this by itself within a second of each commit.
  void save_use();
  void describe(Status& status) const;

 private:
  std::optional<std::string> stored(const std::string& subject) const;
  void restore_use(const std::string& text);
  void on_commit();

  Clock& clock_;
  Store& store_;
  Broker& broker_;
  std::string saved_use_ = "{}";
  Time next_save_;
  bool awaits_commit_ = false;
  Alarm save_{clock_, [this] { save_use(); }};
};

}  // namespace gridq::live
