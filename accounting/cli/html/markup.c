#include "config.h"

#include "accounting/cli/html/markup.h"

/* The series' colours stay apart for the colour-blind. */
static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1c2430;--faint:#5b6675;--rule:#dde2e8;"
    "--card:#f3f5f8;--s0:#2f77b8;--s1:#ee9a2e;--s2:#9b5fb5}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14181e;--ink:#e4e8ee;--faint:#9aa5b4;"
    "--rule:#323a46;--card:#1e242d;--s0:#4a94d6}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--page);"
    "max-width:960px;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}\n"
    "h1{font-size:1.6em;margin:0 0 .7em}h2{font-size:1.15em;margin:2em 0 0}p{margin:.3em 0}\n"
    ".hint,footer,dt,th,.tiles span,.legend{color:var(--faint)}footer{margin-top:3em}\n"
    ".tiles{display:flex;flex-wrap:wrap;gap:.6em;margin:1em 0}\n"
    ".tiles div{flex:1 0 8em;background:var(--card);padding:.6em .9em;border-radius:6px}\n"
    ".tiles b{display:block;font-size:1.5em}\n"
    ".verdict{background:var(--card);border-left:5px solid var(--s1);padding:.6em 1em}\n"
    ".verdict.good{border-color:var(--s0)}.verdict h2{margin:0}\n"
    "dl{display:grid;grid-template-columns:fit-content(40%) 1fr;gap:.15em 1.5em}dd{margin:0}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;width:100%;margin-top:.5em}\n"
    "th,td{text-align:right;padding:.25em .7em;border-bottom:1px solid var(--rule);"
    "white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    "th{font-weight:normal}.name{text-align:left}tr>:first-child{padding-left:0}\n"
    "th button{all:unset;cursor:pointer}th button:hover,th button:focus-visible{color:var(--ink);"
    "text-decoration:underline}\n"
    "[aria-sort]{color:var(--ink)}[aria-sort=ascending]:after{content:' \\25b4'}"
    "[aria-sort=descending]:after{content:' \\25be'}\n"
    ".bar{width:22%;text-align:left;padding-left:1.6em}td div{height:.8em;background:#8d9aac}\n"
    "svg{display:block;width:100%;min-width:640px}svg text{fill:var(--faint);font-size:12px}\n"
    "svg line{stroke:var(--rule)}svg .group{stroke:var(--faint)}svg g:hover{opacity:.75}\n"
    "svg rect{shape-rendering:crispEdges}svg .frame{fill:none;stroke:var(--rule)}\n"
    ".legend i{display:inline-block;width:.8em;height:.8em;margin-right:.4em}\n"
    ".legend span{margin-right:1.3em;white-space:nowrap}\n"
    ".s0{fill:var(--s0);background:var(--s0)}.s1{fill:var(--s1);background:var(--s1)}\n"
    ".s2{fill:var(--s2);background:var(--s2)}.peak{fill:#14304d;background:#14304d}\n"
    "@media print{*{print-color-adjust:exact}svg{break-inside:avoid}}\n";

/* Numbers sort greatest first, and names from A. A second click turns the order round. */
static const char script[] =
    "addEventListener('DOMContentLoaded',()=>{for(const th of "
    "document.querySelectorAll('th:not(.bar)')){"
    "const button=document.createElement('button');button.append(...th.childNodes);"
    "th.append(button);button.onclick=()=>{"
    "const [head,...rows]=th.closest('table').rows,i=th.cellIndex,name=th.className=='name',"
    "was=th.getAttribute('aria-sort'),up=was?was=='descending':name;"
    "for(const other of head.cells)other.removeAttribute('aria-sort');"
    "th.setAttribute('aria-sort',up?'ascending':'descending');"
    "rows.sort((a,b)=>(up?1:-1)*(name?a.cells[i].textContent.localeCompare("
    "b.cells[i].textContent,'en',{numeric:true}):a.cells[i].dataset.size-b.cells[i].dataset.size));"
    "head.after(...rows)}}})";

static void write_escaped(FILE *file, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

static void write_escaped(FILE *file, const char *format, va_list arguments)
{
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);

    fputs(text, file);
}

void markup(FILE *file, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_escaped(file, format, arguments);
    va_end(arguments);
}

/* The page's policy lets this one script run, by its digest. */
static void allow_script(FILE *file)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[32];
    size_t size = sizeof digest;

    g_checksum_update(checksum, (const uint8_t *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *text = g_base64_encode(digest, size);
    fprintf(file, ";script-src 'sha256-%s'", text);
}

void markup_begin(FILE *file, const char *title, bool sortable)
{
    fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
          "<meta http-equiv=Content-Security-Policy"
          " content=\"default-src 'none';style-src 'unsafe-inline'",
          file);
    if (sortable)
        allow_script(file);
    fputs("\">\n", file);
    if (sortable)
        fprintf(file, "<script>%s</script>\n", script);
    fprintf(file, "<style>\n%s</style>\n", style);
    markup(file, "<title>%s</title>\n<h1>%s</h1>\n", title, title);
}

void markup_end(FILE *file)
{
    fputs("<footer>Made by " PACKAGE_STRING "</footer>\n</html>\n", file);
}

void markup_section(FILE *file, const char *title, const char *format, ...)
{
    va_list arguments;

    markup(file, "<h2>%s</h2>\n<p class=hint>", title);
    va_start(arguments, format);
    write_escaped(file, format, arguments);
    va_end(arguments);
    fputs("</p>\n", file);
}

void markup_tiles(FILE *file, const struct tile *tiles, size_t count)
{
    fputs("<div class=tiles>\n", file);
    for (size_t i = 0; i < count; i++)
        if (*tiles[i].value)
            markup(file, "<div><b>%s</b><span>%s</span></div>\n", tiles[i].value, tiles[i].label);
    fputs("</div>\n", file);
}

void markup_table_begin(FILE *file, const struct cell *headings, size_t count, const char *bar)
{
    fputs("<div class=wide><table>\n<tr>", file);
    for (size_t i = 0; i < count; i++)
        markup(file, "<th%s>%s", headings[i].is_name ? " class=name" : "", headings[i].text);
    markup(file, "<th class=bar>%s\n", bar);
}

void markup_table_row(FILE *file, const struct cell *cells, size_t count, double share)
{
    fputs("<tr>", file);
    for (size_t i = 0; i < count; i++)
        if (cells[i].is_name)
            markup(file, "<td class=name>%s", cells[i].text);
        else
            markup(file, "<td data-size=%g>%s", cells[i].size, cells[i].text);
    fprintf(file, "<td class=bar><div style='width:%.1f%%'></div>\n", 100 * MIN(share, 1));
}

void markup_table_end(FILE *file)
{
    fputs("</table></div>\n", file);
}
