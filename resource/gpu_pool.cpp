#include "resource/gpu_pool.hpp"

#include <algorithm>

namespace gridq {
namespace {

std::uint32_t parts_of_each(const Needs& needs) {
  return std::min(needs.gpu_parts(), parts_per_gpu);
}

}  // namespace

/// A share goes to the fullest GPU that has room, so that others stay whole.
std::vector<std::uint32_t> GpuPool::choose(const Needs& needs) const {
  std::vector<std::uint32_t> gpus;
  for (std::uint32_t gpu = 0; needs.gpus > 0 && gpu < free_parts_.size(); ++gpu) {
    if (free_parts_[gpu] >= parts_of_each(needs)) {
      gpus.push_back(gpu);
    }
  }
  std::ranges::stable_sort(gpus, {}, [&](std::uint32_t gpu) { return free_parts_[gpu]; });
  gpus.resize(std::min<std::size_t>(gpus.size(), needs.gpus));
  return gpus;
}

std::vector<std::uint32_t> GpuPool::take(const Needs& needs, std::vector<std::uint32_t> held) {
  std::vector<std::uint32_t> gpus = held.empty() ? choose(needs) : std::move(held);
  std::erase_if(gpus, [&](std::uint32_t gpu) {
    return gpu >= free_parts_.size() || free_parts_[gpu] < parts_of_each(needs);
  });
  for (const std::uint32_t gpu : gpus) {
    free_parts_[gpu] -= parts_of_each(needs);
  }
  return gpus;
}

void GpuPool::give_back(const Needs& needs, const std::vector<std::uint32_t>& gpus) {
  for (const std::uint32_t gpu : gpus) {
    free_parts_[gpu] += parts_of_each(needs);
  }
}

}  // namespace gridq
