#include "live/grid/worker_life.hpp"

namespace gridq::live {

WorkerLife::WorkerLife(Loop& loop, const WorkerTerms& terms, const LinkedAgent& agent,
                       std::function<void(std::string_view)> end)
    : loop_(loop), terms_(terms), agent_(agent), end_(std::move(end)) {
  look_.ring_soon();
}

void WorkerLife::look() {
  constexpr double looks_per_patience = 16;
  const Time now = loop_.now();
  linked_ = agent_.neighbours().empty() ? linked_ : now;
  if (now >= agent_.settings().leaves) {
    end_("its lifetime is over");
  } else if (now >= linked_ + terms_.patience || now >= heard_ + terms_.silence) {
    end_("it has lost its broker");
  } else {
    look_.ring_by(std::min(agent_.settings().leaves, now + terms_.patience / looks_per_patience));
  }
}

}  // namespace gridq::live
