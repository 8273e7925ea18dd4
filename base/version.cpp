#include "base/version.hpp"

namespace gridq {

std::string_view version() { return GRIDQ_VERSION; }

}  // namespace gridq
