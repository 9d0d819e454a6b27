# shellcheck shell=bash
# Completion for tickd and tickd-load. It reads their --help, so it knows what they know.

_tickd() {
  local program=$1 typed=$2 previous=$3 command=() help words
  if [[ ${program##*/} == tickd ]] && ((COMP_CWORD > 1)); then command=("${COMP_WORDS[1]}"); fi
  help=$("$program" "${command[@]}" --help 2>/dev/null)
  if [[ $typed == -* ]]; then
    words="--help $(awk '/^  --/ { print $1 }' <<<"$help")"
  elif [[ ${command[*]} == ctl ]] && ! grep -q "^  $previous [A-Z]" <<<"$help"; then
    words=$("$program" ctl 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
  else
    words=$(awk '/^  [a-z]/ { print $1 }' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -o default -F _tickd tickd tickd-load
