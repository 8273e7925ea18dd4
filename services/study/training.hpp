// Trains a model from nothing, on a simulated cluster of unequal nodes.
#pragma once

#include "services/training/training.hpp"

namespace gridq::services {

std::string train_rescheduler(const Course& course, std::uint64_t seed,
                              const std::function<void(const Episode&)>& on_episode);

}  // namespace gridq::services
