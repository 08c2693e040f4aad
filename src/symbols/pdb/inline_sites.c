#include "symbols/pdb/inline_sites.h"

#include "base/bisect.h"
#include "symbols/compressed.h"
#include "symbols/pdb/records.h"

/* A site describes its code as a program of these. The others set columns, and have one operand. */
enum annotation {
    END_OF_ANNOTATIONS = 0,
    SET_OFFSET = 1,
    SET_PART = 2, /* the procedure's main part is 0, and the others are cold */
    ADVANCE_AND_OPEN = 3,
    ADVANCE_AND_CLOSE = 4,
    SET_FILE = 5,
    ADD_TO_LINE = 6,
    ADD_TO_LINE_AND_OPEN = 11,
    OPEN_WITH_LENGTH = 12,
};

struct annotator {
    struct inline_sites *sites;
    struct inline_range next; /* its start is the current offset */
    struct inline_range open;
    bool is_open, is_cold;
};

static void close_range(struct annotator *a, uint32_t end)
{
    a->open.end = end;
    if (a->is_open && a->open.start < end)
        ARRAY_PUSH(a->sites->ranges, a->open);
    a->is_open = false;
}

static void open_range(struct annotator *a, uint32_t advance)
{
    a->next.start += advance;
    close_range(a, a->next.start);
    a->open = a->next;
    a->is_open = !a->is_cold;
}

static void add_to_line(struct annotator *a, uint32_t operand)
{
    a->next.line += operand & 1 ? 0 - (operand >> 1) : operand >> 1;
}

static void annotate(struct annotator *a, uint32_t annotation, struct cursor *c)
{
    uint32_t operand = compressed_unsigned(c);

    switch (annotation) {
    case SET_OFFSET:
        a->next.start = operand;
        break;
    case SET_PART:
        a->is_open = false;
        a->is_cold = operand != 0;
        break;
    case ADVANCE_AND_OPEN:
        open_range(a, operand);
        break;
    case ADVANCE_AND_CLOSE:
        a->next.start += operand;
        close_range(a, a->next.start);
        break;
    case SET_FILE:
        a->next.file = operand;
        break;
    case ADD_TO_LINE:
        add_to_line(a, operand);
        break;
    case ADD_TO_LINE_AND_OPEN:
        add_to_line(a, operand >> 4);
        open_range(a, operand & 15);
        break;
    case OPEN_WITH_LENGTH:
        open_range(a, compressed_unsigned(c));
        close_range(a, a->next.start + operand);
        break;
    default:
        break;
    }
}

static void read_site(struct inline_sites *sites, struct cursor *c, unsigned kind, uint32_t site,
                      uint32_t parent)
{
    struct annotator a = { sites, .next = { .site = site, .parent = parent, .file = NONE } };

    cursor_skip(c, 8);
    a.next.inlinee = cursor_u32(c);
    cursor_skip(c, kind == SYMBOL_COUNTED_INLINE_SITE ? 4 : 0);
    while (cursor_left(c) > 0) {
        uint32_t annotation = compressed_unsigned(c);
        if (annotation == END_OF_ANNOTATIONS)
            break;
        annotate(&a, annotation, c);
    }
}

static int compare_ranges(const void *left, const void *right)
{
    const struct inline_range *a = left, *b = right;
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(a->end, b->end) : COMPARE(a->site, b->site);
}

bool inline_sites_read(struct inline_sites *sites, struct msf *msf, struct msf_span records,
                       struct error *error)
{
    ARRAY(uint32_t) parents = { 0 };
    uint32_t count = 0, current = 0;
    struct msf_span place = records;
    struct cursor c = msf_next_record(msf, &records);

    while (cursor_ok(&c) && records.start < records.end) {
        place = records;
        c = msf_next_record(msf, &records);
        unsigned kind = cursor_u16(&c);
        if (symbol_is_procedure(kind) || kind == SYMBOL_SEPARATED_CODE)
            break;
        if (symbol_is_inline_site(kind)) {
            read_site(sites, &c, kind, ++count, current);
            ARRAY_PUSH(parents, current);
            current = count;
        } else if (kind == SYMBOL_INLINE_SITE_END && parents.count > 0) {
            current = parents.items[--parents.count];
        }
    }
    ARRAY_FREE(parents);
    if (!cursor_ok(&c))
        ARRAY_FREE(sites->ranges);
    ARRAY_SORT(sites->ranges, compare_ranges);
    return cursor_ok(&c) || msf_damaged_at(place, error);
}

const struct inline_range *inline_sites_find(const struct inline_sites *sites, uint32_t parent,
                                             uint32_t offset)
{
    const struct inline_range *ranges = sites->ranges.items;
    size_t after = 0;

    BISECT(after, sites->ranges.count, middle,
           key_of_pair(ranges[middle].parent, ranges[middle].start) <= key_of_pair(parent, offset));
    if (after == 0 || ranges[after - 1].parent != parent || ranges[after - 1].end <= offset)
        return NULL;
    return &ranges[after - 1];
}
