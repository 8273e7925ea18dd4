#include "live/broker/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "live/broker/money_reasons.hpp"
#include "live/broker/stays.hpp"

namespace gridq::live {
namespace {

std::string first_few(const std::vector<std::string>& items) {
  constexpr std::size_t most = 5;
  const std::span shown{items.data(), std::min(items.size(), most)};
  const std::size_t rest = items.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::string misfit(const ResourceView& resource, const Requirements& requirements) {
  const Capacity& has = resource.capacity;
  const Needs& needs = requirements.needs;
  if (needs.cpus > has.cores) {
    return fmt::format("{} has {} of the {} cpus", resource.name, has.cores, needs.cpus);
  }
  if (needs.memory > has.memory) {
    return fmt::format("{} has {} of the {} of memory", resource.name, gridq::to_text(has.memory),
                       gridq::to_text(needs.memory));
  }
  if (needs.gpus > has.gpus) {
    return fmt::format("{} has {} of the {} GPUs", resource.name, has.gpus, needs.gpus);
  }
  if (requirements.command_version > has.command_version) {
    return fmt::format("{} runs a gridq that is too old for its options", resource.name);
  }
  for (const std::string& tag : requirements.tags) {
    if (!has_tag(resource, tag) && tag.starts_with('@')) {
      return fmt::format("{} is not the resource {}", resource.name, tag.substr(1));
    }
    if (!has_tag(resource, tag)) {
      return tag == container_tag
                 ? fmt::format("{} runs no containers (that takes Podman or Docker)", resource.name)
                 : fmt::format(R"({} lacks the tag "{}")", resource.name, tag);
    }
  }
  return fmt::format("{} does not have the folder {}", resource.name, requirements.folder);
}

constexpr std::string_view staging_hint = "with --input, --output or --scratch a job runs anywhere";

struct Fit {
  std::vector<const ResourceState*> fitting;
  std::vector<std::string> misfits;
  /// Those that lack only the folder.
  std::vector<std::string> elsewhere;

  bool fits_pool = false;

  Fit(const Broker& broker, const Requirements& requirements) {
    const Needs& needs = requirements.needs;
    const Requirements anywhere{
        .needs = needs, .tags = requirements.tags, .command_version = requirements.command_version};
    for (const Pool& pool : broker.pools().all()) {
      if (satisfies(pool.model, requirements)) {
        fits_pool = true;
        continue;
      }
      misfits.push_back(misfit(pool.model, requirements));
      if (satisfies(pool.model, anywhere)) {
        elsewhere.push_back(pool.model.name);
      }
    }
    for (const ResourceState& resource : broker.roster().resources()) {
      if (resource.incarnation == 0) {
        continue;
      }
      if (resource.has_cores_for_jobs() && satisfies(resource, requirements)) {
        fitting.push_back(&resource);
        continue;
      }
      const bool is_reserved = !resource.has_cores_for_jobs() ||
                               (!needs.fit(resource.capacity) && needs.fit(resource.advertised));
      misfits.push_back(is_reserved
                            ? fmt::format("services have reserved too much of {}", resource.name)
                            : misfit(resource, requirements));
      if (resource.has_cores_for_jobs() && satisfies(resource, anywhere)) {
        elsewhere.push_back(resource.name);
      }
    }
  }

  std::string nowhere() const {
    if (misfits.empty()) {
      return "no resource has joined the grid yet";
    }
    return fmt::format("it fits no resource: {}{}", first_few(misfits),
                       elsewhere.empty() ? "" : fmt::format(" ({})", staging_hint));
  }
};

std::string why_unplaced(const Broker& broker, const Job& job, const TaskRecord& record) {
  const std::uint32_t task = record.tasks.first;
  if (std::string stay = why_stayed(broker, job, task); !stay.empty()) {
    return stay;
  }
  for (const JobId id : job.view.terms.after_each) {
    if (const Job* const earlier = broker.open_job(id);
        earlier != nullptr && earlier->unended.contains(task)) {
      return fmt::format("it comes after task {}.{}, which has not ended",
                         static_cast<std::uint64_t>(id), task);
    }
  }
  if (!job.blockers.empty()) {
    return fmt::format("it comes after job {}, which has not ended",
                       static_cast<std::uint64_t>(job.blockers.front()));
  }
  Requirements requirements = job.view.terms.requirements;
  requirements.needs.memory = std::max(requirements.needs.memory, record.tries.memory);
  const Fit fit{broker, requirements};
  if (fit.fitting.empty() && !fit.fits_pool) {
    return fit.nowhere();
  }
  if (std::string money = why_unbought(broker, job); !money.empty()) {
    return money;
  }
  std::vector<std::string> busy;
  std::vector<std::string> out;
  for (const ResourceState* resource : fit.fitting) {
    if (resource->reachable && !resource->silent && !resource->drained) {
      busy.push_back(fmt::format("{} has {}", resource->name, resource->outstanding));
    } else {
      out.push_back(
          fmt::format("{} is {}", resource->name, resource->drained ? "drained" : "down"));
    }
  }
  if (busy.empty()) {
    return "no resource that it fits takes jobs now: " + first_few(out);
  }
  if (const ResourceView* const kept = broker.dispatcher().kept_for(job.view.id)) {
    return fmt::format("it is held until there is room for it, which is being kept on {}",
                       kept->name);
  }
  return fmt::format(
             "it is held until there is room for it; {} tasks of its class wait, and "
             "of those already placed {}",
             broker.dispatcher().backlog().tasks_of(job.view.terms.job_class), first_few(busy)) +
         remark_on_share(broker, job);
}

}  // namespace

std::vector<std::string> placement_warnings(const Broker& broker,
                                            const Requirements& requirements) {
  const Fit fit{broker, requirements};
  if (fit.fitting.empty() && !fit.fits_pool) {
    return {"the job waits, because " + fit.nowhere()};
  }
  if (!fit.elsewhere.empty()) {
    return {fmt::format("the folder {} rules out {}; {}", requirements.folder,
                        first_few(fit.elsewhere), staging_hint)};
  }
  return {};
}

Explanation explain(const TaskRecord& record, const Broker& broker, const JobFiles& files) {
  Explanation explanation{.record = record};
  const Job* const job = broker.open_job(record.job);
  if (job == nullptr || is_final(record.state)) {
    return explanation;
  }
  const auto attempt = broker.attempts().all().find({record.job, record.tasks.first});
  if (attempt == broker.attempts().all().end()) {
    explanation.reason =
        (record.ending.kind == Ending::Kind::launch_failed ? "after a pause for a failed launch, "
                                                           : "") +
        why_unplaced(broker, *job, record);
  } else if (const ResourceState& resource = *attempt->second.resource; !resource.reachable) {
    explanation.reason =
        fmt::format("{} cannot be reached; if that lasts {}, the task runs elsewhere",
                    resource.name, gridq::to_text(broker.settings().lease));
  } else if (const std::string& trouble = files.trouble(attempt->second.ticket());
             !trouble.empty()) {
    explanation.reason = fmt::format(
        "{} holds its output until the broker's disk has space for it and can be written ({})",
        resource.name, trouble);
  } else if (attempt->second.placed.stopping) {
    explanation.reason = "it has been told to end, and is to hand in its checkpoints";
  } else if (record.paused) {
    const Job* const overtaker = broker.open_job(record.paused_for);
    explanation.reason = overtaker == nullptr
                             ? "paused for a more pressing job, until cores are free"
                             : fmt::format("paused for job {} ({}), which is more pressing",
                                           static_cast<std::uint64_t>(record.paused_for),
                                           overtaker->view.terms.name);
  } else if (attempt->second.placed.loans > 0) {
    explanation.reason = "it waits for another job, and has lent that its cores";
  } else if (!attempt->second.started && !resource.disk_trouble.empty()) {
    explanation.reason =
        fmt::format("{} has it, and waits for its disk ({})", resource.name, resource.disk_trouble);
  } else if (!attempt->second.started && !attempt->second.pending_for.empty()) {
    explanation.reason =
        fmt::format("{} has it, and {}", resource.name, attempt->second.pending_for);
  } else if (!attempt->second.started) {
    explanation.reason = fmt::format(
        "{} has it, and starts it once its input has come and its cores, "
        "memory and GPUs are free",
        resource.name);
  }
  return explanation;
}

}  // namespace gridq::live
