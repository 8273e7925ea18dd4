#include "live/broker/job_index.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cstring>

namespace gridq::live {
namespace {

constexpr std::size_t records_per_index_slice = 5000;
constexpr std::uint32_t most_hits = 2000;

JobMarks marks_of(const Counts& counts) {
  const auto if_any = [](std::uint64_t count, JobMark mark) {
    return count > 0 ? bit_of(mark) : 0;
  };
  return static_cast<JobMarks>(
      if_any(counts.completed, JobMark::completed) | if_any(counts.failed, JobMark::failed) |
      if_any(counts.cancelled, JobMark::cancelled) | if_any(counts.expired, JobMark::expired) |
      if_any(counts.late, JobMark::late));
}

}  // namespace

/// Is asked about rows in descending order.
class JobIndex::Matcher {
 public:
  Matcher(const JobIndex& index, const Search& search) : broker_(index.broker_), search_(search) {
    const auto passing = [](const Words& words, const auto& test) {
      std::vector<char> passes(words.texts.size());
      std::ranges::transform(words.texts, passes.begin(),
                             [&](const std::string* text) { return test(*text); });
      return passes;
    };
    const auto has_text = [&](const std::string& text) {
      return search.text.empty() || ::strcasestr(text.c_str(), search.text.c_str()) != nullptr;
    };
    const bool is_pattern = search.name.find_first_of("*?[") != std::string::npos;
    names_ = passing(index.names_, [&](const std::string& name) {
      return search.name.empty() || name == search.name ||
             (is_pattern && ::fnmatch(search.name.c_str(), name.c_str(), 0) == 0);
    });
    users_ = passing(index.users_, [&](const std::string& user) {
      return search.user.empty() || user == search.user;
    });
    names_with_text_ = passing(index.names_, has_text);
    users_with_text_ = passing(index.users_, has_text);
    resources_ =
        passing(index.resources_, [&](const std::string& name) { return name == search.resource; });
    for (const auto& [task, attempt] : broker_.attempts().all()) {
      if (started_.empty() || started_.back().job != task.job) {
        started_.push_back({task.job});
      }
      started_.back().running += attempt.started ? 1 : 0;
      started_.back().paused += attempt.placed.state == Assignment::State::paused ? 1 : 0;
    }
    if (const Forecaster* const forecaster = broker_.forecaster()) {
      prognoses_ = forecaster->prognoses();
    }
  }

  bool passes(const Row& row) {
    return !row.is_pruned && names_[row.name] != 0 && users_[row.user] != 0 &&
           (names_with_text_[row.name] != 0 || users_with_text_[row.user] != 0) &&
           row.submitted >= search_.since &&
           (search_.until == 0 || row.submitted <= search_.until) &&
           (search_.states == 0 || (search_.states & (row.marks | open_marks(row))) != 0) &&
           (search_.resource.empty() || std::ranges::any_of(row.resources, [&](std::uint32_t one) {
              return resources_[one] != 0;
            }));
  }

 private:
  struct Started {
    JobId job{};
    std::uint64_t running = 0;
    std::uint64_t paused = 0;
  };

  unsigned open_marks(const Row& row) {
    if (row.open_tasks == 0) {
      return 0;
    }
    while (!started_.empty() && started_.back().job > row.id) {
      started_.pop_back();
    }
    while (!prognoses_.empty() && prognoses_.back().job > row.id) {
      prognoses_ = prognoses_.first(prognoses_.size() - 1);
    }
    const Started started =
        !started_.empty() && started_.back().job == row.id ? started_.back() : Started{};
    unsigned marks =
        !prognoses_.empty() && prognoses_.back().job == row.id ? prognoses_.back().marks : 0;
    marks |= row.open_tasks > started.running ? bit_of(JobMark::waiting) : 0U;
    marks |= started.running > 0 ? bit_of(JobMark::running) : 0U;
    marks |= started.paused > 0 ? bit_of(JobMark::paused) : 0U;
    constexpr unsigned by_terms = bit_of(JobMark::late) | bit_of(JobMark::held);
    if (const Job* const job =
            (search_.states & by_terms) != 0 ? broker_.open_job(row.id) : nullptr) {
      marks |= job->view.deadline < broker_.now() ? bit_of(JobMark::late) : 0U;
      marks |= job->view.terms.held.empty() ? 0U : bit_of(JobMark::held);
    }
    return marks;
  }

  const Broker& broker_;
  const Search& search_;
  std::vector<char> names_;
  std::vector<char> users_;
  std::vector<char> names_with_text_;
  std::vector<char> users_with_text_;
  std::vector<char> resources_;
  std::vector<Started> started_;
  std::span<const Prognosis> prognoses_;
};

std::uint32_t JobIndex::Words::number_of(const std::string& text) {
  const auto [entry, is_new] = numbers.try_emplace(text, static_cast<std::uint32_t>(texts.size()));
  if (is_new) {
    texts.push_back(&entry->first);
  }
  return entry->second;
}

bool JobIndex::catch_up(bool with_resources) {
  const JobId first{rows_.empty() ? 1 : static_cast<std::uint64_t>(rows_.back().id) + 1};
  const Found found = journal_.find({.first = first, .all_users = true}, {});
  for (const JobInfo& job : found.jobs) {
    rows_.push_back({job.id, job.submitted, job.counts.waiting, names_.number_of(job.terms.name),
                     users_.number_of(job.user), marks_of(job.counts)});
  }
  for (std::size_t read = 0; with_resources && with_resources_ < rows_.size(); ++read) {
    if (read >= records_per_index_slice) {
      return false;
    }
    Row& row = rows_[with_resources_++];
    journal_.each_record({row.id}, [&](const TaskRecord& record) {
      note_resources(row, record);
      ++read;
      return true;
    });
  }
  return !found.more;
}

JobIndex::Hits JobIndex::search(const Search& search) const {
  const std::uint32_t limit = search.limit == 0 ? most_hits : std::min(search.limit, most_hits);
  Matcher matcher{*this, search};
  Hits hits;
  auto row = std::make_reverse_iterator(std::ranges::upper_bound(rows_, search.last, {}, &Row::id));
  for (; row != rows_.rend() && row->id >= search.first; ++row) {
    if (matcher.passes(*row) && ++hits.matches > search.skip && hits.jobs.size() < limit) {
      hits.jobs.push_back(row->id);
    }
  }
  return hits;
}

std::map<std::string, std::uint64_t> JobIndex::open_tasks() const {
  std::vector<std::uint64_t> sums(users_.texts.size());
  for (const Row& row : rows_) {
    sums[row.user] += row.open_tasks;
  }
  std::map<std::string, std::uint64_t> by_user;
  for (std::size_t user = 0; user < sums.size(); ++user) {
    if (sums[user] > 0) {
      by_user[*users_.texts[user]] = sums[user];
    }
  }
  return by_user;
}

JobIndex::Row* JobIndex::row_of(JobId job) {
  const auto row = std::ranges::lower_bound(rows_, job, {}, &Row::id);
  return row != rows_.end() && row->id == job ? &*row : nullptr;
}

void JobIndex::note_resources(Row& row, const TaskRecord& record) {
  const auto note = [&](const std::string& resource) {
    const std::uint32_t number = resources_.number_of(resource);
    const auto place = std::ranges::lower_bound(row.resources, number);
    if (place == row.resources.end() || *place != number) {
      row.resources.insert(place, number);
    }
  };
  if (!record.resource.empty()) {
    note(record.resource);
  }
  for (const PastAttempt& attempt : record.earlier) {
    note(attempt.resource);
  }
}

void JobIndex::on_offered(JobId job) {
  rows_.erase(std::ranges::lower_bound(rows_, job, {}, &Row::id), rows_.end());
  with_resources_ = std::min(with_resources_, rows_.size());
}

void JobIndex::on_record(const TaskRecord& record, bool /*turns*/) {
  Row* const row = row_of(record.job);
  if (row == nullptr) {
    return;
  }
  note_resources(*row, record);
  if (is_final(record.state)) {
    Counts counts;
    counts.add(record.state, record.tasks.size(), record.late);
    row->marks |= marks_of(counts);
    row->open_tasks -= record.tasks.size();
  }
}

/// Once half of it is of jobs that are gone, it is dropped, for the next search to load anew.
void JobIndex::on_pruned(JobId job) {
  if (Row* const row = row_of(job)) {
    row->is_pruned = true;
    ++pruned_;
  }
  if (2 * pruned_ > rows_.size()) {
    rows_ = std::vector<Row>{};
    with_resources_ = pruned_ = 0;
    names_ = {};
    users_ = {};
    resources_ = {};
  }
}

}  // namespace gridq::live
