#include "live/journal/salvage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "live/journal/schema.hpp"
#include "live/system/machine.hpp"
#include "messages/client.hpp"

namespace gridq::live {
namespace {

class Salvager {
 public:
  Salvager(const Database& damaged, Database& sound) : damaged_(damaged), sound_(sound) {}

  Salvaged run() {
    sound_.run_script("BEGIN");
    for (const std::string& table : other_tables()) {
      if (!copy_table(table)) {
        result_.short_tables.push_back(table);
      }
    }
    const std::uint64_t last = last_id();
    for (std::uint64_t id = 1; id <= last; ++id) {
      id = copy_job_from(id).value_or(last);
    }
    sound_.run_script("DELETE FROM sqlite_sequence WHERE name = 'jobs'");
    sound_.run(Statement{"INSERT INTO sqlite_sequence VALUES ('jobs', ?)", last});
    sound_.run_script("COMMIT");
    return result_;
  }

 private:
  /// A Database knows its statements by the address of their text.
  const char* lasting(std::string sql) { return texts_.insert(std::move(sql)).first->c_str(); }

  std::vector<std::string> other_tables() const {
    std::vector<std::string> tables;
    for (auto rows = sound_.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND name "
                                  "NOT IN ('jobs', 'orders', 'tasks', 'sqlite_sequence')");
         rows.next();) {
      tables.push_back(rows.bytes(0));
    }
    return tables;
  }

  void copy_row(const Database::Rows& row, const std::string& table) {
    Statement insert{""};
    insert.values = row.values();
    const std::vector<char> marks(insert.values.size(), '?');
    insert.sql = lasting(fmt::format("REPLACE INTO {} VALUES ({})", table, fmt::join(marks, ",")));
    sound_.run(insert);
  }

  /// Returns whether it got every row.
  bool copy_table(const std::string& table) {
    bool whole = true;
    try {
      Database::Rows rows = damaged_.query(lasting("SELECT * FROM " + table));
      for (bool first = true; rows.next(); first = false) {
        if (first) {
          sound_.run_script("DELETE FROM " + table);  // What a new journal starts with.
        }
        try {
          copy_row(rows, table);
        } catch (const JournalDamage&) {
          whole = false;
        }
      }
    } catch (const JournalDamage&) {
      whole = false;
    }
    return whole;
  }

  /// From wherever it can still be read, since no id may be given twice.
  std::uint64_t last_id() const {
    std::uint64_t last = 0;
    for (const char* question : {"SELECT seq FROM sqlite_sequence WHERE name = 'jobs'",
                                 "SELECT max(id) FROM jobs", "SELECT max(job) FROM orders"}) {
      try {
        Database::Rows row = damaged_.query(question);
        last = std::max(last, row.next() ? row.number(0) : 0);
      } catch (const JournalDamage&) {
        continue;
      }
    }
    return last;
  }

  /// Returns the id of the first job from `id` on, kept or lost, if there is one.
  std::optional<std::uint64_t> copy_job_from(std::uint64_t id) {
    sound_.run_script("SAVEPOINT job");
    bool found = true;
    try {
      Database::Rows job =
          damaged_.query("SELECT id, closed, info FROM jobs WHERE id >= ? ORDER BY id LIMIT 1", id);
      found = job.next();
      if (found) {
        id = job.number(0);
        copy_job(id, job.real(1) > 0 ? std::vector<JobId>{} : job.decoded<JobInfo>(2).terms.after);
      }
    } catch (const JournalDamage&) {
      sound_.run_script("ROLLBACK TO job");
      result_.lost.push_back(JobId{id});
    }
    sound_.run_script("RELEASE job");
    return found ? std::optional{id} : std::nullopt;
  }

  void copy_job(std::uint64_t id, const std::vector<JobId>& waits_for) {
    const auto is_lost = [&](JobId other) {
      return std::ranges::binary_search(result_.lost, other);
    };
    if (std::ranges::any_of(waits_for, is_lost) || copy_rows("jobs", "id", id) != 1 ||
        copy_rows("orders", "job", id) != 1) {
      throw JournalDamage("part of the job is missing");
    }
    copy_rows("tasks", "job", id);
    ++result_.kept;
  }

  std::size_t copy_rows(const std::string& table, std::string_view key, std::uint64_t id) {
    const char* const question = lasting(fmt::format("SELECT * FROM {} WHERE {} = ?", table, key));
    std::size_t copied = 0;
    for (auto rows = damaged_.query(question, id); rows.next(); ++copied) {
      copy_row(rows, table);
    }
    return copied;
  }

  const Database& damaged_;
  Database& sound_;
  std::set<std::string> texts_;
  Salvaged result_;
};

Salvaged copy_what_is_sound(const fs::path& file, const fs::path& draft) {
  try {
    Database damaged{file};
    if (!fs::is_empty(file)) {
      damaged.run_script("PRAGMA writable_schema = ON");  // SQLite then opens a file cut short.
    }
    create_journal(draft, schema_version(damaged, file));
    Database sound{draft};
    return Salvager{damaged, sound}.run();
  } catch (const JournalDamage&) {
    throw JournalError(fmt::format(
        "{}: its first page is damaged, so nothing can be read. Restore it from a backup, or move "
        "it away to start with no jobs",
        file.string()));
  }
}

}  // namespace

Salvaged salvage_journal(const fs::path& file) {
  const std::string name = file;
  Salvaged salvaged = copy_what_is_sound(file, name + ".new");
  salvaged.original = fmt::format("{}.damaged-{:.0f}", name, wall_clock() * 1000);
  // At no moment is there no journal, which a broker would take for a new start.
  fs::create_hard_link(file, salvaged.original);
  if (fs::exists(name + "-wal")) {
    fs::rename(name + "-wal", salvaged.original.string() + "-wal");
  }
  fs::remove(name + "-shm");
  fs::rename(name + ".new", file);
  return salvaged;
}

}  // namespace gridq::live
