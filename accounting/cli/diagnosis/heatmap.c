/* The heat map of a run's peers. Its shades are logarithmic, since a halo exchange and a control
 * message differ by orders of magnitude. */
#include "accounting/cli/diagnosis/figures.h"
#include "accounting/cli/diagnosis/phrase.h"
#include "accounting/cli/html/markup.h"

/* In the units of the view box. */
enum { WIDTH = 960, LEFT = 88, TOP = 44, LONGEST_SIDE = 576, WIDEST_CELL = 72, LABEL_ROOM = 54 };
enum { LINE = 24, SWATCH = 16, KEY_GAP = 36 };

/* Each shade stands for a quarter of the bytes of the one before. */
enum { SHADES = 6, SHADE_FACTOR = 4 };
static const double opacities[SHADES] = {1, 0.76, 0.56, 0.39, 0.25, 0.14};

struct map {
    FILE *file;
    const struct matrix *matrix;
    unsigned pitch; /* of the cells */
    double greatest;
};

static unsigned shade_of(const struct map *map, uint64_t sent)
{
    double bytes = (double)sent;
    unsigned shade = 0;

    for (; shade + 1 < SHADES && bytes * SHADE_FACTOR <= map->greatest; shade++)
        bytes *= SHADE_FACTOR;
    return shade;
}

static void write_square(FILE *file, unsigned x, unsigned y, unsigned size, unsigned shade)
{
    fprintf(file, "<rect class='s0' x='%u' y='%u' width='%u' height='%u' opacity='%.2f'/>", x, y,
            size, size, opacities[shade]);
}

static struct phrase name_ranks(const struct matrix *matrix, unsigned index)
{
    const uint32_t first = index * matrix->span;
    const uint32_t last = first + MIN(matrix->span, matrix->ranks - first) - 1;
    struct phrase name;

    g_snprintf(name.text, sizeof name.text, last > first ? "ranks %u-%u" : "rank %u", first, last);
    return name;
}

static void write_cell(const struct map *map, unsigned row, unsigned column)
{
    const struct matrix *const matrix = map->matrix;
    const struct matrix_cell *const cell = &matrix->cells[row * matrix->side + column];

    if (cell->messages == 0 && cell->sent == 0)
        return;
    markup(map->file, "<g><title>From %s to %s: %s in %s</title>", name_ranks(matrix, row).text,
           name_ranks(matrix, column).text, phrase_bytes((double)cell->sent).text,
           phrase_count(cell->messages, "message").text);
    write_square(map->file, LEFT + column * map->pitch, TOP + row * map->pitch, map->pitch,
                 shade_of(map, cell->sent));
    fputs("</g>\n", map->file);
}

static void write_axes(const struct map *map)
{
    const unsigned length = map->pitch * map->matrix->side;
    unsigned step = 1;

    while (step * map->pitch < LABEL_ROOM)
        step *= 2;
    fprintf(map->file,
            "<rect class='frame' x='%d' y='%d' width='%u' height='%u'/>\n"
            "<text x='%u' y='14' text-anchor='middle'>Receiver</text>\n"
            "<text transform='translate(14 %u) rotate(-90)' text-anchor='middle'>Sender</text>\n",
            LEFT, TOP, length, length, LEFT + length / 2, TOP + length / 2);
    for (unsigned i = 0; i < map->matrix->side; i += step) {
        const unsigned middle = i * map->pitch + map->pitch / 2;
        const uint32_t rank = i * map->matrix->span;
        fprintf(map->file,
                "<text x='%u' y='%d' text-anchor='middle'>%u</text>"
                "<text x='%d' y='%u' text-anchor='end'>%u</text>\n",
                LEFT + middle, TOP - 8, rank, LEFT - 8, TOP + middle + 4, rank);
    }
}

static void write_key(const struct map *map)
{
    const unsigned x = LEFT + map->pitch * map->matrix->side + KEY_GAP;
    double limit = map->greatest;

    for (unsigned shade = 0; shade < SHADES && limit >= 1; shade++) {
        const unsigned y = TOP + shade * LINE;
        write_square(map->file, x, y, SWATCH, shade);
        markup(map->file, "<text x='%u' y='%u'>up to %s</text>\n", x + LINE, y + SWATCH - 4,
               phrase_bytes(limit).text);
        limit /= SHADE_FACTOR;
    }
}

void figure_peers(FILE *file, const struct matrix *matrix)
{
    struct map map = {file, matrix, MIN(LONGEST_SIDE / matrix->side, WIDEST_CELL), 0};
    g_autofree char *spans =
        g_strdup_printf(" Each row and column adds up %u ranks.", matrix->span);

    for (unsigned i = 0; i < matrix->side * matrix->side; i++)
        map.greatest = MAX(map.greatest, (double)matrix->cells[i].sent);
    markup_section(file, "Who sent to whom",
                   "Point-to-point and one-sided bytes.%s Point at a square to see its figures.",
                   matrix->span > 1 ? spans : "");
    fprintf(file, "<div class=wide><svg viewBox='0 0 %d %u' role='img' aria-label='Heat map'>\n",
            WIDTH, TOP + MAX(map.pitch * matrix->side, SHADES * LINE) + 4);
    write_axes(&map);
    for (unsigned i = 0; i < matrix->side * matrix->side; i++)
        write_cell(&map, i / matrix->side, i % matrix->side);
    write_key(&map);
    fputs("</svg></div>\n", file);
}
