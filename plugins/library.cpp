#include "plugins/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.hpp"

namespace gridq::plugins {
namespace {

class Declarations final : public policy::Registry {
 public:
  explicit Declarations(std::filesystem::path library) : library_(std::move(library)) {}

  void add_placement(std::string_view name, MakePlacement make) override {
    add(name, &Plugged::make_placement, make);
  }
  void add_sharing(std::string_view name, MakeSharing make) override {
    add(name, &Plugged::make_sharing, make);
  }
  void number(std::string_view name, std::string_view key, double usual, double least,
              double most) override {
    add_parameter(name, key, {usual, least, most});
  }
  void boolean(std::string_view name, std::string_view key, bool usual) override {
    add_parameter(name, key, {usual});
  }
  void text(std::string_view name, std::string_view key, std::string_view usual) override {
    add_parameter(name, key, {std::string{usual}});
  }

  std::vector<Plugged> take() { return std::move(policies_); }

 private:
  template <class Make>
  void add(std::string_view name, Make Plugged::*kind, Make make) {
    const auto found = std::ranges::find(policies_, name, &Plugged::name);
    Plugged& plugged = found != policies_.end()
                           ? *found
                           : policies_.emplace_back(Plugged{std::string{name}, library_});
    if (std::exchange(plugged.*kind, make) != nullptr) {
      throw InputError(fmt::format(R"(it declares the policy "{}" twice)", name));
    }
  }

  void add_parameter(std::string_view name, std::string_view key, Parameter parameter) {
    const auto plugged = std::ranges::find(policies_, name, &Plugged::name);
    if (plugged == policies_.end()) {
      throw InputError(
          fmt::format(R"(it declares the parameter "{}" before the policy "{}")", key, name));
    }
    if (!plugged->parameters.emplace(key, std::move(parameter)).second) {
      throw InputError(fmt::format(R"(it declares the parameter "{}" twice)", key));
    }
  }

  std::filesystem::path library_;
  std::vector<Plugged> policies_;
};

const policy::Entry& entry_of(const std::filesystem::path& path) {
  if (std::error_code denied; !exists(path, denied) && !denied) {
    throw InputError("there is no such file; the path counts from the config's folder");
  }
  // With RTLD_NOW a missing symbol is an error here, and no crash later.
  void* const library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw InputError(::dlerror());
  }
  const auto* const entry = static_cast<const policy::Entry*>(::dlsym(library, "gridq_plugin"));
  if (entry == nullptr) {
    throw InputError("it is no gridq plugin; declare its policies under GRIDQ_PLUGIN");
  }
  if (entry->version != policy::interface_version) {
    throw InputError(
        fmt::format("it is for version {} of the policy interface, and this gridq has version {}; "
                    "build it against this gridq",
                    entry->version, policy::interface_version));
  }
  if (entry->string_size != policy::Entry{}.string_size) {
    throw InputError("it uses another C++ standard library than gridq; build it with the same one");
  }
  return *entry;
}

}  // namespace

std::vector<Plugged> open_library(const std::filesystem::path& path) {
  Declarations declarations{path};
  if (const auto problem = thrown_by([&] { entry_of(path).declare(declarations); })) {
    throw InputError(
        fmt::format("cannot load {}: {}", printable(path.string()), printable(*problem)));
  }
  return declarations.take();
}

}  // namespace gridq::plugins
