// What the readers of PNML and of CPN Tools share: lines for errors, and nodes that go by ids.
#pragma once

#include <map>

#include <pugixml.hpp>

#include "planner/batch/net.hpp"
#include "planner/formats/batch/inscriptions.hpp"

namespace gridq::batch {

inline constexpr std::size_t most_tokens = 100'000;

class NetBuilder {
 public:
  /// `line_ends` are offsets in the parsed text.
  NetBuilder(std::string source, std::vector<std::ptrdiff_t> line_ends)
      : source_(std::move(source)), line_ends_(std::move(line_ends)) {}

  Origin origin_at(std::ptrdiff_t offset) const;
  /// `subject` is like `place "p1"`.
  [[noreturn]] void refuse(pugi::xml_node element, std::string_view subject,
                           std::string_view problem) const;

  /// Runs `read`, and blames `subject` for an InputError from it.
  template <class Read>
  auto blaming(pugi::xml_node element, std::string_view subject, Read read) const {
    try {
      return read();
    } catch (const InputError& error) {
      refuse(element, subject, error.what());
    }
  }

  /// Without a name, the id serves as one.
  void add_place(pugi::xml_node element, std::string_view name, std::string_view marking);
  Net::Transition& add_transition(pugi::xml_node element, std::string_view name);
  /// The element stands for the node with the id `original`, which may be added later.
  void add_alias(pugi::xml_node element, const std::string& original);
  /// After all nodes. `inscription` is a multiset.
  void add_arc(pugi::xml_node element, const std::string& from, const std::string& to,
               std::string_view inscription);

  Net finish() &&;

 private:
  struct Vertex {
    bool is_place = false;
    std::size_t index = 0;
    /// For an alias.
    std::string original;
  };

  void add_vertex(pugi::xml_node element, Vertex vertex);
  const Vertex& find(pugi::xml_node arc, const std::string& id) const;

  std::string source_;
  std::vector<std::ptrdiff_t> line_ends_;
  std::map<std::string, Vertex> vertices_;
  std::size_t tokens_ = 0;
  /// By transition: the longest delay on its arcs.
  std::map<TransitionIndex, Duration> arc_delays_;
  Net net_;
};

void read_pnml(pugi::xml_node pnml, NetBuilder& builder);
void read_cpn(pugi::xml_node workspace, NetBuilder& builder);

}  // namespace gridq::batch
