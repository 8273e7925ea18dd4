// SQLite, with statements that are prepared once and values that are always bound.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "messages/codec.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace gridq::live {

class JournalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What was stored is not what is there.
class JournalDamage : public JournalError {
 public:
  using JournalError::JournalError;
};

/// SQLite checks the structure of its file, not the contents. So a blob is stored with a CRC-32
/// behind it, which `Rows::bytes` checks and takes off.
struct Blob {
  explicit Blob(std::string bytes);

  std::string sealed;
};

struct Statement {
  using Value = std::variant<std::monostate, std::int64_t, double, std::string, Blob>;

  /// `text` is a literal.
  template <class... Values>
  explicit Statement(const char* text, Values&&... given) : sql(text) {
    values.reserve(sizeof...(given));
    (add(std::forward<Values>(given)), ...);
  }

  const char* sql;
  std::vector<Value> values;

 private:
  template <class Given>
  void add(Given&& given) {
    using Plain = std::remove_cvref_t<Given>;
    if constexpr (std::is_integral_v<Plain> || std::is_enum_v<Plain>) {
      values.emplace_back(static_cast<std::int64_t>(given));
    } else {
      values.emplace_back(std::forward<Given>(given));
    }
  }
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
    double real(int column) const;
    std::string bytes(int column) const;
    /// Every column of the row, as it is stored.
    std::vector<Statement::Value> values() const;

    /// A blob that holds a Cap'n Proto struct.
    template <class Value>
    Value decoded(int column) const {
      std::optional<Value> value = decode<Value>(bytes(column));
      if (!value) {
        database_.report_damage("a record cannot be decoded");
      }
      return std::move(*value);
    }

   private:
    const Database& database_;
    sqlite3_stmt* statement_;
  };

  explicit Database(const std::filesystem::path& file);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// Until then, closing it leaves the file and its log as they were found.
  void adopt();
  /// Undoes that.
  void disown();

  /// Several statements, without values.
  void run_script(const std::string& sql);
  void run(const Statement& statement);

  template <class... Values>
  Rows query(const char* sql, const Values&... values) const {
    return {*this, bound(Statement{sql, values...}, true)};
  }

  std::uint64_t last_row_id() const;
  bool in_transaction() const;
  [[noreturn]] void report_damage(std::string_view problem) const;

 private:
  sqlite3_stmt* bound(const Statement& statement, bool copy_values) const;
  void check(int status) const;

  std::string name_;
  sqlite3* connection_ = nullptr;
  /// By the address of their text.
  mutable std::map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace gridq::live
