#include "tui/app/keys.h"

#include "tui/terminal/terminal.h"
#include "tui/views/view.h"
#include "tui/widgets/page.h"

struct binding {
    int keys[9]; /* ends at the first 0 */
    enum action action;
    const char *help;
};

struct key_section {
    const char *title;
    enum key_context context;
    const struct binding *bindings;
    size_t count;
};

static const struct binding moving[] = {
    { { 'j', KEY_DOWN }, ACTION_DOWN, "down" },
    { { 'k', KEY_UP }, ACTION_UP, "up" },
    { { 'l', KEY_RIGHT }, ACTION_RIGHT, "open this row, or step into it" },
    { { 'h', KEY_LEFT }, ACTION_LEFT, "close this row, or go to its parent" },
    { { KEY_NPAGE, CONTROL('F') }, ACTION_PAGE_DOWN, "a page down" },
    { { KEY_PPAGE, CONTROL('B') }, ACTION_PAGE_UP, "a page up" },
    { { CONTROL('D') }, ACTION_HALF_DOWN, "half a page down" },
    { { CONTROL('U') }, ACTION_HALF_UP, "half a page up" },
    { { 'g', KEY_HOME }, ACTION_FIRST, "the first row" },
    { { 'G', KEY_END }, ACTION_LAST, "the last row" },
    { { 'J' }, ACTION_NEXT_SIBLING, "the next sibling" },
    { { 'K' }, ACTION_PREVIOUS_SIBLING, "the previous sibling" },
    { { 'H' }, ACTION_HOT_PATH, "follow the hot path from here" },
};

static const struct binding folding[] = {
    { { ' ' }, ACTION_TOGGLE, "fold or unfold; in a picker, mark" },
    { { KEY_ENTER }, ACTION_ENTER, "fold or unfold; in a list, go to what the row names" },
    { { 'e', '*' }, ACTION_EXPAND, "expand this subtree" },
    { { 'c' }, ACTION_COLLAPSE, "collapse this subtree" },
    { { 'E' }, ACTION_EXPAND_ALL, "expand everything" },
    { { 'C' }, ACTION_COLLAPSE_ALL, "collapse everything" },
};

static const struct binding searching[] = {
    { { '/' }, ACTION_SEARCH, "search names and values, in folded rows too" },
    { { 'n' }, ACTION_NEXT_MATCH, "the next match" },
    { { 'N' }, ACTION_PREVIOUS_MATCH, "the previous match" },
    { { '#' }, ACTION_SEARCH_FRAME, "search for this frame" },
};

static const struct binding filtering[] = {
    { { 'f' }, ACTION_FILTER, "filter as you type: patterns and any option" },
    { { 'o' }, ACTION_THROUGH, "keep only stacks through this frame" },
    { { 'x' }, ACTION_DROP, "drop this frame and all below it" },
    { { '-' }, ACTION_FOLD_FRAME, "fold this frame into its callers" },
    { { 'z' }, ACTION_ZOOM, "zoom: make this frame the root" },
    { { 'i' }, ACTION_INVERT, "invert the tree" },
    { { 'u' }, ACTION_UNIQUE, "the next uniqueness mode" },
    { { 'r' }, ACTION_RECURSION, "collapse or keep recursion" },
    { { 'T' }, ACTION_MERGE_THREADS, "merge or split threads" },
    { { 'I' }, ACTION_IDLE, "show or hide idle time" },
    { { 's' }, ACTION_PICK_SOURCE, "pick the source" },
    { { 'p' }, ACTION_PICK_PROCESS, "pick processes and threads" },
    { { 't' }, ACTION_PICK_TIME, "pick a time range" },
    { { 'm' }, ACTION_PICK_PRESET, "pick presets" },
    { { 'F' }, ACTION_CLEAR_FILTERS, "clear every filter" },
    { { KEY_BACKSPACE }, ACTION_UNDO, "undo" },
    { { CONTROL('R') }, ACTION_REDO, "redo" },
};

_Static_assert(NUMBERED_VIEWS == 9, "each view needs its digit in the first row below");

static const struct binding looking[] = {
    { { '1', '2', '3', '4', '5', '6', '7', '8', '9' }, ACTION_VIEW, "the view of that number" },
    { { '0' }, ACTION_PICK_TABLE, "pick one of the tables that this trace has" },
    { { '\t' }, ACTION_NEXT_VIEW, "the next view" },
    { { KEY_BTAB }, ACTION_PREVIOUS_VIEW, "the previous view" },
    { { 'd' }, ACTION_DETAILS, "details: full name, values and stack" },
    { { '@' }, ACTION_SHOW_IN_TIME, "show this row at its place in the Timeline" },
    { { '=' }, ACTION_SIDE, "on a wide screen, the side pane: callers, details, source, off" },
    { { 'W' }, ACTION_ENDER, "the holder or waker of this wait" },
    { { '.' }, ACTION_NAME_STYLE, "longer names" },
    { { '>' }, ACTION_NEXT_ORDER, "sort by the next column; split regions" },
    { { '<' }, ACTION_PREVIOUS_ORDER, "sort by the previous column" },
    { { 'S' }, ACTION_SYMBOLS, "look up this module's symbols" },
    { { 'X' }, ACTION_EVIDENCE, "the evidence of the first finding, then of the next" },
    { { '!' }, ACTION_WARNINGS, "warnings and notes" },
    { { 'P' }, ACTION_PAUSE, "pause or resume --follow or --pid" },
    { { 'A' }, ACTION_WINDOW, "with --pid: all that is kept, or the last seconds" },
    { { 'D' }, ACTION_DUTY, "with --pid: sample more of the time, or less" },
};

static const struct binding timing[] = {
    { { 'h', KEY_LEFT }, ACTION_LEFT, "a column earlier" },
    { { 'l', KEY_RIGHT }, ACTION_RIGHT, "a column later" },
    { { 'H', '<' }, ACTION_EARLIER, "pan to an earlier time" },
    { { 'L', '>' }, ACTION_LATER, "pan to a later time" },
    { { KEY_HOME, '^' }, ACTION_START_OF_TIME, "the start of the trace" },
    { { KEY_END, '$' }, ACTION_END_OF_TIME, "the end of the trace" },
    { { ']' }, ACTION_NEXT_BOX, "the next box of this row, or what this lane did next" },
    { { '[' }, ACTION_PREVIOUS_BOX, "the box before, or what this lane did before" },
    { { '+', '=' }, ACTION_CLOSER, "zoom in on the cursor" },
    { { '-', '_' }, ACTION_FARTHER, "zoom out" },
    { { 'z' }, ACTION_ZOOM, "zoom to this box, or to the selection" },
    { { 'Z' }, ACTION_WHOLE_RANGE, "zoom out to the whole trace" },
    { { ' ' }, ACTION_TOGGLE, "select from here to wherever the cursor goes" },
    { { KEY_ENTER }, ACTION_ENTER, "unfold a lane; make a box or the selection the time range" },
};

static const struct binding reading[] = {
    { { 'a' }, ACTION_SOURCE, "the source of this frame; there, Enter follows a call" },
    { { ']' }, ACTION_NEXT_HEAVY_LINE, "the next heaviest line" },
    { { '[' }, ACTION_PREVIOUS_HEAVY_LINE, "the next heavier line" },
    { { 'v' }, ACTION_EDIT, "open this frame or line in $EDITOR" },
};

static const struct binding others[] = {
    { { 'y' }, ACTION_COPY_STACK, "copy this stack" },
    { { 'Y' }, ACTION_COPY_COMMAND, "copy the command that gives this screen" },
    { { 'w' }, ACTION_WRITE, "write this view to a file" },
    { { 'B' }, ACTION_LIST, "the list of traces" },
    { { 'b' }, ACTION_BASELINE, "the list of traces, with this one as the baseline" },
    { { 'R' }, ACTION_RESUME, "return to where this trace was last left" },
    { { KEY_ESCAPE }, ACTION_CANCEL, "cancel work, close a pane, or end a search" },
    { { 'M' }, ACTION_MOUSE, "give the mouse to the terminal, or take it back" },
    { { CONTROL('L') }, ACTION_REDRAW, "redraw the screen" },
    { { '?' }, ACTION_HELP, "this help" },
    { { 'q' }, ACTION_QUIT, "close a pane, go back to the list, or quit" },
};

static const struct binding editing[] = {
    { { KEY_ENTER }, ACTION_ENTER, "accept" },
    { { KEY_ESCAPE }, ACTION_CANCEL, "leave everything as it was" },
    { { '\t' }, ACTION_COMPLETE, "complete an option, a value or a frame's name" },
    { { KEY_UP, CONTROL('P') }, ACTION_UP, "an earlier line" },
    { { KEY_DOWN, CONTROL('N') }, ACTION_DOWN, "a later line" },
    { { KEY_LEFT, CONTROL('B') }, ACTION_LEFT, "a character back" },
    { { KEY_RIGHT, CONTROL('F') }, ACTION_RIGHT, "a character on" },
    { { KEY_HOME, CONTROL('A') }, ACTION_FIRST, "to the start" },
    { { KEY_END, CONTROL('E') }, ACTION_LAST, "to the end" },
    { { KEY_BACKSPACE }, ACTION_ERASE, "erase the character before" },
    { { KEY_DC, CONTROL('D') }, ACTION_DELETE, "erase this character" },
    { { CONTROL('W') }, ACTION_ERASE_WORD, "erase the word before" },
    { { CONTROL('U') }, ACTION_ERASE_TO_START, "erase to the start" },
    { { CONTROL('K') }, ACTION_ERASE_TO_END, "erase to the end" },
};

static const struct binding ranging[] = {
    { { 'h', KEY_LEFT }, ACTION_LEFT, "move the edge a step earlier" },
    { { 'l', KEY_RIGHT }, ACTION_RIGHT, "move the edge a step later" },
    { { 'H', KEY_PPAGE }, ACTION_PAGE_UP, "move it much earlier" },
    { { 'L', KEY_NPAGE }, ACTION_PAGE_DOWN, "move it much later" },
    { { 'g', KEY_HOME }, ACTION_FIRST, "move it as early as it goes" },
    { { 'G', KEY_END }, ACTION_LAST, "move it as late as it goes" },
    { { ' ', '\t' }, ACTION_TOGGLE, "take the other edge" },
    { { '<', ',' }, ACTION_EARLIER, "pan the range to an earlier time" },
    { { '>', '.' }, ACTION_LATER, "pan it to a later time" },
    { { '-', '_' }, ACTION_FARTHER, "widen it" },
    { { '+', '=' }, ACTION_CLOSER, "narrow it" },
    { { KEY_ENTER, 't' }, ACTION_ENTER, "use this range" },
    { { 'a' }, ACTION_WHOLE_RANGE, "use the whole trace" },
    { { KEY_ESCAPE, 'q' }, ACTION_CANCEL, "leave the range as it was" },
};

static const struct key_section sections[] = {
    { "Moving", KEYS_BROWSING, moving, COUNT_OF(moving) },
    { "Folding", KEYS_BROWSING, folding, COUNT_OF(folding) },
    { "Searching", KEYS_BROWSING, searching, COUNT_OF(searching) },
    { "Choosing stacks", KEYS_BROWSING, filtering, COUNT_OF(filtering) },
    { "Looking", KEYS_BROWSING, looking, COUNT_OF(looking) },
    { "In the Timeline", KEYS_TIMELINE, timing, COUNT_OF(timing) },
    { "Source lines", KEYS_BROWSING, reading, COUNT_OF(reading) },
    { "Sharing and leaving", KEYS_BROWSING, others, COUNT_OF(others) },
    { "At a prompt", KEYS_PROMPT, editing, COUNT_OF(editing) },
    { "Picking a time range", KEYS_RANGE, ranging, COUNT_OF(ranging) },
};

static const struct {
    int key;
    const char *name;
} key_names[] = {
    { KEY_DOWN, "Down" },           { KEY_UP, "Up" },      { KEY_LEFT, "Left" },
    { KEY_RIGHT, "Right" },         { KEY_NPAGE, "PgDn" }, { KEY_PPAGE, "PgUp" },
    { KEY_HOME, "Home" },           { KEY_END, "End" },    { KEY_ENTER, "Enter" },
    { KEY_BACKSPACE, "Backspace" }, { KEY_DC, "Delete" },  { KEY_ESCAPE, "Esc" },
    { KEY_BTAB, "Shift-Tab" },      { '\t', "Tab" },       { ' ', "Space" },
};

static bool binding_has_key(const struct binding *binding, int key)
{
    for (size_t i = 0; i < COUNT_OF(binding->keys) && binding->keys[i]; i++)
        if (binding->keys[i] == key)
            return true;
    return false;
}

enum action action_of_key(enum key_context context, int key)
{
    for (size_t s = 0; s < COUNT_OF(sections); s++)
        for (size_t b = 0; sections[s].context == context && b < sections[s].count; b++)
            if (binding_has_key(&sections[s].bindings[b], key))
                return sections[s].bindings[b].action;
    return ACTION_NONE;
}

const char *key_help_anywhere(int key)
{
    for (size_t s = 0; !strchr("o0123456789<>cehl", key) && s < COUNT_OF(sections); s++)
        for (size_t b = 0; sections[s].context == KEYS_BROWSING && b < sections[s].count; b++)
            if (binding_has_key(&sections[s].bindings[b], key))
                return sections[s].bindings[b].help;
    return NULL;
}

static void add_key_name(struct buffer *out, int key)
{
    for (size_t i = 0; i < COUNT_OF(key_names); i++)
        if (key_names[i].key == key) {
            buffer_add_text(out, key_names[i].name);
            return;
        }
    if (key < ' ')
        buffer_format(out, "Ctrl-%c", key + 'A' - 1);
    else
        buffer_add_char(out, (char)key);
}

/* Appends the names of its keys, such as "j Down". */
static void binding_add_keys(struct buffer *out, const struct binding *binding)
{
    for (size_t i = 0; i < COUNT_OF(binding->keys) && binding->keys[i]; i++) {
        if (i > 0)
            buffer_add_char(out, ' ');
        add_key_name(out, binding->keys[i]);
    }
}

static void add_section(struct page *page, const struct key_section *section)
{
    struct buffer keys = { 0 };
    for (size_t b = 0; b < section->count; b++) {
        buffer_truncate(&keys, 0);
        binding_add_keys(&keys, &section->bindings[b]);
        page_add_field(page, buffer_text(&keys), "%s", section->bindings[b].help);
    }
    buffer_free(&keys);
}

void keys_add_own(struct page *page, enum key_context context)
{
    for (size_t s = 0; s < COUNT_OF(sections); s++)
        if (sections[s].context == context)
            add_section(page, &sections[s]);
}

void keys_add_help(struct page *page)
{
    for (size_t s = 0; s < COUNT_OF(sections); s++) {
        page_add_heading(page, sections[s].title);
        add_section(page, &sections[s]);
    }
}
