#include "tests/support/fake/fake_network.hpp"

#include <utility>

#include "base/errors.hpp"
#include "messages/codec.hpp"

namespace gridq::testing {

std::vector<Message> messages_in(const Frame& frame) {
  const Packet packet = decode<Packet>(frame.packet).value_or(Packet{});
  const auto* control = std::get_if<Control>(&packet.content);
  return control == nullptr ? std::vector<Message>{}
                            : decode<Batch>(control->body).value_or(Batch{}).messages;
}

void AgentPorts::attach(Agent* agent) {
  agent_ = agent;
  ++life_;
  for (auto& [neighbour, line] : lines_) {
    refresh(*line.to);
  }
}

void AgentPorts::join(AgentPorts& other, Bandwidth rate, Duration latency) {
  lines_[other.id_] = {.from = this, .to = &other, .rate = rate, .latency = latency};
  other.lines_[id_] = {.from = &other, .to = this, .rate = rate, .latency = latency};
  refresh(other);
}

void AgentPorts::set_plugged(AgentPorts& other, bool plugged) {
  line_to(other).plugged = other.line_to(*this).plugged = plugged;
  refresh(other);
}

void AgentPorts::refresh(AgentPorts& other) {
  const bool up = line_to(other).plugged && agent_ != nullptr && other.agent_ != nullptr;
  if (up == line_to(other).up) {
    return;
  }
  for (Line* line : {&line_to(other), &other.line_to(*this)}) {
    line->up = up;
    line->sender_waits = false;
    line->free_at = {};
    ++line->era;
    if (Agent* const agent = line->from->agent_) {
      up ? agent->on_link_up(line->to->id_) : agent->on_link_down(line->to->id_);
    }
  }
}

void AgentPorts::at(Time when, std::function<void()> action) {
  timeline_.at(when, [this, life = life_, action = std::move(action)] {
    if (life == life_) {
      action();
    }
  });
}

void AgentPorts::while_up(Line& line, Time when, std::function<void()> action) {
  timeline_.at(when, [&line, era = line.era, action = std::move(action)] {
    if (era == line.era) {
      action();
    }
  });
}

bool AgentPorts::ready(AgentId neighbour) {
  Line& line = lines_.at(neighbour);
  if (now() < line.free_at && !std::exchange(line.sender_waits, true)) {
    while_up(line, line.free_at, [this, &line, neighbour] {
      line.sender_waits = false;
      agent_->on_link_ready(neighbour);
    });
  }
  return !line.sender_waits;
}

void AgentPorts::send(AgentId neighbour, Frame frame) {
  Line& line = lines_.at(neighbour);
  GRIDQ_CHECK(line.up);
  line.free_at = std::max(line.free_at, now()) + frame.size() / line.rate;
  line.payload_sent += frame.payload.size;
  std::ranges::move(messages_in(frame), std::back_inserter(line.messages));
  if (!line.tamper || line.tamper(frame)) {
    deliver(line, std::move(frame), {});
  }
}

void AgentPorts::deliver(Line& line, Frame frame, Duration delay) {
  while_up(line, line.free_at + line.latency + delay,
           [this, &line, frame = std::move(frame)] { line.to->agent_->on_frame(id_, frame); });
}

}  // namespace gridq::testing
