#include "live/broker/client_api.hpp"

#include "live/broker/client_files.hpp"
#include "live/broker/explain.hpp"
#include "live/broker/grid_status.hpp"
#include "live/broker/order_limits.hpp"
#include "live/broker/rights.hpp"
#include "live/system/log.hpp"
#include "messages/codec.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_progress_reports{0.2};

/// Such an answer need not wait for a slow disk.
bool promises_nothing(const Answer& answer) {
  return std::holds_alternative<Found>(answer) || std::holds_alternative<Records>(answer) ||
         std::holds_alternative<Status>(answer) || std::holds_alternative<Explanation>(answer) ||
         std::holds_alternative<HistoryPage>(answer) ||
         std::holds_alternative<Description>(answer) || std::holds_alternative<Overview>(answer);
}

}  // namespace

/// A client has one request open at a time; a new one replaces it.
struct ClientApi::ClientConnection {
  std::uint64_t session = 0;
  Identity identity;
  std::optional<Request> request;
  Time asked;
  /// The attempt that has lent its cores because this client waits, and the jobs that it waits for.
  Ticket lender{};
  std::set<JobId> borrowers;

  /// Both come with the first request that needs the disk. Only the queue touches the files.
  std::optional<DiskQueue> queue;
  std::shared_ptr<ClientFiles> files;
  /// While the disk works for the open request, and then what came of that.
  std::shared_ptr<Answer> awaited;
  std::optional<Answer> disk_answer;
  /// Of the upload that was last stored.
  std::string stored_token;
};

ClientApi::ClientApi(Clock& clock, const Parts& parts, Admitted welcome)
    : clock_(clock), parts_(parts), welcome_(std::move(welcome)) {}

ClientApi::~ClientApi() = default;

void ClientApi::on_request(const Session& session, const std::string& bytes) {
  std::unique_ptr<ClientConnection>& connection = connections_[session.number];
  if (!connection) {
    connection = std::make_unique<ClientConnection>();
    connection->session = session.number;
    connection->identity = session.identity;
  }
  connection->request = decode<Request>(bytes);
  connection->awaited.reset();
  connection->disk_answer.reset();
  connection->asked = clock_.now();
  if (connection->request) {
    serve(session.number, *connection);
    if (connection->request && connection->borrowers.empty()) {
      parts_.mesh.on_client_idle(session.number);
    }
  } else {
    log::dropped(session.identity.name);
  }
}

void ClientApi::on_client_gone(const Session& session) {
  const auto connection = connections_.extract(session.number);
  for (std::size_t loans = connection ? connection.mapped()->borrowers.size() : 0; loans > 0;
       --loans) {
    parts_.broker.end_loan(connection.mapped()->lender);
  }
  if (connection && connection.mapped()->queue) {
    ClientConnection& gone = *connection.mapped();
    const bool is_unused =
        !gone.stored_token.empty() && !parts_.journal.job_with(gone.stored_token);
    gone.queue->run([files = std::move(gone.files), is_unused,
                     folder = parts_.files.held_folder(gone.stored_token)] {
      if (is_unused) {
        remove_tree(folder);
      }
    });
  }
}

ClientApi::Outcome ClientApi::ask_disk(ClientConnection& connection,
                                       std::function<Answer(ClientFiles&)> work) {
  if (!connection.queue) {
    connection.queue.emplace(parts_.files.disk());
    connection.files = std::make_shared<ClientFiles>(parts_.files.held_folder());
  }
  const auto answer = connection.awaited = std::make_shared<Answer>();
  connection.queue->run(
      [answer, files = connection.files, work = std::move(work)] { *answer = work(*files); },
      [this, answer, session = connection.session](const std::exception_ptr& error) {
        const auto found = connections_.find(session);
        if (found == connections_.end() || found->second->awaited != answer) {
          return;
        }
        found->second->awaited.reset();
        found->second->disk_answer =
            error ? Problem{DiskFailure::of(error).message} : std::move(*answer);
        serve(session, *found->second);
      });
  return std::nullopt;
}

void ClientApi::lend_to(JobId job, ClientConnection& connection) const {
  if (connection.borrowers.empty()) {
    connection.lender = connection.request->caller;
  }
  if (!connection.borrowers.contains(job) && parts_.broker.lend(connection.lender, job)) {
    connection.borrowers.insert(job);
  }
}

void ClientApi::review() {
  for (const auto& [session, connection] : connections_) {
    if (connection->request && !connection->awaited) {
      serve(session, *connection);
    }
  }
}

void ClientApi::serve(std::uint64_t session, ClientConnection& connection) {
  Outcome outcome;
  try {
    check_rights(connection.identity, connection.request->question, people());
    outcome = std::visit([&](auto& question) { return answer(connection, question); },
                         connection.request->question);
  } catch (const std::runtime_error& error) {
    outcome = Problem{error.what(), dynamic_cast<const InputError*>(&error) != nullptr};
  }
  if (outcome) {
    send_when_stored(session, {connection.request->number, std::move(*outcome)});
    connection.request.reset();
  }
}

/// The broker has a new job only once that is stored.
void ClientApi::add_forecast(Answer& answer) const {
  auto* const accepted = std::get_if<Accepted>(&answer);
  const Job* const job = accepted != nullptr ? parts_.broker.open_job(accepted->job) : nullptr;
  if (job != nullptr && parts_.broker.forecaster() != nullptr) {
    accepted->forecast = parts_.broker.forecaster()->promise(*job);
  }
}

void ClientApi::send_when_stored(std::uint64_t session, Reply answered) {
  Store& store = parts_.journal.store();
  const auto reply = std::make_shared<Reply>(std::move(answered));
  const auto send = [this, session, reply] {
    add_forecast(reply->answer);
    parts_.mesh.reply(session, encode(*reply));
  };
  if (std::holds_alternative<Counts>(reply->answer) ||
      std::holds_alternative<EventPage>(reply->answer)) {
    store.when_durable(send);  // Whoever waits for outcomes waits for recorded ones.
    return;
  }
  if (std::holds_alternative<Output>(reply->answer)) {
    send();  // It comes from files, and not from the journal.
    return;
  }
  if (promises_nothing(reply->answer)) {
    store.when_committed(send);
    return;
  }
  store.when_tried(send, [this, &store, reply, send] {
    const Answer& answer = reply->answer;
    const auto* accepted = std::get_if<Accepted>(&answer);
    const auto* done = std::get_if<Done>(&answer);
    if (accepted != nullptr && accepted->job != JobId{} && !parts_.journal.info(accepted->job)) {
      reply->answer = Problem{fmt::format(
          "the job is refused, because the broker cannot store it ({}); free some space, and "
          "submit again",
          *store.trouble())};
    } else if ((done != nullptr && done->count > 0) || std::holds_alternative<Admitted>(answer) ||
               std::holds_alternative<ServicesApplied>(answer)) {
      reply->answer = Problem{
          fmt::format("the broker cannot store that ({}); it takes effect once there is space",
                      *store.trouble())};
    }
    send();
  });
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, Order& order) {
  if (connection.disk_answer && std::holds_alternative<Problem>(*connection.disk_answer)) {
    return connection.disk_answer;
  }
  if (needs_upload(order, connection.identity.is_owner) && !connection.disk_answer &&
      !parts_.journal.job_with(order.token)) {
    check_token(order.token);
    connection.stored_token = connection.queue ? order.token : "";
    return ask_disk(connection, [token = order.token](ClientFiles& files) {
      files.store(token);
      return Done{};
    });
  }
  return intake_.accept(connection.identity, std::move(order));
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Retry& retry) {
  return intake_.accept(connection.identity, retry);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, Upload& upload) {
  if (connection.disk_answer) {
    return std::move(connection.disk_answer);
  }
  check_token(upload.token);
  return ask_disk(connection, [part = std::move(upload)](ClientFiles& files) {
    files.take(part);
    return Done{.stream_version = links_and_times, .command_version = pipeline_commands};
  });
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Find& find) const {
  return jobs_.find(find, connection.identity.name);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const Page& page) const {
  return jobs_.page(page);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Watch& watch) {
  lend_to(watch.target.job, connection);
  const Time next_report = connection.asked + between_progress_reports;
  if (watch.patience > Duration{}) {
    if (clock_.now() >= connection.asked + watch.patience) {
      return jobs_.counts(watch.target);
    }
    review_.ring_by(connection.asked + watch.patience);
  }
  // Counting part of an array reads its rows, which is too much for every commit.
  const bool cheap = watch.target.tasks == all_tasks || watch.target.tasks.size() < 100;
  if (cheap || clock_.now() == connection.asked || clock_.now() >= next_report) {
    const Counts counts = jobs_.counts(watch.target);
    const bool progressed = counts.ended() != watch.ended;
    if (counts.ended() == counts.total() || (progressed && clock_.now() >= next_report)) {
      return counts;
    }
    if (!progressed) {
      return std::nullopt;
    }
  }
  review_.ring_by(next_report);
  return std::nullopt;
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Await& await) {
  Found ended;
  for (const JobId job : await.jobs) {
    lend_to(job, connection);
    if (parts_.broker.open_job(job) == nullptr) {
      ended.jobs.push_back(jobs_.job(job));
    }
  }
  if (const Time limit = connection.asked + await.patience;
      ended.jobs.empty() && clock_.now() < limit) {
    review_.ring_by(limit);
    return std::nullopt;
  }
  return ended;
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Cancel& cancel) const {
  const auto [job, tasks] = cancel.target;
  if (const std::optional<JobInfo> info = parts_.journal.info(job)) {
    check_may_change(connection.identity, people(), job, info->user);
  }
  return Done{tasks.first <= tasks.last ? parts_.broker.cancel(job, tasks) : 0};
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const ChangeJobs& change) {
  return changes_.apply(connection.identity, change);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/,
                                     const PauseStarts& pause) const {
  parts_.sharing.pause_starts(pause.paused);
  return Done{1};
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Read& read) const {
  if (read.follow) {
    lend_to(read.task.job, connection);
  }
  Output output = jobs_.read(read);
  const bool has_news = !output.more || !output.out.empty() || !output.err.empty();
  return has_news ? Outcome{std::move(output)} : std::nullopt;
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Fetch& fetch) {
  if (connection.disk_answer) {
    return std::move(connection.disk_answer);
  }
  const std::string token =
      fetch.offset == Bytes{} ? parts_.journal.order(jobs_.job(fetch.job).id).token : "";
  return ask_disk(connection,
                  [fetch, token](ClientFiles& files) { return files.fetch(fetch, token); });
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/,
                                     const Explain& question) const {
  return explain(jobs_.record(question.task), parts_.broker, parts_.files);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const Search& search) {
  return watching_.answer(search);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Describe& question) const {
  return watching_.describe(question.task, connection.identity.name);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Preview& preview) const {
  return intake_.preview(connection.identity, preview.order);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const ReadEvents& request) {
  return watching_.answer(request);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const GetOverview& request) {
  return watching_.answer(request);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/,
                                     const GetStatus& /*question*/) const {
  Status status = grid_status(parts_.broker, parts_.journal, parts_.admissions.peers());
  parts_.services.describe(status);
  parts_.sharing.describe(status);
  status.output_trouble = parts_.files.trouble();
  if (!status.output_trouble.empty()) {
    status.agents.front().remark = "results wait for its disk: " + status.output_trouble;
  }
  return status;
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/,
                                     const GetLearned& /*question*/) const {
  return LearnedState{parts_.broker.save_learned()};
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const Admit& admit) const {
  parts_.admissions.admit(admit);
  return welcome_;
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const Revoke& revoke) const {
  parts_.admissions.revoke(revoke.name);
  return Done{1};
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const Drain& drain) const {
  parts_.admissions.drain(drain.name, drain.drained);
  parts_.services.on_drained();
  return Done{1};
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection,
                                     const ApplyServices& request) const {
  return parts_.services.answer(connection.identity, request);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection,
                                     const AdjustService& request) const {
  return parts_.services.answer(connection.identity, request);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& connection, const Rebalance& request) const {
  return parts_.services.answer(connection.identity, request);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/,
                                     const TrainRescheduler& request) const {
  return parts_.services.answer(request);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/,
                                     const QueryHistory& query) const {
  return parts_.history.page(query);
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, const Import& import) const {
  parts_.history.import_records(import, parts_.broker);
  return Done{import.records.size()};
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/,
                                     const SetClassifiers& request) const {
  parts_.history.set_classifiers(request, parts_.broker);
  return Done{1};
}

ClientApi::Outcome ClientApi::answer(ClientConnection& /*connection*/, std::monostate /*unknown*/) {
  return Problem{"this broker is too old for that request; upgrade it"};
}

}  // namespace gridq::live
