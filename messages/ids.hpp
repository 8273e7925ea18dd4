// The names that agents, jobs and attempts go by on the wire.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace gridq {

/// A hash of the agent's name, so that every host derives the same id without asking another.
enum class AgentId : std::uint64_t {};
AgentId agent_id(std::string_view name);

/// A position in the grid's table of classes.
enum class ClassId : std::uint8_t {};
constexpr std::size_t index_of(ClassId id) { return static_cast<std::size_t>(id); }

/// A digest of a class's name, by which agents with different tables mean the same class.
enum class ClassKey : std::uint32_t {};
ClassKey class_key(std::string_view name);

/// Counts the jobs of one broker from 1, and is never reused.
enum class JobId : std::uint64_t {};

/// A job that is no array has the one task 0. An array's tasks have the numbers they were given.
struct TaskId {
  JobId job{};
  std::uint32_t task = 0;

  auto operator<=>(const TaskId&) const = default;
};

/// One try at running a task. `journal` is new each time that a broker opens its journal, since all
/// the rest repeats after one is restored or replaced.
struct AttemptId {
  AgentId broker{};
  std::uint64_t journal = 0;
  TaskId task;
  std::uint32_t attempt = 0;

  auto operator<=>(const AttemptId&) const = default;
};

/// A digest of an AttemptId, short enough to stand in every packet.
enum class Ticket : std::uint64_t {};
Ticket ticket_of(const AttemptId& attempt);

}  // namespace gridq
