#include "live/broker/rights.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "base/errors.hpp"

namespace gridq::live {
namespace {

enum class Who : std::uint8_t { any_client, admin, owner };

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
constexpr Who who_may(const ChangeJobs& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Read& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Fetch& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Explain& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Search& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Describe& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Preview& /*request*/) { return Who::any_client; }
constexpr Who who_may(const ReadEvents& /*request*/) { return Who::any_client; }
constexpr Who who_may(const GetOverview& /*request*/) { return Who::any_client; }
constexpr Who who_may(const GetStatus& /*request*/) { return Who::any_client; }
constexpr Who who_may(const GetLearned& /*request*/) { return Who::any_client; }
constexpr Who who_may(const ApplyServices& /*request*/) { return Who::any_client; }
constexpr Who who_may(const AdjustService& /*request*/) { return Who::any_client; }
constexpr Who who_may(const Rebalance& /*request*/) { return Who::any_client; }
constexpr Who who_may(const QueryHistory& /*request*/) { return Who::any_client; }

constexpr Who who_may(const Admit& /*request*/) { return Who::owner; }
constexpr Who who_may(const Revoke& /*request*/) { return Who::owner; }
constexpr Who who_may(const Drain& /*request*/) { return Who::admin; }
constexpr Who who_may(const PauseStarts& /*request*/) { return Who::admin; }
constexpr Who who_may(const TrainRescheduler& /*request*/) { return Who::owner; }
constexpr Who who_may(const Import& /*request*/) { return Who::owner; }
constexpr Who who_may(const SetClassifiers& /*request*/) { return Who::owner; }

bool is_admin(const Identity& client, const People& people) {
  return client.is_owner || (people.admins && std::ranges::count(*people.admins, client.name) > 0);
}

}  // namespace

void check_rights(const Identity& client, const Question& question, const People& people) {
  const Who who = std::visit([](const auto& request) { return who_may(request); }, question);
  if (who == Who::admin && people.admins) {
    require_admin(client, people, "do that");
  } else if (who != Who::any_client && !client.is_owner) {
    throw InputError("only the broker's own user may do that, on the broker's machine");
  }
}

void require_admin(const Identity& client, const People& people, std::string_view deed) {
  if (!people.admins || is_admin(client, people)) {
    return;
  }
  throw InputError(fmt::format("only an admin may {}; ask {}{}the broker's own user", deed,
                               fmt::join(*people.admins, ", "),
                               people.admins->empty() ? "" : " or "));
}

void check_may_change(const Identity& client, const People& people, JobId job,
                      const std::string& owner) {
  if (owner != client.name) {
    require_admin(
        client, people,
        fmt::format("change job {}, which is {}'s", static_cast<std::uint64_t>(job), owner));
  }
}

}  // namespace gridq::live
