// Trains a model from nothing, on a simulated cluster of unequal nodes.
#pragma once

#include "broker/services/training/training.hpp"

namespace gridq::sim {

std::string train_rescheduler(const services::Course& course, std::uint64_t seed,
                              const std::function<void(const services::Episode&)>& on_episode);

}  // namespace gridq::sim
