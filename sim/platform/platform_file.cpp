#include "sim/platform/platform_file.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "sim/digest.hpp"
#include "sim/platform/platform_limits.hpp"

namespace gridq::sim {
namespace {

using ProfileKind = PlatformFile::Profiled::Kind;
using ProfileKinds = std::map<std::string_view, ProfileKind>;

constexpr Bytes largest_platform{256'000'000};

const ProfileKinds host_attributes{{"state_file", ProfileKind::host_state},
                                   {"speed_file", ProfileKind::speed},
                                   {"availability_file", ProfileKind::speed}};
const ProfileKinds link_attributes{{"state_file", ProfileKind::link_state},
                                   {"bandwidth_file", ProfileKind::bandwidth},
                                   {"latency_file", ProfileKind::latency}};
const ProfileKinds connection_kinds{
    {"HOST_AVAIL", ProfileKind::host_state}, {"SPEED", ProfileKind::speed},
    {"POWER", ProfileKind::speed},           {"LINK_AVAIL", ProfileKind::link_state},
    {"BANDWIDTH", ProfileKind::bandwidth},   {"LATENCY", ProfileKind::latency}};

/// What is taken out is overwritten with blanks, so that SimGrid's errors name the user's lines.
class PlatformReader {
 public:
  PlatformReader(std::string text, const std::filesystem::path& path)
      : file_{.path = path, .xml = text, .digest = digest_of(text)}, parsed_(std::move(text)) {}

  PlatformFile read() {
    const pugi::xml_parse_result result = document_.load_buffer_inplace(
        parsed_.data(), parsed_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) {
      throw InputError(origin_at(static_cast<std::size_t>(result.offset)),
                       fmt::format("this is not valid XML: {}", result.description()));
    }
    const pugi::xml_node platform = document_.child("platform");
    const pugi::xpath_node_set elements = platform.select_nodes(".//*");
    const pugi::xml_node first_zone = platform.find_child([](pugi::xml_node child) {
      return child.type() == pugi::node_element && std::string_view{child.name()} != "config";
    });
    if (!first_zone) {
      throw InputError(Origin{file_.path.string()},
                       "a SimGrid platform needs a <platform> with a <zone> or <cluster> in it");
    }
    check_limits(platform);
    for (const pugi::xpath_node& element : elements) {
      check_limits(element.node());
      take_from(element.node());
    }
    for (const pugi::xml_node connection : connections_) {
      connect(connection);
    }
    if (!settings_.empty()) {
      file_.notes.push_back(fmt::format("ignored the <config> of {}", fmt::join(settings_, ", ")));
    }
    update_version(platform);
    add_backstage(start_of(first_zone));
    replace_prolog(start_of(platform));
    return std::move(file_);
  }

 private:
  std::size_t offset_of(const char* parsed) const {
    return static_cast<std::size_t>(parsed - parsed_.data());
  }
  std::size_t start_of(pugi::xml_node element) const { return offset_of(element.name()) - 1; }

  Origin origin_at(std::size_t offset) const {
    const auto lines = std::ranges::count(std::string_view{file_.xml}.substr(0, offset), '\n');
    return {file_.path.string(), static_cast<std::size_t>(lines) + 1};
  }

  void blank(std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < std::min(to, file_.xml.size()); ++i) {
      file_.xml[i] = file_.xml[i] == '\n' ? '\n' : ' ';
    }
  }

  void blank(pugi::xml_node element) {
    const pugi::xml_node next = element.next_sibling();
    const std::string closing = fmt::format("</{}", element.parent().name());
    blank(start_of(element), next.type() == pugi::node_element
                                 ? start_of(next)
                                 : file_.xml.find(closing, start_of(element)));
  }

  void check_limits(pugi::xml_node element) {
    try {
      limits_.count(element);
    } catch (const InputError& error) {
      throw InputError(origin_at(start_of(element)), error.what());
    }
  }

  void take_from(pugi::xml_node element) {
    const std::string_view tag = element.name();
    if (tag == "host" || tag == "peer" || tag == "link") {
      take_profiles(element, tag == "link" ? link_attributes : host_attributes);
    } else if (tag == "trace") {
      traces_[element.attribute("id").value()] = element;
    } else if (tag == "trace_connect") {
      connections_.push_back(element);
    } else if (std::string_view{element.parent().name()} == "config") {
      settings_.emplace_back(element.attribute("id").value());
    }
    if (tag == "trace" || tag == "trace_connect" || tag == "actor" || tag == "process" ||
        tag == "config") {
      blank(element);
    }
  }

  void take_profiles(pugi::xml_node element, const ProfileKinds& kinds) {
    for (const pugi::xml_attribute attribute : element.attributes()) {
      const auto kind = kinds.find(attribute.name());
      if (kind == kinds.end() || *attribute.value() == '\0') {
        continue;
      }
      file_.profiles.push_back(
          {kind->second, element.attribute("id").value(), read_profile(attribute.value())});
      const std::size_t value = offset_of(attribute.value());
      blank(offset_of(attribute.name()), file_.xml.find(file_.xml[value - 1], value) + 1);
    }
  }

  Profile read_profile(std::string_view name, double periodicity = 0) {
    const std::filesystem::path path = file_.path.parent_path() / name;
    const std::string text = read_text(path, largest_platform);
    file_.digest = digest_of(file_.digest + text);
    return parse_profile(text, Origin{path.string()}, periodicity);
  }

  void connect(pugi::xml_node connection) {
    const auto trace = traces_.find(connection.attribute("trace").value());
    const auto kind = connection_kinds.find(connection.attribute("kind").as_string("HOST_AVAIL"));
    if (trace == traces_.end() || kind == connection_kinds.end()) {
      throw InputError(origin_at(start_of(connection)),
                       "<trace_connect> needs the id of a <trace>, and one of the kinds "
                       "HOST_AVAIL, SPEED, LINK_AVAIL, BANDWIDTH and LATENCY");
    }
    const pugi::xml_node source = trace->second;
    const double periodicity = source.attribute("periodicity").as_double();
    const std::string_view name = source.attribute("file").value();
    Origin before = origin_at(start_of(source));
    --before.line;
    file_.profiles.push_back({kind->second, connection.attribute("element").value(),
                              name.empty()
                                  ? parse_profile(source.child_value(), before, periodicity)
                                  : read_profile(name, periodicity)});
  }

  /// Version 3 calls a speed "power". The two words are equally long, so nothing moves.
  void update_version(pugi::xml_node platform) {
    const pugi::xml_attribute version = platform.attribute("version");
    if (version.as_double() < 3) {
      throw InputError(origin_at(start_of(platform)),
                       R"(<platform> needs a version of 3 or later; write version="4.1", and )"
                       "convert an older file with SimGrid's simgrid_update_xml");
    }
    if (*version.value() == '3') {
      file_.xml[offset_of(version.value())] = '4';
      for (const pugi::xpath_node& power : platform.select_nodes(".//@power")) {
        const std::size_t name = offset_of(power.attribute().name());
        if (constexpr std::string_view speed = "speed"; file_.xml[name] != ' ') {
          file_.xml.replace(name, speed.size(), speed);
        }
      }
    }
  }

  /// SimGrid's parser demands its own declaration and DOCTYPE, and few other spellings of them.
  void replace_prolog(std::size_t platform) {
    file_.xml.replace(
        0, platform,
        R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">)" +
            std::string(origin_at(platform).line - 1, '\n'));
  }

  /// SimGrid takes no further host once it has loaded a platform, and has only one top zone.
  void add_backstage(std::size_t first_zone) {
    file_.xml.insert(std::min(file_.xml.rfind("</platform"), file_.xml.size()), "</zone>");
    file_.xml.insert(first_zone,
                     fmt::format(R"xml(<zone id="(all)" routing="Full"><zone id="(wings)" )xml"
                                 R"(routing="Full"><host id="{}" speed="1f"/></zone>)",
                                 backstage_host));
  }

  PlatformFile file_;
  /// The parser writes in this copy, and its names and values point into it.
  std::string parsed_;
  pugi::xml_document document_;
  std::map<std::string_view, pugi::xml_node> traces_;
  std::vector<pugi::xml_node> connections_;
  std::vector<std::string_view> settings_;
  PlatformLimits limits_;
};

}  // namespace

PlatformFile parse_platform(std::string text, const std::filesystem::path& path) {
  return PlatformReader{std::move(text), path}.read();
}

PlatformFile read_platform(const std::filesystem::path& path) {
  return parse_platform(read_text(path, largest_platform), path);
}

}  // namespace gridq::sim
