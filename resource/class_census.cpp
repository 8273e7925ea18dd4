#include "resource/class_census.hpp"

namespace gridq {
namespace {

std::uint32_t counted_threads(const TaskTerms& task) {
  return task.needs.is_replica() ? 0 : task.needs.cpus;
}

}  // namespace

void ClassCensus::add(const TaskTerms& task) {
  threads_[task.job_class] += counted_threads(task);
  threads_of_[{task.job.first, task.job_class}] += counted_threads(task);
}

void ClassCensus::remove(const TaskTerms& task) {
  threads_[task.job_class] -= counted_threads(task);
  threads_of_[{task.job.first, task.job_class}] -= counted_threads(task);
}

void ClassCensus::clear() {
  threads_.clear();
  threads_of_.clear();
}

void ClassCensus::note_classes_of(AgentId broker, const std::vector<JobClass>& classes) {
  std::vector<ClassKey>& keys = class_lists_[broker];
  keys.clear();
  for (const JobClass& job_class : classes) {
    keys.push_back(class_key(job_class.name));
  }
}

std::vector<ClassReport> ClassCensus::report_for(AgentId broker) {
  const Classes& classes = settings_.classes;
  const std::vector<ClassKey>& keys = class_lists_[broker];
  std::vector<ClassReport> reports(keys.empty() ? classes.size() : keys.size());
  for (std::size_t i = 0; i < reports.size(); ++i) {
    const ClassId id =
        classes.meant_by(keys.empty() ? ClassKey{} : keys[i], static_cast<ClassId>(i), false);
    if (keys.empty() || classes.key_of(id) == keys[i]) {
      reports[i] = {queue_.service(index_of(id)), threads_[id] - threads_of_[{broker, id}],
                    queue_.share(index_of(id))};
    }
  }
  return reports;
}

}  // namespace gridq
