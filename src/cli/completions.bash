
# The function above offers flags and jobs for every argument. This one drops those that do not
# fit, and where nothing is left Bash completes a file name in its usual way.
_tristream_or_files() {
    # Bash splits "--flag=value" into three words, and the function above needs the flag.
    local flag=$3
    if [[ $3 == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $3 =~ ^--(stats|header|json|markdown|csv)$ && ${COMP_WORDS[COMP_CWORD]} != = ]]; then
        flag= # These take a value only after "=".
    fi
    _tristream "$1" "$2" "$flag"
    [[ $2 == -* ]] && return
    local once='(jg|calc|ancient|encode|decode)' unwanted='-.*' offers=("${COMPREPLY[@]}") offer
    ((COMP_CWORD > 2)) && [[ " ${COMP_WORDS[*]:2:COMP_CWORD-2} " =~ \ $once\  ]] && unwanted+="|$once"
    COMPREPLY=()
    for offer in "${offers[@]}"; do
        [[ $offer =~ ^($unwanted)$ ]] || COMPREPLY+=("$offer")
    done
}
complete -F _tristream_or_files -o bashdefault -o default tristream
