#include "broker/roster.hpp"

#include <algorithm>
#include <bit>

namespace gridq {
namespace {

/// Bounds a resource's queue under policies that never hold a job.
bool is_full(const Site& site, ClassId job_class) {
  return site.threads[index_of(job_class)] >= std::max(512U, 64 * site.capacity.cores);
}

bool lies_under(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) {
    folder.remove_suffix(1);
  }
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace

bool has_tag(const Site& site, std::string_view tag) {
  return tag.starts_with('@') ? tag.substr(1) == site.name
                              : std::ranges::count(site.capacity.tags, tag) > 0;
}

bool satisfies(const Site& site, const Requirements& requirements) {
  const Capacity& capacity = site.capacity;
  const auto has = [&](const std::string& tag) { return has_tag(site, tag); };
  const auto holds_folder = [&](const std::string& shared) {
    return lies_under(requirements.folder, shared);
  };
  const bool sees_folder = requirements.folder.empty() ||
                           requirements.machine == capacity.machine ||
                           std::ranges::any_of(capacity.shared, holds_folder);
  return requirements.needs.fit(capacity) && sees_folder &&
         std::ranges::all_of(requirements.tags, has);
}

Member& Roster::named(const std::string& name) {
  Member*& member = by_id_[agent_id(name)];
  if (member == nullptr) {
    member = &members_.emplace_back();
    member->index = members_.size() - 1;
    member->name = name;
    member->id = agent_id(name);
    member->threads.resize(classes_);
  }
  return *member;
}

Member* Roster::find(AgentId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

std::vector<const Site*> Roster::candidates(const Requirements& requirements, ClassId job_class,
                                            const std::vector<AgentId>& avoid) const {
  if (!requirements.resource.empty()) {
    const auto named = by_id_.find(agent_id(requirements.resource));
    return named != by_id_.end() && named->second->usable()
               ? std::vector<const Site*>{named->second}
               : std::vector<const Site*>{};
  }
  std::vector<const Site*> sites;
  int fewest_objections = 2;
  for (const Member& member : members_) {
    if (!member.usable() || !member.has_cores_for_jobs() || !satisfies(member, requirements)) {
      continue;
    }
    const bool avoided = std::ranges::find(avoid, member.id) != avoid.end();
    const int objections = (avoided ? 1 : 0) + (member.aside_until ? 1 : 0);
    if (objections < fewest_objections) {
      fewest_objections = objections;
      sites.clear();
    }
    if (objections == fewest_objections) {
      sites.push_back(&member);
    }
  }
  std::erase_if(sites, [&](const Site* site) { return is_full(*site, job_class); });
  return sites;
}

Requirements Roster::rounded(Requirements requirements) const {
  if (Bytes& memory = requirements.needs.memory; memory > Bytes{}) {
    const auto enough = memories_.lower_bound(memory);
    constexpr std::uint64_t highest_power = 1ULL << 63U;
    const Bytes power{memory.value() > highest_power ? ~0ULL : std::bit_ceil(memory.value())};
    memory = enough == memories_.end() ? Bytes{~0ULL} : std::min(*enough, power);
  }
  if (!requirements.folder.empty()) {
    std::string_view longest = "?";  // No resource shares a path that is not absolute.
    for (const std::string& shared : shared_) {
      longest = lies_under(requirements.folder, shared) ? std::string_view{shared} : longest;
    }
    requirements.folder = longest;
  }
  return requirements;
}

void Roster::set_capacity(Member& member, Capacity advertised) {
  member.advertised = advertised;
  Capacity& left = member.capacity = std::move(advertised);
  const Needs& reserved = member.reserved;
  // Jobs may use a core that is reserved in part. Policies divide by the cores, so one stays.
  left.cores -= std::min(reserved.millicores / 1000, std::max(left.cores, 1U) - 1);
  left.memory -= std::min(reserved.memory, left.memory);
  left.gpus -= std::min(reserved.gpus, left.gpus);
  memories_.insert(left.memory);
  shared_.insert(left.shared.begin(), left.shared.end());
  has_class_slots_ = has_class_slots_ || (!left.pooled && member.incarnation > 0);
  note_change();
}

void Roster::count_attempt(Member& member, const JobView& job, bool present, Time now) {
  if (job.needs.is_replica()) {
    const auto count = [&](auto& sum, auto part) { sum = present ? sum + part : sum - part; };
    count(member.reserved.millicores, job.needs.millicores);
    count(member.reserved.memory, job.needs.memory);
    count(member.reserved.gpus, job.needs.gpus);
    set_capacity(member, member.advertised);
    return;
  }
  if (!present || member.outstanding == 0) {
    member.quiet_since = now;
  }
  const bool was_full = is_full(member, job.job_class);
  std::uint32_t& threads = member.threads[index_of(job.job_class)];
  threads = present ? threads + job.needs.cpus : threads - job.needs.cpus;
  member.outstanding = present ? member.outstanding + 1 : member.outstanding - 1;
  if (is_full(member, job.job_class) != was_full) {
    note_change();
  }
}

}  // namespace gridq
