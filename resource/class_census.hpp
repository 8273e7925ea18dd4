// How many threads of each class wait or run on a resource, and whose they are. Each broker is told
// of the others' threads with every result, in the order of its own list of classes.
#pragma once

#include <map>

#include "resource/run_queue.hpp"

namespace gridq {

class ClassCensus {
 public:
  ClassCensus(const AgentSettings& settings, const RunQueue& queue)
      : settings_(settings), queue_(queue) {}

  void add(const TaskTerms& task);
  void remove(const TaskTerms& task);
  /// Forgets every task, for when the resource's classes get new ids.
  void clear();

  void note_classes_of(AgentId broker, const std::vector<JobClass>& classes);
  std::vector<ClassReport> report_for(AgentId broker);

 private:
  const AgentSettings& settings_;
  const RunQueue& queue_;
  std::map<AgentId, std::vector<ClassKey>> class_lists_;
  std::map<ClassId, std::uint32_t> threads_;
  std::map<std::pair<AgentId, ClassId>, std::uint32_t> threads_of_;
};

}  // namespace gridq
