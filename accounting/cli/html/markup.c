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
    "th{font-weight:normal}tr>:first-child{text-align:left;padding-left:0}\n"
    "tr>:last-child{width:25%}td div{height:.8em;background:var(--s1)}\n"
    "svg{display:block;width:100%;min-width:640px}svg text{fill:var(--faint);font-size:12px}\n"
    "svg line{stroke:var(--rule)}svg .group{stroke:var(--faint)}svg g:hover{opacity:.75}\n"
    "svg rect{shape-rendering:crispEdges}svg .frame{fill:none;stroke:var(--rule)}\n"
    ".legend i{display:inline-block;width:.8em;height:.8em;margin-right:.4em}\n"
    ".legend span{margin-right:1.3em;white-space:nowrap}\n"
    ".s0{fill:var(--s0);background:var(--s0)}.s1{fill:var(--s1);background:var(--s1)}\n"
    ".s2{fill:var(--s2);background:var(--s2)}.peak{fill:#14304d;background:#14304d}\n"
    "@media print{*{print-color-adjust:exact}svg{break-inside:avoid}}\n";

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

void markup_begin(FILE *file, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
          "<meta http-equiv=Content-Security-Policy"
          " content=\"default-src 'none';style-src 'unsafe-inline'\">\n",
          file);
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

void markup_table_begin(FILE *file, const char *const *headings, size_t count)
{
    fputs("<div class=wide><table>\n<tr>", file);
    for (size_t i = 0; i < count; i++)
        markup(file, "<th>%s", headings[i]);
    fputs("<th>\n", file);
}

void markup_table_row(FILE *file, const char *const *cells, size_t count, double share)
{
    fputs("<tr>", file);
    for (size_t i = 0; i < count; i++)
        markup(file, "<td>%s", cells[i]);
    fprintf(file, "<td><div style='width:%.1f%%'></div>\n", 100 * MIN(share, 1));
}

void markup_table_end(FILE *file)
{
    fputs("</table></div>\n", file);
}
