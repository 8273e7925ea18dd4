#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <cctype>
#include <set>

#include "base/strings.hpp"
#include "planner/formats/batch/writers.hpp"

namespace gridq::batch {
namespace {

constexpr std::string_view usual_image = "docker.io/library/busybox";
constexpr std::string_view waiting_image = "registry.k8s.io/kubectl:v1.31.0";

std::string yaml_text(std::string_view text) {
  YAML::Emitter yaml;
  yaml << YAML::EscapeNonAscii << YAML::DoubleQuoted << valid_utf8(text);
  return yaml.c_str();
}

/// Kubernetes expands $(NAME) in commands and variables, and turns $$ into $.
std::string unexpanded(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool special = text.substr(at).starts_with("$(") || text.substr(at).starts_with("$$");
    escaped.append(special ? 2 : 1, text[at]);
  }
  return yaml_text(escaped);
}

/// Lower-case letters, digits and inner hyphens, as in a host's name.
std::string dns_label(std::string_view text, std::size_t longest) {
  std::string label;
  for (const char letter : text) {
    if (const auto byte = static_cast<unsigned char>(letter);
        byte < 128 && std::isalnum(byte) != 0) {
      label += static_cast<char>(std::tolower(byte));
    } else if (!label.empty() && !label.ends_with('-')) {
      label += '-';
    }
  }
  label.resize(std::min(label.size(), longest));
  label.resize(label.find_last_not_of('-') + 1);
  return label.empty() ? "x" : label;
}

/// `kubectl wait` takes one condition, so a Job that has failed would never satisfy "complete". A
/// Job gets its first condition when it ends in either way.
std::string waiting_part(const std::set<std::string>& earlier, const std::string& in_chain) {
  if (earlier.empty()) {
    return "";
  }
  std::string text = fmt::format(R"(      serviceAccountName: gridq-batch
      initContainers:
        - name: wait
          image: {}
          command: [kubectl, wait, "--for=jsonpath={{.status.conditions[0].status}}=True", --timeout=168h, job/{}]
)",
                                 waiting_image, fmt::join(earlier, ", job/"));
  if (!in_chain.empty()) {
    text += fmt::format(R"(        - name: require-success
          image: {}
          command: [kubectl, wait, --for=condition=complete, --timeout=30s, job/{}]
)",
                        waiting_image, in_chain);
  }
  return text;
}

}  // namespace

std::string job_manifests(const Agenda& agenda, const Plan& plan, const std::string& batch_name,
                          std::uint32_t cpus) {
  const std::string batch_label = dns_label(batch_name, 20);
  const auto name_of = [&](TaskIndex task) {
    return fmt::format("{}-{}-{}", batch_label, task + 1, dns_label(agenda.entries[task].id, 30));
  };
  std::vector<std::optional<TaskIndex>> last_on(agenda.slots.size());
  std::string text;
  for (const Booking& booking : plan.schedule) {
    const Entry& entry = agenda.entries[booking.task];
    std::set<std::string> earlier;
    for (const std::optional<TaskIndex> task : {entry.after, last_on[booking.slot]}) {
      if (task) {
        earlier.insert(name_of(*task));
      }
    }
    last_on[booking.slot] = booking.task;
    text += fmt::format(
        R"(---
apiVersion: batch/v1
kind: Job
metadata:
  name: {name}
  labels:
    gridq/batch: "{batch}"
  annotations:
    gridq/task: {id}
    gridq/planned-start: "{start:.3f}"
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        kubernetes.io/hostname: {node}
{waiting}      containers:
        - name: task
          image: {image}
{command}          env:
            - {{name: GRIDQ_BATCH_TASK, value: {task}}}
            - {{name: GRIDQ_CHAIN, value: {chain}}}
          resources:
            requests: {{cpu: "{cpus}"}}
)",
        fmt::arg("name", name_of(booking.task)), fmt::arg("batch", batch_label),
        fmt::arg("id", yaml_text(entry.id)), fmt::arg("start", booking.start.value()),
        fmt::arg("node", yaml_text(agenda.slots[booking.slot].node)),
        fmt::arg("waiting", waiting_part(earlier, entry.after ? name_of(*entry.after) : "")),
        fmt::arg("image", yaml_text(entry.image.empty() ? usual_image : entry.image)),
        fmt::arg("command", entry.command.empty() ? ""
                                                  : fmt::format("          command: [sh, -c, {}]\n",
                                                                unexpanded(entry.command))),
        fmt::arg("task", unexpanded(entry.name)), fmt::arg("chain", unexpanded(entry.chain)),
        fmt::arg("cpus", cpus));
  }
  return text;
}

std::string access_manifests() {
  return R"(---
apiVersion: v1
kind: ServiceAccount
metadata: {name: gridq-batch}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gridq-batch}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gridq-batch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gridq-batch}
subjects:
  - {kind: ServiceAccount, name: gridq-batch}
)";
}

}  // namespace gridq::batch
