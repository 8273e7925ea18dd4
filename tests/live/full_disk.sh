#!/usr/bin/env bash
# A broker whose disk fills and empties again. It needs a mount namespace of its own.
# shellcheck source=tests/support/helpers.sh
source "$(dirname "$0")/../support/helpers.sh"

mkdir -p "$GRIDQ_DIR/agents/main"
mount -t tmpfs -o size=8m,mode=700 disk "$GRIDQ_DIR/agents/main"
trap 'gridq down 2>/dev/null' EXIT
grid <<<$'[resource.r]\ncores = 2'
gridq submit -- sh -c 'until test -e go; do sleep 0.02; done; echo quiet >>ran'
gridq submit -- sh -c 'until test -e go; do sleep 0.02; done; echo loud >>ran; seq 100000'
await is 1-2 'running running'

cat /dev/zero >"$GRIDQ_DIR/agents/main/filler" 2>/dev/null || true
code gridq submit -- touch refused
touch go
is_waiting_for_space() { gridq why 2 | grep -q 'has space'; }
is_in_trouble() { gridq status --json | jq -e .trouble; }
await is_waiting_for_space
await is_in_trouble
{ gridq status >/dev/null; } 2>&1
code gridq submit -- touch refused

rm "$GRIDQ_DIR/agents/main/filler"
gridq wait 1-2 2>/dev/null
gridq run -- echo resumed
gridq down 2>/dev/null; gridq up --detach 2>/dev/null
field all state
gridq logs 2 | cmp - <(seq 100000); sort ran; test ! -e refused
