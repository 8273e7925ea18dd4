#pragma once

#include "messages/client.hpp"

namespace gridq::live {

/// Hears what the journal is told of jobs, within the same transaction.
class JobListener {
 public:
  virtual ~JobListener() = default;

  /// If the next commit fails, there is no such job, and its id is given again.
  virtual void on_offered(JobId job) = 0;
  /// `turns` tells that an attempt has started or ended with this record.
  virtual void on_record(const TaskRecord& record, bool turns) = 0;
  virtual void on_closed(const JobInfo& job) = 0;
};

}  // namespace gridq::live
