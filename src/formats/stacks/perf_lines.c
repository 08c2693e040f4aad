#include "formats/stacks/perf_lines.h"

#include "base/buffer.h"
#include "base/decimal.h"
#include "formats/stacks/lines.h"

#include <ctype.h>
#include <math.h>

/* More words than this before the thread id are no command name. */
enum { MOST_COMMAND_WORDS = 32, LONGEST_ID = 10, NANOSECOND_PLACES = 9 };

static struct bytes after(struct bytes text, size_t size)
{
    return bytes_of(text.data + size, text.size - size);
}

static bool ends_in(struct bytes text, char c)
{
    return text.size > 0 && text.data[text.size - 1] == (uint8_t)c;
}

static struct bytes take_word(struct bytes *text)
{
    size_t start = 0, end;
    while (start < text->size && isblank(text->data[start]))
        start++;
    for (end = start; end < text->size && !isblank(text->data[end]);)
        end++;
    struct bytes word = bytes_of(text->data + start, end - start);
    *text = after(*text, end);
    return word;
}

static bool take_char(struct bytes *text, char c)
{
    if (text->size == 0 || text->data[0] != (uint8_t)c)
        return false;
    *text = after(*text, 1);
    return true;
}

/* Returns how many digits it took. */
static size_t take_digits(struct bytes *text, size_t most, int64_t *value)
{
    size_t count = 0;
    for (*value = 0; count < MIN(most, text->size) && isdigit(text->data[count]); count++)
        *value = *value * 10 + (text->data[count] - '0');
    *text = after(*text, count);
    return count;
}

static bool take_id(struct bytes *word, int64_t *id)
{
    bool is_negative = take_char(word, '-');
    if (take_digits(word, LONGEST_ID, id) == 0)
        return false;
    *id = is_negative ? -*id : *id;
    return true;
}

static bool parse_ids(struct bytes word, struct perf_header *header)
{
    if (!take_id(&word, &header->pid))
        return false;
    header->tid = header->pid;
    return (!take_char(&word, '/') || take_id(&word, &header->tid)) && word.size == 0;
}

static bool is_cpu(struct bytes word)
{
    int64_t cpu;
    return take_char(&word, '[') && take_id(&word, &cpu) && bytes_are(word, "]");
}

/* What `-F +misc` prints: flags such as K for the kernel and U for user mode. */
static bool is_mode(struct bytes word)
{
    static const char letters[] = "KUHGgMESp";
    for (size_t i = 0; i < word.size; i++) {
        if (!memchr(letters, word.data[i], sizeof letters - 1))
            return false;
    }
    return word.size > 0 && word.size <= 3;
}

static bool parse_time(struct bytes word, int64_t *time_ns)
{
    int64_t seconds, fraction;
    if (take_digits(&word, LONGEST_ID, &seconds) == 0 || seconds >= INT64_MAX / 1000000000 ||
        !take_char(&word, '.'))
        return false;
    size_t places = take_digits(&word, NANOSECOND_PLACES, &fraction);
    if (places == 0 || !bytes_are(word, ":"))
        return false;
    for (; places < NANOSECOND_PLACES; places++)
        fraction *= 10;
    *time_ns = seconds * 1000000000 + fraction;
    return true;
}

static bool is_event(struct bytes word)
{
    return word.size > 1 && ends_in(word, ':') && isalpha(word.data[0]);
}

/* Parses what follows the thread id. */
static void parse_fields(struct bytes rest, struct perf_header *header)
{
    struct bytes word = take_word(&rest);
    if (is_cpu(word))
        word = take_word(&rest);
    if (is_mode(word))
        word = take_word(&rest);
    header->has_time = parse_time(word, &header->time_ns);
    header->rest = rest;
    if (header->has_time)
        word = take_word(&rest);

    /* Without an event's name, a number that more words follow is the sample's address. */
    struct bytes beyond = rest, next = take_word(&beyond);
    header->period = NAN;
    if ((is_event(next) || next.size == 0) && parse_decimal(word, &header->period)) {
        word = next;
        header->rest = rest = beyond;
    }
    header->event = bytes_of(word.data, is_event(word) ? word.size - 1 : 0);
    if (is_event(word))
        header->rest = rest;
}

/* A command may hold numbers, so the ids are the first word after which the rest makes sense. */
static bool find_header(struct bytes line, bool needs_time, struct perf_header *header)
{
    struct bytes rest = line;
    for (int words = 0; words < MOST_COMMAND_WORDS && rest.size > 0; words++) {
        header->command = bytes_of(line.data, line.size - rest.size);
        if (!parse_ids(take_word(&rest), header))
            continue;
        parse_fields(rest, header);
        if (needs_time ? header->has_time : header->event.size > 0 && words > 0) {
            header->command = bytes_trimmed(header->command);
            return true;
        }
    }
    return false;
}

bool perf_parse_header(struct bytes line, struct perf_header *header)
{
    return line.size > 0 && memchr(line.data, ':', line.size) &&
           (find_header(line, true, header) || find_header(line, false, header));
}

/* Takes the final "(FILE)" off `text`. Both the file and the symbol may hold parentheses. */
static struct bytes take_file(struct bytes *text)
{
    size_t depth = 0;
    for (size_t at = ends_in(*text, ')') ? text->size : 0; at-- > 0;) {
        depth += text->data[at] == ')';
        if (text->data[at] != '(' || --depth > 0)
            continue;
        if (at > 0 && !isblank(text->data[at - 1]))
            break;
        struct bytes file = bytes_of(text->data + at + 1, text->size - at - 2);
        *text = bytes_trimmed(bytes_of(text->data, at));
        return file;
    }
    return bytes_of(text->data, 0);
}

static struct bytes without_offset(struct bytes symbol)
{
    size_t end = symbol.size;
    while (end > 0 && isxdigit(symbol.data[end - 1]))
        end--;
    bool has_offset = end > 3 && end < symbol.size && memcmp(symbol.data + end - 3, "+0x", 3) == 0;
    return has_offset ? bytes_of(symbol.data, end - 3) : symbol;
}

struct perf_frame perf_parse_frame(struct bytes line)
{
    struct bytes address = take_word(&line);
    struct perf_frame frame = { .address = address, .has_address = address.size > 0 };
    for (size_t i = 0; i < address.size; i++)
        frame.has_address &= isxdigit(address.data[i]) != 0;
    line = bytes_trimmed(line);
    frame.file = take_file(&line);
    frame.symbol = without_offset(line);
    return frame;
}

static bool has_suffix(struct bytes text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && bytes_are(after(text, text.size - size), suffix);
}

/* The .NET runtime writes "void [Assembly] Type::Method(int32)" for the code that it compiles. */
static void name_by_assembly(struct perf_frame *frame)
{
    struct bytes symbol = frame->symbol;
    size_t open = symbol.size;
    for (size_t at = 0; at + 1 < symbol.size && symbol.data[at] != '('; at++) {
        if (symbol.data[at] == '[')
            open = at == 0 || symbol.data[at - 1] == ' ' ? at : symbol.size;
        if (symbol.data[at] == ']' && symbol.data[at + 1] == ' ' && open + 1 < at) {
            frame->file = bytes_of(symbol.data + open + 1, at - open - 1);
            frame->symbol = after(symbol, at + 2);
            return;
        }
        if (symbol.data[at] == ']')
            open = symbol.size;
    }
}

/* "[unknown]" and "[kernel.kallsyms]" lose their brackets. */
static void add_bare(struct buffer *out, struct bytes name)
{
    if (name.size > 2 && name.data[0] == '[' && ends_in(name, ']') &&
        !memchr(name.data, ']', name.size - 1))
        name = bytes_of(name.data + 1, name.size - 2);
    if (name.size == 0)
        name = bytes_of_text("unknown");
    buffer_add(out, name.data, name.size);
}

void perf_add_frame_name(struct buffer *out, struct perf_frame frame)
{
    static const char deleted[] = " (deleted)";
    if (has_suffix(frame.file, deleted))
        frame.file.size -= strlen(deleted);
    if (has_suffix(frame.file, ".map") || bytes_contain(frame.file, "/jitted-") ||
        bytes_contain(frame.file, "memfd:"))
        name_by_assembly(&frame);
    add_bare(out, frame.file);
    buffer_add_char(out, '!');
    add_bare(out, frame.symbol);
}
