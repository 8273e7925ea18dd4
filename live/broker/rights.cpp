#include "live/broker/rights.hpp"

#include "base/errors.hpp"

namespace gridq::live {
namespace {

enum class Who : std::uint8_t { any_client, owner };

// A request without a row here does not compile.
constexpr Who who_may(const std::monostate& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Order& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Retry& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Upload& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Find& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Page& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Watch& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Await& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Cancel& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Read& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Fetch& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Explain& /*request*/) { return Who::any_client; }
constexpr Who who_may(const GetStatus& /*request*/) { return Who::any_client; }
constexpr Who who_may(const GetLearned& /*request*/) { return Who::any_client; }
constexpr Who who_may(const ApplyServices& /*request*/) { return Who::any_client; }
constexpr Who who_may(const AdjustService& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Rebalance& /*request*/) { return Who::any_client; }
constexpr Who who_may(const QueryHistory& /*request*/) { return Who::any_client; }

constexpr Who who_may(const Admit& /*request*/) { return Who::owner; }
constexpr Who who_may(const Revoke& /*request*/) { return Who::owner; }
constexpr Who who_may(const Drain& /*request*/) { return Who::owner; }
constexpr Who who_may(const TrainRescheduler& /*request*/) { return Who::owner; }
constexpr Who who_may(const Import& /*request*/) { return Who::owner; }
constexpr Who who_may(const SetClassifiers& /*request*/) { return Who::owner; }

}  // namespace

void check_rights(const Identity& client, const Question& question) {
  const Who who = std::visit([](const auto& request) { return who_may(request); }, question);
  if (who == Who::owner && !client.is_owner) {
    throw InputError("only the broker's own user may do that, on the broker's machine");
  }
}

}  // namespace gridq::live
