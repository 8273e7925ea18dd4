// The formats that `gridq pack` reads. Each takes a file's bytes, and its name for messages.
#pragma once

#include <string>
#include <vector>

#include "planner/formats/packing/draft.hpp"

namespace gridq::packing {

/// A row for each application: Mommessin et al.'s table, or a plain one. Every column that is
/// neither known nor `ignored` is a resource.
Draft read_app_table(std::string text, const std::string& source,
                     const std::vector<std::string>& ignored);

Draft read_toml(std::string text, const std::string& source);

/// VPSolver's format for vector packing.
Draft read_vbp(std::string text, const std::string& source);

/// A row for each node, or each kind of node.
void read_node_table(std::string text, const std::string& source, Draft& draft);

/// What runs now, as `--out` writes it. Read it last: it refers to all the rest.
void read_placement(std::string text, const std::string& source, Draft& draft);

}  // namespace gridq::packing
