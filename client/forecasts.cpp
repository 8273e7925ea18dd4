#include "client/forecasts.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "base/units.hpp"
#include "base/words.hpp"
#include "client/time_text.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

std::string end_sentence(const EndForecast& forecast) {
  switch (forecast.basis) {
    case EndForecast::Basis::none:
      return {};
    case EndForecast::Basis::no_history:
      return "No forecast yet: its program has no history here. One follows when a task of it has "
             "completed.";
    case EndForecast::Basis::stuck:
      return "No forecast: it cannot start as things are.";
    case EndForecast::Basis::held:
      return "No forecast until it is free to start.";
    default:
      return fmt::format(
          "It should end in about {}, at {} ({:.0f}% sure: {} to {}){}.", roughly(forecast.end),
          clock_text(live::wall_clock() + forecast.end.value()), 100 * EndForecast::confidence,
          roughly(forecast.earliest), roughly(forecast.latest),
          forecast.basis == EndForecast::Basis::rough ? ", but waits for work of unknown length"
                                                      : "");
  }
}

std::string remedy_sentence(const EndForecast& forecast, const Needs& needs) {
  const std::string later = fmt::format("a deadline {} from now", roughly(forecast.latest));
  if (forecast.more_slots == 0) {
    return forecast.task_time > forecast.time_left
               ? fmt::format("One task takes about {}, so no more cores would meet it; {} would.",
                             roughly(forecast.task_time), later)
               : fmt::format("It could meet {}.", later);
  }
  const auto gpus = static_cast<std::uint64_t>(
      std::ceil(static_cast<double>(forecast.more_slots) * needs.gpu_amount()));
  return fmt::format("About {}{} would meet it, or {}.",
                     counted(forecast.more_slots * needs.cpus, "more core"),
                     gpus > 0 ? " and " + counted(gpus, "more GPU") : "", later);
}

}  // namespace

std::string end_text(const EndForecast& forecast) {
  constexpr std::array words{"", "in ", "in ~", "no history", "stuck", "held"};
  return words.at(static_cast<std::size_t>(forecast.basis)) +
         (forecast.has_times() ? roughly(forecast.end) : "");
}

std::string_view risk_text(const EndForecast& forecast) {
  if (forecast.is_overdue()) {
    return "overdue";
  }
  return forecast.at_risk ? "at risk" : "";
}

std::vector<std::string> forecast_sentences(const EndForecast& forecast, const Needs& needs) {
  std::vector<std::string> sentences;
  if (std::string end = end_sentence(forecast); !end.empty()) {
    sentences.push_back(std::move(end));
  }
  if (forecast.cost > 0 && forecast.basis != EndForecast::Basis::none) {
    sentences.push_back(
        forecast.has_times()
            ? fmt::format("It should cost about {} in all.", money_text(forecast.cost))
            : "It uses cores that cost money, and only a --budget limits that.");
  }
  if (forecast.is_overdue()) {
    sentences.push_back(fmt::format("It is overdue: its deadline passed {} ago.",
                                    roughly(Duration{} - forecast.time_left)));
  } else if (forecast.has_times() && forecast.end > forecast.time_left) {
    sentences.push_back(fmt::format("Its deadline, in {}, is at risk: it would be {} late.",
                                    roughly(forecast.time_left),
                                    roughly(forecast.end - forecast.time_left)));
    sentences.push_back(remedy_sentence(forecast, needs));
  } else if (forecast.at_risk || (forecast.has_times() && forecast.time_left < forever)) {
    sentences.push_back(fmt::format("Its deadline, in {}, {}.", roughly(forecast.time_left),
                                    forecast.at_risk ? "is at risk" : "should hold"));
  }
  return sentences;
}

nlohmann::ordered_json to_json(const EndForecast& forecast, const Needs& needs, double now) {
  using Value = nlohmann::ordered_json;
  constexpr std::array bases{"", "learned", "rough", "no_history", "stuck", "held"};
  const auto time = [&](Duration from_now, bool is_known) {
    return is_known ? Value(std::round((now + from_now.value()) * 1000) / 1000) : Value{};
  };
  const bool has_remedy = forecast.more_slots > 0 && !forecast.is_overdue();
  return {{"expected_end", time(forecast.end, forecast.has_times())},
          {"earliest_end", time(forecast.earliest, forecast.has_times())},
          {"latest_end", time(forecast.latest, forecast.has_times())},
          {"forecast", forecast.basis == EndForecast::Basis::none
                           ? Value{}
                           : Value(bases.at(static_cast<std::size_t>(forecast.basis)))},
          {"expected_cost", forecast.has_times() ? Value(forecast.cost) : Value{}},
          {"at_risk", forecast.at_risk},
          {"more_cores", has_remedy ? Value(forecast.more_slots * needs.cpus) : Value{}}};
}

}  // namespace gridq
