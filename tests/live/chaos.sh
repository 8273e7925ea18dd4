# shellcheck shell=bash
# Submits 2,000 jobs while it kills and restarts agents 50 times, each a random one of "$@".

chaos() {
  local victims=("$@") seed=${GRIDQ_CHAOS_SEED:-1} submitters=() i kills pid
  RANDOM=$seed
  grid <<'CONFIG'
[router.hub]
count = 2
[resource.r]
count = 2
cores = 2
[[link]]
between = ["main", "hub"]
[[link]]
between = ["hub", "r"]
CONFIG
  touch ran
  for ((i = 0; i < 4; ++i)); do
    submit_jobs 500 >>ids 2>>errors &
    submitters+=($!)
  done
  for ((kills = 1; kills <= 50; ++kills)); do
    await has_lines ran $((kills * 38))
    pid=$(agent "${victims[RANDOM % ${#victims[@]}]}" pid)
    kill -KILL "$pid"
    await gone "$pid"
    gridq up --detach 2>/dev/null
  done
  for pid in "${submitters[@]}"; do
    wait "$pid" || { tail errors >&2; false; }
  done
  gridq wait all 2>/dev/null
  echo "ids: $(sort -u ids | wc -l), completed: $(count all completed) of $(gridq jobs all --json | jq length)," \
    "never ran: $(sort -u ids | comm -23 - <(sort -u ran) | wc -l)"
  echo "ran twice: $(sort ran | uniq -d | wc -l)"
}

# A submission that finds no broker is refused without an id, so it is made again.
submit_jobs() {
  local left give_up=$((SECONDS + 280))
  for ((left = $1; left > 0 && SECONDS < give_up;)); do
    # shellcheck disable=SC2016
    if gridq submit -- sh -c 'echo $GRIDQ_JOB >>ran; sleep 0.01'; then
      left=$((left - 1))
    fi
  done
}

has_lines() { (($(wc -l <"$1") >= $2)); }
