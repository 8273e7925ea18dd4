#include "tests/support/browser_session.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <array>

#include "base/errors.hpp"
#include "tests/support/browser.hpp"

namespace gridq::testing {

BrowserSession::BrowserSession(const Sandbox& sandbox, int width, int height) {
  std::array<int, 2> ends{};
  GRIDQ_CHECK(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  socket_ = ends[0];
  // Chromium reads its commands from descriptor 3, and answers on 4.
  std::string command = fmt::format(
      "cd '{}'; exec {} --remote-debugging-pipe about:blank 3<&0 4>&0 </dev/null &>.runs/chromium",
      sandbox.path().string(), chromium_command());
  posix_spawn_file_actions_t actions{};
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  std::string bash = "bash";
  std::string flag = "-c";
  const std::array<char*, 4> arguments{bash.data(), flag.data(), command.data(), nullptr};
  GRIDQ_CHECK(::posix_spawnp(&process_, "bash", &actions, nullptr, arguments.data(), environ) == 0);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);

  const nlohmann::json target = call("Target.createTarget", {{"url", "about:blank"}});
  session_ = call("Target.attachToTarget", {{"targetId", target.at("targetId")}, {"flatten", true}})
                 .at("sessionId");
  call("Runtime.enable", nlohmann::json::object());
  call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

/// It ends when its pipe is closed.
BrowserSession::~BrowserSession() {
  ::close(socket_);
  if (!eventually([&] { return ::waitpid(process_, nullptr, WNOHANG) != 0; })) {
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
  }
}

nlohmann::json BrowserSession::receive() {
  constexpr int patience_ms = 120'000;
  while (received_.find('\0') == std::string::npos) {
    std::array<char, 65536> buffer{};
    pollfd readable{socket_, POLLIN, 0};
    const ssize_t size =
        ::poll(&readable, 1, patience_ms) > 0 ? ::read(socket_, buffer.data(), buffer.size()) : 0;
    if (size <= 0) {
      throw std::runtime_error("Chromium does not answer");
    }
    received_.append(buffer.data(), static_cast<std::size_t>(size));
  }
  const std::size_t end = received_.find('\0');
  nlohmann::json message = nlohmann::json::parse(received_.substr(0, end));
  received_.erase(0, end + 1);
  return message;
}

nlohmann::json BrowserSession::call(const std::string& method, nlohmann::json parameters) {
  nlohmann::json request{{"id", ++calls_}, {"method", method}};
  request["params"] = std::move(parameters);
  if (!session_.empty()) {
    request["sessionId"] = session_;
  }
  const std::string bytes = request.dump() + '\0';
  EXPECT_EQ(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
  while (true) {
    const nlohmann::json message = receive();
    if (message.value("id", 0) == calls_) {
      return message.value("result", nlohmann::json::object());
    }
    if (const std::string event = message.value("method", "");
        event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled") {
      ADD_FAILURE() << "the page wrote to the console: " << message.dump();
    }
  }
}

std::string BrowserSession::ask(const std::string& expression) {
  const nlohmann::json answer =
      call("Runtime.evaluate", {{"expression", fmt::format("String({})", expression)}});
  return answer.value("/result/value"_json_pointer, answer.dump());
}

bool BrowserSession::sees(const std::string& condition) {
  return eventually([&] { return ask(fmt::format("Boolean({})", condition)) == "true"; });
}

void BrowserSession::leave_by(const std::function<void()>& action) {
  ask("window.isLeft = true");
  action();
  EXPECT_TRUE(sees("!window.isLeft && document.querySelector('main > *')"));
}

void BrowserSession::open(const std::string& url) {
  leave_by([&] { call("Page.navigate", {{"url", url}}); });
}

void BrowserSession::follow(const std::string& text) {
  leave_by([&] {
    ask(fmt::format("[...document.links].find((link) => link.innerText === {}).click()",
                    nlohmann::json(text).dump()));
  });
}

void BrowserSession::press_enter() {
  leave_by([&] {
    call("Input.dispatchKeyEvent",
         {{"type", "keyDown"}, {"key", "Enter"}, {"text", "\r"}, {"windowsVirtualKeyCode", 13}});
  });
}

void BrowserSession::type(const std::string& selector, const std::string& text) {
  ask(fmt::format("document.querySelector({}).focus()", nlohmann::json(selector).dump()));
  call("Input.insertText", {{"text", text}});
}

}  // namespace gridq::testing
