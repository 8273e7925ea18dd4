// What the dashboard has seen of the queues and the outcomes in the last minutes.
#pragma once

#include <deque>
#include <map>

#include "messages/client.hpp"
#include "web/body.hpp"

namespace gridq::web {

class Trend {
 public:
  void add(const Status& status, Time now);

  Chart queues() const;
  Chart outcomes() const;

 private:
  struct Sample {
    Time time;
    std::map<std::string, Counts> classes;
  };

  double seconds_ago(const Sample& sample) const {
    return (sample.time - samples_.back().time).value();
  }

  std::deque<Sample> samples_;
  /// In the config's order, which gives a class one colour in all charts.
  std::vector<std::string> class_names_;
};

}  // namespace gridq::web
