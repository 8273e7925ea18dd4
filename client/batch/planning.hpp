// From a request to a plan.
#pragma once

#include "client/batch/request.hpp"
#include "planner/formats/batch/writers.hpp"

namespace gridq::batch {

enum class Purpose : std::uint8_t { show, run };

struct Prepared {
  Agenda agenda;
  Plan plan;
  /// Null if a plan that is only shown needs no grid, or finds none.
  std::shared_ptr<Client> client;
};

Prepared plan_request(const Request& request, Purpose purpose);

/// What decides, as the tasks end, which start next.
std::unique_ptr<Dispatcher> dispatcher_for(const Agenda& agenda, const Plan& plan,
                                           const Request& request);

}  // namespace gridq::batch
