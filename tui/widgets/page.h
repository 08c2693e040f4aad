/*
 * Lines of text that wrap, fold and scroll: help, details, pickers and the Info view. Any thread
 * may fill a page; it is laid out when it is first used, and again when the width changes.
 */
#ifndef STACKDIVE_TUI_WIDGETS_PAGE_H
#define STACKDIVE_TUI_WIDGETS_PAGE_H

#include "pattern/patterns.h"
#include "tui/widgets/list.h"

/* page_add() copies the label and the text. */
struct entry {
    uint32_t depth; /* at most one more than that of the entry before */
    const char *label; /* in a column before the text, as wide as its siblings need; or NULL */
    const char *text;
    enum style style;
    bool starts_folded;
    bool is_markable, is_marked;

    /* What choosing it means is for the page's owner to say. */
    const char *value;
    uint32_t number;
};

/* A row on the screen: an entry, or one line of a long one. */
struct page_piece {
    uint32_t entry;
    int label_width;
    struct bytes text;
    bool is_first;
};

/* A zeroed page is empty. It must not move once it is laid out. */
struct page {
    struct arena arena;
    ARRAY(struct entry) entries;
    uint32_t first_choice; /* the entry that the cursor starts on */

    int width; /* that it is laid out for */
    struct arena layout;
    ARRAY(struct page_piece) pieces; /* by node of the foldout */
    struct foldout foldout;
    struct list list;
};

void page_add(struct page *page, struct entry entry);
/* An entry of depth 0 that stands out; what follows at depth 1 folds under it. */
void page_add_heading(struct page *page, const char *text);
/* An entry of depth 1. */
PRINTF_LIKE(3, 4)
void page_add_field(struct page *page, const char *label, const char *format, ...);
void page_free(struct page *page);

/* These are for the thread that draws. */
struct list *page_list(struct page *page, const struct look *look);
/* The entry under the cursor; NULL in an empty page. */
struct entry *page_current(struct page *page, const struct look *look);
bool page_find(struct page *page, const struct look *look, struct patterns *wanted, int step);
void page_draw(struct page *page, const struct look *look, struct area area,
               struct patterns *wanted);

#endif
