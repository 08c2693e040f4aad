#include "symbols/pdb/line_table.h"

#include "base/bisect.h"

enum { SUBSECTION_LINES = 0xF2, SUBSECTION_FILES = 0xF4, SUBSECTION_INLINEES = 0xF6 };
enum { HEADER_SIZE = 12, ROW_SIZE = 8, INLINEES_HAVE_MORE_FILES = 1 };

/* Compilers give these lines to code of their own, which a debugger is to step over or into. */
enum { HIDDEN_LINE = 0xFEEFEE, STEPPED_LINE = 0xF00F00 };

struct line_row {
    uint32_t offset; /* in its run */
    uint32_t order; /* as read */
    struct table_line line;
};

struct line_run {
    uint64_t start; /* the section and the offset in it */
    uint32_t size, first_row, row_count;
};

static void add_row(struct line_table *table, uint32_t offset, struct table_line line)
{
    uint32_t order = (uint32_t)table->rows.count;
    ARRAY_PUSH(table->rows, (struct line_row){ offset, order, line });
}

static int compare_rows(const void *left, const void *right)
{
    const struct line_row *a = left, *b = right;
    return COMPARE(key_of_pair(a->offset, a->order), key_of_pair(b->offset, b->order));
}

static int compare_runs(const void *left, const void *right)
{
    const struct line_run *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->first_row, b->first_row);
}

/* A block holds the rows of one file, and perhaps their columns after them. */
static bool read_block(struct line_table *table, struct msf *msf, struct msf_span *blocks)
{
    struct cursor c = msf_read(msf, *blocks, HEADER_SIZE);
    uint32_t file = cursor_u32(&c), count = cursor_u32(&c), size = cursor_u32(&c);

    if (size < HEADER_SIZE + (uint64_t)count * ROW_SIZE || blocks->start + size > blocks->end)
        return false;
    for (uint64_t i = 0; i < count && cursor_ok(&c); i++) {
        c = msf_read(msf, msf_after(*blocks, HEADER_SIZE + i * ROW_SIZE), ROW_SIZE);
        uint32_t offset = cursor_u32(&c), line = cursor_u32(&c) & 0xFFFFFF;
        if (line != 0 && line != HIDDEN_LINE && line != STEPPED_LINE)
            add_row(table, offset, (struct table_line){ file, line });
    }
    blocks->start += size;
    return cursor_ok(&c);
}

static bool read_run(struct line_table *table, struct msf *msf, struct msf_span part)
{
    struct cursor c = msf_read(msf, part, HEADER_SIZE);
    struct line_run run = { .first_row = (uint32_t)table->rows.count };
    uint32_t offset = cursor_u32(&c);

    run.start = key_of_pair(cursor_u16(&c), offset);
    cursor_skip(&c, 2);
    run.size = cursor_u32(&c);
    for (part.start += HEADER_SIZE; part.start < part.end;)
        if (!read_block(table, msf, &part))
            return false;
    run.row_count = (uint32_t)table->rows.count - run.first_row;
    if (run.row_count > 0) {
        sort_items(&table->rows.items[run.first_row], run.row_count, sizeof(struct line_row),
                   compare_rows);
        ARRAY_PUSH(table->runs, run);
    }
    return cursor_ok(&c);
}

static bool read_inlinees(struct line_table *table, struct msf *msf, struct msf_span part)
{
    struct cursor c = msf_read(msf, part, 4);
    bool has_more_files = cursor_u32(&c) == INLINEES_HAVE_MORE_FILES;

    for (part.start += 4; cursor_ok(&c) && part.start < part.end;) {
        c = msf_read(msf, part, 16);
        uint32_t id = cursor_u32(&c), file = cursor_u32(&c), line = cursor_u32(&c);
        part.start += has_more_files ? 16 + (uint64_t)cursor_u32(&c) * 4 : 12;
        map_put(&table->inlinee_rows, id, (uint32_t)table->rows.count);
        add_row(table, 0, (struct table_line){ file, line });
    }
    return cursor_ok(&c);
}

bool line_table_read(struct line_table *table, struct msf *msf, struct msf_span subsections,
                     struct error *error)
{
    while (subsections.start < subsections.end) {
        struct cursor c = msf_read(msf, subsections, 8);
        uint32_t kind = cursor_u32(&c);
        struct msf_span part = msf_after(subsections, 8);
        part.end = part.start + cursor_u32(&c);

        if (!cursor_ok(&c) || part.end > subsections.end ||
            (kind == SUBSECTION_LINES && !read_run(table, msf, part)) ||
            (kind == SUBSECTION_INLINEES && !read_inlinees(table, msf, part))) {
            line_table_free(table);
            return msf_damaged_at(subsections, error);
        }
        if (kind == SUBSECTION_FILES)
            table->files = part;
        subsections.start = part.start + (part.end - part.start + 3) / 4 * 4;
    }
    ARRAY_SORT(table->runs, compare_runs);
    return true;
}

void line_table_free(struct line_table *table)
{
    ARRAY_FREE(table->runs);
    ARRAY_FREE(table->rows);
    map_free(&table->inlinee_rows);
}

struct table_line line_table_find(const struct line_table *table, uint16_t section, uint32_t offset,
                                  unsigned twin)
{
    const struct line_run *runs = table->runs.items;
    uint64_t address = key_of_pair(section, offset);
    size_t after = 0, first = 0, row = 1;

    BISECT(after, table->runs.count, middle, runs[middle].start <= address);
    if (after == 0)
        return (struct table_line){ 0 };
    BISECT(first, after, middle, runs[middle].start < runs[after - 1].start);
    const struct line_run *run = &runs[MIN(first + twin, after - 1)];
    if (address - run->start >= run->size)
        return (struct table_line){ 0 };

    const struct line_row *rows = &table->rows.items[run->first_row];
    BISECT(row, run->row_count, middle, rows[middle].offset <= address - run->start);
    return rows[row - 1].line;
}

struct table_line line_table_inlinee(const struct line_table *table, uint32_t id)
{
    uint32_t row = map_get(&table->inlinee_rows, id);
    return row == NONE ? (struct table_line){ 0 } : table->rows.items[row].line;
}
