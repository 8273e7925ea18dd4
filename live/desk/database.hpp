// SQLite, with statements that are prepared once and values that are always bound.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace gridq::live {

/// The broker cannot go on after one: it no longer knows what is stored.
class JournalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Blob {
  std::string_view bytes;
};

class Database {
 public:
  /// The rows of one execution. Only one execution of a statement can be open at a time.
  class Rows {
   public:
    Rows(const Database& database, sqlite3_stmt* statement)
        : database_(database), statement_(statement) {}
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows();

    bool next();
    std::uint64_t number(int column) const;
    std::string bytes(int column) const;

   private:
    const Database& database_;
    sqlite3_stmt* statement_;
  };

  explicit Database(const std::filesystem::path& file);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// Several statements, without values.
  void run_script(const std::string& sql);

  template <class... Values>
  Rows query(const char* sql, const Values&... values) const {
    sqlite3_stmt* const statement = prepared(sql);
    [[maybe_unused]] int position = 0;
    (bind(statement, ++position, values), ...);
    return {*this, statement};
  }

  template <class... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }

  std::uint64_t last_row_id() const;
  bool in_transaction() const;

 private:
  sqlite3_stmt* prepared(const char* sql) const;
  void check(int status) const;

  template <class Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void bind(sqlite3_stmt* statement, int position, Number number) const {
    bind_number(statement, position, static_cast<std::int64_t>(number));
  }
  void bind(sqlite3_stmt* statement, int position, const std::string& text) const;
  void bind(sqlite3_stmt* statement, int position, Blob blob) const;
  void bind_number(sqlite3_stmt* statement, int position, std::int64_t number) const;

  std::string name_;
  sqlite3* connection_ = nullptr;
  /// By the address of their text, which is a literal.
  mutable std::map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace gridq::live
