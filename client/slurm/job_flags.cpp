#include "client/slurm/job_flags.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq::slurm_commands {
namespace {

// clang-format off
constexpr auto job_flags = std::to_array<Option>({
    // Honoured.
    {"account:", 'A'}, {"array:", 'a'}, {"begin:", 'b'}, {"chdir:", 'D'}, {"comment:"},
    {"constraint:", 'C'}, {"cpus-per-gpu:"}, {"cpus-per-task:", 'c'}, {"deadline:"},
    {"dependency:", 'd'}, {"error:", 'e'}, {"exclude:", 'x'}, {"exclusive::"}, {"export:"},
    {"gpus:", 'G'}, {"gpus-per-node:"}, {"gpus-per-task:"}, {"gres:"}, {"hold", 'H'},
    {"input:", 'i'}, {"job-name:", 'J'}, {"mem:"}, {"mem-per-cpu:"}, {"mem-per-gpu:"},
    {"mincpus:"}, {"nice::"}, {"nodelist:", 'w'}, {"nodes:", 'N'}, {"ntasks:", 'n'},
    {"ntasks-per-node:"}, {"open-mode:"}, {"output:", 'o'}, {"parsable"}, {"partition:", 'p'},
    {"qos:", 'q'}, {"quiet", 'Q'}, {"signal:"}, {"tasks-per-node:"}, {"test-only"},
    {"time:", 't'}, {"wait", 'W'}, {"wrap:"},
    // Bookkeeping, and hints that change no result.
    {"acctg-freq:"}, {"clusters:", 'M'}, {"contiguous"}, {"cores-per-socket:"}, {"cpu-bind:"},
    {"cpu_bind:"}, {"cpu-freq:"}, {"delay-boot:"}, {"distribution:", 'm'}, {"exact"},
    {"get-user-env::"}, {"gpu-bind:"}, {"gpu-freq:"}, {"gres-flags:"}, {"hint:"}, {"ignore-pbs"},
    {"kill-on-bad-exit::", 'K'}, {"kill-on-invalid-dep:"}, {"label", 'l'}, {"mail-type:"},
    {"mail-user:"}, {"mcs-label:"}, {"mem-bind:"}, {"mpi:"}, {"network:"}, {"no-kill::", 'k'},
    {"no-requeue"}, {"ntasks-per-core:"}, {"ntasks-per-socket:"}, {"overcommit", 'O'},
    {"overlap"}, {"oversubscribe", 's'}, {"prefer:"}, {"priority:"}, {"profile:"},
    {"propagate::"}, {"requeue"}, {"sockets-per-node:"}, {"spread-job"}, {"switches:"},
    {"threads-per-core:"}, {"time-min:"}, {"tmp:"}, {"unbuffered", 'u'}, {"use-min-nodes"},
    {"verbose", 'v'}, {"wait-all-nodes:"}, {"wckey:"},
    // Refused.
    {"bb:", 0, "gridq has no burst buffers"},
    {"bbf:", 0, "gridq has no burst buffers"},
    {"container:", 0, "gridq runs images, not bundles; see `gridq submit --image`"},
    {"export-file:", 0, "gridq reads no such file; use --export"},
    {"gid:", 0, "a job runs as its resource's user"},
    {"uid:", 0, "a job runs as its resource's user"},
    {"licenses:", 'L', "gridq counts no licences; `gridq submit --max-running` limits an array"},
    {"multi-prog", 0, "gridq's srun starts one task"},
    {"nodefile:", 'F', "a gridq job runs on one node; name it with --nodelist"},
    {"pty", 0, "a gridq job has no terminal"},
    {"reboot", 0, "gridq reboots no machine"},
    {"reservation:", 0, "gridq has no reservations; see --deadline"},
});

constexpr auto flag_variables = std::to_array<std::pair<const char*, const char*>>({
    {"SBATCH_ACCOUNT", "account"}, {"SBATCH_ARRAY_INX", "array"},
    {"SBATCH_CONSTRAINT", "constraint"}, {"SBATCH_ERROR", "error"},
    {"SBATCH_EXCLUSIVE", "exclusive"}, {"SBATCH_EXPORT", "export"}, {"SBATCH_GPUS", "gpus"},
    {"SBATCH_GRES", "gres"}, {"SBATCH_INPUT", "input"}, {"SBATCH_JOB_NAME", "job-name"},
    {"SBATCH_MEM_PER_CPU", "mem-per-cpu"}, {"SBATCH_MEM_PER_NODE", "mem"},
    {"SBATCH_OPEN_MODE", "open-mode"}, {"SBATCH_OUTPUT", "output"},
    {"SBATCH_PARTITION", "partition"}, {"SBATCH_QOS", "qos"}, {"SBATCH_SIGNAL", "signal"},
    {"SBATCH_TIMELIMIT", "time"}, {"SBATCH_WAIT", "wait"},
});
// clang-format on

/// Quotes group, a backslash escapes, and "#" starts a comment. Nothing is expanded.
Words directive_words(std::string_view line) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
    const char letter = line[i];
    if (quote == 0 && (letter == ' ' || letter == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) {
      words.emplace_back();
    }
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter == '\\' && i + 1 < line.size() ? line[++i] : letter;
    }
  }
  if (quote != 0) {
    throw InputError("a quote is not closed");
  }
  return words;
}

}  // namespace

Arguments read_job_flags(const Words& words) {
  return {job_flags, words, Arguments::Flags::before_the_rest};
}

Arguments job_flags_in_environment() {
  Arguments flags;
  for (const auto& [variable, flag] : flag_variables) {
    if (const char* const value = std::getenv(variable)) {
      flags.set(flag, value);
    }
  }
  return flags;
}

Arguments job_flags_in_script(std::string_view script, const std::string& file) {
  constexpr std::string_view mark = "#SBATCH";
  Arguments flags;
  Origin origin{file};
  for (const std::string_view line : split_lines(script)) {
    ++origin.line;
    if (!trim(line).empty() && !trim(line).starts_with('#')) {
      break;
    }
    try {
      const Arguments own =
          read_job_flags(directive_words(line.starts_with(mark) ? line.substr(mark.size()) : ""));
      if (!own.rest().empty()) {
        throw InputError(own.rest().front() == "hetjob"
                             ? "gridq has no heterogeneous jobs"
                             : fmt::format(R"("{}" is no option)", printable(own.rest().front())));
      }
      flags.append(own);
    } catch (const InputError& error) {
      throw InputError(origin, error.what());
    }
  }
  return flags;
}

}  // namespace gridq::slurm_commands
