// A mixed-integer linear program, as a solver or a file takes it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gridq::batch {

/// It minimises variable 0.
struct Program {
  /// None is negative.
  struct Variable {
    std::string name;
    bool binary = false;
  };

  struct Term {
    double factor = 0;
    std::size_t variable = 0;
  };

  /// The sum of its terms is at most `limit`, or exactly that.
  struct Constraint {
    std::string name;
    std::vector<Term> terms;
    double limit = 0;
    bool exact = false;
  };

  std::vector<Variable> variables;
  std::vector<Constraint> constraints;
};

}  // namespace gridq::batch
