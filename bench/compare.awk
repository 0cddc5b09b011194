# Turns lines of "NAME VALUE", measured in turn, into each name's median and its difference from
# the first name's. The interval holds the median with 95% confidence.

function sort(name, count,    i, k, value) {
    for (i = 2; i <= count; i++) {
        value = values[name, i]
        for (k = i; k > 1 && values[name, k - 1] > value; k--)
            values[name, k] = values[name, k - 1]
        values[name, k] = value
    }
}

!($1 in counts) { names[++name_count] = $1 }
{ values[$1, ++counts[$1]] = $2 + 0 }

END {
    printf "%-18s %10s %21s %10s %8s\n", "", "median " unit, "interval", "added", "%"
    for (n = 1; n <= name_count; n++) {
        name = names[n]
        count = counts[name]
        sort(name, count)
        reach = int(0.98 * sqrt(count) + 0.5)
        middle = int((count + 1) / 2)
        median = values[name, middle]
        base = n == 1 ? median : base
        printf "%-18s %10.1f %9.1f to %8.1f %+10.1f %+8.1f\n", name, median,
            values[name, (middle > reach ? middle - reach : 1)],
            values[name, (middle + reach < count ? middle + reach : count)],
            median - base, 100 * (median - base) / base
    }
}
