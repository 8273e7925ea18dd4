// Why a program cannot start, and what to do about it. The kernel's own answer misleads: it says
// "No such file" of a script that is there, if its interpreter is not.
#pragma once

#include "live/system/file.hpp"

namespace gridq::live {

/// Text without a #! line, which shells run with `sh`.
bool is_bare_script(const fs::path& file);
bool has_dos_shebang(const fs::path& file);
std::string dos_shebang_remedy(const std::string& script);

/// `folder` is where it was to run, and `error` is what execve said.
std::string why_not_found(const std::string& name, const fs::path& folder, int error);
/// `place` is where it was found, and may be relative to the folder.
std::string why_not_runnable(const std::string& place, const fs::path& folder, int error);

}  // namespace gridq::live
