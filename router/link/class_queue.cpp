#include "router/link/class_queue.hpp"

#include <algorithm>

#include "router/link/rcsp.hpp"
#include "router/link/wfq.hpp"

namespace gridq {

ClassQueue::ClassQueue(const Classes& classes, Allocation allocation,
                       std::unique_ptr<Sharing> sharing)
    : classes_(&classes),
      sharing_(std::move(sharing)),
      order_(sharing_->order()),
      transfer_sizes_(classes.size()),
      load_{.classes = std::vector<ClassLoad>(classes.size())},
      shares_(classes.size() + 1) {
  if (order_ == Sharing::Order::equal) {
    discipline_ = std::make_unique<Wfq>(shares_.size());
    return;
  }
  if (allocation == Allocation::reservation) {
    discipline_ = std::make_unique<Rcsp>(classes);
  } else {
    discipline_ = std::make_unique<Wfq>(shares_.size());
  }
  sharing_->apportion(load_, shares_);
  discipline_->set_shares(shares_);
}

std::size_t ClassQueue::class_of(const QueuedChunk& queued) const {
  const Chunk& chunk = queued.chunk;
  return index_of(classes_->meant_by(chunk.class_key, chunk.job_class, queued.deadline < never));
}

ClassQueue::Flow* ClassQueue::find(Ticket ticket) {
  // A chunk most often follows one of the newest flow.
  const auto flow = std::ranges::find(flows_.rbegin(), flows_.rend(), ticket, &Flow::ticket);
  return flow == flows_.rend() ? nullptr : &*flow;
}

void ClassQueue::push(QueuedChunk queued, Time now, Bandwidth rate) {
  const Chunk& chunk = queued.chunk;
  const std::size_t job_class = class_of(queued);
  if (chunk.last) {
    transfer_sizes_[job_class].add((chunk.offset + queued.payload.size).real());
  }
  const std::uint64_t arrival = ++turns_;
  Flow* flow = find(chunk.ticket);
  if (flow == nullptr) {
    const std::size_t lane = order_ == Sharing::Order::equal ? 0 : job_class;
    flow = &flows_.emplace_back(Flow{chunk.ticket, lane, queued.deadline, arrival, {}});
  }
  const double stamp = discipline_->admit(flow->lane, queued.wire_size(), now, rate);
  flow->chunks.push_back({std::move(queued), stamp, arrival});
}

ClassQueue::Next ClassQueue::pop(Time now, Bandwidth rate) {
  measure_load(now, rate);
  if (order_ != Sharing::Order::equal) {
    sharing_->apportion(load_, shares_);
    discipline_->set_shares(shares_);
  }
  const Turn turn = discipline_->take_turn(heads_, now, rate);
  if (!turn.head) {
    return {.retry = turn.retry};
  }
  return {.queued = take_from(*leaders_[*turn.head], now)};
}

void ClassQueue::measure_load(Time now, Bandwidth rate) {
  load_.now = now;
  for (std::size_t i = 0; i < load_.classes.size(); ++i) {
    load_.classes[i] = {.service = Duration{transfer_sizes_[i].mean() / rate.value()}};
  }
  const auto rank = [&](const Flow& flow) {
    return std::pair{order_ == Sharing::Order::deadline ? flow.deadline : never, flow.turn};
  };
  leaders_.clear();
  for (Flow& flow : flows_) {
    if (flow.lane != spare_lane() &&
        sharing_->demotes(flow.deadline - now, flow.chunks.front().queued.chunk.service_left)) {
      demote(flow, now, rate);
    }
    if (flow.lane != spare_lane()) {
      ClassLoad& load = load_.classes[flow.lane];
      load.jobs += 1;
      load.earliest_deadline = std::min(load.earliest_deadline, flow.deadline);
    }
    const auto leader = std::ranges::find(leaders_, flow.lane, &Flow::lane);
    if (leader == leaders_.end()) {
      leaders_.push_back(&flow);
    } else if (rank(flow) < rank(**leader)) {
      *leader = &flow;
    }
  }
  heads_.clear();
  for (const Flow* flow : leaders_) {
    const Queued& first = flow->chunks.front();
    heads_.push_back({flow->lane, first.queued.wire_size(), first.stamp});
  }
}

void ClassQueue::demote(Flow& flow, Time now, Bandwidth rate) {
  withdraw(flow);
  flow.lane = spare_lane();
  for (Queued& queued : flow.chunks) {
    queued.stamp = discipline_->admit(flow.lane, queued.queued.wire_size(), now, rate);
  }
}

QueuedChunk ClassQueue::take_from(Flow& flow, Time now) {
  QueuedChunk queued = std::move(flow.chunks.front().queued);
  flow.chunks.pop_front();
  if (queued.chunk.last) {
    if (flow.lane != spare_lane()) {
      load_.classes[flow.lane].jobs -= 1;
    }
    load_.departed = class_of(queued);
    sharing_->on_departure(flow.ticket, flow.deadline, load_, now);
  }
  if (flow.chunks.empty()) {
    flows_.erase(flows_.begin() + (&flow - flows_.data()));
  } else {
    // Taking turns chunk by chunk gives each job an equal share.
    flow.turn = order_ == Sharing::Order::equal ? ++turns_ : flow.chunks.front().arrival;
  }
  return queued;
}

void ClassQueue::withdraw(const Flow& flow) {
  for (const Queued& queued : flow.chunks) {
    discipline_->withdraw(flow.lane, queued.queued.wire_size());
  }
}

void ClassQueue::on_notice(const Notice& notice) {
  Flow* const flow = find(notice.ticket);
  sharing_->on_notice(notice, flow != nullptr);
  if (notice.kind == Notice::Kind::withdrawn && flow != nullptr) {
    withdraw(*flow);
    flows_.erase(flows_.begin() + (flow - flows_.data()));
  }
}

void ClassQueue::clear() {
  for (const Flow& flow : flows_) {
    withdraw(flow);
  }
  flows_.clear();
}

}  // namespace gridq
