# Turns lines of "NAME VALUE", measured in turn, into each name's median, and the median of its
# differences from the first name in the same turn. The interval holds that with 95% confidence,
# given six turns or more.

function insert(list, name, count, value,    i) {
    for (i = count; i > 1 && list[name, i - 1] > value; i--)
        list[name, i] = list[name, i - 1]
    list[name, i] = value
}

function median(list, name, count) {
    return (list[name, int((count + 1) / 2)] + list[name, int(count / 2) + 1]) / 2
}

!($1 in counts) { names[++name_count] = $1 }
{
    turn = ++counts[$1]
    if ($1 == names[1])
        first[turn] = $2
    insert(values, $1, turn, $2 + 0)
    insert(differences, $1, turn, $2 - first[turn])
}

END {
    base = median(values, names[1], counts[names[1]])
    printf "%-18s %10s %10s %8s %22s\n", "", "median " unit, "added", "%", "interval in %"
    printf "%-18s %10.1f\n", names[1], base
    for (n = 2; n <= name_count; n++) {
        name = names[n]
        count = counts[name]
        low = int((count + 1) / 2 - 0.98 * sqrt(count))
        low = low > 1 ? low : 1
        added = median(differences, name, count)
        printf "%-18s %10.1f %+10.1f %+8.2f %+9.2f to %+9.2f\n", name, median(values, name, count),
            added, 100 * added / base, 100 * differences[name, low] / base,
            100 * differences[name, count + 1 - low] / base
    }
}
