// One HTML file that holds its style, its scripts and its data, and so works offline.
#pragma once

#include <string>
#include <string_view>

#include "web/body.hpp"

namespace gridq::web {

struct Page {
  std::string title;
  std::string subtitle;
  Body body;
  /// For a live page: the path on its own server that has a newer `Body::json`, and how often to
  /// ask for it.
  std::string refresh_from;
  Duration refresh_every{2};
  /// For custom blocks. These two are code, so they hold nothing of a user's.
  std::string_view script;
  std::string_view style;

  std::string html() const;
};

}  // namespace gridq::web
