#include "planner/formats/batch/net_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/words.hpp"
#include "planner/formats/batch/readers.hpp"

namespace gridq::batch {
namespace {

constexpr std::size_t most_vertices = 100'000;

/// Editors break long labels into lines.
std::string on_one_line(std::string_view text) {
  std::string label;
  for (const char letter : trim(text)) {
    if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      label += letter;
    } else if (!label.ends_with(' ')) {
      label += ' ';
    }
  }
  return label;
}

std::string label_of(pugi::xml_node element, std::string_view name) {
  return trim(name).empty() ? element.attribute("id").value() : on_one_line(name);
}

/// The parser counts in UTF-8, in which Latin-1's upper half takes two bytes.
std::vector<std::ptrdiff_t> line_ends_of(std::string_view text, bool latin1) {
  std::vector<std::ptrdiff_t> ends;
  std::ptrdiff_t offset = 0;
  for (const char letter : text) {
    if (letter == '\n') {
      ends.push_back(offset);
    }
    offset += latin1 && static_cast<unsigned char>(letter) > 127 ? 2 : 1;
  }
  return ends;
}

}  // namespace

Origin NetBuilder::origin_at(std::ptrdiff_t offset) const {
  return {source_, 1 + static_cast<std::size_t>(std::ranges::lower_bound(line_ends_, offset) -
                                                line_ends_.begin())};
}

void NetBuilder::refuse(pugi::xml_node element, std::string_view subject,
                        std::string_view problem) const {
  throw InputError(origin_at(element.offset_debug()), fmt::format("{}: {}", subject, problem));
}

void NetBuilder::add_vertex(pugi::xml_node element, Vertex vertex) {
  const std::string id = element.attribute("id").value();
  if (id.empty() || !vertices_.emplace(id, std::move(vertex)).second) {
    refuse(element, fmt::format("{} {}", element.name(), quote(id)), "it needs an id of its own");
  }
  if (vertices_.size() > most_vertices) {
    refuse(element, element.name(),
           fmt::format("a net can have {} places and transitions", most_vertices));
  }
}

void NetBuilder::add_place(pugi::xml_node element, std::string_view name,
                           std::string_view marking) {
  add_vertex(element, {true, net_.places.size()});
  const std::string label = label_of(element, name);
  Multiset multiset = blaming(element, "place " + quote(label),
                              [&] { return parse_multiset(marking, most_tokens); });
  tokens_ += multiset.tokens.size();
  if (tokens_ > most_tokens) {
    refuse(element, "place " + quote(label), fmt::format("a net can have {} tokens", most_tokens));
  }
  net_.places.push_back({label, origin_at(element.offset_debug()), std::move(multiset.tokens)});
}

Net::Transition& NetBuilder::add_transition(pugi::xml_node element, std::string_view name) {
  add_vertex(element, {false, net_.transitions.size()});
  return net_.transitions.emplace_back(
      Net::Transition{label_of(element, name), origin_at(element.offset_debug())});
}

void NetBuilder::add_alias(pugi::xml_node element, const std::string& original) {
  if (original.empty()) {
    refuse(element, element.name(), "it refers to nothing");
  }
  add_vertex(element, {.original = original});
}

const NetBuilder::Vertex& NetBuilder::find(pugi::xml_node arc, const std::string& id) const {
  constexpr int most_references = 100;
  auto found = vertices_.find(id);
  for (int hops = 0; found != vertices_.end() && hops < most_references; ++hops) {
    if (found->second.original.empty()) {
      return found->second;
    }
    found = vertices_.find(found->second.original);
  }
  refuse(arc, "arc " + quote(arc.attribute("id").value()),
         fmt::format("its end {} is no place or transition", quote(id)));
}

void NetBuilder::add_arc(pugi::xml_node element, const std::string& from, const std::string& to,
                         std::string_view inscription) {
  const Vertex& source = find(element, from);
  const Vertex& target = find(element, to);
  if (source.is_place == target.is_place) {
    refuse(element, fmt::format("the arc from {} to {}", quote(from), quote(to)),
           "an arc joins a place and a transition");
  }
  Net::Arc arc{.place = (source.is_place ? source : target).index,
               .transition = (source.is_place ? target : source).index,
               .to_place = target.is_place};
  const Net::Place& place = net_.places[arc.place];
  const std::string subject =
      fmt::format("the arc between place {} and transition {}", quote(place.name),
                  quote(net_.transitions[arc.transition].name));
  const Multiset multiset = blaming(element, subject, [&] {
    return parse_multiset(trim(inscription).empty() ? "()" : on_one_line(inscription), most_slots);
  });
  arc.weight = multiset.tokens.size();
  // Any other word is a variable.
  if (arc.weight == 1 && std::ranges::count(place.tokens, multiset.tokens.front()) > 0) {
    arc.token = multiset.tokens.front();
  }
  arc_delays_[arc.transition] = std::max(arc_delays_[arc.transition], multiset.delay);
  net_.arcs.push_back(std::move(arc));
}

Net NetBuilder::finish() && {
  if (net_.transitions.empty()) {
    throw InputError(Origin{source_}, "the net has no transitions");
  }
  for (const auto& [transition, delay] : arc_delays_) {
    net_.transitions[transition].time += delay;
  }
  return std::move(net_);
}

// pugixml opens no file and no address, and expands no entity but XML's own.
Net read_net(std::string text, const std::string& source) {
  text = as_utf8(std::move(text));
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_doctype);
  NetBuilder builder{source, line_ends_of(text, parsed.encoding == pugi::encoding_latin1)};
  if (!parsed) {
    throw InputError(builder.origin_at(parsed.offset),
                     fmt::format("it is not well-formed XML: {}", parsed.description()));
  }
  for (const pugi::xml_node node : document.children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view{node.value()}.find("<!ENTITY") != std::string_view::npos) {
      builder.refuse(node, "DOCTYPE",
                     "entities are never fetched or expanded; write their text out");
    }
  }
  const pugi::xml_node root = document.document_element();
  if (const std::string_view name = root.name(); name == "pnml") {
    read_pnml(root, builder);
  } else if (name == "workspaceElements") {
    read_cpn(root, builder);
  } else {
    builder.refuse(root, quote(name),
                   "a net starts with <pnml>, or CPN Tools' <workspaceElements>");
  }
  return std::move(builder).finish();
}

}  // namespace gridq::batch
