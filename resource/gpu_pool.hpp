// Which parts of a resource's GPUs are free.
#pragma once

#include "messages/agent.hpp"

namespace gridq {

class GpuPool {
 public:
  explicit GpuPool(std::uint32_t gpus) : free_parts_(gpus, parts_per_gpu) {}

  bool has_room_for(const Needs& needs) const {
    return needs.gpus == 0 || choose(needs).size() == needs.gpus;
  }
  /// Fewer than it needs if there are no more. `held` are those that it runs on already, if any.
  std::vector<std::uint32_t> take(const Needs& needs, std::vector<std::uint32_t> held);
  void give_back(const Needs& needs, const std::vector<std::uint32_t>& gpus);

 private:
  std::vector<std::uint32_t> choose(const Needs& needs) const;

  std::vector<std::uint32_t> free_parts_;
};

}  // namespace gridq
