#include "live/system/slurm_path.hpp"

#include <unistd.h>

#include "base/strings.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {

fs::path slurm_path() { return gridq_program().parent_path().parent_path() / "share/gridq/slurm"; }

fs::path find_real_slurm(const std::string& program) {
  const char* const search_path = std::getenv("PATH");
  for (const std::string_view folder : split(search_path != nullptr ? search_path : "", ':')) {
    std::error_code absent;
    fs::path found = fs::path{folder} / program;
    // Each of gridq's is a link to one script.
    if (found.is_absolute() && ::access(found.c_str(), X_OK) == 0 &&
        fs::canonical(found, absent).filename() != "gridq-slurm") {
      return found;
    }
  }
  return {};
}

}  // namespace gridq::live
