#include "broker/broker.hpp"

namespace gridq {

/// A resource says that it shares a view of the files only where no link is meant to slow them.
std::uint8_t Broker::stream_version_for(const ResourceState& resource) const {
  const Capacity& has = resource.advertised;
  const bool is_local = !has.file_view.empty() && has.file_view == files_.file_view();
  return is_local ? std::uint8_t{local_files}
                  : std::min<std::uint8_t>(has.stream_version, links_and_times);
}

void Broker::on_wanted(const ResourceState& resource, const Wanted& wanted) {
  Attempt* const attempt = attempt_from(resource.id, wanted.ticket);
  if (attempt != nullptr && std::exchange(attempt->awaits_wanted, false)) {
    const Estimate estimate = attempt->placed.known ? attempt->placed.estimate : Estimate{};
    transfers_.offer(wanted.ticket, files_.narrow_input(wanted), estimate.cpu + estimate.output);
  }
}

/// The resource now caches the attempt's large inputs, and after a success its outputs.
void Broker::note_files(const Attempt& attempt) {
  if (attempt.resource->advertised.cache > Bytes{}) {
    for (KeyedFile& file : files_.take_large_files(attempt.ticket())) {
      dispatcher_.whereabouts().add(*attempt.resource, std::move(file));
    }
  }
}

void Broker::locate(Job& job, std::uint32_t task) {
  if (!dispatcher_.whereabouts().empty() && job.view.terms.requirements.folder.empty() &&
      std::exchange(job.located, task) != task) {
    job.view.input_keys = files_.input_keys({job.view.id, task});
  }
}

}  // namespace gridq
