# shellcheck shell=bash
# Completion for gclab. Names come from its --help and its list, so they are those of the build at hand.
# The helpers use _gclab's variables: program, words (those before the cursor's) and current.

# usage: _gclab_offer PREFIX <CANDIDATES
_gclab_offer() {
    local candidate
    while IFS= read -r candidate; do
        [[ $1$candidate != "$current"* ]] || COMPREPLY+=("$1$candidate")
    done
}

_gclab_choices() {
    _gclab_offer '' < <(printf '%s\n' "$@")
}

# usage: _gclab_paths -f|-d
_gclab_paths() {
    local found
    mapfile -t found < <(compgen "$1" -- "$current")
    ((${#found[@]})) || return 0
    compopt -o filenames 2>/dev/null
    COMPREPLY+=("${found[@]}")
}

# usage: _gclab_names HEADINGS [PREFIX], where HEADINGS matches those of gclab list.
_gclab_names() {
    _gclab_offer "${2-}" < <("$program" list 2>/dev/null |
        awk -v headings="^($1)" '/^[A-Z]/ { wanted = $0 ~ headings } wanted && /^  [a-z]/ { print $1 }')
}

_gclab_commands() {
    _gclab_offer '' < <("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
}

# Prints the command's options as its help gives them, each with the name of its value if it takes one.
_gclab_options() {
    "$program" "${words[1]}" --help 2>/dev/null | awk '
        /^usage:/ { for (i = split($0, parts, /[][]/); i > 1; i--) if (parts[i] ~ /^--[a-z]/) print parts[i] }
        /^  -/ {
            sub(/^ +/, ""); sub(/  .*/, "")
            if (sub(/,/, "", $1)) { print $1, $3; print $2, $3 } else print
        }'
    echo --help
}

# usage: _gclab_value OPTION VALUE_NAME
_gclab_value() {
    local earlier_items=${current%"${current##*,}"}
    case $1 in
    --collectors) _gclab_names Collectors "$earlier_items" ;;
    --control | --collector) _gclab_names Collectors ;;
    --cache) _gclab_choices auto hardware simulated off ;;
    --profile) _gclab_choices quick full ;;
    --lesson) _gclab_choices cycle cheney barrier ;;
    --view) _gclab_choices map objects ;;
    --metric) _gclab_choices cpu wall pause-total pause-p99 pause-max ;;
    --only) _gclab_offer "$earlier_items" < <("$program" claims --list 2>/dev/null | awk '/^[a-z]/ { print $1 }') ;;
    *)
        case $2 in
        DIR) _gclab_paths -d ;;
        FILE | OUT) _gclab_paths -f ;;
        esac
        ;;
    esac
}

# usage: _gclab_operand HOW_MANY_CAME_BEFORE
_gclab_operand() {
    case ${words[1]}:$1 in
    help:0) _gclab_commands ;;
    run:0 | minheap:0) _gclab_names Collectors ;;
    watch:0) _gclab_names Collectors "${current%"${current##*,}"}" ;;
    run:1 | minheap:1 | watch:1 | compare:*) _gclab_names 'Workloads|Traces' && _gclab_paths -f ;;
    advise:*) _gclab_paths -f ;;
    report:* | diff:[01]) _gclab_paths -d ;;
    cache:0) _gclab_choices info clear ;;
    trace:0) _gclab_choices info convert ;;
    trace:1) _gclab_names Traces && _gclab_paths -f ;;
    capture:0) if [[ $current == */* ]]; then _gclab_paths -f; else _gclab_paths -c; fi ;;
    capture:* | scheme:*) _gclab_paths -f ;;
    esac
}

_gclab_argument() {
    local -A value_names=()
    local option value word waiting='' operands=0 after_dashes=''
    while read -r option value; do value_names[$option]=$value; done < <(_gclab_options)
    for word in "${words[@]:2}"; do
        if [[ $waiting ]]; then
            waiting=
        elif [[ $after_dashes || $word != -?* ]]; then
            operands=$((operands + 1))
        elif [[ $word == -- ]]; then
            after_dashes=yes
        elif [[ ${value_names[$word]-} ]]; then
            waiting=$word
        fi
    done
    if [[ $waiting ]]; then
        _gclab_value "$waiting" "${value_names[$waiting]}"
    elif [[ $after_dashes || $current != -* ]]; then
        _gclab_operand "$operands"
    elif [[ $current == *=* ]]; then
        option=${current%%=*} current=${current#*=}
        _gclab_value "$option" "${value_names[$option]-}"
    else
        _gclab_choices "${!value_names[@]}"
    fi
}

_gclab() {
    local program=${1/#\~\//$HOME/} words=() current rest=$COMP_LINE i
    COMPREPLY=()
    # bash splits words at : and = too; join the pieces that had no space between them.
    for ((i = 0; i < COMP_CWORD; i++)); do
        if ((i == 0)) || [[ $rest == [[:space:]]* ]]; then words+=(''); fi
        words[-1]+=${COMP_WORDS[i]}
        rest=${rest#*"${COMP_WORDS[i]}"}
    done
    current=${COMP_LINE:0:COMP_POINT}
    current=${current:${#COMP_LINE}-${#rest}}
    if [[ $current == [[:space:]]* ]]; then
        current=$2
    else
        current=${words[-1]}$current
        unset 'words[-1]'
    fi

    if ((${#words[@]} > 1)); then
        _gclab_argument
    elif [[ $current == -* ]]; then
        _gclab_choices --help --version
    else
        _gclab_commands
    fi
    # bash replaces only the last piece, which is $2.
    COMPREPLY=("${COMPREPLY[@]#"${current%"$2"}"}")
}

complete -F _gclab gclab
