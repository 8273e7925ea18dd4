#include "live/executors/live_executor.hpp"

#include <fmt/core.h>

#include "messages/codec.hpp"

namespace gridq::live {

Staging::Staging(const Dispatch& dispatch, fs::path folder, fs::path log)
    : command(decode<Command>(dispatch.program).value_or(Command{})),
      private_folder(std::move(folder)),
      input(private_folder),
      output(std::move(log)) {
  if (command.arguments.empty() && command.image.empty()) {
    problem = "the command is malformed";
  }
}

void Staging::open() const {
  if (!problem.empty()) {
    throw std::runtime_error(problem);
  }
  if (has_private_folder()) {
    fs::create_directories(private_folder);
    for (const std::string& path : command.outputs) {
      fs::create_directories((private_folder / inside_path(path).value_or("")).parent_path());
    }
  }
}

Ending Staging::with_outputs(Ending ending) {
  if (!ending.succeeded()) {
    return ending;
  }
  try {
    for (const std::string& path : command.outputs) {
      output.add_path(private_folder, path, StreamSource::Links::inside_root);
    }
  } catch (const std::runtime_error& error) {
    return {Ending::Kind::files_failed, 0, fmt::format("the output {}", error.what())};
  }
  return ending;
}

void LiveExecutor::attach(Resource& resource) {
  resource_ = &resource;
  adopt_left();
}

void LiveExecutor::append(Ticket ticket, const Payload& payload) {
  Staging& staging = staging_of(ticket);
  try {
    if (staging.problem.empty()) {
      staging.input.append(payload.bytes);
    }
  } catch (const std::runtime_error& error) {
    staging.problem = error.what();
  }
}

Payload LiveExecutor::read(Ticket ticket, Bytes offset, Bytes size) {
  try {
    return {size, staging_of(ticket).output.read(offset, size)};
  } catch (const std::runtime_error& error) {
    loop_.soon([this, ticket, problem = std::string{error.what()}] {
      resource_->on_output_lost(ticket, problem);
    });
    return {};
  }
}

}  // namespace gridq::live
