#include "cli/mdoc.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/texts.h"

#include <ctype.h>
#include <stdlib.h>

enum { BODY_INDENT = 4, DISPLAY_INDENT = 4, TAG_WIDTH = 6, GAP = 2, DEEPEST_LIST = 4 };

enum font { FONT_PLAIN, FONT_BOLD, FONT_UNDERLINED };

enum list_kind { LIST_TAG, LIST_BULLET, LIST_ENUM, LIST_COLUMN };

struct list {
    enum list_kind kind;
    size_t outer_indent, indent, tag_width;
    struct texts columns; /* each is as wide as its text */
    bool is_compact;
    unsigned items;
};

struct page {
    struct buffer *out;
    struct mdoc_layout layout;
    struct arena arena;
    struct buffer word; /* is not placed yet, since more may be joined to it */
    size_t word_width;
    bool joins; /* the next text continues `word` */
    size_t indent, column;
    bool wants_blank_line, follows_heading, is_literal, is_synopsis;
    size_t display_indent;
    struct list lists[DEEPEST_LIST];
    size_t depth;
};

/* Filling lines */

static void end_line(struct page *page)
{
    if (page->column)
        buffer_add_char(page->out, '\n');
    page->column = 0;
}

static void place_word(struct page *page)
{
    if (page->word_width == 0)
        return;
    if (page->column > page->indent && page->column + 1 + page->word_width > page->layout.width)
        end_line(page);
    if (page->wants_blank_line && !page->follows_heading && page->out->size)
        buffer_add_char(page->out, '\n');
    page->wants_blank_line = page->follows_heading = false;
    size_t start = MAX(page->indent, page->column + (page->column > 0));
    buffer_repeat(page->out, " ", start - page->column);
    buffer_add(page->out, page->word.data, page->word.size);
    page->column = start + page->word_width;
    buffer_truncate(&page->word, 0);
    page->word_width = 0;
}

static void break_line(struct page *page)
{
    place_word(page);
    end_line(page);
}

static void start_paragraph(struct page *page)
{
    break_line(page);
    page->wants_blank_line = true;
}

/* Goes on at `indent`: in this line if there is room, as after a short tag. */
static void move_to(struct page *page, size_t indent)
{
    place_word(page);
    if (page->column + GAP > indent)
        end_line(page);
    page->indent = indent;
}

static void add_character(struct page *page, char c, enum font font)
{
    if (page->layout.overstrikes && font != FONT_PLAIN && c > ' ')
        buffer_format(&page->word, "%c\b", font == FONT_BOLD ? c : '_');
    buffer_add_char(&page->word, c);
    page->word_width++;
}

/* Takes the text after a backslash, and returns how much of it the escape is. */
static size_t add_escape(struct page *page, const char *text, enum font font)
{
    static const char *const escapes[][2] = {
        { "&", "" }, { "e", "\\" }, { "(ga", "`" }, { "(Fo", "<<" }, { "(Fc", ">>" },
    };
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (!text_starts_with(text, escapes[i][0]))
            continue;
        for (const char *at = escapes[i][1]; *at; at++)
            add_character(page, *at, font);
        return strlen(escapes[i][0]);
    }
    if (*text)
        add_character(page, *text, font);
    return *text != '\0';
}

static void add_text(struct page *page, const char *text, enum font font)
{
    if (!page->joins)
        place_word(page);
    page->joins = false;
    for (const char *at = text; *at; at++) {
        if (*at == '\\')
            at += add_escape(page, at + 1, font);
        else if (*at == ' ' && !page->is_literal)
            place_word(page);
        else
            add_character(page, *at, font);
    }
}

static void join_text(struct page *page, const char *text)
{
    page->joins = true;
    add_text(page, text, FONT_PLAIN);
}

/* Macros inside a line */

static const struct inline_macro {
    const char *name;
    enum font font;
    const char *prefix; /* of each argument */
    const char *alone; /* what it says without an argument */
    const char *open, *close; /* around the rest of the line */
} inline_macros[] = {
    { "Ar", .font = FONT_UNDERLINED },
    { "Cm", .font = FONT_BOLD },
    { "Dq", .open = "\"", .close = "\"" },
    { "Em", .font = FONT_UNDERLINED },
    { "Ev", .font = FONT_PLAIN },
    { "Fl", .font = FONT_BOLD, .prefix = "-", .alone = "-" },
    { "Ic", .font = FONT_BOLD },
    { "Li", .font = FONT_PLAIN },
    { "Nm", .font = FONT_BOLD, .alone = "stackdive" },
    { "No", .font = FONT_PLAIN },
    { "Ns", .font = FONT_PLAIN },
    { "Op", .open = "[", .close = "]" },
    { "Pa", .font = FONT_UNDERLINED },
    { "Pq", .open = "(", .close = ")" },
    { "Ql", .open = "'", .close = "'" },
    { "Sq", .open = "'", .close = "'" },
    { "Sx", .font = FONT_UNDERLINED },
    { "Sy", .font = FONT_BOLD },
};

static const struct inline_macro *inline_macro_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(inline_macros); i++)
        if (strcmp(name, inline_macros[i].name) == 0)
            return &inline_macros[i];
    return NULL;
}

static bool is_one_of(const char *word, const char *characters)
{
    return word[0] && !word[1] && strchr(characters, word[0]);
}

static bool is_closing(const char *word)
{
    return is_one_of(word, ".,:;)]?!");
}

static struct texts words_from(struct texts words, size_t first)
{
    return (struct texts){ words.items + first, words.count - first };
}

static void add_argument(struct page *page, const char *word, const struct inline_macro *macro)
{
    if (is_closing(word)) {
        join_text(page, word);
    } else if (is_one_of(word, "([|")) {
        add_text(page, word, FONT_PLAIN);
        page->joins = *word != '|';
    } else {
        add_text(page, arena_format(&page->arena, "%s%s", macro->prefix ? macro->prefix : "", word),
                 macro->font);
    }
}

static void add_words(struct page *page, struct texts words);

/* The punctuation that ends a line stays outside of the brackets. */
static void enclose(struct page *page, const struct inline_macro *macro, struct texts words)
{
    size_t inside = words.count;
    while (inside && is_closing(words.items[inside - 1]))
        inside--;
    add_text(page, macro->open, FONT_PLAIN);
    page->joins = true;
    add_words(page, (struct texts){ words.items, inside });
    join_text(page, macro->close);
    add_words(page, words_from(words, inside));
}

static void add_words(struct page *page, struct texts words)
{
    const struct inline_macro *current = inline_macro_named("No");
    for (size_t i = 0; i < words.count; i++) {
        const struct inline_macro *macro = inline_macro_named(words.items[i]);
        if (!macro) {
            add_argument(page, words.items[i], current);
            continue;
        }
        if (macro->open) {
            enclose(page, macro, words_from(words, i + 1));
            return;
        }
        current = macro;
        const char *next = i + 1 < words.count ? words.items[i + 1] : ".";
        if (macro->alone && (is_closing(next) || inline_macro_named(next)))
            add_text(page, macro->alone, macro->font);
        page->joins |= strcmp(macro->name, "Ns") == 0;
    }
}

/* Macros that start a block */

static const char *value_of(struct texts words, const char *option)
{
    for (size_t i = 0; i + 1 < words.count; i++)
        if (strcmp(words.items[i], option) == 0)
            return words.items[i + 1];
    return NULL;
}

static size_t width_of(const char *sample)
{
    if (!sample || strcmp(sample, "Ds") == 0)
        return TAG_WIDTH;
    return isdigit((unsigned char)*sample) ? strtoul(sample, NULL, 10) : strlen(sample);
}

static void add_heading(struct page *page, struct texts words, size_t indent)
{
    start_paragraph(page);
    page->indent = indent;
    for (size_t i = 0; i < words.count; i++)
        add_text(page, words.items[i], FONT_BOLD);
    break_line(page);
    page->indent = BODY_INDENT;
    page->follows_heading = true;
}

static void start_section(struct page *page, struct texts words)
{
    add_heading(page, words, 0);
    page->is_synopsis = texts_contain(words, "SYNOPSIS");
}

static void start_subsection(struct page *page, struct texts words)
{
    add_heading(page, words, BODY_INDENT / 2);
}

static void add_description(struct page *page, struct texts words)
{
    add_text(page, "-", FONT_PLAIN);
    add_words(page, words);
}

static void start_list(struct page *page, struct texts words)
{
    if (page->depth == DEEPEST_LIST)
        return;
    break_line(page);
    struct list list = {
        .kind = texts_contain(words, "-bullet")   ? LIST_BULLET
                : texts_contain(words, "-enum")   ? LIST_ENUM
                : texts_contain(words, "-column") ? LIST_COLUMN
                                                  : LIST_TAG,
        .outer_indent = page->indent,
        .indent = page->indent + (value_of(words, "-offset") ? DISPLAY_INDENT : 0),
        .is_compact = texts_contain(words, "-compact"),
    };
    list.tag_width = list.kind == LIST_TAG ? width_of(value_of(words, "-width")) : GAP;
    for (size_t i = 0; list.kind == LIST_COLUMN && i < words.count; i++)
        if (words.items[i][0] != '-' && strcmp(words.items[i], "indent") != 0)
            list.columns = texts_with(&page->arena, list.columns, words.items[i]);
    page->lists[page->depth++] = list;
}

static void add_row(struct page *page, const struct list *list, struct texts words)
{
    size_t start = 0, column = 0;
    for (size_t i = 0; i <= words.count; i++) {
        if (i < words.count && strcmp(words.items[i], "Ta") != 0)
            continue;
        add_words(page, (struct texts){ words.items + start, i - start });
        start = i + 1;
        if (i < words.count && column < list->columns.count)
            move_to(page, page->indent + text_width(list->columns.items[column++]) + GAP);
    }
}

static void start_item(struct page *page, struct texts words)
{
    if (page->depth == 0)
        return;
    struct list *list = &page->lists[page->depth - 1];
    break_line(page);
    page->wants_blank_line |= !list->is_compact && (list->kind != LIST_COLUMN || list->items == 0);
    page->indent = list->indent;
    list->items++;
    if (list->kind == LIST_COLUMN) {
        add_row(page, list, words);
        return;
    }
    if (list->kind == LIST_TAG)
        add_words(page, words);
    else
        add_text(page,
                 list->kind == LIST_ENUM ? arena_format(&page->arena, "%u.", list->items) : "*",
                 FONT_PLAIN);
    move_to(page, list->indent + MIN(list->tag_width, page->layout.width / 3) + GAP);
}

static void end_list(struct page *page, struct texts words)
{
    (void)words;
    break_line(page);
    if (page->depth)
        page->indent = page->lists[--page->depth].outer_indent;
}

static void start_display(struct page *page, struct texts words)
{
    start_paragraph(page);
    page->display_indent = value_of(words, "-offset") ? DISPLAY_INDENT : 0;
    page->indent += page->display_indent;
    page->is_literal = true;
}

static void end_display(struct page *page, struct texts words)
{
    (void)words;
    page->indent -= page->display_indent;
    page->is_literal = false;
}

/* The line is not wrapped, since it is a command that people copy. */
static void add_displayed_line(struct page *page, struct texts words)
{
    size_t width = page->layout.width;
    break_line(page);
    page->indent += DISPLAY_INDENT;
    page->layout.width = SIZE_MAX;
    add_words(page, words);
    break_line(page);
    page->layout.width = width;
    page->indent -= DISPLAY_INDENT;
}

static const struct {
    const char *name;
    void (*run)(struct page *page, struct texts words);
} block_macros[] = {
    { "Sh", start_section }, { "Ss", start_subsection }, { "Nd", add_description },
    { "Bl", start_list },    { "It", start_item },       { "El", end_list },
    { "Bd", start_display }, { "Ed", end_display },      { "Dl", add_displayed_line },
};

/* Lines */

/* Within quotes, a doubled quote stands for one. */
static struct texts split(struct arena *arena, const char *line)
{
    struct texts words = { 0 };
    struct buffer word = { 0 };
    while (*(line += strspn(line, " "))) {
        bool is_quoted = *line == '"';
        for (line += is_quoted; *line; line++) {
            if (is_quoted ? *line == '"' && *++line != '"' : *line == ' ')
                break;
            if (*line == '\\' && line[1])
                buffer_add_char(&word, *line++);
            buffer_add_char(&word, *line);
        }
        words = texts_with(arena, words, buffer_text(&word));
        buffer_truncate(&word, 0);
    }
    buffer_free(&word);
    return words;
}

static void run_macro(struct page *page, struct texts words)
{
    const char *name = words.count ? words.items[0] : "";
    if (strcmp(name, "Pp") == 0)
        start_paragraph(page);
    if (page->is_synopsis && strcmp(name, "Nm") == 0)
        break_line(page);
    if (inline_macro_named(name))
        add_words(page, words);
    for (size_t i = 0; i < COUNT_OF(block_macros); i++)
        if (strcmp(name, block_macros[i].name) == 0)
            block_macros[i].run(page, words_from(words, 1));
}

static void add_line(struct page *page, const char *line)
{
    if (*line == '.')
        run_macro(page, split(&page->arena, line + 1));
    else if (*line)
        add_text(page, line, FONT_PLAIN);
    else
        start_paragraph(page);
    if (page->is_literal)
        break_line(page);
}

void mdoc_render(struct buffer *out, const char *source, struct mdoc_layout layout)
{
    struct page page = { .out = out, .layout = layout };
    while (*source) {
        size_t size = strcspn(source, "\n");
        add_line(&page, arena_copy(&page.arena, bytes_of(source, size)));
        source += size + (source[size] == '\n');
    }
    break_line(&page);
    buffer_free(&page.word);
    arena_free(&page.arena);
}
