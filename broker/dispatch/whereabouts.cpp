#include "broker/dispatch/whereabouts.hpp"

namespace gridq {
namespace {

constexpr std::size_t most_files_per_resource = 4096;
/// However fast the link, a file is read, checked and written no quicker than this many bytes a
/// second.
constexpr double fastest_staging = 200e6;

}  // namespace

void Whereabouts::add(const ResourceView& resource, KeyedFile file) {
  if (file.size > resource.capacity.cache) {
    return;
  }
  Shelf& shelf = shelves_[resource.id];
  if (const auto known = shelf.by_key.find(file.keys.front()); known != shelf.by_key.end()) {
    forget(resource.id, shelf, known->second);
  }
  for (const std::uint64_t key : file.keys) {
    Path& path = paths_[key];
    path.largest = std::max(path.largest, path.sizes[resource.id] += file.size);
  }
  shelf.size += file.size;
  const auto added = shelf.files.insert(shelf.files.end(), std::move(file));
  shelf.by_key[added->keys.front()] = added;
  while (shelf.size > resource.capacity.cache || shelf.files.size() > most_files_per_resource) {
    forget(resource.id, shelf, shelf.files.begin());
  }
}

void Whereabouts::forget(AgentId resource, Shelf& shelf, std::list<KeyedFile>::iterator file) {
  for (const std::uint64_t key : file->keys) {
    auto& sizes = paths_.at(key).sizes;
    sizes.at(resource) -= file->size;
    if (sizes.at(resource) == Bytes{}) {
      sizes.erase(resource);
    }
    if (sizes.empty()) {
      paths_.erase(key);
    }
  }
  shelf.size -= file->size;
  shelf.by_key.erase(file->keys.front());
  shelf.files.erase(file);
}

std::optional<Duration> Whereabouts::time_to_send(const JobView& job,
                                                  const ResourceView& resource) const {
  Bytes known;
  Bytes there;
  for (const std::uint64_t key : job.input_keys) {
    if (const auto path = paths_.find(key); path != paths_.end()) {
      known += path->second.largest;
      const auto size = path->second.sizes.find(resource.id);
      there += size == path->second.sizes.end() ? Bytes{} : size->second;
    }
  }
  if (known == Bytes{}) {
    return std::nullopt;
  }
  const Bytes lacking = std::max(known, job.terms.input_size) - there;
  return std::max(lacking / resource.rate, Duration{lacking.real() / fastest_staging});
}

}  // namespace gridq
