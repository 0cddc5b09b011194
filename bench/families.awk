# Turns lines of "TOOL CASE VALUE" into a table of what each tool adds to the first, from the least
# value of each.

!($1 in is_tool) { is_tool[$1]; tools[++tool_count] = $1 }
!($2 in is_case) { is_case[$2]; cases[++case_count] = $2 }
!(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3 }

END {
    printf "%-22s", unit " per call"
    for (t = 1; t <= tool_count; t++)
        printf " %13s", tools[t]
    for (c = 1; c <= case_count; c++) {
        bare = best[tools[1], cases[c]]
        printf "\n%-22s %13.1f", cases[c], bare
        for (t = 2; t <= tool_count; t++)
            printf " %+13.1f", best[tools[t], cases[c]] - bare
    }
    print "\n"
}
