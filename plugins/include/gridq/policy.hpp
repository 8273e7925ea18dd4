// The interface for placement and sharing policies that gridq loads from a shared library.
// docs/plugins.md is its manual. It needs C++20 and nothing but the standard library.
//
// A library built against it keeps loading in later releases. So gridq's structs and the classes
// that gridq implements grow only at their ends, which is why lists hold pointers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace gridq::policy {

inline constexpr std::uint32_t interface_version = 1;

/// A span of time, or an instant on the agent's own clock, which may be simulated.
using Seconds = double;
inline constexpr Seconds never = std::numeric_limits<Seconds>::infinity();

/// What a policy is made from. Like all that gridq passes in, it lasts only for the call.
class Setup {
 public:
  /// The name of the agent that asks.
  virtual std::string_view agent() const = 0;
  /// Draw random numbers from this alone, and one seed gives one simulation.
  virtual std::uint64_t seed() const = 0;
  /// Whether shares are reservations (`rcsp`, `reservation`) and not weights.
  virtual bool reserves() const = 0;

  /// The declared parameters, as `[policy.NAME]` sets them.
  virtual double number(std::string_view key) const = 0;
  virtual bool boolean(std::string_view key) const = 0;
  virtual std::string text(std::string_view key) const = 0;

 protected:
  ~Setup() = default;
};

/// The tasks of an array are all of one job.
struct Job {
  std::uint64_t id = 0;
  std::string_view name;
  std::string_view class_name;
  std::uint32_t cpus = 1;
  std::uint32_t gpus = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t input_bytes = 0;
  Seconds submitted = 0;
  Seconds deadline = never;
};

struct Resource {
  /// Counts from 0 in the order of discovery, and stays the same while the broker runs.
  std::size_t index = 0;
  std::string_view name;
  std::uint32_t cores = 1;
  std::uint32_t gpus = 0;
  std::uint64_t memory_bytes = 0;
  std::span<const std::string> tags;
  /// Of the narrowest link on the way there; infinite if none is limited.
  double bytes_per_second = 0;
  /// This broker's unfinished tasks there.
  std::uint32_t outstanding = 0;
};

using Resources = std::span<const Resource* const>;

struct Decision {
  /// `resource` is one of the candidates.
  static Decision send_to(const Resource* resource) { return {resource, 0}; }
  /// The policy is asked again whenever a task comes or ends, and at `until`. That is later than
  /// now, and may be `never` only while a task is outstanding.
  static Decision hold(Seconds until = never) { return {nullptr, until}; }

  const Resource* resource = nullptr;
  Seconds until = 0;
};

struct Outcome {
  /// False also if the task was cancelled, or its resource was lost.
  bool succeeded = false;
  bool late = false;
  /// From when it was sent until it ended here.
  Seconds response = 0;
  /// How long it would have run with its cores to itself; 0 if there was no result.
  Seconds service = 0;
};

/// Each broker has one.
class Placement {
 public:
  virtual ~Placement() = default;

  /// Decides on the next task of `job`, which is the most pressing of `waiting` tasks that
  /// share its class and needs. Each candidate can run it, and there is at least one.
  virtual Decision place(const Job& job, std::uint64_t waiting, Resources candidates,
                         Seconds now) = 0;
  /// After a broker's restart it also comes for tasks that this object did not place.
  virtual void on_ended(const Job& /*job*/, const Resource& /*resource*/,
                        const Outcome& /*outcome*/, Seconds /*now*/) {}
};

struct JobClass {
  std::string_view name;
  /// Those that are here and not demoted, and the earliest of their deadlines.
  std::size_t jobs = 0;
  Seconds earliest_deadline = never;
  /// How long one takes with the link, or a core, to itself; 0 while that is unknown.
  Seconds service = 0;
};

using JobClasses = std::span<const JobClass* const>;

/// Each outgoing link has one, and so have each resource's cores.
class Sharing {
 public:
  enum class Order : std::uint8_t { deadline, arrival };

  virtual ~Sharing() = default;

  /// `shares` has a place for each class, and comes filled with those of the config. Weights are
  /// from 0.001 to 1000. Reservations are fractions that add up to at most 1.
  virtual void apportion(JobClasses classes, std::span<double> shares) = 0;
  /// Within a class. It is asked once.
  virtual Order order() const { return Order::deadline; }
  /// Under `Order::deadline`: whether a job should give way to all others from now on.
  virtual bool demotes(Seconds /*time_left*/, Seconds /*service_left*/) const { return false; }
  /// The broker's verdict on a job that came this way.
  virtual void on_reward(bool /*met_deadline*/) {}
};

/// Where a library names its policies and their parameters. A placement and a sharing may have
/// the same name, and then share their parameters.
class Registry {
 public:
  using MakePlacement = std::unique_ptr<Placement> (*)(const Setup&);
  using MakeSharing = std::unique_ptr<Sharing> (*)(const Setup&);

  /// `Policy` has a constructor that takes a `const Setup&`.
  template <class Policy>
  void placement(std::string_view name) {
    add_placement(name, make<Placement, Policy>);
  }
  template <class Policy>
  void sharing(std::string_view name) {
    add_sharing(name, make<Sharing, Policy>);
  }

  virtual void add_placement(std::string_view name, MakePlacement make) = 0;
  virtual void add_sharing(std::string_view name, MakeSharing make) = 0;

  /// Keys of `[policy.NAME]`, each with its default, for a policy that has been named.
  virtual void number(std::string_view name, std::string_view key, double usual, double least,
                      double most) = 0;
  virtual void boolean(std::string_view name, std::string_view key, bool usual) = 0;
  virtual void text(std::string_view name, std::string_view key, std::string_view usual) = 0;

 protected:
  ~Registry() = default;

 private:
  template <class Base, class Policy>
  static std::unique_ptr<Base> make(const Setup& setup) {
    return std::make_unique<Policy>(setup);
  }
};

/// The one symbol that a library exports, as `gridq_plugin`.
struct Entry {
  std::uint32_t version = interface_version;
  /// Tells apart standard libraries whose types do not mix.
  std::uint32_t string_size = sizeof(std::string);
  void (*declare)(Registry&) = nullptr;
};

}  // namespace gridq::policy

/// Starts the function in which a library declares its policies: GRIDQ_PLUGIN(registry) { ... }
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GRIDQ_PLUGIN(registry)                                         \
  static void gridq_declare(::gridq::policy::Registry& registry);      \
  extern "C" __attribute__((visibility("default")))                    \
  const ::gridq::policy::Entry gridq_plugin{.declare = gridq_declare}; \
  static void gridq_declare(::gridq::policy::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
