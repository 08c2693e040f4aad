#include "formats/perf/lines.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "formats/stacks/lines.h"

#include <ctype.h>
#include <math.h>

/* More words than this before the thread id are no command name. */
enum { MOST_COMMAND_WORDS = 32, LONGEST_ID = 10, LONGEST_COUNT = 15, NANOSECOND_PLACES = 9 };
/* The first page of memory holds no code. */
enum { SHORTEST_ADDRESS = 4 };
enum { PERIOD_COLUMNS = 10 };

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

static bool take_text(struct bytes *text, const char *start)
{
    if (!bytes_start_with(*text, start))
        return false;
    *text = after(*text, strlen(start));
    return true;
}

static bool is_hex(struct bytes word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!isxdigit(word.data[i]))
            return false;
    }
    return word.size > 0;
}

/* Unlike a symbol such as "add" or "face", an address has a digit. */
static bool is_surely_address(struct bytes word)
{
    bool has_digit = false;
    for (size_t i = 0; i < word.size; i++)
        has_digit |= isdigit(word.data[i]) != 0;
    return has_digit && word.size >= SHORTEST_ADDRESS && is_hex(word);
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
    header->has_both_ids = take_char(&word, '/');
    return (!header->has_both_ids || take_id(&word, &header->tid)) && word.size == 0;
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

/* What `-F +tod` prints: "2026-12-25 10:30:00.123456". */
static bool is_date_or_time_of_day(struct bytes word)
{
    int64_t number;
    size_t digits = take_digits(&word, LONGEST_ID, &number);
    return word.size > 1 && isdigit(word.data[1]) &&
           (digits == 4 ? take_char(&word, '-') : digits == 2 && take_char(&word, ':'));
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
    while (is_date_or_time_of_day(word))
        word = take_word(&rest);
    header->has_time = parse_time(word, &header->time_ns);
    header->rest = rest;
    if (header->has_time)
        word = take_word(&rest);
    bool is_record = bytes_start_with(word, "PERF_RECORD_");
    header->record = bytes_of(word.data, is_record ? word.size + rest.size : 0);

    /* Without an event's name, a number that a symbol follows is the sample's address. */
    struct bytes beyond = rest, next = take_word(&beyond);
    header->period = NAN;
    if ((is_event(next) || next.size == 0 || is_surely_address(next)) &&
        parse_decimal(word, &header->period)) {
        header->rest = rest;
        word = next;
        rest = beyond;
    }
    header->event = bytes_of(word.data, is_event(word) ? word.size - 1 : 0);
    if (is_event(word))
        header->rest = rest;
}

/*
 * Without a time, "worker 1 4242 cycles: " may be a name and a tid, or a tid and a period. perf
 * pads a period to ten columns; the space at the end of the event shows that its padding is intact.
 */
static bool is_tid_taken_for_period(struct bytes after_id, const struct perf_header *header)
{
    struct bytes rest = after_id;
    take_word(&rest);
    return !header->has_both_ids && !isnan(header->period) && header->rest.size > 0 &&
           isdigit(bytes_trimmed(after_id).data[0]) && after_id.size - rest.size <= PERIOD_COLUMNS;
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
        if (!needs_time && is_tid_taken_for_period(rest, header))
            continue;
        if (needs_time ? header->has_time
                       : header->event.size + header->record.size > 0 && words > 0) {
            header->command = bytes_trimmed(header->command);
            return true;
        }
    }
    return false;
}

/* Only a time and an event together tell a header that has no ids. */
static bool find_header_without_ids(struct bytes line, struct perf_header *header)
{
    struct bytes rest = line;
    for (int words = 0; words < MOST_COMMAND_WORDS && rest.size > 0; words++) {
        struct bytes command = bytes_trimmed(bytes_of(line.data, line.size - rest.size));
        *header = (struct perf_header){ .command = command, .pid = -1, .tid = -1 };
        parse_fields(rest, header);
        if (header->has_time && header->event.size > 0)
            return true;
        take_word(&rest);
    }
    return false;
}

bool perf_parse_header(struct bytes line, struct perf_header *header)
{
    return line.size > 0 && memchr(line.data, ':', line.size) &&
           (find_header(line, true, header) || find_header_without_ids(line, header) ||
            find_header(line, false, header));
}

/* perf pads a period to ten columns, and no id that far. */
static bool ends_bare_header(struct bytes rest)
{
    struct bytes beyond = rest, word = take_word(&beyond);
    if (is_cpu(word))
        return true;
    if (word.size == 0 || perf_is_surely_frame(perf_parse_frame(rest))) {
        /* In "worker 1 4242 7f10 main", the number after "worker" is not yet the id. */
        struct perf_frame later = perf_parse_frame(beyond);
        if (!is_surely_address(later.address) || !perf_is_surely_frame(later))
            return true;
    }
    return isdigit(word.data[0]) && rest.size - beyond.size > PERIOD_COLUMNS;
}

bool perf_parse_bare_header(struct bytes line, struct perf_header *header)
{
    struct bytes rest = line;
    if (bytes_start_with(line, "# ") || bytes_start_with(line, "\t"))
        return false;
    for (int words = 0; words < MOST_COMMAND_WORDS && rest.size > 0; words++) {
        header->command = bytes_trimmed(bytes_of(line.data, line.size - rest.size));
        if (parse_ids(take_word(&rest), header) && ends_bare_header(rest)) {
            parse_fields(rest, header);
            if (isnan(header->period)) {
                struct bytes beyond = rest;
                header->rest = is_cpu(take_word(&beyond)) ? beyond : rest;
            }
            return true;
        }
    }
    return false;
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
    struct perf_frame frame = { .address = address, .has_address = is_hex(address) };
    line = bytes_trimmed(line);
    frame.file = take_file(&line);
    frame.symbol = without_offset(line);
    return frame;
}

struct perf_frame perf_parse_header_frame(const struct perf_header *header)
{
    struct bytes text = header->rest, rest = text;
    if (!is_hex(take_word(&rest)))
        return perf_parse_frame(text);
    /* With -F +addr, the address of the data comes first, with its own symbol and file. */
    for (struct bytes word; (word = take_word(&rest)).size > 0;) {
        struct bytes beyond = rest;
        if (ends_in(word, ')') && is_surely_address(take_word(&beyond)) && ends_in(beyond, ')'))
            text = rest;
    }
    return perf_parse_frame(text);
}

bool perf_is_surely_frame(struct perf_frame frame)
{
    return frame.has_address &&
           (frame.file.size > 0 || (frame.symbol.size > 0 && is_surely_address(frame.address)));
}

/* Parses "NAME:PID/TID". The name may hold colons. */
static bool parse_named_ids(struct bytes text, struct perf_naming *naming)
{
    size_t colon = text.size;
    while (colon > 0 && text.data[colon - 1] != ':')
        colon--;
    struct bytes ids = after(text, colon);
    naming->name = bytes_trimmed(bytes_of(text.data, colon ? colon - 1 : 0));
    return colon > 0 && take_id(&ids, &naming->pid) && take_char(&ids, '/') &&
           take_id(&ids, &naming->tid);
}

bool perf_parse_naming(const struct perf_header *header, struct perf_naming *naming)
{
    struct bytes text = header->record;
    *naming = (struct perf_naming){ .is_exec = take_text(&text, "PERF_RECORD_COMM exec:") };
    naming->is_renaming = take_text(&text, "PERF_RECORD_COMM:");
    if (naming->is_exec || naming->is_renaming)
        return parse_named_ids(text, naming);
    /* The parent prints the record, and hands its name down. */
    naming->name = header->command;
    return take_text(&text, "PERF_RECORD_FORK(") && take_id(&text, &naming->pid) &&
           take_char(&text, ':') && take_id(&text, &naming->tid);
}

uint64_t perf_parse_lost(const struct perf_header *header)
{
    struct bytes text = header->record;
    int64_t count = 0;
    if (take_text(&text, "PERF_RECORD_LOST lost "))
        take_digits(&text, LONGEST_COUNT, &count);
    return (uint64_t)count;
}

/* It is "FILE:LINE", perhaps with " (inlined)" or " (discriminator 2)" after it. */
uint32_t perf_parse_source_line(struct bytes line, struct bytes *file)
{
    struct bytes text = bytes_trimmed(line);
    for (size_t start = text.size; start > 1; start--) {
        if (text.data[start - 1] != ':')
            continue;
        uint64_t number = 0;
        size_t end = start;
        while (end < text.size && isdigit(text.data[end]) && number <= INT32_MAX)
            number = number * 10 + (uint64_t)(text.data[end++] - '0');
        *file = bytes_of(text.data, start - 1);
        bool ends =
            end == text.size || bytes_start_with(bytes_of(text.data + end, text.size - end), " (");
        return ends && number <= INT32_MAX && !bytes_are(*file, "??") ? (uint32_t)number : 0;
    }
    return 0;
}
