#include "live/journal/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>
#include <zlib.h>

#include <cstring>

namespace gridq::live {
namespace {

constexpr std::size_t seal_size = 4;

std::string seal_of(std::string_view bytes) {
  const uLong crc = ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  std::string seal(seal_size, '\0');
  for (std::size_t i = 0; i < seal_size; ++i) {
    seal[i] = static_cast<char>(crc >> (8 * i));
  }
  return seal;
}

int bind_value(sqlite3_stmt* statement, int position, const Statement::Value& value,
               sqlite3_destructor_type keeping) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    return ::sqlite3_bind_int64(statement, position, *number);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return ::sqlite3_bind_double(statement, position, *real);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return ::sqlite3_bind_text64(statement, position, text->data(), text->size(), keeping,
                                 SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<Blob>(&value)) {
    return ::sqlite3_bind_blob64(statement, position, blob->sealed.data(), blob->sealed.size(),
                                 keeping);
  }
  return ::sqlite3_bind_null(statement, position);
}

}  // namespace

Blob::Blob(std::string bytes) : sealed(std::move(bytes)) { sealed += seal_of(sealed); }

Database::Database(const std::filesystem::path& file) : name_(file) {
  // The statistics take a lock for each allocation.
  [[maybe_unused]] static const int configured = ::sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  check(::sqlite3_open_v2(file.c_str(), &connection_,
                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                          nullptr));
  disown();
  ::sqlite3_busy_timeout(connection_, 5000);  // Somebody may be looking at it.
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) {
    ::sqlite3_finalize(statement);
  }
  ::sqlite3_close(connection_);
}

void Database::adopt() {
  ::sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

void Database::disown() {
  ::sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) {
    return;
  }
  std::string cause = ::sqlite3_errmsg(connection_);
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    report_damage(cause);
  }
  if (const int error = ::sqlite3_system_errno(connection_); status == SQLITE_IOERR && error != 0) {
    cause += fmt::format(" ({})", std::strerror(error));
  }
  throw JournalError(name_ + ": " + cause);
}

void Database::report_damage(std::string_view problem) const {
  throw JournalDamage(
      fmt::format("{} is damaged: {}. With the broker stopped, `gridq salvage` copies what can "
                  "still be read to a new journal, and keeps this one",
                  name_, problem));
}

void Database::run_script(const std::string& sql) {
  check(::sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::run(const Statement& statement) {
  for (Rows rows{*this, bound(statement, false)}; rows.next();) {
  }
}

sqlite3_stmt* Database::bound(const Statement& statement, bool copy_values) const {
  sqlite3_stmt*& prepared = statements_[statement.sql];
  if (prepared == nullptr) {
    check(::sqlite3_prepare_v3(connection_, statement.sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared,
                               nullptr));
  }
  int position = 0;
  for (const Statement::Value& value : statement.values) {
    check(bind_value(prepared, ++position, value, copy_values ? SQLITE_TRANSIENT : SQLITE_STATIC));
  }
  return prepared;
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

double Database::Rows::real(int column) const {
  return ::sqlite3_column_double(statement_, column);
}

std::string Database::Rows::bytes(int column) const {
  const bool is_blob = ::sqlite3_column_type(statement_, column) == SQLITE_BLOB;
  const auto* const start = static_cast<const char*>(::sqlite3_column_blob(statement_, column));
  std::string_view stored{start, start + ::sqlite3_column_bytes(statement_, column)};
  if (is_blob) {
    const std::size_t size = stored.size() - std::min(stored.size(), seal_size);
    if (stored.substr(size) != seal_of(stored.substr(0, size))) {
      database_.report_damage("a record fails its checksum");
    }
    stored = stored.substr(0, size);
  }
  return std::string{stored};
}

std::vector<Statement::Value> Database::Rows::values() const {
  std::vector<Statement::Value> values;
  for (int column = 0; column < ::sqlite3_column_count(statement_); ++column) {
    switch (::sqlite3_column_type(statement_, column)) {
      case SQLITE_NULL:
        values.emplace_back();
        break;
      case SQLITE_INTEGER:
        values.emplace_back(static_cast<std::int64_t>(number(column)));
        break;
      case SQLITE_FLOAT:
        values.emplace_back(real(column));
        break;
      case SQLITE_BLOB:
        values.emplace_back(Blob{bytes(column)});
        break;
      default:
        values.emplace_back(bytes(column));
    }
  }
  return values;
}

}  // namespace gridq::live
