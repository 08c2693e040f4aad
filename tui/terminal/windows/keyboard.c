#include "tui/terminal/windows/keyboard.h"

#include "base/text.h"
#include "os/win32.h"

static const struct {
    WORD code;
    int key;
} named_keys[] = {
    { VK_UP, KEY_UP },         { VK_DOWN, KEY_DOWN },    { VK_LEFT, KEY_LEFT },
    { VK_RIGHT, KEY_RIGHT },   { VK_HOME, KEY_HOME },    { VK_END, KEY_END },
    { VK_PRIOR, KEY_PPAGE },   { VK_NEXT, KEY_NPAGE },   { VK_DELETE, KEY_DC },
    { VK_ESCAPE, KEY_ESCAPE }, { VK_RETURN, KEY_ENTER }, { VK_BACK, KEY_BACKSPACE },
};

static void add_key(struct keyboard *keyboard, int key)
{
    ARRAY_PUSH(keyboard->presses, (struct press){ .key = key });
}

/* The viewer takes a character as its bytes in UTF-8. */
static void add_character(struct keyboard *keyboard, uint16_t unit)
{
    uint16_t units[] = { keyboard->high_surrogate, unit };
    bool is_pair = units[0] != 0;
    keyboard->high_surrogate = IS_HIGH_SURROGATE(unit) ? unit : 0;
    if (keyboard->high_surrogate)
        return;
    struct buffer text = { 0 };
    utf8_add_utf16(&text, is_pair ? bytes_of(units, sizeof units) : bytes_of(&unit, sizeof unit));
    for (size_t i = 0; i < text.size; i++) {
        int byte = (uint8_t)text.data[i];
        add_key(keyboard, byte == '\n' || byte == '\r'  ? KEY_ENTER
                          : byte == '\b' || byte == 127 ? KEY_BACKSPACE
                                                        : byte);
    }
    buffer_free(&text);
}

static void take_mouse(struct keyboard *keyboard, const MOUSE_EVENT_RECORD *mouse)
{
    /* The upper half of the state is the wheel's turn, with a sign. */
    if (mouse->dwEventFlags & MOUSE_WHEELED) {
        add_key(keyboard, mouse->dwButtonState >> 31 ? KEY_WHEEL_DOWN : KEY_WHEEL_UP);
    } else if (mouse->dwButtonState & FROM_LEFT_1ST_BUTTON_PRESSED &&
               !(mouse->dwEventFlags & (MOUSE_MOVED | MOUSE_HWHEELED))) {
        struct press click = { KEY_CLICK, mouse->dwMousePosition.Y, mouse->dwMousePosition.X };
        ARRAY_PUSH(keyboard->presses, click);
    }
}

/* Knows the two that the viewer asks for: the window's size, and a press of a mouse button. */
static void take_sequence(struct keyboard *keyboard, char last)
{
    enum { SIZE_REPORT = 8, WHEEL_UP = 64, WHEEL_DOWN = 65, LARGEST = 4096 };
    const char *text = buffer_text(&keyboard->sequence);
    char *at = keyboard->sequence.data + strspn(text, "[<");
    int numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        long number = strtol(at + (i > 0 && *at), &at, 10);
        numbers[i] = (int)MIN(MAX(number, 0), LARGEST);
    }
    if (last == 't' && numbers[0] == SIZE_REPORT) {
        keyboard->reported_rows = MAX(numbers[1], 1);
        keyboard->reported_columns = MAX(numbers[2], 1);
    } else if (last == 'M' && text[1] == '<') {
        MOUSE_EVENT_RECORD mouse = {
            .dwMousePosition = { (SHORT)(numbers[1] - 1), (SHORT)(numbers[2] - 1) },
            .dwButtonState = numbers[0] == WHEEL_DOWN ? 1U << 31 : numbers[0] == 0,
            .dwEventFlags = numbers[0] == WHEEL_UP || numbers[0] == WHEEL_DOWN ? MOUSE_WHEELED : 0,
        };
        take_mouse(keyboard, &mouse);
    }
    buffer_truncate(&keyboard->sequence, 0);
}

static bool joins_sequence(struct keyboard *keyboard, uint16_t unit, bool has_alt)
{
    bool starts = unit == '[' && (has_alt || keyboard->is_after_escape);
    keyboard->is_after_escape = has_alt && unit == KEY_ESCAPE;
    if (!keyboard->takes_sequences || (!starts && keyboard->sequence.size == 0))
        return false;
    if (starts || (unit >= ' ' && unit < '@'))
        buffer_add_char(&keyboard->sequence, (char)unit);
    else
        take_sequence(keyboard, (char)unit);
    return true;
}

static void take_key(struct keyboard *keyboard, const KEY_EVENT_RECORD *key)
{
    uint16_t unit = key->uChar.UnicodeChar;
    /* AltGr counts as the right Alt with Ctrl, and only makes a character. */
    bool has_alt =
        (key->dwControlKeyState & (LEFT_ALT_PRESSED | LEFT_CTRL_PRESSED | RIGHT_CTRL_PRESSED)) ==
        LEFT_ALT_PRESSED;
    if (unit && joins_sequence(keyboard, unit, has_alt))
        return;
    if (key->wVirtualKeyCode == VK_TAB && key->dwControlKeyState & SHIFT_PRESSED) {
        add_key(keyboard, KEY_BTAB);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (named_keys[i].code == key->wVirtualKeyCode) {
            add_key(keyboard, named_keys[i].key);
            return;
        }
    }
    if (unit && has_alt && unit != KEY_ESCAPE)
        add_key(keyboard, KEY_ESCAPE);
    if (unit)
        add_character(keyboard, unit);
}

static void take_record(struct keyboard *keyboard, const INPUT_RECORD *record)
{
    const KEY_EVENT_RECORD *key = &record->Event.KeyEvent;
    if (record->EventType == MOUSE_EVENT)
        take_mouse(keyboard, &record->Event.MouseEvent);
    if (record->EventType != KEY_EVENT)
        return;
    for (WORD i = 0; key->bKeyDown && i < MAX(key->wRepeatCount, 1); i++)
        take_key(keyboard, key);
    /* A character that is pasted, or typed by its number, comes with the release of Alt. */
    if (!key->bKeyDown && key->wVirtualKeyCode == VK_MENU && key->uChar.UnicodeChar)
        add_character(keyboard, key->uChar.UnicodeChar);
}

bool keyboard_read(struct keyboard *keyboard, void *console)
{
    INPUT_RECORD records[64];
    DWORD count;
    while (PeekConsoleInputW(console, records, 1, &count)) {
        if (count == 0)
            return true;
        if (!ReadConsoleInputW(console, records, COUNT_OF(records), &count))
            break;
        for (DWORD i = 0; i < count; i++)
            take_record(keyboard, &records[i]);
    }
    return false;
}

bool keyboard_take(struct keyboard *keyboard, struct press *press)
{
    if (keyboard->taken == keyboard->presses.count) {
        keyboard->taken = keyboard->presses.count = 0;
        return false;
    }
    *press = keyboard->presses.items[keyboard->taken++];
    return true;
}

void keyboard_put_back(struct keyboard *keyboard, int key)
{
    size_t waiting = keyboard->presses.count - keyboard->taken;
    add_key(keyboard, key);
    struct press *next = &keyboard->presses.items[keyboard->taken];
    memmove(next + 1, next, waiting * sizeof *next);
    *next = (struct press){ .key = key };
}

void keyboard_free(struct keyboard *keyboard)
{
    ARRAY_FREE(keyboard->presses);
    buffer_free(&keyboard->sequence);
}
