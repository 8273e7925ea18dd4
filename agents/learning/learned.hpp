// What an agent has learned, and the file that holds it. docs/learning.md describes the format.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gridq {

/// One learner's numbers. Their keys are made of names, so they outlast a change to the grid.
using LearnedTable = std::map<std::string, double>;

struct Learned {
  std::string agent;
  /// "placement", "cores", "price" and "link NEIGHBOUR", and those of knowledge.hpp.
  std::map<std::string, LearnedTable> tables;
};

std::string to_text(const Learned& learned);
/// Throws an InputError if the text is damaged or of a later version.
Learned parse_learned(std::string_view text);

}  // namespace gridq
