// A script that is submitted with `--script`, and the options in its `#gridq` lines.
#pragma once

#include <string>
#include <vector>

#include "base/errors.hpp"

namespace gridq {

struct Script {
  struct OptionLine {
    Origin origin;
    std::vector<std::string> words;
  };

  /// The file's name, without its folder.
  std::string name;
  /// With Unix line endings.
  std::string text;
  /// Those above its first command.
  std::vector<OptionLine> options;
  std::vector<std::string> warnings;

  /// "-" is stdin.
  static Script read(const std::string& file);
};

}  // namespace gridq
