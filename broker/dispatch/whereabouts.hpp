// Which resources have which large files, by path, as far as this broker has seen them go or come.
// It only steers placement. What is sent is decided by content, between broker and resource.
#pragma once

#include <list>
#include <map>
#include <unordered_map>

#include "broker/placement/placement.hpp"
#include "broker/ports.hpp"

namespace gridq {

class Whereabouts {
 public:
  bool empty() const { return paths_.empty(); }
  /// As a resource's cache does, it forgets the files that were used longest ago.
  void add(const ResourceView& resource, KeyedFile file);
  /// For what the resource lacks of the job's next input. Nothing if none is known to have any.
  std::optional<Duration> time_to_send(const JobView& job, const ResourceView& resource) const;

 private:
  /// A file, or a folder with all that is in it.
  struct Path {
    std::unordered_map<AgentId, Bytes> sizes;
    Bytes largest;
  };

  struct Shelf {
    /// The latest last.
    std::list<KeyedFile> files;
    std::unordered_map<std::uint64_t, std::list<KeyedFile>::iterator> by_key;
    Bytes size;
  };

  void forget(AgentId resource, Shelf& shelf, std::list<KeyedFile>::iterator file);

  std::unordered_map<std::uint64_t, Path> paths_;
  std::unordered_map<AgentId, Shelf> shelves_;
};

}  // namespace gridq
