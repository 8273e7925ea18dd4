#include "services/policies/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"

namespace gridq::services {

/// built_in.model, which `gridq service train` writes with its defaults.
extern const std::string_view built_in_model;

namespace {

using models::Mlp;

constexpr std::string_view model_heading = "gridq rescheduler 1";

}  // namespace

Model::Features Model::features(const Trend& replica, const Trend& others, const Use& capacity) {
  const Trend all = others + replica;
  // Far beyond a full node, more makes no difference to the choice, and was never trained on.
  const auto cpu = [&](double cores) { return std::clamp(cores / capacity.cpu, -2.5, 2.5); };
  const auto memory = [&](double bytes) { return std::clamp(bytes / capacity.memory, -2.5, 2.5); };
  const auto spread = [&](const Trend& trend) {
    return cpu(std::sqrt(std::max(trend.variance, 0.0)));
  };
  const auto lump = [&](const Trend& trend) {
    return cpu(std::sqrt(std::max(trend.lumpiness, 0.0)));
  };
  // Centred and scaled to be of order one.
  return {4 * (cpu(all.recent.cpu) - 0.9),
          4 * (cpu(all.floor) - 0.9),
          8 * cpu(all.latest.cpu - all.recent.cpu),
          8 * cpu(all.recent.cpu - all.settled.cpu),
          8 * cpu(all.settled.cpu - all.usual.cpu),
          10 * spread(all),
          5 * (lump(all) - 0.4),
          5 * (lump(others) - 0.3),
          4 * (memory(all.latest.memory) - 0.9),
          8 * memory(all.latest.memory - all.usual.memory),
          4 * cpu(replica.recent.cpu),
          4 * cpu(replica.floor),
          8 * cpu(replica.latest.cpu - replica.recent.cpu),
          8 * cpu(replica.recent.cpu - replica.settled.cpu),
          8 * cpu(replica.settled.cpu - replica.usual.cpu),
          10 * spread(replica),
          4 * memory(replica.latest.memory),
          8 * memory(replica.latest.memory - replica.usual.memory)};
}

// As a probability the harm cannot be negative, and small ones are told apart.
Model::Model(Random& random) : network_({feature_count, 24, 16, 2}, Mlp::Output::classes, random) {}

Model Model::load(std::string_view text) {
  const std::string decoded = as_utf8(std::string{text.empty() ? built_in_model : text});
  const std::string_view whole = trim(decoded);
  const std::size_t line_end = std::min(whole.find('\n'), whole.size());
  if (trim(whole.substr(0, line_end)) != model_heading) {
    throw InputError(fmt::format(
        R"(a model starts with the line "{}"; `gridq service train` writes one)", model_heading));
  }
  Mlp network = Mlp::load(trim(whole.substr(line_end)));
  if (network.widths().front() != feature_count || network.widths().back() != 2 ||
      network.output() != Mlp::Output::classes) {
    throw InputError("the model is of another shape; `gridq service train` writes one");
  }
  return Model{std::move(network)};
}

std::string Model::save() const {
  return fmt::format("{}\n{}\n", model_heading, trim(network_.save()));
}

std::vector<double> Model::harms(const models::Rows& features) const {
  std::vector<double> harms(features.size());
  if (!features.empty()) {
    const models::Rows outputs = network_.evaluate(features);
    for (std::size_t row = 0; row < harms.size(); ++row) {
      harms[row] = std::isfinite(outputs[row][0]) ? outputs[row][0] : 0;
    }
  }
  return harms;
}

void Model::fit(const models::Rows& features, std::span<const double> harms, double rate) {
  models::Rows targets{2};
  for (const double harm : harms) {
    const double share = std::clamp(harm, 0.0, 1.0);
    targets.add({share, 1 - share});
  }
  network_.step(features, targets, rate);
}

}  // namespace gridq::services
