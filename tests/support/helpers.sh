# shellcheck shell=bash
# Functions for the scripts of the live tests and benchmarks.
set -eEu
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

# Waits until the command succeeds, for at most a minute.
await() {
  local give_up=$((SECONDS + 60))
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > give_up)); then
      echo "never came true: $*" >&2
      return 1
    fi
    sleep 0.02
  done
}

# Prints the command's exit code after its output and its errors.
code() {
  local status=0
  "$@" 2>&1 || status=$?
  echo "[$status]"
}

field() { gridq jobs "$1" --all-users --json | jq -r "map(.$2 | tostring) | join(\" \")"; }
is() { [[ $(field "$1" state) == "$2" ]]; }
count() { gridq jobs "$1" --json | jq "map(select(.state == \"$2\")) | length"; }
at_least() { (($(count "$2" "$3") >= $1)); }

agent() { gridq status --json | jq -r ".agents[] | select(.name == \"$1\").$2"; }
agent_is() { [[ $(agent "$1" state) == "$2" ]]; }
# A process keeps its locks until its last thread has ended, which can be after its first.
gone() { [[ $(grep -hs ^State: "/proc/$1/task/"*/status) != *:?[^ZX]* ]]; }

# Starts a broker named main with the config on standard input.
grid() {
  { echo '[broker.main]'; cat; } >grid.toml
  gridq up grid.toml --detach 2>/dev/null
}

# Below the range from which the kernel hands out ports, so only another test could take it.
free_port() {
  local port
  while port=$((20000 + SRANDOM % 12000)) && [[ -n $(ss -Htan "sport = :$port") ]]; do :; done
  echo "$port"
}

# As `grid`, and then `guest` is gridq for an invited user on another machine.
grid_with_guest() {
  grid < <(echo "address = \"127.0.0.1:$(free_port)\""; cat)
  gridq invite guest --role client --out guest.access &>/dev/null
  guest_dir=$PWD/guest
  guest join guest.access &>/dev/null
}
guest() { GRIDQ_DIR=$guest_dir GRIDQ_MACHINE=laptop gridq "$@"; }
