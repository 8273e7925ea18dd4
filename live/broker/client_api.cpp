#include "live/desk/front_desk.hpp"

#include <fcntl.h>

#include "live/desk/explain.hpp"
#include "live/desk/intake.hpp"
#include "live/desk/service_desk.hpp"
#include "live/desk/survey.hpp"
#include "live/system/log.hpp"
#include "messages/codec.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_progress_reports{0.2};
constexpr Bytes fetched_per_reply{500'000};

void require_owner(const Identity& client) {
  if (!client.is_owner) {
    throw InputError("only the broker's own user may do that, on the broker's machine");
  }
}

}  // namespace

/// A client has one request open at a time; a new one replaces it.
struct FrontDesk::Visitor {
  Identity identity;
  std::optional<Request> request;
  Time asked;
  /// The attempt that has lent its cores because this client waits, and the jobs that it waits for.
  Ticket lender{};
  std::set<JobId> borrowers;

  std::string upload_token;
  std::optional<StreamSink> upload;
  Bytes uploaded;
  std::optional<StreamSource> download;
};

FrontDesk::FrontDesk(Clock& clock, const Office& office, Mesh& mesh, Admissions& admissions,
                     Admitted welcome)
    : clock_(clock),
      office_(office),
      mesh_(mesh),
      admissions_(admissions),
      welcome_(std::move(welcome)) {}

FrontDesk::~FrontDesk() = default;

void FrontDesk::on_request(const Session& session, const std::string& bytes) {
  std::unique_ptr<Visitor>& visitor = visitors_[session.number];
  if (!visitor) {
    visitor = std::make_unique<Visitor>();
    visitor->identity = session.identity;
  }
  visitor->request = decode<Request>(bytes);
  visitor->asked = clock_.now();
  if (visitor->request) {
    serve(session.number, *visitor);
  } else {
    log::dropped(session.identity.name);
  }
}

void FrontDesk::on_client_gone(const Session& session) {
  const auto visitor = visitors_.extract(session.number);
  for (std::size_t loans = visitor ? visitor.mapped()->borrowers.size() : 0; loans > 0; --loans) {
    office_.broker.end_loan(visitor.mapped()->lender);
  }
  if (visitor && visitor.mapped()->upload &&
      !office_.journal.job_with(visitor.mapped()->upload_token)) {
    remove_tree(office_.files.held_folder(visitor.mapped()->upload_token));
  }
}

void FrontDesk::lend_to(JobId job, Visitor& visitor) const {
  if (visitor.borrowers.empty()) {
    visitor.lender = visitor.request->caller;
  }
  if (!visitor.borrowers.contains(job) && office_.broker.lend(visitor.lender, job)) {
    visitor.borrowers.insert(job);
  }
}

void FrontDesk::review() {
  for (const auto& [session, visitor] : visitors_) {
    if (visitor->request) {
      serve(session, *visitor);
    }
  }
}

void FrontDesk::serve(std::uint64_t session, Visitor& visitor) {
  Outcome outcome;
  try {
    outcome = std::visit([&](auto& question) { return answer(visitor, question); },
                         visitor.request->question);
  } catch (const std::runtime_error& error) {
    outcome = Problem{error.what(), dynamic_cast<const InputError*>(&error) != nullptr};
  }
  if (outcome) {
    send_when_stored(session, {visitor.request->number, std::move(*outcome)});
    visitor.request.reset();
  }
}

void FrontDesk::send_when_stored(std::uint64_t session, Reply answered) {
  Store& store = office_.journal.store();
  const auto reply = std::make_shared<Reply>(std::move(answered));
  const auto send = [this, session, reply] { mesh_.reply(session, encode(*reply)); };
  if (std::holds_alternative<Counts>(reply->answer)) {
    store.when_durable(send);  // Whoever waits for outcomes waits for recorded ones.
    return;
  }
  store.when_tried(send, [this, &store, reply, send] {
    const Answer& answer = reply->answer;
    const auto* accepted = std::get_if<Accepted>(&answer);
    const auto* done = std::get_if<Done>(&answer);
    if (accepted != nullptr && !office_.journal.info(accepted->job)) {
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

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, Order& order) {
  const bool has_upload =
      visitor.upload && visitor.upload->whole() && visitor.upload_token == order.token;
  if (!visitor.identity.is_owner && !order.command.inputs.empty() && !has_upload &&
      !office_.journal.job_with(order.token)) {
    throw std::runtime_error("the connection broke while the inputs were sent; submit again");
  }
  if (has_upload && !visitor.upload->paths().empty()) {
    File{office_.files.held_folder(), O_RDONLY}.sync_file_system();
  }
  return accept(office_, visitor.identity, std::move(order));
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Retry& retry) {
  return accept(office_, visitor.identity, retry);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Upload& upload) const {
  check_token(upload.token);
  if (upload.offset == Bytes{} && !office_.journal.job_with(upload.token)) {
    visitor.upload_token = upload.token;
    visitor.upload.emplace(office_.files.held_folder(upload.token) / "in");
    visitor.uploaded = {};
  }
  if (upload.token != visitor.upload_token || upload.offset != visitor.uploaded) {
    throw std::runtime_error("the connection broke while the inputs were sent; submit again");
  }
  visitor.upload->append(upload.bytes);
  visitor.uploaded += Bytes{upload.bytes.size()};
  return Done{};
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Find& find) const {
  Found found = office_.journal.find(find, visitor.identity.name);
  for (JobInfo& job : found.jobs) {
    office_.count_running(job);
  }
  return found;
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const Page& page) const {
  return office_.page(page);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Watch& watch) {
  lend_to(watch.target.job, visitor);
  const Time next_report = visitor.asked + between_progress_reports;
  // Counting part of an array reads its rows, which is too much for every commit.
  const bool cheap = watch.target.tasks == all_tasks || watch.target.tasks.size() < 100;
  if (cheap || clock_.now() == visitor.asked || clock_.now() >= next_report) {
    const Counts counts = office_.counts(watch.target);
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

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Await& await) {
  Found ended;
  for (const JobId job : await.jobs) {
    lend_to(job, visitor);
    if (office_.broker.open_job(job) == nullptr) {
      ended.jobs.push_back(office_.job(job));
    }
  }
  if (const Time limit = visitor.asked + await.patience;
      ended.jobs.empty() && clock_.now() < limit) {
    review_.ring_by(limit);
    return std::nullopt;
  }
  return ended;
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const Cancel& cancel) const {
  const auto [job, tasks] = cancel.target;
  return Done{tasks.first <= tasks.last ? office_.broker.cancel(job, tasks) : 0};
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Read& read) const {
  if (read.follow) {
    lend_to(read.task.job, visitor);
  }
  Output output = office_.read(read);
  const bool has_news = !output.more || !output.out.empty() || !output.err.empty();
  return has_news ? Outcome{std::move(output)} : std::nullopt;
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Fetch& fetch) const {
  if (fetch.offset == Bytes{}) {
    const Order order = office_.journal.order(office_.job(fetch.job).id);
    const fs::path outputs = office_.files.held_folder(order.token) / "out";
    visitor.download.emplace();
    if (fs::exists(outputs)) {
      visitor.download->add_path(outputs, ".", StreamSource::Links::anywhere);
    }
  }
  if (!visitor.download) {
    throw std::runtime_error("the connection broke while the outputs were fetched; fetch again");
  }
  return Output{.out = visitor.download->read(fetch.offset, fetched_per_reply),
                .more = fetch.offset + fetched_per_reply < visitor.download->size()};
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const Explain& question) const {
  return explain(office_, question.task);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const Survey& /*question*/) const {
  return survey(office_, admissions_.peers());
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Admit& admit) {
  require_owner(visitor.identity);
  admissions_.admit(admit);
  return welcome_;
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Revoke& revoke) {
  require_owner(visitor.identity);
  admissions_.revoke(revoke.name);
  return Done{1};
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Drain& drain) {
  require_owner(visitor.identity);
  admissions_.drain(drain.name, drain.drained);
  office_.services.on_drained();
  return Done{1};
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const ApplyServices& request) const {
  return office_.services.answer(request);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const AdjustService& request) const {
  return office_.services.answer(request);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const Rebalance& request) const {
  return office_.services.answer(request);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Lesson& request) const {
  require_owner(visitor.identity);
  return office_.services.answer(request);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, const Recall& recall) const {
  return office_.history.page(recall);
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Import& import) const {
  require_owner(visitor.identity);
  office_.history.import_records(import, office_.broker);
  return Done{import.records.size()};
}

FrontDesk::Outcome FrontDesk::answer(Visitor& visitor, const Teach& teach) const {
  require_owner(visitor.identity);
  office_.history.teach(teach, office_.broker);
  return Done{1};
}

FrontDesk::Outcome FrontDesk::answer(Visitor& /*visitor*/, std::monostate /*unknown*/) {
  return Problem{"this broker is too old for that request; upgrade it"};
}

}  // namespace gridq::live
