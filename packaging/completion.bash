# shellcheck shell=bash
# Bash completion for gridq. The program itself says which verbs and flags it has.

_gridq() {
  local program=${1/#\~\//$HOME/} current=$2 previous=$3 kind names placeholder text word
  local words=("${COMP_WORDS[@]:1:COMP_CWORD-1}") verbs=() flags=() command=()
  COMPREPLY=()
  for word in "${words[@]}"; do
    [[ $word != -- ]] || return 0
  done
  while IFS=$'\x1f' read -r kind names placeholder text; do
    case $kind in
      command) read -ra command <<<"$text" ;;
      verb) verbs+=("$names") ;;
      flag)
        flags+=("${names##*,}")
        # A flag's value is left to the shell, which offers files.
        [[ -z $placeholder || ,$names, != *,"$previous",* ]] || return 0
        ;;
    esac
  done < <("$program" --describe "${words[@]}" 2>/dev/null)

  ((COMP_CWORD > 1)) || flags+=(--version)
  if [[ $current == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${flags[*]} --help" -- "$current")
  elif ((COMP_CWORD == ${#command[@]})); then
    mapfile -t COMPREPLY < <(compgen -W "${verbs[*]}" -- "$current")
  fi
}

complete -o default -F _gridq gridq
