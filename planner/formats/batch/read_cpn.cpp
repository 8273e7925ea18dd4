#include <fmt/core.h>

#include <set>

#include "base/words.hpp"
#include "planner/formats/batch/net_builder.hpp"

namespace gridq::batch {
namespace {

std::string_view text_in(pugi::xml_node element) { return trim(element.child_value("text")); }

class CpnReader {
 public:
  CpnReader(pugi::xml_node net, NetBuilder& builder) : net_(net), builder_(builder) {
    std::vector<pugi::xml_node> blocks{net.child("globbox")};
    for (std::size_t next = 0; next < blocks.size(); ++next) {
      for (const pugi::xml_node element : blocks[next].children()) {
        if (const std::string_view kind = element.name(); kind == "block") {
          blocks.push_back(element);
        } else if (kind == "ml") {
          define(element.text().get());
        } else if (!element.child("unit").empty() || is_lone_value(element.child("enum"))) {
          plain_colours_.insert(element.child_value("id"));
        }
      }
    }
  }

  void read() {
    each("place", [&](pugi::xml_node place) { read_place(place); });
    each("trans", [&](pugi::xml_node transition) { read_transition(transition); });
    each("arc", [&](pugi::xml_node arc) { read_arc(arc); });
  }

 private:
  static bool is_lone_value(pugi::xml_node values) {
    return !values.empty() && values.child("id").next_sibling("id").empty();
  }

  template <class Visit>
  void each(const char* kind, Visit visit) const {
    for (const pugi::xml_node page : net_.children("page")) {
      for (const pugi::xml_node element : page.children(kind)) {
        visit(element);
      }
    }
  }

  /// Keeps `val NAME = TEXT;`, since markings and delays often go by such a name.
  void define(std::string_view code) {
    code = trim(code);
    if (const std::size_t equals = code.find('=');
        code.starts_with("val ") && equals != std::string_view::npos) {
      const std::string_view value = code.substr(equals + 1);
      constants_[trim(code.substr(4, equals - 4))] = trim(value.substr(0, value.rfind(';')));
    }
  }

  std::string_view resolved(std::string_view text) const {
    const auto constant = constants_.find(trim(text));
    return constant == constants_.end() ? text : constant->second;
  }

  void read_place(pugi::xml_node place) {
    if (const pugi::xml_attribute set = place.child("fusioninfo").attribute("name"); !set.empty()) {
      const auto [first, is_first] = fused_.emplace(set.value(), place.attribute("id").value());
      if (!is_first) {
        builder_.add_alias(place, first->second);
        return;
      }
    }
    std::string marking{resolved(text_in(place.child("initmark")))};
    if (plain_colours_.contains(text_in(place.child("type"))) && !marking.empty()) {
      // All its tokens are alike, so their one value names none of them.
      const std::size_t count = builder_.blaming(place, "place " + quote(text_in(place)), [&] {
        return parse_number<std::size_t>(marking).value_or(
            parse_multiset(marking, most_tokens).tokens.size());
      });
      marking = fmt::format("{}`()", count);
    }
    builder_.add_place(place, text_in(place), marking);
  }

  void read_transition(pugi::xml_node transition) {
    const std::string subject = "transition " + quote(text_in(transition));
    if (!transition.child("subst").empty()) {
      builder_.refuse(transition, subject, "it stands for a subpage; draw its tasks in its place");
    }
    if (const std::string_view guard = text_in(transition.child("cond"));
        !guard.empty() && guard != "[]" && guard != "true" && guard != "[true]") {
      builder_.refuse(transition, subject, "it has a guard, which a plan cannot evaluate");
    }
    std::string_view delay = text_in(transition.child("time"));
    delay.remove_prefix(delay.starts_with("@+") ? 2 : 0);
    builder_.add_transition(transition, text_in(transition)).time =
        builder_.blaming(transition, subject, [&] { return parse_delay(resolved(delay)); })
            .value_or(Duration{});
  }

  void read_arc(pugi::xml_node arc) {
    const std::string place = arc.child("placeend").attribute("idref").value();
    const std::string transition = arc.child("transend").attribute("idref").value();
    const std::string_view inscription = resolved(text_in(arc.child("annot")));
    const std::string_view way = arc.attribute("orientation").value();
    if (way != "PtoT" && way != "TtoP" && way != "BOTHDIR") {
      builder_.refuse(arc, fmt::format("the arc of place {}", quote(place)),
                      fmt::format("its type is {}, and a batch has only normal arcs", quote(way)));
    }
    if (way != "TtoP") {
      builder_.add_arc(arc, place, transition, inscription);
    }
    if (way != "PtoT") {
      builder_.add_arc(arc, transition, place, inscription);
    }
  }

  pugi::xml_node net_;
  NetBuilder& builder_;
  std::map<std::string_view, std::string_view> constants_;
  std::set<std::string_view> plain_colours_;
  /// By fusion set: the id of its first place.
  std::map<std::string, std::string> fused_;
};

}  // namespace

void read_cpn(pugi::xml_node workspace, NetBuilder& builder) {
  CpnReader{workspace.child("cpnet"), builder}.read();
}

}  // namespace gridq::batch
