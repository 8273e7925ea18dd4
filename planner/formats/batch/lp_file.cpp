#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "planner/batch/formulation.hpp"
#include "planner/formats/batch/writers.hpp"

namespace gridq::batch {
namespace {

constexpr std::size_t most_written_terms = 5'000'000;
/// Readers of the format limit a line's length.
constexpr std::size_t terms_per_line = 5;

/// Names are users' texts, so they stand only in comments. Those have no blanks, since CBC's reader
/// would see a keyword in some words, and are short.
std::string comment_safe(std::string_view name) {
  std::string safe = printable(name.substr(0, 40));
  std::ranges::replace(safe, ' ', '_');
  return safe;
}

std::string legend(const Agenda& agenda) {
  std::string text =
      "\\ The shortest schedule of a batch, in seconds. on_T_S puts task T on slot S.\n";
  for (TaskIndex task = 0; task < agenda.entries.size(); ++task) {
    text += fmt::format("\\ task_{}={}\n", task + 1, comment_safe(agenda.entries[task].id));
  }
  for (SlotIndex slot = 0; slot < agenda.slots.size(); ++slot) {
    text += fmt::format("\\ slot_{}={}\n", slot + 1, comment_safe(agenda.slots[slot].node));
  }
  return text;
}

std::string row_text(const Program& program, const Program::Constraint& constraint) {
  std::string text = fmt::format(" {}:", constraint.name);
  for (std::size_t count = 0; const auto& [factor, variable] : constraint.terms) {
    text += fmt::format("{} {} {}{}", ++count % (terms_per_line + 1) == 0 ? "\n  " : "",
                        factor < 0 ? '-' : '+',
                        std::abs(factor) == 1 ? "" : fmt::format("{} ", std::abs(factor)),
                        program.variables[variable].name);
  }
  return text + fmt::format(" {} {}\n", constraint.exact ? "=" : "<=", constraint.limit);
}

}  // namespace

std::optional<std::string> lp_text(const Agenda& agenda, const Plan& plan) {
  if (Formulation::terms_for(agenda.batch) > most_written_terms) {
    return std::nullopt;
  }
  const Formulation formulation{agenda.batch, plan.makespan()};
  const Program& program = formulation.program();
  std::string text = legend(agenda);
  text += fmt::format("Minimize\n objective: {}\nSubject To\n", program.variables.front().name);
  for (const Program::Constraint& constraint : program.constraints) {
    text += row_text(program, constraint);
  }
  text += "Binaries\n";
  for (const Program::Variable& variable : program.variables) {
    text += variable.binary ? fmt::format(" {}\n", variable.name) : "";
  }
  return text + "End\n";
}

}  // namespace gridq::batch
