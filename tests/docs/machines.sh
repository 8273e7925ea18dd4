# shellcheck shell=bash
# Machines on one switch, on which a script types a page's commands. Each has its own network, host
# name, home folder and /etc/hosts. Sourcing this runs the script anew in namespaces of its own, or
# exits with 77 if it may not make them.
# shellcheck source=tests/support/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/helpers.sh"

most_seconds=180
# The process that keeps each machine's namespaces alive.
declare -A holder_of=()

# The switch and the host names exist only in here. There is no namespace of process ids, since an
# agent in one would take the cgroups of other grids for abandoned.
if [[ ${1:-} != --isolated ]]; then
  isolate=(unshare --net --mount)
  if ! "${isolate[@]}" true; then
    echo "skipped: this user may not make namespaces" >&2
    exit 77
  fi
  exec timeout --kill-after 20 "$most_seconds" "${isolate[@]}" "$0" --isolated
fi

export homes=$PWD
unset "${!GRIDQ_@}" XDG_STATE_HOME

on() {
  nsenter --target "$(<"$homes/$1.holder")" --net --uts --mount \
    env --chdir "$homes/$1" HOME="$homes/$1" bash -o pipefail -c "$2" </dev/null
}

# These stand in for OpenSSH, since the machines have no server.
ssh() { on "$1" "${*:2}"; }
scp() {
  local word paths=()
  for word; do
    if [[ $word == *:* ]]; then word=$homes/${word/://}; fi
    paths+=("$word")
  done
  cp --preserve=mode "${paths[@]}"
}
export -f on ssh scp

# Prints the lines of the page's code blocks in that language, each with its closing fence.
blocks_of() {
  awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside; /^```$/ { inside = 0 }'
}

has_name() { [[ $(on "$1" hostname) == "$1" ]]; }

# As Debian's installer writes it, and the other machines, which a name server would know.
hosts_file() {
  local own=$1 other number=0
  printf '127.0.0.1\tlocalhost\n127.0.1.1\t%s\n' "$own"
  printf '::1\tlocalhost ip6-localhost ip6-loopback\n'
  for other in "${@:2}"; do
    ((++number))
    [[ $other == "$own" ]] || echo "10.9.0.$number $other"
  done
}

start_machines() {
  local machine number=0
  trap stop_machines EXIT
  trap 'trap "" INT TERM; exit 1' INT TERM
  ip link add switch up type bridge
  for machine; do
    ((++number))
    mkdir "$machine"
    hosts_file "$machine" "$@" >"$machine.hosts"
    unshare --net --uts --mount sh -c "mount --bind $machine.hosts /etc/hosts &&
      hostname $machine && exec sleep $most_seconds" &
    holder_of[$machine]=$!
    echo $! >"$machine.holder"
    await has_name "$machine"
    ip link add "$machine" type veth peer name wire netns "${holder_of[$machine]}"
    ip link set "$machine" master switch up
    on "$machine" "ip address add 10.9.0.$number/24 dev wire && ip link set wire up && ip link set lo up"
  done
}

stop_machines() {
  local machine
  trap '' INT TERM
  for machine in "${!holder_of[@]}"; do
    HOME=$homes/$machine gridq down 2>/dev/null || true
    kill "${holder_of[$machine]}" 2>/dev/null || true
  done
  wait
}
