#include "tests/faults/storm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "tests/faults/audit.hpp"
#include "tests/faults/meddler.hpp"

namespace gridq::testing {
namespace {

enum class Weather : std::uint8_t {
  /// Only brokers and routers crash, for less than the lease. No task may run twice.
  mild,
  /// Also resources, links and the disk, for any time, and old journals are restored.
  rough,
  /// Also frames are lost, doubled, overtaken and damaged on links that stay up.
  wild,
};

/// Starts whatever fits, so a wide job waits for as long as narrow ones keep coming.
class FirstFit final : public Placement {
  Decision place(const Applicant& task, Candidates candidates, Time /*now*/) override {
    const auto idle = std::ranges::find_if(
        candidates, [&](const ResourceView* resource) { return task.room_at(*resource).starts(); });
    return idle == candidates.end() ? Decision{Hold{}} : Choice{.resource = *idle};
  }
  DispatchRules rules() const override { return {.binds_late = true, .first_come = true}; }
};

class Storm : public FakeGrid {
 public:
  Storm(std::uint64_t seed, StormCounts& counts, Defect defect)
      : random_(seed, "storm"),
        weather_(static_cast<Weather>(seed % 3)),
        counts_(counts),
        meddler_(*this, audit_, counts, seed) {
    choose_settings(seed);
    settings.people = meddler_.draw_people();
    if (defect == Defect::keeps_no_room) {
      settings.policy.placement = "first-fit";
      policies.placements.entries.push_back(
          {"first-fit", [](const PlacementContext&) { return std::make_unique<FirstFit>(); }});
    }
    // The simulator runs without probes, which is sound while every loss shows as a failed link.
    probe_busy =
        defect != Defect::never_renews && (weather_ == Weather::wild || random_.chance(0.7));
    build_grid(defect == Defect::overstates_memory ? 2 : 1);
    store().acknowledges_early = defect == Defect::acknowledges_before_storing;
    store().forgets_outcomes = defect == Defect::forgets_outcomes;
    store().repeats_openings = defect == Defect::repeats_attempt_ids;
    store().forgets_revisions = defect == Defect::forgets_holds;
    store().on_outcome = [this](const TaskRecord& record) { audit_.on_outcome(record); };
  }

  void rage() {
    spoiling_ = weather_ == Weather::wild ? 0.25 * random_.uniform() : 0;
    for (int step = 0; step < 50; ++step) {
      if (random_.chance(0.35) && is_up("broker")) {
        random_.chance(0.1) ? cancel_some() : submit_one();
        pause(0.003);
      }
      strike();
      meddler_.meddle(accepted_);
      meddler_.reload_some(resources_);
      if (weather_ != Weather::mild && random_.chance(0.06)) {
        back_up_or_restore();
      }
      count_reservations();
      pause(random_.chance(0.5) ? 0.02 : 0.8);
    }
  }

  void clear_up() {
    spoiling_ = 0;
    for (const std::string& name : agents_) {
      restart(name);
    }
    store().set_stalled(false);
    for (const auto& [one, other] : links_) {
      // Adverts are sent once a connection. A real one that loses anything is reset.
      if (lost_adverts_.contains(&line(one, other)) || lost_adverts_.contains(&line(other, one))) {
        cut(one, other);
      }
      mend(one, other);
    }
    meddler_.release_all(accepted_);
    run_for(3000_s);
  }

  /// More pressing jobs than the first resource can take, around one that needs all of it.
  void flood() {
    const std::vector<std::string> there{"@" + first_resource_};
    JobId wide{};
    for (int step = 0; step < 240; ++step) {
      submit_audited({.name = "narrow",
                      .deadline = 20_s,
                      .requirements = {{1, Bytes{500}}, there},
                      .tasks = {{1, 1}}},
                     {.takes = Duration{4.5 + random_.uniform()}});
      if (step == 5) {
        wide = submit_audited(
            {.name = "wide", .requirements = {{2, Bytes{1000}, 1}, there}, .tasks = {{1, 1}}}, {});
      }
      run_for(2_s);
    }
    audit_.check_it_has_ended({wide, 1});
    run_for(3000_s);
  }

  void audit() {
    for (const Execution& run : executions()) {
      counts_.pauses += run.pauses.size();
    }
    for (const auto& [relay, name] : links_) {
      counts_.taken_back += resources_.contains(name) ? line(name, relay).count<Withdrawn>() : 0;
    }
    audit_.check_outcomes();
    if (weather_ == Weather::wild) {
      // An idle resource is not asked what it holds, so a lost Release shows at the next contact.
      crash("broker");
      restart("broker");
      run_for(1000_s);
    }
    audit_.check_order_of_jobs();
    audit_.check_pauses();
    audit_.check_holds();
    for (const auto& [name, capacity] : resources_) {
      audit_.check_capacity(name, capacity);
      audit_.check_nothing_is_left(name);
    }
    if (weather_ == Weather::mild) {
      audit_.check_nothing_ran_twice();
    }
  }

 private:
  template <class Items>
  typename Items::value_type any_of(const Items& items) {
    return items[random_.below(items.size())];
  }

  std::uint32_t up_to(std::size_t most) {
    return static_cast<std::uint32_t>(random_.below(most + 1));
  }
  void pause(double mean) { run_for(Duration{random_.exponential(mean)}); }

  void choose_settings(std::uint64_t seed) {
    settings.seed = seed;
    settings.policy.placement = any_of(policies.placements.names());
    settings.policy.sharing = any_of(policies.sharings.names());
    if (random_.chance(0.4)) {
      settings
          .policy = {};  // The default is what most grids run, and alone does all that there is.
    }
    settings.classes = Classes{
        {{.name = "urgent", .weight = 3, .reserve = 0.5}, {.name = "bulk", .reserve = 0.3}}};
    settings.allocation = random_.chance(0.25) ? Allocation::reservation : Allocation::provisioning;
    settings.lease = weather_ == Weather::mild ? 100_s : 4_s;
    settings.packet = Bytes{1000};
  }

  void build_grid(std::uint64_t overstatement) {
    add_broker();
    for (std::uint32_t left = up_to(3); left > 0; --left) {
      add_router(fmt::format("router{}", left));
      link_up(fmt::format("router{}", left));
      relays_.push_back(agents_.back());
    }
    for (std::uint32_t left = 1 + up_to(3); left > 0; --left) {
      const std::string name = fmt::format("resource{}", left);
      // The first can hold any job.
      Capacity capacity{.cores = resources_.empty() ? 2 : 1 + up_to(2),
                        .memory = Bytes{resources_.empty() ? 1000 : 500 * (1 + up_to(2))},
                        .gpus = resources_.empty() ? 1 : up_to(2)};
      first_resource_ = resources_.empty() ? name : first_resource_;
      resources_[name] = capacity;
      capacity.memory = Bytes{capacity.memory.value() * overstatement};
      add_resource(name, capacity);
      link_up(name);
    }
  }

  void link_up(const std::string& name) {
    agents_.push_back(name);
    for (const std::string& relay : std::set{any_of(relays_), any_of(relays_)}) {
      links_.emplace_back(relay, name);
      chain({relay, name}, Bandwidth{random_.chance(0.5) ? 2e4 : 1e6},
            Duration{0.2 * random_.uniform() * random_.uniform()});
      for (Line* const way : {&line(relay, name), &line(name, relay)}) {
        way->tamper = [this, way](Frame& frame) {
          return !random_.chance(spoiling_) || spoil(*way, frame);
        };
      }
    }
  }

  /// Returns whether the frame also arrives in its turn.
  bool spoil(Line& way, Frame& frame) {
    ++counts_.spoiled_frames;
    if (std::ranges::any_of(messages_in(frame), [](const Message& message) {
          return std::holds_alternative<Advert>(message);
        })) {
      lost_adverts_.insert(&way);
    }
    const std::uint32_t fate = up_to(3);
    if (fate == 0) {
      if (frame.payload.bytes.empty()) {
        frame.packet.pop_back();
      } else {
        ++frame.payload.bytes.back();
      }
    } else if (fate <= 2) {
      way.from->deliver(way, frame, Duration{random_.exponential(1)});
    }
    return fate <= 1;
  }

  JobTerms draw_terms() {
    JobTerms terms{.name = fmt::format("program{}", up_to(2)),
                   .job_class = static_cast<ClassId>(up_to(2)),
                   .deadline = random_.chance(0.7) ? Duration{random_.exponential(5)} : forever,
                   .expire = random_.chance(0.1) ? Duration{random_.exponential(5)} : forever,
                   .tasks = {{1, random_.chance(0.3) ? 1 + up_to(4) : 1}},
                   .retries = random_.chance(0.2) ? 1U : 0U,
                   .no_pause = random_.chance(0.15)};
    if (random_.chance(0.5)) {
      terms.requirements.needs = {1 + up_to(1), Bytes{250ULL * up_to(4)},
                                  random_.chance(0.3) ? 1U : 0U};
    }
    if (!accepted_.empty() && random_.chance(0.2)) {
      terms.after = {any_of(accepted_)};
    }
    if (!accepted_.empty() && random_.chance(0.2)) {
      const JobId before = any_of(accepted_);
      (random_.chance(0.7) ? terms.after_each : terms.after_any).push_back(before);
    }
    terms.restartable = random_.chance(0.3);
    terms.has_checkpoints = random_.chance(0.2);
    return terms;
  }

  std::string next_command() { return fmt::format("command{}", ++commands_); }

  void back_up_or_restore() {
    if (!backup_ || random_.chance(0.6)) {
      backup_ = store().backup();
      audit_.on_backup();
    }
    if (random_.chance(0.7)) {
      restore();
    }
  }

  /// Resources still hold attempts of the jobs that this undoes, as new ones take their ids.
  void restore() {
    ++counts_.restores;
    if (is_up("broker")) {
      submit_a_few();
      pause(0.5);
      crash("broker");
    }
    store().restore(*backup_);
    audit_.on_restore();
    std::erase_if(accepted_, [&](JobId job) { return !store().has(job); });
    pause(0.5);
    restart("broker");
    submit_a_few();
  }

  void submit_a_few() {
    for (std::uint32_t left = up_to(3); left > 0; --left) {
      submit_one();
    }
  }

  void submit_one() {
    const JobTerms terms = meddler_.with_user(draw_terms());
    Script script{.takes = Duration{random_.exponential(1)},
                  .input = noise(random_.chance(0.6) ? up_to(6000) : 0, random_.next()),
                  .command = next_command()};
    if (random_.chance(0.15)) {
      script.endings = {exit_code(1), exit_code(0)};
    }
    offer(terms, script, [this, terms, script](JobId job) {
      audit_.on_accepted(job, terms, script);
      accepted_.push_back(job);
      counts_.tasks += terms.tasks.front().size();
    });
  }

  JobId submit_audited(const JobTerms& terms, Script script) {
    script.command = next_command();
    const JobId job = submit(terms, script);
    audit_.on_accepted(job, terms, script);
    return job;
  }

  void count_reservations() {
    for (const JobId job : accepted_) {
      if (is_up("broker") && broker().dispatcher().kept_for(job) != nullptr) {
        counts_.reservations += reserved_.insert(job).second ? 1 : 0;
      }
    }
  }

  void cancel_some() {
    if (!accepted_.empty()) {
      const JobId job = any_of(accepted_);
      audit_.on_cancel(job);
      broker().cancel(job, random_.chance(0.5) ? all_tasks : TaskRange{2, 3});
    }
  }

  /// Mends twice as often as it breaks, so that work goes on.
  void strike() {
    const bool breaks = random_.chance(1.0 / 3);
    const double kind = weather_ == Weather::mild ? 0 : random_.uniform();
    if (kind < 0.55) {
      strike_agent(any_of(weather_ == Weather::mild ? relays_ : agents_), breaks);
    } else if (kind < 0.9) {
      strike_link(any_of(links_), breaks);
    } else if (is_up("broker")) {
      counts_.disk_failures += breaks ? 1 : 0;
      store().set_stalled(breaks);
    }
  }

  void strike_agent(const std::string& name, bool breaks) {
    if (breaks && is_up(name)) {
      ++counts_.crashes;
      if (resources_.contains(name) && random_.chance(0.3)) {
        dynamic_cast<Resource&>(agent(name)).bid_farewell();
        pause(0.1);
      }
      crash(name);
      pause(0.01);
    }
    if (!breaks || random_.chance(0.6)) {
      restart(name);
    }
  }

  void strike_link(const std::pair<std::string, std::string>& link, bool breaks) {
    if (breaks) {
      ++counts_.partitions;
      cut(link.first, link.second);
      pause(0.01);
    }
    if (!breaks || random_.chance(0.6)) {
      mend(link.first, link.second);
    }
  }

  Random random_;
  Weather weather_;
  StormCounts& counts_;
  Audit audit_{*this};
  Meddler meddler_;
  double spoiling_ = 0;
  std::vector<std::string> agents_{"broker"};
  /// The broker and the routers.
  std::vector<std::string> relays_{"broker"};
  std::map<std::string, Capacity> resources_;
  std::vector<std::pair<std::string, std::string>> links_;
  std::set<const Line*> lost_adverts_;
  std::vector<JobId> accepted_;
  std::set<JobId> reserved_;
  std::uint64_t commands_ = 0;
  std::optional<FakeStore::Backup> backup_;
  std::string first_resource_;
};

}  // namespace

std::optional<std::string> weather_storm(std::uint64_t seed, StormCounts& counts, Defect defect) {
  try {
    Storm storm{seed, counts, defect};
    storm.rage();
    storm.clear_up();
    if (seed % 4 == 0) {
      storm.flood();
    }
    storm.audit();
    return std::nullopt;
  } catch (const std::logic_error& broken) {
    return broken.what();
  }
}

}  // namespace gridq::testing
