#include "tui/widgets/page.h"

#include "base/text.h"

enum { MARK_WIDTH = 4, WIDEST_LABEL = 28 };

struct page_reader {
    struct page *page;
    struct patterns *wanted;
};

void page_add(struct page *page, struct entry entry)
{
    entry.label = entry.label ? arena_text(&page->arena, entry.label) : NULL;
    entry.text = arena_text(&page->arena, entry.text);
    ARRAY_PUSH(page->entries, entry);
}

void page_add_heading(struct page *page, const char *text)
{
    page_add(page, (struct entry){ .text = text, .style = STYLE_HEADING });
}

void page_add_field(struct page *page, const char *label, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    page_add(page, (struct entry){ .depth = 1, .label = label, .text = buffer_text(&text) });
    buffer_free(&text);
}

static void forget_layout(struct page *page)
{
    arena_free(&page->layout);
    ARRAY_FREE(page->pieces);
    foldout_free(&page->foldout);
}

void page_free(struct page *page)
{
    forget_layout(page);
    arena_free(&page->arena);
    ARRAY_FREE(page->entries);
    *page = (struct page){ 0 };
}

static bool has_children(const struct page *page, size_t entry)
{
    return entry + 1 < page->entries.count &&
           page->entries.items[entry + 1].depth > page->entries.items[entry].depth;
}

/* The width of the label column for the entries that start at `first` and share its parent. */
static int label_width_from(const struct page *page, const struct look *look, size_t first)
{
    uint32_t depth = page->entries.items[first].depth;
    int width = 0;
    for (size_t i = first; i < page->entries.count && page->entries.items[i].depth >= depth; i++)
        if (page->entries.items[i].depth == depth && page->entries.items[i].label)
            width = MAX(width, shown_width(look, page->entries.items[i].label) + 1);
    return MIN(width, MIN(WIDEST_LABEL, COLS / 3));
}

/* An entry that has children is cut, not wrapped: its further lines would part it from them. */
static void add_pieces(struct page *page, const struct look *look, uint32_t index, int label_width)
{
    const struct entry *entry = &page->entries.items[index];
    struct buffer printable = { 0 };
    text_add_printable(&printable, entry->text, look->ascii);
    const char *rest = arena_take(&page->layout, &printable);

    struct page_piece piece = { index, entry->label ? label_width : 0, .is_first = true };
    int indent = (int)MIN(2 * entry->depth, (uint32_t)COLS / 2) + 3;
    int room = COLS - indent - (entry->is_markable ? MARK_WIDTH : 0) -
               (entry->label ? label_width + 1 : 0);
    do {
        bool is_whole = has_children(page, index) || entry->is_markable;
        piece.text = bytes_of(rest, is_whole ? strlen(rest) : wrap_length(rest, MAX(room, 8)));
        ARRAY_PUSH(page->pieces, piece);
        rest += piece.text.size;
        piece.is_first = false;
    } while (*rest);
}

static void build_foldout(struct page *page, const struct look *look)
{
    struct level {
        uint32_t parent;
        int label_width;
    };
    ARRAY(struct level) levels = { 0 };
    ARRAY(uint32_t) parents = { 0 };
    ARRAY_PUSH(parents, NONE);
    ARRAY_PUSH(page->pieces, (struct page_piece){ 0 });

    for (uint32_t i = 0; i < page->entries.count; i++) {
        uint32_t depth = page->entries.items[i].depth;
        if (depth >= levels.count) {
            struct level level = { (uint32_t)parents.count - 1, label_width_from(page, look, i) };
            ARRAY_PUSH(levels, level);
        }
        levels.count = MIN(levels.count, depth + 1);
        add_pieces(page, look, i, ARRAY_LAST(levels).label_width);
        while (parents.count < page->pieces.count)
            ARRAY_PUSH(parents, ARRAY_LAST(levels).parent);
    }
    foldout_of_parents(&page->foldout, (uint32_t)parents.count, parents.items);
    ARRAY_FREE(levels);
    ARRAY_FREE(parents);
}

/* Notes the folds and the cursor in the entries, which outlast a layout. */
static void keep_state(struct page *page)
{
    for (uint32_t node = 1; node < page->pieces.count; node++) {
        uint32_t entry = page->pieces.items[node].entry;
        page->entries.items[entry].starts_folded = !foldout_is_open(&page->foldout, node);
        if (node == page->list.cursor)
            page->first_choice = entry;
    }
}

struct list *page_list(struct page *page, const struct look *look)
{
    if (page->width == COLS)
        return &page->list;
    page->width = COLS;
    keep_state(page);
    forget_layout(page);
    build_foldout(page, look);
    list_set_foldout(&page->list, &page->foldout);

    for (uint32_t node = 1; node < page->pieces.count; node++)
        if (!page->entries.items[page->pieces.items[node].entry].starts_folded)
            foldout_fold(&page->foldout, node, FOLD_OPEN);
    for (uint32_t node = 1; node < page->pieces.count; node++)
        if (page->pieces.items[node].entry == page->first_choice &&
            page->pieces.items[node].is_first)
            list_jump(&page->list, node);
    return &page->list;
}

struct entry *page_current(struct page *page, const struct look *look)
{
    const struct list *list = page_list(page, look);
    if (list_is_empty(list))
        return NULL;
    return &page->entries.items[page->pieces.items[list->cursor].entry];
}

static bool entry_matches(const struct entry *entry, struct patterns *wanted)
{
    return patterns_match(wanted, entry->text) || patterns_match(wanted, entry->label);
}

static bool row_matches(void *context, uint64_t row)
{
    const struct page_reader *reader = context;
    const struct page_piece *piece = &reader->page->pieces.items[row];
    return piece->is_first &&
           entry_matches(&reader->page->entries.items[piece->entry], reader->wanted);
}

bool page_find(struct page *page, const struct look *look, struct patterns *wanted, int step)
{
    return list_find(page_list(page, look), step, row_matches,
                     &(struct page_reader){ page, wanted });
}

static void draw_piece(void *context, struct line *line, uint64_t row)
{
    const struct page_reader *reader = context;
    const struct page_piece *piece = &reader->page->pieces.items[row];
    const struct entry *entry = &reader->page->entries.items[piece->entry];

    list_put_marker(&reader->page->list, line, row);
    if (entry->is_markable)
        line_put(line, STYLE_STRONG, entry->is_marked ? "[x] " : "[ ] ");
    if (entry->label) {
        struct line label = line_field(line, piece->label_width);
        label.end--;
        line_put(&label, STYLE_ACCENT, piece->is_first ? entry->label : "");
    }
    line_put_part(line, entry_matches(entry, reader->wanted) ? STYLE_MATCH : entry->style,
                  piece->text);
}

void page_draw(struct page *page, const struct look *look, struct area area,
               struct patterns *wanted)
{
    list_draw(page_list(page, look), look, area, draw_piece, &(struct page_reader){ page, wanted });
}
