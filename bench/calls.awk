# Turns lines of "TOOL PATTERN NANOSECONDS" into a table of what each tool adds to bare MPI, from
# the fastest run of each.

!($1 in is_tool) { is_tool[$1]; tools[++tool_count] = $1 }
$2 != "cycles" && $2 != "read" && !($2 in is_pattern) { is_pattern[$2]; patterns[++pattern_count] = $2 }
!(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3 }

END {
    printf "%-16s", "ns per call"
    for (p = 1; p <= pattern_count; p++)
        printf " %10s", patterns[p]
    printf " %10s\n", "mean"
    for (t = 1; t <= tool_count; t++) {
        printf "%-16s", tools[t]
        format = tools[t] == "bare" ? " %10.1f" : " %+10.1f"
        sum = 0
        for (p = 1; p <= pattern_count; p++) {
            ns = best[tools[t], patterns[p]] - (t > 1 ? best["bare", patterns[p]] : 0)
            sum += ns
            printf format, ns
        }
        printf format "\n", sum / pattern_count
    }
    if (("bare", "cycles") in best)
        printf "\nOne read of the cycle counter takes %.1f ns, and mpiacct_read %.1f ns.\n",
            best["bare", "cycles"], best["mpiacct", "read"]
}
