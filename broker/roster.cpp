#include "broker/roster.hpp"

#include <algorithm>
#include <bit>

namespace gridq {
namespace {

/// Bounds a resource's queue under policies that never hold a job.
bool is_full(const ResourceView& resource, ClassId job_class) {
  return resource.threads[index_of(job_class)] >= std::max(512U, 64 * resource.capacity.cores);
}

bool lies_under(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) {
    folder.remove_suffix(1);
  }
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace

bool has_tag(const ResourceView& resource, std::string_view tag) {
  return tag.starts_with('@') ? tag.substr(1) == resource.name || tag.substr(1) == resource.family()
                              : std::ranges::count(resource.capacity.tags, tag) > 0;
}

bool satisfies(const ResourceView& resource, const Requirements& requirements) {
  const Capacity& capacity = resource.capacity;
  const auto has = [&](const std::string& tag) { return has_tag(resource, tag); };
  const auto holds_folder = [&](const std::string& shared) {
    return lies_under(requirements.folder, shared);
  };
  const bool sees_folder = requirements.folder.empty() ||
                           requirements.machine == capacity.machine ||
                           std::ranges::any_of(capacity.shared, holds_folder);
  return requirements.needs.fit(capacity) && sees_folder &&
         requirements.command_version <= capacity.command_version &&
         std::ranges::all_of(requirements.tags, has);
}

double slots_at(const Capacity& capacity, const Needs& needs) {
  std::uint64_t slots = capacity.cores / std::max(needs.cpus, 1U);
  if (needs.gpus > 0) {
    slots = std::min<std::uint64_t>(slots, needs.gpus == 1
                                               ? capacity.gpus * (parts_per_gpu / needs.gpu_parts())
                                               : capacity.gpus / needs.gpus);
  }
  if (needs.memory > Bytes{}) {
    slots = std::min(slots, capacity.memory.value() / needs.memory.value());
  }
  return static_cast<double>(slots);
}

ResourceState& Roster::named(const std::string& name) {
  ResourceState*& resource = by_id_[agent_id(name)];
  if (resource == nullptr) {
    resource = &resources_.emplace_back();
    resource->index = resources_.size() - 1;
    resource->name = name;
    resource->id = agent_id(name);
    resource->threads.resize(classes_);
  }
  return *resource;
}

ResourceState* Roster::find(AgentId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

std::vector<const ResourceView*> Roster::candidates(const Requirements& requirements,
                                                    ClassId job_class,
                                                    const std::vector<AgentId>& avoid) const {
  if (!requirements.resource.empty()) {
    const auto named = by_id_.find(agent_id(requirements.resource));
    return named != by_id_.end() && named->second->usable()
               ? std::vector<const ResourceView*>{named->second}
               : std::vector<const ResourceView*>{};
  }
  std::vector<const ResourceView*> resources;
  int fewest_objections = 2;
  for (const ResourceState& resource : resources_) {
    if (!resource.usable() || !resource.has_cores_for_jobs() ||
        !satisfies(resource, requirements)) {
      continue;
    }
    const bool avoided = std::ranges::find(avoid, resource.id) != avoid.end();
    const int objections = (avoided ? 1 : 0) + (resource.aside_until ? 1 : 0);
    if (objections < fewest_objections) {
      fewest_objections = objections;
      resources.clear();
    }
    if (objections == fewest_objections) {
      resources.push_back(&resource);
    }
  }
  std::erase_if(resources,
                [&](const ResourceView* resource) { return is_full(*resource, job_class); });
  return resources;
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

void Roster::set_capacity(ResourceState& resource, Capacity advertised) {
  resource.advertised = advertised;
  Capacity& left = resource.capacity = std::move(advertised);
  const Needs& reserved = resource.reserved;
  // Jobs may use a core that is reserved in part. Policies divide by the cores, so one stays.
  left.cores -= std::min(reserved.millicores / 1000, std::max(left.cores, 1U) - 1);
  left.memory -= std::min(reserved.memory, left.memory);
  left.gpus -= std::min(reserved.gpus, left.gpus);
  memories_.insert(left.memory);
  has_prices_ = has_prices_ || left.price > 0;
  shared_.insert(left.shared.begin(), left.shared.end());
  has_class_slots_ = has_class_slots_ || (!left.pooled && resource.incarnation > 0);
  note_change();
}

void Roster::count_attempt(ResourceState& resource, const JobView& job, bool present, Time now) {
  if (job.needs().is_replica()) {
    const auto count = [&](auto& sum, auto part) { sum = present ? sum + part : sum - part; };
    count(resource.reserved.millicores, job.needs().millicores);
    count(resource.reserved.memory, job.needs().memory);
    count(resource.reserved.gpus, job.needs().gpus);
    set_capacity(resource, resource.advertised);
    return;
  }
  if (!present || resource.outstanding == 0) {
    resource.quiet_since = now;
  }
  const bool was_full = is_full(resource, job.terms.job_class);
  std::uint32_t& threads = resource.threads[index_of(job.terms.job_class)];
  threads = present ? threads + job.needs().cpus : threads - job.needs().cpus;
  resource.outstanding = present ? resource.outstanding + 1 : resource.outstanding - 1;
  if (is_full(resource, job.terms.job_class) != was_full) {
    note_change();
  }
}

}  // namespace gridq
