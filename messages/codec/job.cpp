#include "job.capnp.h"
#include "messages/codec/job_parts.hpp"

namespace gridq {

GRIDQ_ROOT(Command)
GRIDQ_ROOT(TaskRecord)

}  // namespace gridq
