# Completion for the commands of mpiacct. Flags and fields come from the commands themselves.

_mpiacct_fields() {
    "$1" --helpformat | cut -d' ' -f1
}

# _mpiacct_section COMMAND TITLE: the words that this section of its help explains.
_mpiacct_section() {
    "$1" --help | sed -n "/^$2:/,/^\$/s/^  \([a-z]\+\)[ =].*/\1/p"
}

# _mpiacct_values COMMAND FLAG: what the flag's argument can be. Fails for other flags.
_mpiacct_values() {
    case ${1##*/}:$2 in
    mpiacct:-o | mpiacct:--format | mpiacct:--sort) _mpiacct_fields "$1" ;;
    mpiacct:-u | mpiacct:--user | *qacct:-o) compgen -u ;;
    mpiacct:-g | mpiacct:--group | *qacct:-g) compgen -g ;;
    mpiacct:-r | mpiacct:--partition | *qacct:-q) sinfo --noheader --format %R ;;
    mpiacct:-N | mpiacct:--nodelist | *qacct:-h) sinfo --noheader --Node --format %N ;;
    mpiacct:-s | mpiacct:--state)
        echo BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PENDING \
            PREEMPTED REQUEUED RESIZING REVOKED RUNNING SUSPENDED TIMEOUT
        ;;
    *:--units) echo K M G T P ;;
    *stat:-j | *stat:--jobs) squeue --me --noheader --states RUNNING --format %i ;;
    *:-j | *:--jobs) mpiacct -XnP -o JobID ;;
    *admin:*admin) _mpiacct_section "$1" Tasks ;;
    *report:*report) _mpiacct_section "$1" Reports ;;
    *report:format | *report:sort) _mpiacct_fields "$1" ;;
    *report:users) compgen -u ;;
    *report:by) "$1" --help=man | sed -n '/^\.B by=/ { n; s/.*: //; s/,//gp }' ;;
    *report:-t) echo Hours Minutes Seconds Percent HourPer MinPer SecPer ;;
    *report:--db | *report:--html | *report:--prometheus) return 1 ;;
    *report:*) _mpiacct_section "$1" Words ;;
    *) return 1 ;;
    esac
    return 0
}

_mpiacct() {
    local word=$2 flag=$3 before='' values value
    # Bash makes a word of the = in --flag=value.
    [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}
    COMPREPLY=()
    if [[ $word == -* && $flag != --sort ]]; then
        values=$("$1" --help=flags 2>/dev/null)
    else
        values=$(_mpiacct_values "$1" "$flag" 2>/dev/null) || return 0
        [[ $word =~ ^(.*,)?-? ]] && before=${BASH_REMATCH[0]}
        word=${word#"$before"}
    fi
    # Not compgen -W, which would expand what is in the names.
    while read -r value; do
        [[ -z $value || ${value,,} != "${word,,}"* ]] || COMPREPLY+=("$before$value")
    done <<<"${values// /$'\n'}"
}

complete -o default -F _mpiacct "${BASH_SOURCE[0]##*/}"
