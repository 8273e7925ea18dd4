#include "live/journal/sqlite_history.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "history/classify/classifiers.hpp"
#include "live/system/log.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

constexpr std::uint64_t records_per_history_page = 2000;
// Enough for every curve and classifier, and little enough for a quick start.
constexpr std::uint64_t recalled_of_a_name = 2000;
constexpr std::uint64_t most_recalled = 20'000;
/// A trim takes this part of the bound, so that it is seldom needed.
constexpr std::uint64_t trimmed_part = 40;
/// No name is singled out while it has less than this part of the bound.
constexpr std::uint64_t safe_part = 20;

void append_ids(Database::Rows rows, std::vector<std::uint64_t>& ids) {
  while (rows.next()) {
    ids.push_back(rows.number(0));
  }
}

std::set<std::string> distinct(const std::vector<std::string>& names) {
  return {names.begin(), names.end()};
}

void check_amounts(const HistoryRecord& record) {
  const auto is_sane = [](double amount) { return amount >= 0 && amount < 1e18; };
  const Usage& usage = record.usage;
  if (!std::ranges::all_of(std::vector{usage.wall, usage.cpu, usage.service, usage.queued}, is_sane,
                           &Duration::value) ||
      !std::ranges::all_of(record.loads, is_sane, &NodeLoad::load)) {
    throw InputError("a record has a time or a load that is negative or endless");
  }
}

}  // namespace

SqliteHistory::SqliteHistory(Store& store, std::uint64_t bound) : store_(store), bound_(bound) {
  Database::Rows row = store_.query("SELECT count(*) FROM history");
  row.next();
  records_ = row.number(0);
}

void SqliteHistory::brief(Broker& broker) const {
  std::vector<std::uint64_t> ids;
  for (auto names = store_.query("SELECT name FROM history GROUP BY name ORDER BY max(id) DESC");
       ids.size() < most_recalled && names.next();) {
    std::ranges::copy(latest_ids({names.bytes(0)}, recalled_of_a_name), std::back_inserter(ids));
  }
  std::ranges::sort(ids);
  for (const std::uint64_t id : ids) {
    broker.recall(record_at(id));
  }
  try {
    if (const std::optional<std::string> classifiers = note("classifiers")) {
      broker.placement().adopt(*classifiers);
    }
  } catch (const InputError& error) {
    log::warn("{}", error.what());
  }
  if (const std::string remark = broker.placement().remark(); !remark.empty()) {
    log::info("{}", remark);
  }
}

void SqliteHistory::add(HistoryRecord record) {
  record.submitted = wall_clock() - record.response.value();
  insert(record);
}

void SqliteHistory::add_cut_short(const HistoryRecord& record) {
  HistoryRecord dated = record;
  dated.submitted = wall_clock() - record.response.value();
  store_.write("INSERT INTO cut_short (record) VALUES (?)", Blob{encode(dated)});
  store_.write("DELETE FROM cut_short WHERE id <= (SELECT max(id) FROM cut_short) - ?", bound_);
}

HistoryPage SqliteHistory::cut_short_after(std::uint64_t after) const {
  HistoryPage page{.last = after};
  for (auto rows = store_.query("SELECT id, record FROM cut_short WHERE id > ? ORDER BY id LIMIT ?",
                                after, records_per_history_page);
       rows.next();) {
    page.last = rows.number(0);
    page.records.push_back(rows.decoded<HistoryRecord>(1));
  }
  page.more = page.records.size() == records_per_history_page;
  return page;
}

void SqliteHistory::insert(const HistoryRecord& record) {
  if (records_ >= bound_) {
    trim();
  }
  store_.write("INSERT INTO history (name, record) VALUES (?, ?)", record.name,
               Blob{encode(record)});
  ++records_;
}

void SqliteHistory::trim() {
  // More than the bound are there after it has been lowered.
  const std::uint64_t excess = records_ - bound_ + bound_ / trimmed_part + 1;
  const auto [name, count] = [&] {
    auto row =
        store_.query("SELECT name, count(*) FROM history GROUP BY name ORDER BY 2 DESC LIMIT 1");
    row.next();
    return std::pair{row.bytes(0), row.number(1)};
  }();
  if (count >= bound_ / safe_part + excess) {
    store_.write(
        "DELETE FROM history WHERE id IN (SELECT id FROM history WHERE name = ? ORDER BY id LIMIT "
        "?)",
        name, excess);
  } else {
    store_.write("DELETE FROM history WHERE id IN (SELECT id FROM history ORDER BY id LIMIT ?)",
                 excess);
  }
  records_ -= excess;
}

std::vector<std::uint64_t> SqliteHistory::latest_ids(const std::vector<std::string>& names,
                                                     std::uint64_t count) const {
  std::vector<std::uint64_t> ids;
  if (names.empty()) {
    append_ids(store_.query("SELECT id FROM history ORDER BY id DESC LIMIT ?", count), ids);
  }
  for (const std::string& name : distinct(names)) {
    append_ids(
        store_.query("SELECT id FROM history WHERE name = ? ORDER BY id DESC LIMIT ?", name, count),
        ids);
  }
  std::ranges::sort(ids, std::greater{});
  ids.resize(std::min(ids.size(), count));
  return ids;
}

std::vector<std::uint64_t> SqliteHistory::ids_after(const std::vector<std::string>& names,
                                                    std::uint64_t after,
                                                    std::uint64_t count) const {
  std::vector<std::uint64_t> ids;
  if (names.empty()) {
    append_ids(
        store_.query("SELECT id FROM history WHERE id > ? ORDER BY id LIMIT ?", after, count), ids);
  }
  for (const std::string& name : distinct(names)) {
    append_ids(store_.query("SELECT id FROM history WHERE name = ? AND id > ? ORDER BY id LIMIT ?",
                            name, after, count),
               ids);
  }
  std::ranges::sort(ids);
  ids.resize(std::min(ids.size(), count));
  return ids;
}

HistoryRecord SqliteHistory::record_at(std::uint64_t id) const {
  Database::Rows row = store_.query("SELECT record FROM history WHERE id = ?", id);
  row.next();
  return row.decoded<HistoryRecord>(0);
}

HistoryPage SqliteHistory::page(const QueryHistory& query) const {
  if (query.cut_short) {
    return cut_short_after(query.after);
  }
  HistoryPage page{.last = query.after};
  if (query.after == 0 && query.latest > 0) {
    const std::vector<std::uint64_t> ids = latest_ids(query.names, std::min(query.latest, bound_));
    page.last = ids.empty() ? 0 : ids.back() - 1;
  }
  for (const std::uint64_t id : ids_after(query.names, page.last, records_per_history_page)) {
    page.records.push_back(record_at(id));
    page.last = id;
  }
  page.more = page.records.size() == records_per_history_page;
  return page;
}

std::optional<std::string> SqliteHistory::note(const std::string& subject) const {
  Database::Rows row = store_.query("SELECT text FROM history_notes WHERE subject = ?", subject);
  return row.next() ? std::optional{row.bytes(0)} : std::nullopt;
}

void SqliteHistory::set_note(const std::string& subject, const std::string& text) {
  store_.write("REPLACE INTO history_notes VALUES (?, ?)", subject, Blob{text});
}

void SqliteHistory::import_records(const Import& import, Broker& broker) {
  if (note("last import") == import.token) {
    return;
  }
  std::ranges::for_each(import.records, check_amounts);
  set_note("last import", import.token);
  for (const HistoryRecord& record : import.records) {
    insert(record);
    broker.recall(record);
  }
}

void SqliteHistory::set_classifiers(const SetClassifiers& request, Broker& broker) {
  // They are checked and kept whatever the policy, which the next start may change.
  classify::Classifiers::load(request.classifiers);
  set_note("classifiers", request.classifiers);
  broker.placement().adopt(request.classifiers);
}

}  // namespace gridq::live
