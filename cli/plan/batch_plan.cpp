#include <fmt/core.h>

#include "agents/text/strings.hpp"
#include "cli/plan/batch/verbs.hpp"
#include "cli/plan/batch/views.hpp"

namespace gridq::cli::batches {
namespace {

namespace fs = std::filesystem;

void write_plan(const Request& request, const Agenda& agenda, const Plan& plan) {
  request.write("plan.json", plan_json(agenda, plan));
  request.write("plan.html", plan_page(agenda, plan, request.file));
  request.write("jobs.yaml",
                job_manifests(agenda, plan, fs::path{request.file}.stem(), request.cpus));
  request.write("access.yaml", access_manifests());
  const std::optional<std::string> program = lp_text(agenda, plan);
  if (program) {
    request.write("plan.lp", *program);
  } else {
    fs::remove(fs::path{request.out} / "plan.lp");  // An earlier plan's would pass for this one's.
  }
  fmt::print(stderr, "Wrote plan.json, plan.html, {}jobs.yaml and access.yaml in {}{}.\n",
             program ? "plan.lp, " : "", printable(request.out),
             program ? "" : "; the program is too large for a plan.lp");
}

}  // namespace

Action declare_plan(Flags& flags) {
  auto request = std::make_shared<Request>();
  request->declare(flags);
  return [request] {
    const auto [agenda, plan, client] = plan_request(*request, Purpose::show);
    if (!request->out.empty()) {
      request->make_out_folder();
      write_plan(*request, agenda, plan);
    }
    fmt::print("{}", request->json ? plan_json(agenda, plan) : plan_text(agenda, plan));
    return ExitCode::success;
  };
}

}  // namespace gridq::cli::batches
