# Generates code from functions.txt and a preprocessed mpi.h.
#
#   awk -f generate.awk -v make=exports   functions.txt          the shim's symbols
#   awk -f generate.awk -v make=functions functions.txt mpi.i    the back end's header
#   awk -f generate.awk -v make=wrappers  functions.txt mpi.i    its wrappers
#   awk -f generate.awk -v make=unlisted  functions.txt mpi.i    what the table does not know

function trim(text) {
    gsub(/^[ \t]+|[ \t]+$/, "", text)
    return text
}

function add_symbol(symbol, base, hidden) {
    symbols[++symbol_count] = symbol
    base_of[symbol] = base
    is_hidden[symbol] = hidden
}

function add_function(name, arguments, meaning,    hidden, base) {
    hidden = sub(/\?$/, "", name)
    base = name
    sub(/_c$/, "", base)
    add_symbol("MPI_" name, base, hidden)
    if (base in meaning_of)
        return
    functions[++function_count] = base
    meaning_of[base] = meaning
    arguments_of[base] = arguments
    kind_of[base] = section
    if (meaning ~ /\(/)
        add_symbol("MPI_" name "_c", base, 1)
    # Open MPI 4 has the persistent collectives as an extension.
    if (section == "collective" && name ~ /_init$/)
        add_symbol("MPIX_" name, base, 1)
}

function end_row(    column, names, count, i) {
    if (row == "")
        return
    if (split(row, column, "|") != 3) {
        print "functions.txt: a row needs three columns: " row > "/dev/stderr"
        exit failed = 1
    }
    row = ""
    count = split(column[1], names, " ")
    for (i = 1; i <= count; i++) {
        if (trim(column[3]) != "local") {
            add_function(names[i], column[2], trim(column[3]))
            continue
        }
        gsub(/\*/, ".*", names[i])
        locals = locals (locals ? "|" : "") names[i]
    }
}

function read_declaration(text,    symbol) {
    if (!match(text, /PMPIX?_[A-Za-z0-9_]+ *\(/))
        return
    symbol = trim(substr(text, RSTART + 1, RLENGTH - 2))
    text = substr(text, RSTART + RLENGTH)
    parameters_of[symbol] = substr(text, 1, index(text, ")") - 1)
}

# The type of a parameter, with or without a name: "const int counts[]" is "const int *".
function type_of(parameter,    stars, words, count, type) {
    stars = gsub(/\*|\[[^]]*\]/, " ", parameter)
    count = split(parameter, words, " ")
    type = words[1] == "const" ? "const " words[2] : words[1]
    for (type = type " "; stars > 0; stars--)
        type = type "*"
    return type
}

# Sets signature and call, and last_type and last_name for the last parameter.
function read_parameters(symbol,    list, names, count, i) {
    count = split(parameters_of[symbol], list, ",")
    split(arguments_of[base_of[symbol]], names, " ")
    signature = call = ""
    for (i = 1; i <= count && trim(list[i]) != "void"; i++) {
        last_type = type_of(list[i])
        last_name = (i in names) && names[i] != "_" ? names[i] : "a" i
        if (last_type ~ /^MPI_(Comm|Win) $/ && signature !~ last_type)
            last_name = tolower(substr(trim(last_type), 5))
        signature = signature (i > 1 ? ", " : "") last_type last_name
        call = call (i > 1 ? ", " : "") last_name
    }
    signature = "int wrap_" symbol "(" (signature ? signature : "void") ")"
    call = "real." symbol "(" call ")"
}

function write_wrapper(symbol,    base, meaning, by_status, finish) {
    base = base_of[symbol]
    meaning = meaning_of[base] == "timed" ? "NO_TRAFFIC" : meaning_of[base]
    by_status = last_type == "MPI_Status *" && meaning ~ /^(receive|exchange|file_read)/
    if (last_type == "MPI_Request *" && last_name ~ /^a[0-9]+$/)
        finish = (base ~ /_init$/ ? "finish_persistent" : "finish_nonblocking") \
            "(call, " meaning ", *" last_name ")"
    else if (by_status)
        finish = "finish_receiving(call, " meaning ", " last_name ")"
    else
        finish = "finish_blocking(call, " meaning ")"

    # The kernel maps code in large pieces, so what most programs never call is kept apart.
    if (kind_of[base] == "file" || is_hidden[symbol] || meaning ~ /IN_WINDOW/ ||
        base ~ /_init$|^Neighbor_|^Win_/ || (kind_of[base] == "collective" && base ~ /^I/))
        print "\n__attribute__((section(\"rare_text\")))"
    print "\n" signature "\n{"
    print "    ENTER(" base ", " call ");"
    if (by_status)
        print "    NEED_STATUS(" last_name ");"
    if (meaning ~ /position/)
        print "    const MPI_Offset position = file_position(file);"
    print "    const int result = " call ";"
    print "    if (likely(result == MPI_SUCCESS))\n        " finish ";"
    print "    else\n        finish_failed(call);"
    print "    return result;\n}"
}

function write_exports(    i) {
    for (i = 1; i <= symbol_count; i++)
        print "EXPORT(" symbols[i] ", " is_hidden[symbols[i]] ")"
}

function write_functions(    i) {
    print "#define FUNCTIONS(X) \\"
    for (i = 1; i <= function_count; i++)
        print "    X(" functions[i] ", " toupper(kind_of[functions[i]]) ") \\"
    print "\n#define WRAPPED(X) \\"
    for (i = 1; i <= symbol_count; i++)
        if (symbols[i] in parameters_of)
            print "    X(" symbols[i] ") \\"
    print ""
    for (i = 1; i <= symbol_count; i++)
        if (symbols[i] in parameters_of)
            print "#define HAVE_" symbols[i] " 1"
}

function write_wrappers(    i) {
    print "#include \"pmpi/backend/files.h\""
    print "#include \"pmpi/backend/finish.h\""
    for (i = 1; i <= symbol_count; i++)
        if (symbols[i] in parameters_of && meaning_of[base_of[symbols[i]]] != "by_hand") {
            read_parameters(symbols[i])
            write_wrapper(symbols[i])
        }
}

function write_unlisted(    symbol) {
    for (symbol in parameters_of)
        if (symbol ~ /^MPI_/ && !(symbol in base_of) && symbol !~ "^MPI_(" locals ")$")
            print symbol
}

FNR == NR {
    sub(/#.*/, "")
    if ($0 !~ /^ /)
        end_row()
    if ($0 ~ /^\[/)
        section = substr($1, 2, length($1) - 2)
    else if (NF)
        row = row " " $0
    next
}

{
    count = split($0 " ", pieces, ";")
    for (piece = 1; piece < count; piece++) {
        read_declaration(pending pieces[piece])
        pending = ""
    }
    pending = pending pieces[count]
}

END {
    if (failed)
        exit 1
    end_row()
    if (make == "unlisted") {
        write_unlisted()
        exit
    }
    print "/* Generated from pmpi/functions.txt. */"
    if (make == "exports")
        write_exports()
    else if (make == "functions")
        write_functions()
    else
        write_wrappers()
}
