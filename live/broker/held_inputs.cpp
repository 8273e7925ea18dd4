#include "live/broker/held_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "broker/dependencies.hpp"

namespace gridq::live {
namespace {

/// An order that version 0.1 stored does not say, and is taken to be from the same folder.
fs::path home_of(const HeldOutputs& earlier, const Order& order) {
  return earlier.remote_home.empty() ? order.remote_home : earlier.remote_home;
}

/// The folder or file under which all that the pattern stands for lies.
fs::path fixed_part(const fs::path& home, const std::string& pattern) {
  const std::size_t brace = pattern.find_first_of("{*?[");
  const std::string fixed =
      brace == std::string::npos ? pattern : pattern.substr(0, pattern.rfind('/', brace) + 1);
  return (home / inside_path(fixed).value_or("") / "").lexically_normal().parent_path();
}

bool may_feed(const Order& earlier, const Order& order) {
  const fs::path home = home_of({.remote_home = earlier.remote_home}, order);
  std::vector<std::string> made = earlier.command.outputs;
  made.insert(made.end(), earlier.command.checkpoints.begin(), earlier.command.checkpoints.end());
  return std::ranges::any_of(made, [&](const std::string& output) {
    const fs::path written = fixed_part(home, output);
    return std::ranges::any_of(order.command.inputs, [&](const std::string& input) {
      const fs::path read = fixed_part(order.remote_home, input);
      return is_within(read, written) || is_within(written, read);
    });
  });
}

/// Also through other jobs, as far as they are still kept.
std::set<JobId> all_jobs_before(const Order& order, const SqliteJournal& journal) {
  std::set<JobId> found;
  for (std::vector<JobId> unseen = jobs_before(order.terms); !unseen.empty();) {
    const JobId job = unseen.back();
    unseen.pop_back();
    if (const auto info = found.contains(job) ? std::nullopt : journal.info(job)) {
      found.insert(job);
      std::ranges::copy(jobs_before(info->terms), std::back_inserter(unseen));
    }
  }
  return found;
}

bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// What an earlier job's held `outputs` have of the inputs, under the names that this job uses.
FileTree list_earlier(const fs::path& outputs, const fs::path& its_home, const fs::path& home,
                      const std::vector<std::string>& inputs, TreeRules rules) {
  std::vector<std::string> named;
  for (const std::string& input : inputs) {
    const fs::path wanted = home / inside_path(input).value_or(".");
    const std::optional<fs::path> there = is_within(its_home, wanted)
                                              ? fs::path{"."}
                                              : inside_path(wanted.lexically_relative(its_home));
    if (there && is_present(outputs / *there)) {
      named.push_back(*there);
    }
  }
  FileTree tree = list_tree(outputs, named, rules);
  for (TreeEntry& entry : tree) {
    entry.name = inside_path((its_home / entry.name).lexically_relative(home)).value_or(".");
  }
  return tree;
}

/// Whether the user has changed the file since the earlier job's copy came. An upload from a client
/// of version 0.1 has no time of its own, which shows in its two times being equal.
bool is_edited_since(const TreeEntry& uploaded, const TreeEntry& output) {
  const FileStamp& stamp = uploaded.stamp;
  return uploaded.kind != RecordHeader::Kind::folder && stamp.modified != stamp.changed &&
         std::min(stamp.modified, stamp.changed) > output.stamp.changed;
}

void lay_over(std::map<fs::path, TreeEntry>& entries, TreeEntry entry) {
  const fs::path name = entry.name;
  const bool is_folder = entry.kind == RecordHeader::Kind::folder;
  auto next = std::next(entries.insert_or_assign(name, std::move(entry)).first);
  while (!is_folder && next != entries.end() && is_within(next->first, name)) {
    next = entries.erase(next);
  }
}

/// Whether a file or a link stands in place of one of the folders that lead to it.
bool is_cut_off(const std::map<fs::path, TreeEntry>& entries, const fs::path& name) {
  for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (const auto there = entries.find(folder); there != entries.end()) {
      return there->second.kind != RecordHeader::Kind::folder;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> link_to_earlier_jobs(Order& order, const SqliteJournal& journal) {
  std::vector<std::string> warnings;
  const bool has_inputs = !order.command.inputs.empty();
  for (const JobId job : jobs_before(order.terms)) {
    const JobInfo info = journal.info(job).value_or(JobInfo{});
    const auto number = static_cast<std::uint64_t>(job);
    if (has_inputs && !info.terms.requirements.folder.empty() &&
        info.counts.ended() < info.counts.total()) {
      warnings = {
          fmt::format("the inputs were sent just now, without what job {} will write; give "
                      "that job --output to pass files on",
                      number)};
    } else if (info.holds_outputs && !order.command.folder.empty()) {
      warnings = {
          fmt::format("the outputs of job {} are not in this folder until they are "
                      "fetched; name them with --input",
                      number)};
    }
  }
  for (const JobId job : has_inputs ? all_jobs_before(order, journal) : std::set<JobId>{}) {
    if (const Order earlier = journal.order(job);
        earlier.home.empty() && may_feed(earlier, order)) {
      order.earlier.push_back({earlier.token, earlier.remote_home});
    }
  }
  return warnings;
}

FileTree list_held_inputs(const fs::path& held, const Order& order,
                          const std::vector<std::string>& inputs, std::uint8_t stream_version) {
  const fs::path uploads = held / order.token / "in";
  const TreeRules rules{.stream_version = stream_version};
  if (order.earlier.empty()) {
    return list_tree(uploads, inputs, rules);
  }
  std::map<fs::path, TreeEntry> entries;
  for (const HeldOutputs& earlier : order.earlier) {
    for (TreeEntry& entry : list_earlier(held / earlier.token / "out", home_of(earlier, order),
                                         order.remote_home, inputs, rules)) {
      lay_over(entries, std::move(entry));
    }
  }
  std::vector<std::string> uploaded;
  for (const std::string& input : inputs) {
    const fs::path name = inside_path(input).value_or(input);
    const auto first = entries.lower_bound(name);
    if (is_present(uploads / name) || first == entries.end() || !is_within(first->first, name)) {
      uploaded.push_back(input);
    }
  }
  for (TreeEntry& entry : list_tree(uploads, uploaded, rules)) {
    const auto output = entries.find(entry.name);
    if (output == entries.end() ? !is_cut_off(entries, entry.name)
                                : is_edited_since(entry, output->second)) {
      lay_over(entries, std::move(entry));
    }
  }
  FileTree tree;
  for (auto& [name, entry] : entries) {
    tree.push_back(std::move(entry));
  }
  return tree;
}

}  // namespace gridq::live
