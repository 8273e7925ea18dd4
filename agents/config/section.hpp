// Typed reading of one TOML table, with errors that name the file, the line and the key.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/units.hpp"

namespace gridq {

class Section {
 public:
  /// The top level of a document, with `overrides` of the form KEY=VALUE applied.
  static Section parse(std::string text, const std::string& file,
                       const std::vector<std::string>& overrides = {});

  /// The table as a TOML document.
  std::string to_toml() const;

  /// Refuses any other key. Call it first, so that a misspelt key is not reported as missing.
  void allow(const std::vector<std::string>& keys) const;

  /// The last part of its dotted name.
  const std::string& name() const;
  Origin origin() const;
  /// In the order of the alphabet.
  std::vector<std::string> keys() const;
  bool has(std::string_view key) const;
  bool is_table(std::string_view key) const;
  bool is_list(std::string_view key) const;
  void require(std::string_view key, std::string_view example) const;
  [[noreturn]] void refuse(std::string_view key, std::string_view problem) const;

  std::optional<std::string> text(std::string_view key) const;
  std::optional<std::string> one_of(std::string_view key,
                                    const std::vector<std::string>& choices) const;
  std::vector<std::string> texts(std::string_view key) const;
  std::optional<bool> boolean(std::string_view key) const;
  std::optional<double> number(std::string_view key, double least, double most) const;
  std::optional<std::uint32_t> count(std::string_view key, std::uint32_t least,
                                     std::uint32_t most) const;

  template <class Q>
  std::optional<Q> quantity(std::string_view key) const {
    const std::optional<std::string> written = scalar_text(key, example_quantity<Q>());
    if (!written) {
      return std::nullopt;
    }
    return blaming(key, [&] { return parse_quantity<Q>(*written); });
  }

  template <class Q>
  std::optional<Q> positive(std::string_view key) const {
    const std::optional<Q> amount = quantity<Q>(key);
    if (amount == Q{}) {
      refuse(key, "must be more than zero, like \"" + std::string{example_quantity<Q>()} + '"');
    }
    return amount;
  }

  /// Runs `read`, and gives an InputError from it the place of `key`.
  template <class Read>
  auto blaming(std::string_view key, Read read) const {
    try {
      return read();
    } catch (const InputError& error) {
      refuse(key, error.what());
    }
  }

  /// `[key]`, which is empty if it is absent.
  Section table(std::string_view key) const;
  /// Each `[key.NAME]`, in the order of the file.
  std::vector<Section> named_tables(std::string_view key) const;
  /// Each `[[key]]`.
  std::vector<Section> listed_tables(std::string_view key) const;

 private:
  struct Place;

  explicit Section(std::shared_ptr<const Place> place) : place_(std::move(place)) {}
  std::optional<std::string> scalar_text(std::string_view key, std::string_view example) const;

  std::shared_ptr<const Place> place_;
};

}  // namespace gridq
