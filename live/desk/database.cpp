#include "live/desk/database.hpp"

#include <sqlite3.h>

namespace gridq::live {

Database::Database(const std::filesystem::path& file) : name_(file) {
  check(::sqlite3_open_v2(file.c_str(), &connection_,
                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                          nullptr));
  ::sqlite3_busy_timeout(connection_, 5000);  // Somebody may be looking at it.
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) {
    ::sqlite3_finalize(statement);
  }
  ::sqlite3_close(connection_);
}

void Database::check(int status) const {
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
    throw JournalError(name_ + ": " + ::sqlite3_errmsg(connection_));
  }
}

void Database::run_script(const std::string& sql) {
  check(::sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::prepared(const char* sql) const {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr) {
    check(
        ::sqlite3_prepare_v3(connection_, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  }
  return statement;
}

void Database::bind(sqlite3_stmt* statement, int position, const std::string& text) const {
  check(::sqlite3_bind_text64(statement, position, text.data(), text.size(), SQLITE_TRANSIENT,
                              SQLITE_UTF8));
}

void Database::bind(sqlite3_stmt* statement, int position, Blob blob) const {
  // Not copied: blobs are only written, by `run`, which is over before its arguments are gone.
  check(::sqlite3_bind_blob64(statement, position, blob.bytes.data(), blob.bytes.size(),
                              SQLITE_STATIC));
}

void Database::bind_number(sqlite3_stmt* statement, int position, std::int64_t number) const {
  check(::sqlite3_bind_int64(statement, position, number));
}

std::uint64_t Database::last_row_id() const {
  return static_cast<std::uint64_t>(::sqlite3_last_insert_rowid(connection_));
}

bool Database::in_transaction() const { return ::sqlite3_get_autocommit(connection_) == 0; }

Database::Rows::~Rows() {
  ::sqlite3_reset(statement_);
  ::sqlite3_clear_bindings(statement_);
}

bool Database::Rows::next() {
  const int status = ::sqlite3_step(statement_);
  database_.check(status);
  return status == SQLITE_ROW;
}

std::uint64_t Database::Rows::number(int column) const {
  return static_cast<std::uint64_t>(::sqlite3_column_int64(statement_, column));
}

std::string Database::Rows::bytes(int column) const {
  const auto* const start = static_cast<const char*>(::sqlite3_column_blob(statement_, column));
  return {start, start + ::sqlite3_column_bytes(statement_, column)};
}

}  // namespace gridq::live
