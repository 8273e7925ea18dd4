#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "base/files.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli {
namespace {

struct InviteOptions {
  GridChoice grid;
  std::string name;
  Role role{};
  std::string out;
  std::optional<Address> address;
};

void require_writable(const std::string& file) {
  if (::access(std::filesystem::absolute(file).parent_path().c_str(), W_OK) != 0) {
    throw InputError(Origin{file}, fmt::format("cannot write it: {}", std::strerror(errno)));
  }
  if (std::filesystem::is_regular_file(file)) {
    const std::string held = read_file(file, largest_config);
    if (!held.empty() && !live::Access::is_one(held)) {
      throw InputError(Origin{file}, "it exists and is no access file; name another");
    }
  }
}

ExitCode invite(const InviteOptions& options) {
  require_writable(options.out);  // Before the broker admits a key that could then not be saved.
  const auto client = options.grid.connect();
  live::Access access = client->access();
  access.name = options.name;
  access.role = options.role;
  access.keys = live::KeyPair::generate();
  auto admitted = client->ask<Admitted>(Admit{access.name, access.role, access.keys.public_key});
  access.config = std::move(admitted.config);
  if (options.address || !admitted.address.empty()) {
    access.endpoint = options.address ? *options.address : Address::parse(admitted.address);
  } else {
    fmt::print(stderr,
               "gridq: the broker has no `address`, so the file works on this machine alone\n");
  }
  access.save(options.out);
  fmt::print(stderr,
             "Wrote {0}, which holds a secret key. Copy it over, and run `gridq join {0}` there.\n",
             options.out);
  return ExitCode::success;
}

}  // namespace

Action declare_invite(Flags& flags) {
  auto options = std::make_shared<InviteOptions>();
  flags.option("name", "NAME", options->name, "The new resource's or user's name");
  flags.option("--role", "resource|client", "A machine that runs jobs, or a user who submits them",
               [&role = options->role](const std::string& text) {
                 if (text != "resource" && text != "client") {
                   throw InputError("choose resource or client");
                 }
                 role = text == "client" ? Role::client : Role::resource;
               });
  flags.option("--out", "FILE", options->out, "The access file to write");
  flags.option(
      "--address", "HOST:PORT", "Where it reaches the broker, if not at the config's address",
      [&address = options->address](const std::string& text) { address = Address::parse(text); });
  for (const char* const name : {"name", "--role", "--out"}) {
    flags.require(name);
  }
  declare(flags, options->grid);
  return [options] { return invite(*options); };
}

}  // namespace gridq::cli
