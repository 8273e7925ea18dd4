// Works out which tasks a retry has, and what it comes after.
#pragma once

#include "live/journal/sqlite_journal.hpp"

namespace gridq::live {

/// Turns the terms of the job that is retried into those of its retry, which may have no tasks.
/// Returns whether that goes ahead although something before it has failed.
bool make_retry_terms(JobTerms& terms, const Retry& retry, SqliteJournal& journal);

}  // namespace gridq::live
