#include "planner/solver/cbc.hpp"

#include <CbcModel.hpp>
#include <CoinError.hpp>
#include <CoinPackedMatrix.hpp>
#include <CoinTime.hpp>
#include <OsiClpSolverInterface.hpp>

#include <algorithm>
#include <stdexcept>

namespace gridq::batch {
namespace {

void load(const Program& program, OsiClpSolverInterface& solver) {
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<double> factors;
  std::vector<double> row_least;
  std::vector<double> row_most;
  for (const Program::Constraint& constraint : program.constraints) {
    for (const Program::Term& term : constraint.terms) {
      rows.push_back(static_cast<int>(row_most.size()));
      columns.push_back(static_cast<int>(term.variable));
      factors.push_back(term.factor);
    }
    row_least.push_back(constraint.exact ? constraint.limit : -solver.getInfinity());
    row_most.push_back(constraint.limit);
  }
  const CoinPackedMatrix matrix{true, rows.data(), columns.data(), factors.data(),
                                static_cast<CoinBigIndex>(factors.size())};
  solver.loadProblem(matrix, nullptr, nullptr, nullptr, row_least.data(), row_most.data());
  solver.setObjCoeff(0, 1);
  for (int column = 0; column < solver.getNumCols(); ++column) {
    if (program.variables[static_cast<std::size_t>(column)].binary) {
      solver.setColUpper(column, 1);
      solver.setInteger(column);
    }
  }
}

Solution branch_and_bound(const Program& program, std::vector<double> start, const Limits& limits) {
  const double began = CoinGetTimeOfDay();
  OsiClpSolverInterface relaxation;
  relaxation.messageHandler()->setLogLevel(0);
  load(program, relaxation);
  const bool timed = limits.time < forever;
  if (timed) {
    relaxation.getModelPtr()->setMaximumWallSeconds(limits.time.value());
  }
  relaxation.initialSolve();
  if (!relaxation.isProvenOptimal()) {
    return {std::move(start)};
  }
  const double root = relaxation.getObjValue();
  const Duration time_left = limits.time - Duration{CoinGetTimeOfDay() - began};
  if (root >= start.front() * (1 - limits.gap) || time_left <= Duration{}) {
    return {std::move(start), root};
  }

  // CBC looks at the clock only between nodes, and one node's relaxation can take many seconds.
  const Duration overtime = time_left * 0.02 + Duration{0.05};
  if (timed) {
    relaxation.getModelPtr()->setMaximumWallSeconds((time_left + overtime).value());
  }
  CbcModel model{relaxation};
  model.setLogLevel(0);
  model.setAllowableFractionGap(limits.gap);
  model.setMaximumNodes(limits.nodes);
  // Strong branching costs more than it saves on these programs, and does not look at the clock.
  model.setNumberStrong(0);
  model.setNumberBeforeTrust(0);
  if (timed) {
    model.setUseElapsedTime(true);
    model.setMaximumSeconds(time_left.value());
  }
  model.setBestSolution(start.data(), static_cast<int>(start.size()), start.front());
  model.branchAndBound();
  if (const double* const best = model.bestSolution(); best != nullptr && *best < start.front()) {
    std::copy_n(best, start.size(), start.begin());
  }
  // A node whose relaxation ran out of time passes for one with no solution, which proves nothing.
  const bool cut_short = Duration{CoinGetTimeOfDay() - began} >= limits.time + overtime;
  const double bound =
      model.isAbandoned() || cut_short ? root : std::max(root, model.getBestPossibleObjValue());
  return {std::move(start), bound};
}

}  // namespace

Solution solve(const Program& program, std::vector<double> start, const Limits& limits) {
  try {
    return branch_and_bound(program, std::move(start), limits);
  } catch (const CoinError& error) {
    throw std::runtime_error("the solver failed: " + error.message());
  }
}

}  // namespace gridq::batch
