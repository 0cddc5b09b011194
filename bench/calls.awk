# Turns lines of "TOOL PATTERN NANOSECONDS" into a table of what each tool adds to bare MPI, from
# the fastest run of each.
#
# For the ping-pong it has the median of the differences from bare ones in the same run, less that
# of bare MPI, whose ping-pong may be in Fortran.

function add_difference(tool, ns,    i) {
    for (i = ++difference_count[tool]; i > 1 && differences[tool, i - 1] > ns; i--)
        differences[tool, i] = differences[tool, i - 1]
    differences[tool, i] = ns
}

function median_difference(tool) {
    return differences[tool, int((difference_count[tool] + 1) / 2)]
}

function added(tool, pattern) {
    if (pattern == "pingpong")
        return median_difference(tool) - median_difference("bare")
    return best[tool, pattern] - best["bare", pattern]
}

!($1 in is_tool) { is_tool[$1]; tools[++tool_count] = $1 }
$2 !~ /^(cycles|read|beyond)$/ && !($2 in is_pattern) {
    is_pattern[$2]
    patterns[++pattern_count] = $2
}
!(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3 }
$2 == "beyond" { add_difference($1, $3) }

END {
    printf "%-16s", "ns per call"
    for (p = 1; p <= pattern_count; p++)
        printf " %10s", patterns[p]
    printf " %10s\n", "mean"
    for (t = 1; t <= tool_count; t++) {
        printf "%-16s", tools[t]
        format = t == 1 ? " %10.1f" : " %+10.1f"
        sum = 0
        for (p = 1; p <= pattern_count; p++) {
            ns = t == 1 ? best["bare", patterns[p]] : added(tools[t], patterns[p])
            sum += ns
            printf format, ns
        }
        printf format "\n", sum / pattern_count
    }
    if (("bare", "cycles") in best)
        printf "\nOne read of the cycle counter takes %.1f ns, and mpiacct_read %.1f ns.\n",
            best["bare", "cycles"], best["mpiacct", "read"]
}
