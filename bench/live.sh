# shellcheck shell=bash
# What the live benchmarks share: a temporary folder, the programs, and a clock.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tests/support/helpers.sh
source "$root/tests/support/helpers.sh"
export LC_ALL=C
PATH=$root/build/bin:$PATH
work=$(mktemp -d "${TMPDIR:-/var/tmp}/gridq-bench-XXXXXX")
cd "$work" || exit
export GRIDQ_DIR=$work/state

clean_up() {
  for dir in "$work"/state*; do gridq down --dir "$dir" 2>/dev/null || true; done
  rm -rf "$work"
}
trap clean_up EXIT

calc() { awk "BEGIN { printf \"${2:-%.2f}\\n\", $1 }"; }
median() { sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }

# Prints how long the command took, and nothing of its own.
seconds() {
  local start=$EPOCHREALTIME
  "$@" &>/dev/null || return
  calc "$EPOCHREALTIME - $start" %.3f
}

# A field of /proc/PID/status, in MB, summed over the processes.
megabytes() {
  for pid in "${@:2}"; do cat "/proc/$pid/status"; done |
    awk -v field="$1:" '$1 == field { sum += $2 } END { printf "%.1f\n", sum * 1024 / 1e6 }'
}

# Prints a config's tables for a router that listens on $1, between main and the resources $2.
through_router() {
  printf '[router.hub]\naddress = "%s"\n' "$1"
  printf '[[link]]\nbetween = ["hub", "%s"]\n' main "$2"
}

# As root: runs this benchmark once more as an unprivileged user, from a copy, since the checkout
# may be closed to others.
again_as_nobody() {
  ((EUID == 0)) || return 0
  local script=bench/${0##*/}
  (cd "$root" && cp --parents "$script" bench/live.sh tests/support/helpers.sh build/bin/gridq "$work")
  chmod -R a+rX "$work"
  setpriv --reuid=nobody --regid=nogroup --clear-groups "$work/$script"
}
