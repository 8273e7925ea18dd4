#include "sim/workload/job_list.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_set>
#include <utility>

#include "agents/gpu_amount.hpp"
#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/units.hpp"
#include "messages/job.hpp"
#include "sim/workload/arrival_unit.hpp"
#include "sim/workload/clock_text.hpp"
#include "sim/workload/job_columns.hpp"
#include "sim/workload/job_ties.hpp"
#include "sim/workload/sacct.hpp"

namespace gridq::sim {
namespace {

using Words = std::vector<std::string>;

class JobListReader {
 public:
  JobListReader(std::string text, const std::string& source, const Classes& classes)
      : table_(std::move(text), source, known_job_columns()),
        classes_(classes),
        columns_(find_job_columns(table_)),
        is_sacct_(heading_of("id").starts_with("jobid") && heading_of("arrival") == "submit") {
    if (!columns_.contains("work") && !columns_.contains("run_time") && !columns_.contains("end")) {
      throw InputError(table_.origin(), R"(the header needs a column "run_time" or "work")");
    }
  }

  Trace read() {
    Trace trace;
    note_unused_columns(trace);
    survey(trace);
    Duration earliest = forever;
    const bool is_tied =
        columns_.contains("array") || std::ranges::any_of(ways_of_tying, [&](const Tie& tie) {
          return columns_.contains(tie.column);
        });
    std::vector<JobTies> ties;
    while (table_.next()) {
      if (is_step()) {
        ++trace.skipped["only a step of a job"];
        continue;
      }
      const std::optional<Duration> submitted = arrival();
      const std::optional<Work> work = amount<Work>("work", "");
      const std::optional<Duration> run_time = time_run();
      earliest = std::min(earliest, submitted.value_or(forever));
      if (!submitted) {
        ++trace.skipped["no submit time"];
      } else if (!work && !run_time) {
        ++trace.skipped["no run time"];
      } else if (count("cpus") == 0U) {
        ++trace.skipped["no processors"];
      } else {
        trace.records.push_back(record(*submitted, work, run_time));
        if (is_tied) {
          ties.push_back(ties_of_row());
        }
      }
    }
    if (is_tied) {
      tie_jobs(trace, ties);
    }
    // Nobody means a first job that arrives after 30 years: these are dates.
    constexpr Duration first_date{946'684'800};
    trace.finish(dated_ || earliest >= first_date ? earliest : Duration{}, table_.origin().source);
    return trace;
  }

 private:
  JobTies ties_of_row() const {
    JobTies ties{table_.origin(), std::string{text("array")}};
    for (const Tie& tie : ways_of_tying) {
      for (std::string& name : words(tie.column)) {
        ties.after.emplace_back(&tie, std::move(name));
      }
    }
    return ties;
  }

  void read_gpus(Needs& needs) const {
    const auto amount = lacks_number("gpus")
                            ? std::nullopt
                            : parse_number<double>(table_.decimal(columns_.at("gpus").place));
    if (!amount || !set_gpus(needs, *amount)) {
      needs.gpus = count("gpus").value_or(0);
    }
  }

  std::string heading_of(std::string_view name) const {
    const auto column = columns_.find(name);
    return column == columns_.end() ? "" : fold_heading(table_.headings()[column->second.place]);
  }

  void note_unused_columns(Trace& trace) const {
    if (const Words unused = unused_headings(table_, columns_); !unused.empty()) {
      trace.notes.push_back(fmt::format(R"(ignored the column{} "{}")",
                                        unused.size() > 1 ? "s" : "",
                                        fmt::join(unused, R"(", ")")));
    }
  }

  /// Finds out what only all the rows together can tell.
  void survey(Trace& trace) {
    const JobColumn& arrivals = columns_.at("arrival");
    std::vector<double> numbers;
    while (table_.next()) {
      if (is_sacct_) {
        ids_.insert(text("id"));
      }
      const auto number = parse_number<double>(table_.decimal(arrivals.place));
      if (arrivals.unit.empty() && number >= 0.0) {
        numbers.push_back(*number);
      }
    }
    table_.rewind();
    ArrivalUnit unit = unit_of_arrivals(numbers);
    bare_time_ = Duration{unit.seconds};
    if (!unit.note.empty()) {
      trace.notes.push_back(std::move(unit.note));
    }
  }

  bool is_step() const {
    const std::optional<std::string_view> job = job_of_step(text("id"));
    return job && ids_.contains(*job);
  }

  std::optional<Duration> time_run() const {
    std::optional<Duration> time = duration("run_time");
    if (const auto start = moment("start"), end = moment("end"); start && end) {
      if (*end < *start) {
        throw table_.error(columns_.at("end").place, "the job ends before it starts");
      }
      time = *end - *start;
    }
    // sacct gives a job that has not started a run time of 0.
    return is_sacct_ && time == Duration{} ? std::nullopt : time;
  }

  /// A date, or a time from the start.
  std::optional<Duration> moment(std::string_view name) const {
    if (lacks_number(name)) {
      return std::nullopt;
    }
    if (const std::optional<Duration> date = parse_date(text(name))) {
      return date;
    }
    const std::size_t place = columns_.find(name)->second.place;
    if (const auto number = parse_number<double>(table_.decimal(place));
        bare_time_ != Duration{1} && number >= 0.0) {
      // Without the noise of a day's decimals.
      return Duration{std::round(*number * bare_time_.value() * 1e4) / 1e4};
    }
    return duration(name);
  }

  Trace::Record record(Duration submitted, std::optional<Work> work,
                       std::optional<Duration> run_time) const {
    Trace::Record record{
        .id = std::string{text("id")},
        .name = std::string{text("name")},
        .submitted = submitted,
        .requested_time = duration("requested_time"),
        .needs = {count("cpus").value_or(1), amount<Bytes>("memory", "").value_or(Bytes{})},
        .deadline = duration("deadline"),
        .input = amount<Bytes>("input", "B"),
        .output = amount<Bytes>("output", "B"),
        .user = std::string{text("user")},
        .require = words("require"),
        .no_pause = is_yes("no_pause"),
        .priority = priority(),
        .max_running = count("max_running"),
        .tasks = count("tasks").value_or(0)};
    read_gpus(record.needs);
    record.restartable = is_yes("restartable");
    record.budget = budget();
    record.peak_memory = amount<Bytes>("peak_memory", "").value_or(Bytes{});
    if (record.tasks > most_tasks) {
      throw table_.error(columns_.at("tasks").place,
                         fmt::format("an array can have {} tasks", most_tasks));
    }
    if (work) {
      record.length = *work;
    } else {
      record.length = *run_time;
    }
    if (record.requested_time == forever || record.requested_time == Duration{}) {
      record.requested_time.reset();
    }
    if (run_time == forever) {
      throw table_.error(columns_.at("run_time").place, "a job must end; give its run time");
    }
    if (!text("class").empty()) {
      record.job_class = blaming("class", [&] { return classes_.named(text("class")); });
    }
    return record;
  }

  std::string_view text(std::string_view name) const {
    const auto column = columns_.find(name);
    return column == columns_.end() ? std::string_view{} : table_.cell(column->second.place);
  }

  /// Between blanks, commas or semicolons.
  Words words(std::string_view name) const {
    std::string list{absent(name) ? "" : text(name)};
    std::ranges::replace_if(
        list, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    Words words;
    for (const std::string_view word : split(list, ' ')) {
      if (!word.empty()) {
        // A spreadsheet would take @NAME for a formula, so it may be guarded.
        words.emplace_back(word.substr(word.starts_with("'@") ? 1 : 0));
      }
    }
    return words;
  }

  /// Here -1 is a number like any other. Slurm's priorities fill 32 bits without a sign.
  std::optional<std::int32_t> priority() const {
    if (lacks_number("priority") && !parse_number<double>(text("priority"))) {
      return std::nullopt;
    }
    const std::size_t place = columns_.at("priority").place;
    const std::optional<double> number = parse_number<double>(table_.decimal(place));
    if (!number || *number != std::trunc(*number)) {
      throw table_.error(place, fmt::format(R"("{}" is no whole number, like 10 or -1)",
                                            printable(text("priority"))));
    }
    return static_cast<std::int32_t>(std::clamp<double>(*number, -most_priority, most_priority));
  }

  std::optional<double> budget() const {
    if (lacks_number("budget")) {
      return std::nullopt;
    }
    const std::size_t place = columns_.at("budget").place;
    const double number = parse_number<double>(table_.decimal(place)).value_or(-1);
    if (const bool is_sane = number >= 0 && number <= most_money; !is_sane) {
      throw table_.error(place, fmt::format(R"("{}" is no amount of money, like 12.50)",
                                            printable(text("budget"))));
    }
    return number;
  }

  bool is_yes(std::string_view name) const {
    const std::string word = absent(name) ? "no" : fold_heading(text(name));
    const bool yes = word == "yes" || word == "true" || word == "1";
    if (!yes && word != "no" && word != "false" && word != "0") {
      throw table_.error(columns_.find(name)->second.place,
                         fmt::format(R"("{}" is neither yes nor no)", printable(text(name))));
    }
    return yes;
  }

  bool absent(std::string_view name) const {
    const std::string_view cell = text(name);
    return cell.empty() || cell == "-" || cell == "NA" || cell == "N/A" ||
           parse_number<double>(cell) == -1;
  }

  bool lacks_number(std::string_view name) const {
    static const Words no_number{"n/a",     "nan",     "null",           "none",
                                 "unknown", "invalid", "partition_limit"};
    return absent(name) || std::ranges::count(no_number, fold_heading(text(name))) > 0;
  }

  template <class Read>
  auto blaming(std::string_view name, Read read) const -> decltype(read()) {
    try {
      return read();
    } catch (const InputError& error) {
      throw table_.error(columns_.find(name)->second.place, error.what());
    }
  }

  template <class Q>
  std::optional<Q> amount(std::string_view name, std::string_view bare_unit) const {
    if (lacks_number(name)) {
      return std::nullopt;
    }
    const auto& [place, unit] = columns_.find(name)->second;
    std::string written = table_.decimal(place);
    if (const std::optional<double> bare = parse_number<double>(written)) {
      if (*bare == 0) {
        return Q{};
      }
      written += unit.empty() ? bare_unit : unit;
    }
    return blaming(name, [&] { return parse_quantity<Q>(written); });
  }

  std::optional<Duration> duration(std::string_view name) const {
    static const Words endless{"none", "never", "forever", "unlimited", "inf"};
    if (std::ranges::count(endless, fold_heading(text(name))) > 0) {
      return forever;
    }
    // In sacct's output a time with one colon is minutes and seconds.
    const bool lacks_hours = is_sacct_ && std::ranges::count(text(name), ':') == 1;
    const std::optional<Duration> clock =
        parse_clock((lacks_hours ? "0:" : "") + std::string{text(name)});
    return clock ? clock : amount<Duration>(name, "s");
  }

  std::optional<Duration> arrival() {
    if (lacks_number("arrival")) {
      return std::nullopt;
    }
    const std::string_view cell = text("arrival");
    const std::size_t place = columns_.at("arrival").place;
    const std::optional<Duration> date = parse_date(cell);
    if (std::exchange(any_arrival_, true) && dated_ != date.has_value()) {
      throw table_.error(
          place, fmt::format(R"("{}" is not written like the arrivals above it)", printable(cell)));
    }
    dated_ = date.has_value();
    if (!dated_ && (cell.find('/') != std::string_view::npos || std::ranges::count(cell, '.') > 1 ||
                    std::ranges::count(cell, ' ') > 1)) {
      throw table_.error(place, fmt::format(R"(write "{}" year first, like 2026-03-31 14:05:00)",
                                            printable(cell)));
    }
    const std::optional<Duration> time = dated_ ? date : moment("arrival");
    return time == forever ? std::nullopt : time;
  }

  std::optional<std::uint32_t> count(std::string_view name) const {
    if (lacks_number(name)) {
      return std::nullopt;
    }
    const std::size_t place = columns_.find(name)->second.place;
    const double number =
        (is_sacct_ ? parse_sacct_count(text(name)) : parse_number<double>(table_.decimal(place)))
            .value_or(-1);
    if (const bool whole = number >= 0 && number <= 1e9 && number == std::floor(number); !whole) {
      throw table_.error(
          place, fmt::format(R"("{}" is not a whole number from 0 to 1e9)", printable(text(name))));
    }
    return static_cast<std::uint32_t>(number);
  }

  TableReader table_;
  const Classes& classes_;
  JobColumns columns_;
  bool is_sacct_;
  /// Only of sacct's rows.
  std::unordered_set<std::string_view> ids_;
  /// What a bare number counts in an arrival, a start or an end.
  Duration bare_time_{1};
  bool any_arrival_ = false;
  bool dated_ = false;
};

}  // namespace

Trace parse_job_list(std::string text, const std::string& source, const Classes& classes) {
  return JobListReader{std::move(text), source, classes}.read();
}

}  // namespace gridq::sim
