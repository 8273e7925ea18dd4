#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/event_stream.hpp"

namespace gridq::cli {

Action declare_events(Flags& flags) {
  struct EventsOptions {
    GridChoice grid;
    EventStream stream;
    bool json = true;
    bool only_seq = false;
  };
  auto options = std::make_shared<EventsOptions>();
  EventStream& stream = options->stream;
  flags.integer<std::uint64_t>("--after", stream.after, 0, 1ULL << 62U,
                               "Resume after the event with this seq; 0 gives all that are kept");
  flags.option("--cursor", "FILE", stream.cursor, "Keep the last seq there, and resume from it");
  flags.flag("--seq", options->only_seq, "Print the seq of the latest event, and end");
  flags.flag("--no-follow", stream.once, "Print the events that are kept, and end");
  flags.flag("--all-users", stream.all_users, "Include other users' jobs");
  flags.flag("--json", options->json, "The events are JSON in any case");
  declare(flags, options->grid);
  return [options] {
    const auto client = options->grid.connect();
    if (options->only_seq) {
      fmt::print("{}\n", client->ask<EventPage>(ReadEvents{.from_now = true}).last);
    } else {
      options->stream.print(*client);
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
