#include "model/other_sources.h"

#include "base/buffer.h"

#include <math.h>

enum { MOST_NAMED = 4 };

#define NOTED_SHARE 0.2

static int compare_sizes(const void *left, const void *right)
{
    const struct source_size *a = left, *b = right;
    return a->records != b->records ? COMPARE(b->records, a->records) : strcmp(a->name, b->name);
}

/* Rounding never turns a part into nothing or into the whole. */
static void add_share(struct buffer *out, double part, double whole)
{
    double percent = 100 * part / whole;
    if (percent > 0 && percent < 1)
        buffer_add_text(out, "under 1%");
    else
        buffer_format(out, "%.0f%%", part < whole ? fmin(percent, 99) : 100);
}

void source_note_others(struct source *shown, struct source_size *sizes, size_t count,
                        double all_records)
{
    struct buffer others = { 0 }, share = { 0 };
    double own = 0;
    size_t named = 0;

    sort_items(sizes, count, sizeof *sizes, compare_sizes);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(sizes[i].name, shown->name) == 0) {
            own = sizes[i].records;
        } else if (sizes[i].records > 0 && named++ < MOST_NAMED) {
            buffer_format(&others, "%s%s (", others.size ? ", " : "", sizes[i].name);
            add_share(&others, sizes[i].records, all_records);
            buffer_add_char(&others, ')');
        }
    }
    if (named > 0 && all_records - own >= NOTED_SHARE * all_records) {
        add_share(&share, own, all_records);
        warn(&shown->warnings, WARNING_NOTE,
             "'%s' has %s of the file's samples; --source picks %s%s", shown->name,
             buffer_text(&share), buffer_text(&others), named > MOST_NAMED ? ", ..." : "");
    }
    buffer_free(&others);
    buffer_free(&share);
}
