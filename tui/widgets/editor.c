#include "tui/widgets/editor.h"

static void splice(struct editor *editor, size_t start, size_t end, struct bytes text)
{
    const char *old = buffer_text(&editor->text);
    struct buffer joined = { 0 };
    buffer_add(&joined, old, start);
    buffer_add(&joined, text.data, text.size);
    editor->point = joined.size;
    buffer_add_text(&joined, old + end);
    buffer_free(&editor->text);
    editor->text = joined;
}

static bool erase_between(struct editor *editor, size_t start, size_t end)
{
    splice(editor, start, end, bytes_of_text(""));
    return start < end;
}

void editor_begin(struct editor *editor, const char *text)
{
    splice(editor, 0, editor->text.size, bytes_of_text(text));
    editor->recalled = 0;
}

void editor_replace(struct editor *editor, size_t start, struct bytes text)
{
    splice(editor, start, editor->point, text);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static size_t character_before(const char *text, size_t at)
{
    while (at > 0 && continues_character(text[--at]))
        continue;
    return at;
}

static size_t character_after(const char *text, size_t at)
{
    while (text[at] && continues_character(text[++at]))
        continue;
    return at;
}

static size_t word_before(const char *text, size_t at)
{
    while (at > 0 && text[at - 1] == ' ')
        at--;
    while (at > 0 && text[at - 1] != ' ')
        at--;
    return at;
}

static bool recall(struct editor *editor, size_t back)
{
    if (back > editor->history.count)
        return false;
    if (editor->recalled == 0) {
        buffer_truncate(&editor->draft, 0);
        buffer_add_text(&editor->draft, buffer_text(&editor->text));
    }
    editor_begin(editor, back ? editor->history.items[editor->history.count - back]
                              : buffer_text(&editor->draft));
    editor->recalled = back;
    return true;
}

static bool type(struct editor *editor, int key)
{
    char byte = (char)key;
    if (key < ' ' || key > UINT8_MAX)
        return false;
    editor_replace(editor, editor->point, bytes_of(&byte, 1));
    return true;
}

bool editor_press(struct editor *editor, enum action action, int key)
{
    const char *text = buffer_text(&editor->text);
    size_t point = editor->point;
    switch (action) {
    case ACTION_LEFT:
        editor->point = character_before(text, point);
        return false;
    case ACTION_RIGHT:
        editor->point = character_after(text, point);
        return false;
    case ACTION_FIRST:
    case ACTION_LAST:
        editor->point = action == ACTION_FIRST ? 0 : editor->text.size;
        return false;
    case ACTION_UP:
        return recall(editor, editor->recalled + 1);
    case ACTION_DOWN:
        return editor->recalled > 0 && recall(editor, editor->recalled - 1);
    case ACTION_ERASE:
        return erase_between(editor, character_before(text, point), point);
    case ACTION_DELETE:
        return erase_between(editor, point, character_after(text, point));
    case ACTION_ERASE_WORD:
        return erase_between(editor, word_before(text, point), point);
    case ACTION_ERASE_TO_START:
        return erase_between(editor, 0, point);
    case ACTION_ERASE_TO_END:
        return erase_between(editor, point, editor->text.size);
    default:
        return type(editor, key);
    }
}

void editor_remember(struct editor *editor)
{
    const char *text = buffer_text(&editor->text);
    if (*text && (editor->history.count == 0 || strcmp(ARRAY_LAST(editor->history), text) != 0))
        ARRAY_PUSH(editor->history, copy_text(text));
}

int editor_draw(const struct editor *editor, struct line *line)
{
    enum { ROOM_AFTER_POINT = 4 };
    const char *text = buffer_text(&editor->text);
    struct buffer typed = { 0 };
    struct line before = *line;
    before.end -= ROOM_AFTER_POINT;
    buffer_add(&typed, text, editor->point);
    line_put_tail(&before, STYLE_PLAIN, buffer_text(&typed));
    buffer_free(&typed);
    line->column = before.column;
    line_put(line, STYLE_PLAIN, text + editor->point);
    return before.column;
}

void editor_free(struct editor *editor)
{
    for (size_t i = 0; i < editor->history.count; i++)
        free(editor->history.items[i]);
    ARRAY_FREE(editor->history);
    buffer_free(&editor->text);
    buffer_free(&editor->draft);
}
