#include "base/text.h"

#include "base/utf16.h"

#include <utf8proc.h>

size_t utf8_decode(struct bytes text, uint32_t *character)
{
    int32_t value = text.data[0];
    utf8proc_ssize_t length =
        value < 0x80 ? 1 : utf8proc_iterate(text.data, (utf8proc_ssize_t)text.size, &value);
    *character = length > 0 ? (uint32_t)value : REPLACEMENT_CHARACTER;
    return length > 0 ? (size_t)length : 1;
}

void utf8_add(struct buffer *out, uint32_t character)
{
    if (character > 0 && character < 0x80) {
        buffer_add_char(out, (char)character);
        return;
    }
    if (character == 0 || !utf8proc_codepoint_valid((int32_t)character))
        character = REPLACEMENT_CHARACTER;
    uint8_t bytes[4];
    buffer_add(out, bytes, (size_t)utf8proc_encode_char((int32_t)character, bytes));
}

/* Bytes up to the first NUL or bad sequence. */
static size_t valid_length(struct bytes text)
{
    size_t at = 0;
    while (at < text.size && text.data[at]) {
        if (text.data[at] < 0x80) {
            at++;
            continue;
        }
        uint32_t character;
        size_t length = utf8_decode(bytes_of(text.data + at, text.size - at), &character);
        if (length == 1)
            break;
        at += length;
    }
    return at;
}

bool utf8_is_valid(struct bytes text)
{
    return valid_length(text) == text.size;
}

void utf8_add_repaired(struct buffer *out, struct bytes text)
{
    for (;;) {
        size_t valid = valid_length(text);
        buffer_add(out, text.data, valid);
        if (valid == text.size)
            return;
        utf8_add(out, REPLACEMENT_CHARACTER);
        text = bytes_of(text.data + valid + 1, text.size - valid - 1);
    }
}

/* Appends the ASCII that the text starts with, a run at a time. Returns the bytes that it took. */
static size_t add_ascii_start(struct buffer *out, struct bytes little_endian)
{
    char run[64];
    size_t at = 0, count;

    do {
        size_t most = MIN(sizeof run, (little_endian.size - at) / 2);
        const uint8_t *data = little_endian.data;

        for (count = 0; count < most && (unsigned)(data[at] | data[at + 1] << 8) - 1 < 0x7F;
             at += 2)
            run[count++] = (char)data[at];
        if (count > 0)
            buffer_add(out, run, count);
    } while (count == sizeof run);
    return at;
}

void utf8_add_utf16(struct buffer *out, struct bytes little_endian)
{
    for (size_t at = add_ascii_start(out, little_endian); at < little_endian.size;) {
        struct bytes rest = bytes_of(little_endian.data + at, little_endian.size - at);
        uint32_t character;
        size_t size = utf16_decode(rest, false, &character);
        utf8_add(out, size ? character : REPLACEMENT_CHARACTER);
        at += MAX(size, 2);
    }
}

/*
 * Line separators and the marks that reorder text would disturb a row as much as a control would.
 */
static bool disturbs_layout(uint32_t character)
{
    return character <= 0x9F || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void add_printable_character(struct buffer *out, uint32_t character, bool ascii)
{
    if (character == '\n' || character == '\r' || character == '\t')
        buffer_add_text(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
    else if (character < 0x80)
        buffer_format(out, "\\x%02X", character);
    else if (!ascii && !disturbs_layout(character))
        utf8_add(out, character);
    else if (character <= 0xFFFF)
        buffer_format(out, "\\u%04X", character);
    else
        buffer_format(out, "\\U%08X", character);
}

void text_add_printable(struct buffer *out, const char *text, bool ascii)
{
    for (;;) {
        size_t plain = 0;
        while ((uint8_t)text[plain] >= ' ' && (uint8_t)text[plain] < 0x7F)
            plain++;
        buffer_add(out, text, plain);
        text += plain;
        if (!*text)
            return;

        uint32_t character;
        text += utf8_decode(bytes_of(text, strnlen(text, 4)), &character);
        add_printable_character(out, character, ascii);
    }
}

/* Measures the first character of `text`, and returns its length in bytes. */
static size_t measure(const char *text, size_t *columns)
{
    *columns = 1;
    if ((uint8_t)*text < 0x80)
        return 1;

    uint32_t character;
    size_t length = utf8_decode(bytes_of(text, strnlen(text, 4)), &character);
    /* Terminals and curses give a spacing mark a column, and the tail of a Hangul syllable none. */
    const utf8proc_property_t *property = utf8proc_get_property((int32_t)character);
    if (property->boundclass == UTF8PROC_BOUNDCLASS_V ||
        property->boundclass == UTF8PROC_BOUNDCLASS_T)
        *columns = 0;
    else if (property->category != UTF8PROC_CATEGORY_MC)
        *columns = property->charwidth;
    return length;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        size_t columns;
        text += measure(text, &columns);
        width += columns;
    }
    return width;
}

size_t text_fit(const char *text, size_t columns)
{
    size_t size = 0;
    while (text[size]) {
        size_t needed;
        size_t length = measure(text + size, &needed);
        if (needed > columns)
            break;
        columns -= needed;
        size += length;
    }
    return size;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *tail_of(const char *text, size_t size)
{
    size_t length = strlen(text);
    return text + length - MIN(size, length);
}

bool text_ends_with(const char *text, const char *suffix)
{
    return strcmp(tail_of(text, strlen(suffix)), suffix) == 0;
}

static int ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

int compare_any_case_n(const char *a, const char *b, size_t most)
{
    for (size_t i = 0; i < most; i++) {
        int order = ascii_lower(a[i]) - ascii_lower(b[i]);
        if (order != 0 || !a[i])
            return order;
    }
    return 0;
}

int compare_any_case(const char *a, const char *b)
{
    return compare_any_case_n(a, b, SIZE_MAX);
}

bool text_ends_with_any_case(const char *text, const char *suffix)
{
    return compare_any_case(tail_of(text, strlen(suffix)), suffix) == 0;
}

const char *path_base_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

const char *type_without_namespace(const char *type)
{
    const char *name = type;
    for (const char *at = type; *at && *at != '[' && *at != '<'; at++)
        if (*at == '.')
            name = at + 1;
    return name;
}
