#include "live/system/program_faults.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "base/strings.hpp"

namespace gridq::live {
namespace {

/// The kernel lets a script's interpreter be a script, this many deep.
constexpr int deepest_interpreter = 4;

/// Enough for a #! line or an ELF file's loader. Empty unless it is a plain file that can be read.
std::string start_of_program(const fs::path& path) {
  std::error_code absent;
  try {
    return fs::is_regular_file(path, absent) ? File{path, O_RDONLY}.read_at({}, Bytes{4096}) : "";
  } catch (const std::system_error&) {
    return {};
  }
}

std::string_view line_one(std::string_view text) { return text.substr(0, text.find('\n')); }

bool has_marked_shebang(std::string_view start) { return start.starts_with("\xef\xbb\xbf#!"); }

template <class Part>
Part elf_part(std::string_view start, std::size_t offset) {
  Part part{};
  if (offset < start.size() && sizeof(part) <= start.size() - offset) {
    std::memcpy(&part, start.data() + offset, sizeof(part));
  }
  return part;
}

std::string processor_name(unsigned machine) {
  switch (machine) {
    case EM_386:
      return "32-bit x86";
    case EM_X86_64:
      return "x86-64";
    case EM_ARM:
      return "32-bit ARM";
    case EM_AARCH64:
      return "AArch64";
    case EM_PPC64:
      return "POWER";
    case EM_RISCV:
      return "RISC-V";
    default:
      return fmt::format("ELF machine {}", machine);
  }
}

std::string fault_of_binary(std::string_view start, int error) {
  const auto header = elf_part<ElfW(Ehdr)>(start, 0);
  const auto own = elf_part<ElfW(Ehdr)>(start_of_program("/proc/self/exe"), 0);
  if (header.e_machine != own.e_machine && start.size() >= sizeof(header)) {
    return fmt::format(
        "it is built for the {} architecture, and this machine is {}; build it for this one, or "
        "choose another with --require",
        processor_name(header.e_machine), processor_name(own.e_machine));
  }
  for (std::size_t i = 0; i < header.e_phnum && error == ENOENT; ++i) {
    const auto segment = elf_part<ElfW(Phdr)>(start, header.e_phoff + i * header.e_phentsize);
    if (segment.p_type == PT_INTERP && segment.p_offset < start.size()) {
      const std::string_view loader = start.substr(segment.p_offset);
      return fmt::format(
          "its loader {} is missing, so it was built for another system; build it here, or link "
          "it statically",
          loader.substr(0, loader.find('\0')));
    }
  }
  return error == ENOEXEC ? "it is damaged, or is no program; build or copy it again" : "";
}

std::string fault_of_file(const std::string& place, const fs::path& path) {
  std::error_code absent;
  if (!fs::exists(path, absent)) {
    return fmt::format("it is a link to {}, which is missing; mend the link",
                       fs::read_symlink(path, absent).string());
  }
  if (fs::is_directory(path, absent)) {
    return "it is a folder; name a program";
  }
  if (struct statvfs mount{};
      ::statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
    return "its file system is mounted noexec; move it, or name its interpreter before it";
  }
  if (::access(path.c_str(), X_OK) != 0) {
    return fmt::format("Permission denied, as it is not executable; run `chmod +x {}`", place);
  }
  return {};
}

std::string fault_of_program(const std::string& place, const fs::path& folder, int error,
                             int depth);

std::string fault_of_script(std::string_view line, const fs::path& folder, int error, int depth) {
  const std::string_view words = trim(line.substr(2));
  const std::string interpreter{words.substr(0, words.find_first_of(" \t"))};
  if (interpreter.empty()) {
    return "its #! line names no interpreter; write one, such as #!/bin/sh";
  }
  if (std::error_code absent; !fs::exists(fs::symlink_status(folder / interpreter, absent))) {
    return fmt::format("its interpreter {} is missing; install it, or correct the #! line",
                       interpreter);
  }
  const std::string fault =
      depth < deepest_interpreter ? fault_of_program(interpreter, folder, error, depth + 1) : "";
  return fault.empty() ? "" : fmt::format("its interpreter {} cannot run: {}", interpreter, fault);
}

/// Empty if there is no more to say than the error does.
std::string fault_of_program(const std::string& place, const fs::path& folder, int error,
                             int depth) {
  const fs::path path = folder / place;
  if (std::string fault = fault_of_file(place, path); !fault.empty()) {
    return fault;
  }
  const std::string start = start_of_program(path);
  if (start.starts_with(ELFMAG)) {
    return fault_of_binary(start, error);
  }
  if (has_marked_shebang(start)) {
    return "a byte order mark stands before its #! line; save it as UTF-8 without one";
  }
  if (has_dos_shebang(path)) {
    return dos_shebang_remedy(place);
  }
  if (start.starts_with("#!")) {
    return fault_of_script(line_one(start), folder, error, depth);
  }
  return error == ENOEXEC ? "it is neither a script nor a program for Linux; build it for Linux"
                          : "";
}

}  // namespace

bool is_bare_script(const fs::path& file) {
  const std::string start = start_of_program(file);
  return !start.starts_with("#!") && !has_marked_shebang(start) && !start.starts_with(ELFMAG) &&
         line_one(start).find('\0') == std::string_view::npos;
}

bool has_dos_shebang(const fs::path& file) {
  const std::string start = start_of_program(file);
  return start.starts_with("#!") && line_one(start).ends_with('\r');
}

std::string dos_shebang_remedy(const std::string& script) {
  return fmt::format(
      "its #! line ends in a carriage return, as the file has Windows (CRLF) line endings; run "
      "`dos2unix {}`",
      script);
}

std::string why_not_found(const std::string& name, const fs::path& folder, int error) {
  std::error_code absent;
  if (name.find('/') == std::string::npos && fs::is_regular_file(folder / name, absent)) {
    return "it is not on the PATH; for the file in the job's folder, write ./" + name;
  }
  std::string cause = std::generic_category().message(error);
  if (error != ENOENT) {
    return cause;
  }
  if (name.find(' ') != std::string::npos) {
    return cause + "; give each argument as a word of its own, or put `sh -c` before the line";
  }
  return cause + (name.find('/') == std::string::npos
                      ? "; it is not on the job's PATH, so install it or give its full path"
                      : "; check the path, or send the file along with --input");
}

std::string why_not_runnable(const std::string& place, const fs::path& folder, int error) {
  const bool is_about_the_file = error == ENOENT || error == EACCES || error == ENOEXEC;
  const std::string fault = is_about_the_file ? fault_of_program(place, folder, error, 0) : "";
  return fault.empty() ? std::generic_category().message(error) : fault;
}

}  // namespace gridq::live
