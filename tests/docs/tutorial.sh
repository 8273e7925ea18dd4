#!/usr/bin/env bash
# Types the commands of docs/tutorial.md, and compares what they print with what the page shows.
# Run it in an empty folder, with gridq on the PATH. It exits with 77 if it may not make namespaces.
#
# In a `console` block, "MACHINE$ COMMAND" is a command and the lines below it are its output. "..."
# matches any text, a line of only "..." matches any lines, and the width of a gap does not count.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/docs/machines.sh
source "$here/machines.sh"

page=$here/../../docs/tutorial.md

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
  done < <(blocks_of console <"$page")

  prompts=$(grep -cE '^ *[[:alnum:]]*\$ ' "$page")
  if ((checked != prompts)); then
    echo "The page has $prompts commands, but only $checked could be extracted." >&2
    exit 1
  fi
  echo "All $checked commands printed what the page shows."
}

start_machines laptop head worker
follow_page
