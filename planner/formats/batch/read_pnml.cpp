#include <fmt/core.h>

#include "base/words.hpp"
#include "planner/formats/batch/agenda.hpp"
#include "planner/formats/batch/net_builder.hpp"

namespace gridq::batch {
namespace {

/// The standard has <text>. Some editors write <value>, or nothing around it.
std::string_view label(pugi::xml_node element, const char* name) {
  const pugi::xml_node child = element.child(name);
  for (const pugi::xml_node holder : {child.child("text"), child.child("value"), child}) {
    if (const std::string_view text = trim(holder.text().get()); !text.empty()) {
      return text;
    }
  }
  return {};
}

/// A marking or an inscription, of a coloured net or a plain one.
std::string multiset_of(pugi::xml_node element, const char* coloured, const char* plain,
                        const NetBuilder& builder) {
  const std::string subject =
      fmt::format("{} {}", element.name(), quote(element.attribute("id").value()));
  if (!element.child(coloured).empty()) {
    if (label(element, coloured).empty()) {
      builder.refuse(element, subject, fmt::format("its <{}> needs a <text>", coloured));
    }
    return std::string{label(element, coloured)};
  }
  std::string_view count = label(element, plain);
  count.remove_prefix(count.starts_with("Default,") ? 8 : 0);  // As PIPE names its plain token.
  if (!count.empty() && !parse_number<std::size_t>(count)) {
    builder.refuse(element, subject, fmt::format("{} is not a number of tokens", quote(count)));
  }
  return count.empty() ? "" : fmt::format("{}`()", count);
}

void read_transition(pugi::xml_node element, NetBuilder& builder) {
  std::string_view name = label(element, "name");
  const std::string subject =
      "transition " + quote(name.empty() ? element.attribute("id").value() : name);
  if (!element.child("condition").empty() && label(element, "condition") != "true") {
    builder.refuse(element, subject, "it has a guard, which a plan cannot evaluate");
  }
  const pugi::xml_node own = element.find_child_by_attribute("toolspecific", "tool", "gridq");
  const Duration time = builder.blaming(element, subject, [&] {
    for (const std::string_view stated : {label(own, "time"), label(element, "time"),
                                          label(element, "duration"), label(element, "delay")}) {
      if (!stated.empty()) {
        return parse_time(stated);
      }
    }
    const std::size_t at = name.rfind('@');
    const auto delay = at == std::string_view::npos ? std::nullopt : parse_delay(name.substr(at));
    name = delay ? name.substr(0, at) : name;
    return delay.value_or(Duration{});
  });
  Net::Transition& transition = builder.add_transition(element, name);
  transition.time = time;
  transition.command = label(own, "command");
}

void read_arc(pugi::xml_node arc, NetBuilder& builder) {
  const std::string source = arc.attribute("source").value();
  const std::string target = arc.attribute("target").value();
  for (const std::string_view type :
       {label(arc, "arctype"), label(arc, "type"), trim(arc.attribute("type").value()),
        trim(arc.child("type").attribute("value").value())}) {
    if (!type.empty() && type != "normal") {
      builder.refuse(arc, fmt::format("the arc from {} to {}", quote(source), quote(target)),
                     fmt::format("its type is {}, and a batch has only normal arcs", quote(type)));
    }
  }
  builder.add_arc(arc, source, target, multiset_of(arc, "hlinscription", "inscription", builder));
}

}  // namespace

void read_pnml(pugi::xml_node pnml, NetBuilder& builder) {
  const pugi::xml_node net = pnml.child("net");
  if (const pugi::xml_node second = net.next_sibling("net"); !second.empty()) {
    builder.refuse(second, "net " + quote(second.attribute("id").value()),
                   "a batch is one net; give this one a file of its own");
  }
  std::vector<pugi::xml_node> arcs;
  std::vector<pugi::xml_node> pages{net};
  for (std::size_t next = 0; next < pages.size(); ++next) {
    for (const pugi::xml_node element : pages[next].children()) {
      if (const std::string_view kind = element.name(); kind == "page") {
        pages.push_back(element);
      } else if (kind == "arc") {
        arcs.push_back(element);
      } else if (kind == "place") {
        builder.add_place(element, label(element, "name"),
                          multiset_of(element, "hlinitialMarking", "initialMarking", builder));
      } else if (kind == "transition") {
        read_transition(element, builder);
      } else if (kind == "referencePlace" || kind == "referenceTransition") {
        builder.add_alias(element, element.attribute("ref").value());
      }
    }
  }
  for (const pugi::xml_node arc : arcs) {
    read_arc(arc, builder);
  }
}

}  // namespace gridq::batch
