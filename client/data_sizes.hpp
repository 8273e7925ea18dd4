// How much data each task of a job reads, which its run time is predicted from.
#pragma once

#include "messages/client.hpp"

namespace gridq {

/// Sets the order's sizes: of its inputs, or without any, of the files that its arguments name.
/// What cannot be read counts as empty.
void measure_data(Order& order);

}  // namespace gridq
