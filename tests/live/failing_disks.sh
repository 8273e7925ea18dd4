#!/usr/bin/env bash
# Plays the story named by $1, in which a disk fails jobs' files. It needs its own mount namespace.
# shellcheck source=tests/support/helpers.sh
source "$(dirname "$0")/../support/helpers.sh"
trap 'gridq down 2>/dev/null' EXIT

small_disk() {
  mkdir -p "$1"
  mount -t tmpfs -o "size=$2,mode=700" disk "$1"
}
fill() { cat /dev/zero >"$1/filler" 2>/dev/null || true; }
submit() { gridq submit "$@" >/dev/null; }
is_in_trouble() { gridq status --json | jq -e .trouble; }
has_remark() { [[ -n $(agent "$1" remark) ]]; }
is_calm() { [[ $(gridq status --json) != *'its disk'* ]]; }
outcome() {
  await is last completed
  await is_calm
  echo "$(field last state) $(field last attempts)"
}

read_only_logs() {
  grid <<<$'[resource.r]\ncores = 2'
  gridq run -- echo >/dev/null
  local logs=$GRIDQ_DIR/agents/main/logs
  mount -o bind,ro "$logs" "$logs"
  submit --name loud -- seq 3000000
  await is_in_trouble
  gridq status
  gridq run --output made -- touch made
  echo 'quiet jobs go on'
  umount "$logs"
  await is 2 completed
  await is_calm
  echo "$(field 2 state) $(field 2 attempts)"
  gridq logs 2 | cmp - <(seq 3000000)
}

long_stdout() {
  small_disk "$GRIDQ_DIR" 40m
  submit -- seq 4000000
  outcome
  gridq logs 1 | cmp - <(seq 4000000)
}

full_home() {
  small_disk home 8m
  fill home
  submit --cwd home --output out -- sh -c 'mkdir out; cd out; seq 400000 | split -l 1000'
  await is_in_trouble
  gridq why 1
  rm home/filler
  outcome
  cat home/out/* | cmp - <(seq 400000)
}

full_resource() {
  small_disk "$GRIDQ_DIR/agents/r" 16m
  grid <<<'[resource.r]'
  submit -- sh -c 'until test -e go; do sleep 0.02; done; seq 3000000'
  await is 1 running
  fill "$GRIDQ_DIR/agents/r"
  touch go
  outcome >outcomes
  gridq logs 1 | cmp - <(seq 3000000)
  seq 500000 >numbers
  submit --input numbers -- cat numbers
  await has_remark r
  agent r remark
  rm "$GRIDQ_DIR/agents/r/filler"
  outcome >>outcomes
  gridq logs 2 | cmp - numbers
  cat outcomes
}

small_resource() {
  small_disk "$GRIDQ_DIR/agents/small" 4m
  grid <<<$'[resource.small]\n[resource.roomy]'
  gridq drain roomy &>/dev/null
  truncate -s 10M big
  submit --input big -- true
  await has_remark small
  gridq drain roomy --undo &>/dev/null
  await is 1 completed
  field 1 resource
}

"$1"
