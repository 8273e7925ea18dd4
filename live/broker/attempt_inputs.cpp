#include "live/broker/attempt_inputs.hpp"

#include <algorithm>
#include <unordered_map>

#include "live/broker/held_inputs.hpp"
#include "live/files/input_cache.hpp"

namespace gridq::live {
namespace {

/// Bounds the size of a Dispatch.
constexpr std::size_t most_cacheable_files = 4096;

FileTree list_checkpoints(const fs::path& held, const Order& order,
                          const std::vector<std::string>& patterns, std::uint8_t stream_version) {
  if (!order.home.empty()) {
    return list_matching(order.home, {}, patterns, {true, stream_version});
  }
  FileTree tree;
  for (const std::string& pattern : patterns) {
    const fs::path delivered = held / order.token / "out";
    const fs::path root =
        paths_matching(delivered, pattern).empty() ? held / order.token / "in" : delivered;
    std::ranges::move(list_matching(root, {}, {pattern}, {false, stream_version}),
                      std::back_inserter(tree));
  }
  return tree;
}

fs::path full_path(const Order& order, const std::string& path) {
  const fs::path home = order.home.empty() ? order.remote_home : order.home;
  return (home / inside_path(path).value_or(".") / "").lexically_normal().parent_path();
}

std::uint64_t key_of_path(const fs::path& path) {
  return static_cast<std::uint64_t>(agent_id(path.native()));
}

}  // namespace

bool takes_files(const Command& command) {
  return !command.inputs.empty() || !command.checkpoints.empty() || command.has_stdin;
}

FileTree list_attempt_inputs(const fs::path& held, const TaskCommands& commands, std::uint32_t task,
                             std::uint8_t stream_version) {
  const Order& order = commands.order();
  const std::vector<std::string> inputs = commands.expanded(order.command.inputs, task);
  FileTree tree = order.home.empty() ? list_held_inputs(held, order, inputs, stream_version)
                                     : list_tree(order.home, inputs, {true, stream_version});
  std::ranges::move(
      list_checkpoints(held, order, commands.expanded(order.command.checkpoints, task),
                       stream_version),
      std::back_inserter(tree));
  if (order.command.has_stdin) {
    std::ranges::move(
        list_tree(held / order.token / "in", {std::string{stdin_name}}, {false, stream_version}),
        std::back_inserter(tree));
  }
  return tree;
}

Cacheable Cacheable::among(const StreamSource& source, Bytes cache, Digests& digests) {
  const FileTree& tree = source.tree();
  // Of two entries with one name the later holds, which only the stream sees to.
  std::unordered_map<std::string_view, std::size_t> mentions;
  std::vector<std::size_t> large;
  for (std::size_t i = 0; i < tree.size(); ++i) {
    ++mentions[tree[i].name];
    if (tree[i].kind == RecordHeader::Kind::file && tree[i].stamp.size >= smallest_cached_file) {
      large.push_back(i);
    }
  }
  std::ranges::stable_sort(large, std::greater{},
                           [&](std::size_t i) { return tree[i].stamp.size; });
  Cacheable cacheable;
  for (const std::size_t i : large) {
    if (tree[i].stamp.size <= cache && mentions[tree[i].name] == 1 &&
        cacheable.entries.size() < most_cacheable_files) {
      cache -= tree[i].stamp.size;
      cacheable.entries.push_back(i);
    }
  }
  std::ranges::sort(cacheable.entries);
  for (const std::size_t i : cacheable.entries) {
    const TreeEntry& file = tree[i];
    std::string digest = digests.of(file);
    cacheable.files.push_back({file.name, std::move(digest), file.stamp.size, source.size_of(i),
                               file.mode, file.stamp.modified[0], file.stamp.modified[1]});
  }
  return cacheable;
}

std::vector<std::size_t> Cacheable::entries_not_in(const Wanted& wanted) const {
  const std::set<std::size_t> positions{wanted.files.begin(), wanted.files.end()};
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!positions.contains(i)) {
      others.push_back(entries[i]);
    }
  }
  return others;
}

std::uint64_t path_key(const Order& order, const std::string& path) {
  return key_of_path(full_path(order, path));
}

KeyedFile keyed_file(const Order& order, const std::string& path, Bytes size) {
  fs::path place = full_path(order, path);
  KeyedFile file{{key_of_path(place)}, size};
  const fs::path home = full_path(order, ".");
  while (place != home && place.has_relative_path()) {
    place = place.parent_path();
    file.keys.push_back(key_of_path(place));
  }
  return file;
}

}  // namespace gridq::live
