// The devices that a resource gives to its tasks.
#pragma once

#include <span>

#include "live/system/file.hpp"

namespace gridq::live {

class Gpus {
 public:
  /// Takes the first `wanted` that the agent's CUDA_VISIBLE_DEVICES allows, and that no other
  /// resource of this machine has locked in the folder `locks`.
  /// With `detects` it takes all that `nvidia-smi` lists, on the same terms.
  Gpus(std::uint32_t wanted, bool detects, const fs::path& locks);

  std::uint32_t count() const { return static_cast<std::uint32_t>(names_.size()); }
  /// As CUDA names them.
  std::vector<std::string> names_of(std::span<const std::uint32_t> gpus) const;
  /// Empty if it has all that it wanted.
  std::string shortage() const;

 private:
  void try_to_take(const std::string& name, const fs::path& locks);

  std::uint32_t wanted_;
  std::vector<std::string> names_;
  std::vector<File> locks_;
};

}  // namespace gridq::live
