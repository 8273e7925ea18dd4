#include <fmt/core.h>

#include "base/strings.hpp"
#include "cli/plan/batch_flags.hpp"
#include "cli/plan/verbs.hpp"
#include "web/reports/batch.hpp"

namespace gridq::cli {
namespace {

namespace fs = std::filesystem;

void write_plan(const batch::Request& request, const batch::Agenda& agenda,
                const batch::Plan& plan) {
  request.write("plan.json", plan_json(agenda, plan));
  request.write("plan.html", plan_page(agenda, plan, request.file));
  request.write("jobs.yaml",
                job_manifests(agenda, plan, fs::path{request.file}.stem(), request.cpus()));
  request.write("access.yaml", batch::access_manifests());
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

Action declare_batch_plan(Flags& flags) {
  auto request = std::make_shared<batch::Request>();
  declare(flags, *request);
  return [request] {
    const auto [agenda, plan, client] = plan_request(*request, batch::Purpose::show);
    if (!request->out.empty()) {
      request->make_out_folder();
      write_plan(*request, agenda, plan);
    }
    fmt::print("{}", request->json ? plan_json(agenda, plan) : plan_text(agenda, plan));
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
