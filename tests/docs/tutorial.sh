#!/usr/bin/env bash
# Types the commands of docs/tutorial.md, and compares what they print with what the page shows.
# Run it in an empty folder, with gridq on the PATH. It exits with 77 if it may not make namespaces.
#
# In a `console` block, "MACHINE$ COMMAND" is a command and the lines below it are its output. "..."
# matches any text, a line of only "..." matches any lines, and the width of a gap does not count.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/support/helpers.sh
source "$here/../support/helpers.sh"

page=$here/../../docs/tutorial.md
machines=(laptop head worker)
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
  exec timeout --kill-after 20 "$most_seconds" "${isolate[@]}" "$here/tutorial.sh" --isolated
fi

export homes=$PWD
unset "${!GRIDQ_@}" XDG_STATE_HOME

on() {
  nsenter --target "${holder_of[$1]}" --net --uts \
    env --chdir "$homes/$1" HOME="$homes/$1" bash -o pipefail -c "$2" </dev/null
}

# Stands in for `scp MACHINE:FILE TO`, since the machines have no SSH server.
scp() { cp --preserve=mode "$homes/${1/://}" "$2"; }
export -f scp

has_name() { [[ $(on "$1" hostname) == "$1" ]]; }

start_machines() {
  local machine address number=0
  ip link add switch up type bridge
  echo "127.0.0.1 localhost" >hosts
  for machine in "${machines[@]}"; do
    address=10.9.0.$((++number))
    echo "$address $machine" >>hosts
    mkdir "$machine"
    unshare --net --uts sh -c "hostname $machine && exec sleep $most_seconds" &
    holder_of[$machine]=$!
    await has_name "$machine"
    ip link add "$machine" type veth peer name wire netns "${holder_of[$machine]}"
    ip link set "$machine" master switch up
    on "$machine" "ip address add $address/24 dev wire && ip link set wire up && ip link set lo up"
  done
  mount --bind hosts /etc/hosts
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

# Makes a regular expression of the output that the page shows. In sed, \r stands for a newline.
pattern_of() {
  sed -E 's/[][\\.*+?(){}|^$]/\\&/g; s/ +/ +/g
          /^(\\\.){3}$/ { s//(.*\r)?/; b }
          s/(\\\.){3}/[^\r]*/g; s/$/ *\r/' | tr -d '\n' | tr '\r' '\n'
}

# Runs the command, leaves its output in `printed`, and says whether that is as shown.
prints() {
  local machine=$1 command=$2 shown=$3 pattern
  pattern=$(printf %s "$shown" | pattern_of && echo '$')
  if ! printed=$(on "$machine" "$command" 2>&1); then
    printed+=$'\n(and it failed)'
    return 1
  fi
  [[ ${printed:+$printed$'\n'} =~ ^$pattern ]]
}

check() {
  local machine=$1 command=$2 shown=$3 give_up=$((SECONDS + 10))
  echo "$machine\$ $command"
  until prints "$machine" "$command" "$shown"; do
    # A reader types slowly enough for the grid to catch up, so a command that only looks may retry.
    if [[ ! $command =~ ^gridq\ (jobs|why|status) ]] || ((SECONDS > give_up)); then
      printf 'The page shows:\n%s\nThe command printed:\n%s\n' "$shown" "$printed" >&2
      exit 1
    fi
    sleep 0.1
  done
  printf %s "${printed:+$printed$'\n'}"
}

follow_page() {
  local line step=() checked=0 prompts
  while IFS= read -r line; do
    if [[ $line =~ ^([a-z]+)\$\ (.+)|^\`\`\`$ ]]; then
      local next=("${BASH_REMATCH[@]:1}")
      if [[ ${step[0]:-} ]]; then
        check "${step[@]}"
        ((++checked))
      fi
      step=("${next[@]}" "")
    else
      step[2]+=$line$'\n'
    fi
  done < <(awk '/^```console$/ { inside = 1; next } inside; /^```$/ { inside = 0 }' "$page")

  prompts=$(grep -cE '^ *[[:alnum:]]*\$ ' "$page")
  if ((checked != prompts)); then
    echo "The page has $prompts commands, but only $checked could be extracted." >&2
    exit 1
  fi
  echo "All $checked commands printed what the page shows."
}

trap stop_machines EXIT
trap 'trap "" INT TERM; exit 1' INT TERM
start_machines
follow_page
