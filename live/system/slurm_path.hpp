// The folder of gridq's own `sbatch` and its kin.
#pragma once

#include "live/system/file.hpp"

namespace gridq::live {

fs::path slurm_path();

/// The program's path on the PATH, passing over those of any gridq. Empty if there is none.
fs::path find_real_slurm(const std::string& program);

}  // namespace gridq::live
