#!/usr/bin/env bash
# Types the commands of docs/deploying.md, up to those that need systemd, and then runs a job on each
# host. Run it in an empty folder, with gridq on the PATH.
#
# A command is typed on head, unless its comment says "on MACHINE". A comment "the same for MACHINE"
# repeats its block, with that machine in place of gpu1.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/docs/machines.sh
source "$here/machines.sh"

type_line() {
  local line=$1 machine=head
  if [[ $line =~ \#\ on\ (the\ )?([a-z0-9]+) ]]; then machine=${BASH_REMATCH[2]}; fi
  # The page leaves it to the reader how an access file gets there.
  if [[ $line =~ ^gridq\ join\ ([^ ]+) ]]; then scp "head:${BASH_REMATCH[1]}" "$machine:"; fi
  echo "$machine\$ $line"
  on "$machine" "$line" 2>&1
}

follow_page() {
  local line block=()
  while IFS= read -r line; do
    if [[ $line == '```' ]]; then
      block=()
    elif [[ $line ]]; then
      type_line "$line"
      block+=("$line")
    fi
    if [[ $line =~ the\ same\ for\ ([a-z0-9]+) ]]; then
      for line in "${block[@]//gpu1/${BASH_REMATCH[1]}}"; do type_line "$line"; done
    fi
  done < <(sed '/^## Under systemd/q' "$here/../../docs/deploying.md" | blocks_of sh)
}

start_machines head gpu1 gpu2 gpu3 laptop
follow_page
for resource in local gpu1 gpu2 gpu3; do
  echo "$resource is on $(on laptop "timeout 30 gridq run --scratch --require @$resource -- hostname")"
done
