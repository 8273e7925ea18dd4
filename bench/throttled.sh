# shellcheck shell=bash
# What the benchmarks of history and replay share: throttled resources, and real jobs for them.
# shellcheck source=bench/live.sh
source "$(dirname "${BASH_SOURCE[0]}")/live.sh"

# Starts a grid with the placement $1 and a one-core resource for each further argument, which is
# the percentage of a core that its jobs get. The quota goes on the agent's own cgroup.
throttled_grid() {
  local percent own group
  {
    printf '[policy]\nplacement = "%s"\n' "$1"
    printf '[resource.cpu%s]\ncores = 1\n' "${@:2}"
  } | grid
  own=$(awk -F: '$2 ~ /(^|,)cpu(,|$)/ { print $3 }' /proc/self/cgroup)
  for percent in "${@:2}"; do
    group=/sys/fs/cgroup/cpu$own/gridq-$(agent "cpu$percent" pid)
    if [[ ! -w $group/cpu.cfs_quota_us ]]; then
      echo "This benchmark throttles with the CPU controller of cgroup v1, and cannot write to it." >&2
      return 1
    fi
    echo 10000 >"$group/cpu.cfs_period_us"
    echo $((percent * 100)) >"$group/cpu.cfs_quota_us"
  done
}

# Makes text-1 … text-$1, from $2 to $3 bytes in even ratios, and a .bz2 of each.
make_texts() {
  local i
  awk -v size="$3" 'BEGIN { srand(1); while (size > 0) { size -= length(word = int(1e6 * rand() ^ 4)) + 1; print word } }' >corpus
  for ((i = 1; i <= $1; ++i)); do
    head -c "$(calc "$2 * ($3 / $2) ^ (($i - 1) / ($1 - 1))" %.0f)" corpus >"text-$i"
    bzip2 --keep "text-$i"
  done
}

# Prints $1 lines of "ARRIVAL PROGRAM FILE": Poisson arrivals at $2 a second, among $3 texts, from
# the seed $4.
draw_jobs() {
  awk -v jobs="$1" -v rate="$2" -v texts="$3" -v seed="$4" 'BEGIN {
    srand(seed)
    split("gzip bzip2 bunzip2", programs)
    while (jobs-- > 0) {
      program = programs[int(3 * rand()) + 1]
      time -= log(1 - rand()) / rate
      printf "%.6f %s text-%d%s\n", time, program, int(texts * rand()) + 1, program == "bunzip2" ? ".bz2" : ""
    }
  }'
}

# Submits the program $1 on the file $2, with any further options.
submit_job() {
  local type=compression
  [[ $1 != bunzip2 ]] || type=decompression
  # shellcheck disable=SC2016
  gridq submit --quiet --name "$1" --type "$type" "${@:3}" -- sh -c 'exec "$0" -c "$1" >/dev/null' "$1" "$2" >/dev/null
}

# Submits each job of the file $1 at its time, and waits for them all.
play_jobs() {
  local start=${EPOCHREALTIME/./} arrival program file early
  while read -r arrival program file; do
    early=$((start + 10#${arrival/./} - ${EPOCHREALTIME/./}))
    ((early <= 0)) || sleep "${early}e-6"
    submit_job "$program" "$file"
  done <"$1"
  gridq wait all 2>/dev/null
}
