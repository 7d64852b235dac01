# shellcheck shell=bash
# Completes yoke's commands, options and choices, and otherwise file names.

_yoke() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2> /dev/null)
}
complete -o default -F _yoke yoke
