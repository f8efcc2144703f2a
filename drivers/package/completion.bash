# shellcheck shell=bash
# Completion of the flag program for bash. The commands, options and operations come from the program
# itself. Where none fits, bash completes file names.

_flag_operations() {
    "$1" list --csv 2>/dev/null | awk -F, 'NR > 1 && !seen[$1]++ { print $1 }'
}

_flag_variants() {
    local word
    for word in "${COMP_WORDS[@]:2}"; do
        [[ $word == [a-z]* ]] && "$1" list "$word" --csv 2>/dev/null | awk -F, 'NR > 1 { print $2 }'
    done
}

_flag_choices() {
    local flag=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} word=$1 before=$2
    if ((COMP_CWORD == 1)); then
        "$flag" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
        echo --help --version
    elif [[ $word == -* ]]; then
        "$flag" "$command" --help 2>/dev/null |
            sed -n '/^Options:/,/^$/s/^  \(-[^ ,]*\)\(, \(--[^ ]*\)\)\?.*/\1 \3/p'
    else
        case "$command $before" in
        *' --backend') echo auto cuda host ;;
        *' --type') echo s d c z ;;
        *' --diag') echo imp1 imp2 device ;;
        *' --lookahead') echo on off ;;
        *' --partition') echo 2x2 2x1 1x2 ;;
        *' --direction') echo forward backward ;;
        *' --uplo') echo lower upper ;;
        *' --kernels') echo auto cublas own portable ;;
        *' --variant') _flag_variants "$flag" ;;
        'solve --method') echo auto chol lu qr band cg ;;
        'fit --method') echo backward batched forward simplex interior ;;
        'lp --storage') echo auto sparse dense ;;
        'tune --method') echo hybrid bandit random exhaustive ;;
        'run run' | 'list list' | 'new new' | 'tune tune' | 'try --op') _flag_operations "$flag" ;;
        esac
    fi
}

_flag() {
    mapfile -t COMPREPLY < <(compgen -W "$(_flag_choices "$2" "$3")" -- "$2")
}

complete -o default -F _flag flag
