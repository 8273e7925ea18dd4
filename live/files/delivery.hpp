// Puts files that have all arrived in their place.
#pragma once

#include "live/files/stream_sink.hpp"

namespace gridq::live {

/// Moves what the sink has finished and synced, each file whole, to the same paths beneath
/// `destination`. A link that is there is followed if it leads to one of `followed`, and else
/// replaced. It can be called again after it has thrown.
void move_into_place(const StreamSink& sink, const fs::path& destination,
                     const NamedPaths& followed);

}  // namespace gridq::live
