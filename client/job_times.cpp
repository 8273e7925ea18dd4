#include "client/job_times.hpp"

#include "base/errors.hpp"

namespace gridq {

void JobTimes::apply(JobTerms& terms) const {
  terms.deadline = deadline ? deadline->remaining() : forever;
  terms.expire = expire ? expire->remaining() : forever;
  terms.not_before = not_before ? not_before->remaining() : Duration{};
  if (terms.not_before > Duration{} && terms.not_before >= std::min(terms.deadline, terms.expire)) {
    throw InputError(Origin{"--not-before"},
                     std::string{"it must come before "} +
                         (terms.deadline < terms.expire ? "--deadline" : "--expire") +
                         ", which counts from now too");
  }
}

void JobTimes::print_readings() const {
  print_reading("Not before", not_before);
  print_reading("Deadline", deadline);
  print_reading("Expires", expire);
}

}  // namespace gridq
