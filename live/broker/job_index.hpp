// A few bytes in memory for each job that is kept, so that a search reads from the journal only the
// jobs that it returns. Nothing is loaded until somebody searches.
#pragma once

#include <unordered_map>

#include "live/journal/sqlite_journal.hpp"

namespace gridq::live {

class JobIndex final : public JobListener {
 public:
  struct Hits {
    /// Descending.
    std::vector<JobId> jobs;
    std::uint64_t matches = 0;
  };

  JobIndex(const Broker& broker, SqliteJournal& journal) : broker_(broker), journal_(journal) {}

  /// Loads a slice of what it lacks, so that the broker's loop is never held up for long. Returns
  /// whether it is whole.
  bool catch_up(bool with_resources);
  Hits search(const Search& search) const;
  /// The tasks without an outcome, by user.
  std::map<std::string, std::uint64_t> open_tasks() const;

  void on_offered(JobId job) override;
  void on_record(const TaskRecord& record, bool turns) override;
  void on_closed(const JobInfo& /*job*/) override {}
  void on_pruned(JobId job);

 private:
  /// Each distinct text once, under a number.
  struct Words {
    std::unordered_map<std::string, std::uint32_t> numbers;
    std::vector<const std::string*> texts;

    std::uint32_t number_of(const std::string& text);
  };

  struct Row {
    JobId id{};
    double submitted = 0;
    std::uint64_t open_tasks = 0;
    std::uint32_t name = 0;
    std::uint32_t user = 0;
    /// Those that its ended tasks give it.
    JobMarks marks = 0;
    bool is_pruned = false;
    std::vector<std::uint32_t> resources;
  };

  class Matcher;

  Row* row_of(JobId job);
  void note_resources(Row& row, const TaskRecord& record);

  const Broker& broker_;
  SqliteJournal& journal_;
  /// By id.
  std::vector<Row> rows_;
  /// So many of them, from the first, have all their resources.
  std::size_t with_resources_ = 0;
  std::size_t pruned_ = 0;
  Words names_;
  Words users_;
  Words resources_;
};

}  // namespace gridq::live
