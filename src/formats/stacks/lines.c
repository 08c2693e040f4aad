#include "formats/stacks/lines.h"

static bool is_blank(uint8_t c)
{
    return c == ' ' || c == '\t';
}

struct bytes bytes_trimmed(struct bytes text)
{
    while (text.size > 0 && is_blank(text.data[0]))
        text = bytes_of(text.data + 1, text.size - 1);
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool bytes_end_with(struct bytes text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && bytes_are(bytes_of(text.data + text.size - size, size), suffix);
}

bool bytes_take_line(struct bytes *text, struct bytes *line)
{
    if (text->size == 0)
        return false;
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r')
        size++;
    *line = bytes_of(text->data, size);
    size += size < text->size;
    *text = bytes_of(text->data + size, text->size - size);
    return true;
}
