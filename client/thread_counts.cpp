#include "client/thread_counts.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace gridq {
namespace {

struct ThreadPool {
  std::string_view variable;
  /// Its library goes by OMP_NUM_THREADS otherwise, so a user who sets that has chosen for it too.
  bool follows_openmp = false;
};

constexpr std::array<ThreadPool, 9> thread_pools{{
    {"OMP_NUM_THREADS", true},
    {"OPENBLAS_NUM_THREADS", true},
    {"MKL_NUM_THREADS", true},
    {"BLIS_NUM_THREADS", true},
    {"NUMEXPR_NUM_THREADS", true},
    {"NUMBA_NUM_THREADS"},
    {"JULIA_NUM_THREADS"},
    {"RAYON_NUM_THREADS"},
    {"GOMAXPROCS"},
}};

}  // namespace

void add_thread_counts(std::uint32_t cpus, std::vector<std::string>& environment) {
  // A job that submits jobs passes on what gridq set for it, which was not the user's choice.
  if (const char* const outer = std::getenv("GRIDQ_THREADS")) {
    for (const ThreadPool& pool : thread_pools) {
      const auto inherited =
          std::ranges::find(environment, std::string{pool.variable} + '=' + outer);
      if (inherited != environment.end()) {
        environment.erase(inherited);
      }
    }
  }
  const auto is_chosen = [&](std::string_view name) {
    const std::string start = std::string{name} + '=';
    return std::ranges::any_of(
        environment, [&](const std::string& variable) { return variable.starts_with(start); });
  };
  const bool chose_openmp = is_chosen("OMP_NUM_THREADS");
  for (const ThreadPool& pool : thread_pools) {
    if (!is_chosen(pool.variable) && !(pool.follows_openmp && chose_openmp)) {
      environment.push_back(std::string{pool.variable} + '=' + std::to_string(cpus));
    }
  }
  environment.push_back("GRIDQ_THREADS=" + std::to_string(cpus));
}

}  // namespace gridq
