// A headless Chromium that a test types into, clicks in and asks, over its debugging pipe.
#pragma once

#include <sys/types.h>
#include <nlohmann/json_fwd.hpp>

#include "tests/support/sandbox.hpp"

namespace gridq::testing {

/// Any error of a page's scripts fails the test.
class BrowserSession {
 public:
  explicit BrowserSession(const Sandbox& sandbox, int width = 1240, int height = 800);
  ~BrowserSession();
  BrowserSession(const BrowserSession&) = delete;
  BrowserSession& operator=(const BrowserSession&) = delete;

  /// These three return once the page that they lead to is drawn.
  void open(const std::string& url);
  /// The first link with this text.
  void follow(const std::string& text);
  void press_enter();
  /// Into the element that the selector finds.
  void type(const std::string& selector, const std::string& text);

  /// The value of a JavaScript expression, as a text.
  std::string ask(const std::string& expression);
  /// Whether it came true within half a minute.
  bool sees(const std::string& condition);
  std::string text() { return ask("document.body.innerText"); }

 private:
  nlohmann::json call(const std::string& method, nlohmann::json parameters);
  nlohmann::json receive();
  void leave_by(const std::function<void()>& action);

  pid_t process_ = 0;
  int socket_ = -1;
  int calls_ = 0;
  std::string session_;
  std::string received_;
};

}  // namespace gridq::testing
