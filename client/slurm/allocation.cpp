#include "client/slurm/allocation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "client/slurm/partitions.hpp"
#include "client/slurm/values.hpp"

namespace gridq::slurm_commands {
namespace {

/// Of several, the first that exists.
Partition partition_in(const Arguments& flags, const Status& grid) {
  const std::vector<Partition> partitions = partitions_of(grid);
  const Words wanted = comma_list(flags.text("partition"));
  for (const std::string& name : wanted.empty() ? Words{partitions.front().name} : wanted) {
    if (const auto found = std::ranges::find(partitions, name, &Partition::name);
        found != partitions.end()) {
      return *found;
    }
  }
  Words names;
  for (const Partition& partition : partitions) {
    names.push_back(partition.name);
  }
  throw InputError(fmt::format(
      "invalid partition specified: {}. A partition is a class or a tag of the grid; {}",
      printable(wanted.front()), suggest(wanted.front(), names)));
}

/// Reads "2" or "a100:2", where the type is a tag.
void add_gpus(std::string_view text, std::uint32_t times, Allocation& allocation) {
  const std::vector<std::string_view> parts = split(text, ':');
  const auto count = text.empty() ? 1 : parse_number<std::uint16_t>(parts.back());
  if (parts.size() > (count ? 2 : 1)) {
    throw InputError(
        fmt::format(R"("{}" is no number of GPUs; write 2 or TYPE:2)", printable(text)));
  }
  if (parts.size() == 2 || !count) {
    allocation.tags.emplace_back(parts.front());
  }
  allocation.needs.gpus = count.value_or(1) * times;
}

void read_gpus(const Arguments& flags, Allocation& allocation) {
  for (const std::string& resource : comma_list(flags.text("gres"))) {
    if (resource == "gpu" || resource.starts_with("gpu:")) {
      add_gpus(std::string_view{resource}.substr(resource == "gpu" ? 3 : 4), 1, allocation);
    } else if (lower_case(resource) != "none") {
      throw InputError(Origin{"--gres"}, "gridq counts only GPUs, not " + printable(resource));
    }
  }
  if (const std::string flag = flags.last_of({"gpus", "gpus-per-node", "gpus-per-task"});
      !flag.empty()) {
    add_gpus(flags.text(flag), flag == "gpus-per-task" ? allocation.tasks : 1, allocation);
  }
}

void read_nodes(const Arguments& flags, const Partition& partition, Allocation& allocation) {
  const std::string features = flags.text("constraint");
  if (features.find_first_of("|[*") != std::string::npos) {
    throw InputError(Origin{"--constraint"},
                     "a gridq job needs all the tags that it names; join them with &");
  }
  for (const std::string_view group : split(features, '&')) {
    std::ranges::move(comma_list(group), std::back_inserter(allocation.tags));
  }
  const std::string node = flags.text("nodelist");
  if (node.find_first_of(",[") != std::string::npos) {
    throw InputError(Origin{"--nodelist"}, "a gridq job runs on one node");
  }
  if (!node.empty()) {
    allocation.tags.push_back("@" + node);
  }
  for (const std::string& excluded : comma_list(flags.text("exclude"))) {
    const std::size_t range = excluded.find('[');
    const auto is_meant = [&](const AgentStatus& node) {
      return node.name.substr(0, range) == excluded.substr(0, range);
    };
    if (std::ranges::any_of(partition.nodes, is_meant)) {
      throw InputError(
          Origin{"--exclude"},
          "gridq cannot keep a job off a node; ask for the others' tag with --constraint");
    }
  }
}

Bytes memory_in(const Arguments& flags, const Needs& needs) {
  const std::string flag = flags.last_of({"mem", "mem-per-cpu", "mem-per-gpu"});
  if (flag.empty()) {
    return {};
  }
  const std::uint64_t times = flag == "mem-per-cpu" ? needs.cpus : needs.gpus;
  return parse_memory(flags.text(flag)) * (flag == "mem" ? 1 : times);
}

/// The cores of the largest node that would do, or 0.
std::uint32_t most_cores_for(const Allocation& allocation, const Partition& partition) {
  std::uint32_t most = 0;
  for (const AgentStatus& node : partition.nodes) {
    const auto has = [&](const std::string& tag) {
      return tag == "@" + node.name || std::ranges::count(node.capacity.tags, tag) > 0;
    };
    if (allocation.needs.fit(node.capacity) && std::ranges::all_of(allocation.tags, has)) {
      most = std::max(most, node.capacity.cores);
    }
  }
  return most;
}

}  // namespace

void require_one_node(const Arguments& flags) {
  const std::string nodes = flags.find("nodes").value_or("1");
  if (nodes != "1" && !nodes.starts_with("1-")) {
    throw InputError(Origin{"--nodes"},
                     "a gridq job runs on one node; use an array for work on several");
  }
}

Allocation allocation_for(const Arguments& flags, const Status& grid) {
  constexpr std::uint64_t most_cpus = 1'000'000;
  require_one_node(flags);
  const Partition partition = partition_in(flags, grid);
  Allocation allocation{.partition = partition.name,
                        .class_name = partition.is_class ? partition.name : ""};
  if (std::ranges::count(grid.classes, flags.text("qos"), &ClassStatus::name) > 0) {
    allocation.class_name = flags.text("qos");
  }
  if (partition.is_tag) {
    allocation.tags.push_back(partition.name);
  }
  const auto per_node = flags.count(flags.last_of({"ntasks-per-node", "tasks-per-node"}));
  allocation.tasks = flags.count("ntasks").value_or(per_node.value_or(1));
  if (allocation.tasks > per_node.value_or(allocation.tasks)) {
    throw InputError("these tasks need several nodes, and a gridq job runs on one");
  }
  read_gpus(flags, allocation);
  read_nodes(flags, partition, allocation);
  Needs& needs = allocation.needs;
  const std::uint64_t cpus =
      std::max({std::uint64_t{allocation.tasks} * flags.count("cpus-per-task").value_or(1),
                std::uint64_t{needs.gpus} * flags.count("cpus-per-gpu").value_or(0),
                std::uint64_t{flags.count("mincpus").value_or(0)}});
  needs.cpus = static_cast<std::uint32_t>(std::min(cpus, most_cpus));
  needs.memory = memory_in(flags, needs);
  const std::uint32_t most_cores = most_cores_for(allocation, partition);
  if (most_cores == 0 && !partition.nodes.empty()) {
    throw InputError(
        fmt::format("Batch job submission failed: Requested node configuration is not available. "
                    "No node of {} has cpus={} mem={} gpus={}{}{}",
                    partition.name, needs.cpus, memory_text(needs.memory), needs.gpus,
                    allocation.tags.empty() ? "" : " and the tags ",
                    printable(fmt::format("{}", fmt::join(allocation.tags, ", ")))));
  }
  // With a value it only keeps other users off the node.
  if (flags.find("exclusive") == "") {
    needs.cpus = std::max(needs.cpus, most_cores);
  }
  return allocation;
}

}  // namespace gridq::slurm_commands
