#include "web/page.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"

namespace gridq::web {

extern const std::string_view chart_library;
extern const std::string_view page_script;
extern const std::string_view style_sheet;

namespace {

constexpr std::string_view skeleton = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'">
<link rel="icon" href="data:,">
<title>{title} · gridq</title>
<style>{style_sheet}{style}</style>
</head>
<body>
<header><span class="brand">gridq</span><h1>{title}</h1><p>{subtitle}</p><p id="freshness"></p></header>
<p id="trouble" role="alert" hidden></p>
<noscript>This page draws its tables and charts with JavaScript.</noscript>
<main class="blocks" data-refresh-from="{refresh_from}" data-refresh-every="{refresh_every}"></main>
<script id="blocks" type="application/json">{blocks}</script>
<script>{chart_library}</script>
<script>{page_script}{script}
gridq.start();</script>
</body>
</html>
)";

std::string as_html(std::string_view text) {
  std::string html;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view{"<>&\"'"}.find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += fmt::format("&#{};", int{letter});
    }
  }
  return html;
}

/// JSON has "<" only inside strings, where an escape means the same and cannot end the script.
std::string inside_script(std::string_view json) {
  return fmt::format("{}", fmt::join(split(json, '<'), "\\u003c"));
}

}  // namespace

std::string Page::html() const {
  return fmt::format(fmt::runtime(skeleton), fmt::arg("title", as_html(title)),
                     fmt::arg("subtitle", as_html(subtitle)), fmt::arg("style_sheet", style_sheet),
                     fmt::arg("style", style), fmt::arg("refresh_from", as_html(refresh_from)),
                     fmt::arg("refresh_every", refresh_every.value()),
                     fmt::arg("blocks", inside_script(body.json())),
                     fmt::arg("chart_library", chart_library), fmt::arg("page_script", page_script),
                     fmt::arg("script", script));
}

}  // namespace gridq::web
