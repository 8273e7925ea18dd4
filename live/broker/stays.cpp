#include "live/broker/stays.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "broker/holds.hpp"

namespace gridq::live {

std::string why_stayed(const Broker& broker, const Job& job, std::uint32_t task) {
  const JobTerms& terms = job.view.terms;
  const Needs& needs = job.view.needs();
  const Account& account = *job.account;
  if (needs.is_replica()) {
    return {};
  }
  if (is_held(terms, task)) {
    return fmt::format("it is on hold, until `gridq release {}`",
                       static_cast<std::uint64_t>(job.view.id));
  }
  if (job.is_early) {
    return fmt::format("it may not start for another {} (--not-before)",
                       gridq::to_text(job.view.submitted + terms.not_before - broker.now()));
  }
  if (broker.dispatcher().starts_are_paused()) {
    return "all starts are paused, until `gridq resume`";
  }
  if (job.is_at_limit()) {
    return fmt::format("its job may run {} at once (--max-running)", terms.max_running);
  }
  if (account.lacks_cpus_for(needs)) {
    return fmt::format("it needs {} cpus, and {} has {} in use under a cap of {} (max_cpus)",
                       needs.cpus, terms.user, account.cpus, account.settings.max_cpus);
  }
  if (account.lacks_gpus_for(needs)) {
    return fmt::format("it needs {} GPUs, and {} has {} in use under a cap of {} (max_gpus)",
                       needs.gpu_amount(), terms.user, account.gpus(), account.settings.max_gpus);
  }
  return {};
}

std::string remark_on_share(const Broker& broker, const Job& job) {
  const FairShare& shares = broker.dispatcher().shares();
  const auto use_of = [&](const Account& account) {
    return account.used_at(account.used.size() - 1, broker.now());
  };
  for (const auto& [name, other] : shares.accounts()) {
    if (shares.is_contested() && other.waits && use_of(other) < use_of(*job.account)) {
      return fmt::format("; {} waits too, and has lately had less of a fair share", name);
    }
  }
  return {};
}

}  // namespace gridq::live
