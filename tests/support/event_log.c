#include "tests/support/event_log.h"

#include "events/fields.h"
#include "tests/support/support.h"

#include <inttypes.h>

static void open_stream(struct opened_events *opened)
{
    struct read_request request = { .input = opened->input, .trace = &opened->trace };
    const struct format *format = opened->input ? format_recognise(&request, &opened->error) : NULL;
    if (format && format->open_events)
        opened->stream = format->open_events(&request, &opened->error);
}

void open_event_bytes(struct opened_events *opened, struct bytes content)
{
    *opened = (struct opened_events){ 0 };
    opened->input = input_of_bytes("built", content, &opened->error);
    open_stream(opened);
}

void open_event_path(struct opened_events *opened, const char *path)
{
    *opened = (struct opened_events){ 0 };
    opened->input = input_open(path, NULL, &opened->error);
    open_stream(opened);
}

void close_events(struct opened_events *opened)
{
    if (opened->stream)
        opened->stream->ops->close(opened->stream);
    if (opened->input)
        input_close(opened->input);
    trace_free(&opened->trace);
}

struct logger {
    struct buffer text;
    unsigned parts;
    size_t lines_left;
};

static void add_stack(const struct event *event, struct buffer *out)
{
    struct cursor c = cursor_over(event->stack);
    for (const char *before = "<"; cursor_left(&c); before = ",")
        buffer_format(out, "%s%" PRIx64, before, cursor_pointer(&c, event->stack_width));
    buffer_add_text(out, event->stack.size ? ">" : "");
}

static bool log_event(void *context, const struct event *event)
{
    struct logger *logger = context;
    struct buffer *out = &logger->text;
    unsigned parts = logger->parts;
    if (event->type->provider == PROVIDER_KERNEL && event->type->id == 0 &&
        !(parts & LOG_HEADER_TOO))
        return true;

    size_t start = out->size;
    if (parts & LOG_TIME)
        buffer_format(out, "%g ", event->time_ms);
    if (parts & LOG_PLACE)
        buffer_format(out, "%" PRId64 "/%" PRId64 "@%u ", event->pid, event->tid, event->cpu);
    if (parts & LOG_PROVIDER)
        buffer_format(out, "%s ", event->type->provider_name);
    if (parts & LOG_NAME)
        buffer_format(out, "%s ", event->type->name);
    if (parts & LOG_FIELDS)
        event_add_fields_text(event, out);
    if (parts & LOG_JSON)
        event_add_fields_json(event, out);
    if (parts & LOG_STACK)
        add_stack(event, out);
    if (out->size > start && out->data[out->size - 1] == ' ')
        buffer_truncate(out, out->size - 1);
    buffer_add_char(out, '\n');
    return --logger->lines_left > 0;
}

const char *log_of_pass(struct opened_events *opened, unsigned parts)
{
    struct event_stream *stream = opened->stream;
    ck_assert_msg(stream, "not opened: %s", opened->error.message);
    struct logger logger = { .parts = parts, .lines_left = SIZE_MAX };
    ck_assert(stream->ops->scan(stream, (struct event_sink){ log_event, &logger },
                                &opened->trace.warnings, NULL, &opened->error));
    return test_keep(&logger.text);
}

const char *log_from(struct opened_events *opened, uint64_t first, size_t count, unsigned parts)
{
    struct logger logger = { .parts = parts, .lines_left = count };
    opened->stream->ops->scan_from(opened->stream, first,
                                   (struct event_sink){ log_event, &logger });
    return test_keep(&logger.text);
}

const char *log_of_file(struct buffer file, unsigned parts)
{
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    log_of_pass(&opened, 0);
    const char *log = log_of_pass(&opened, parts);
    ck_assert_msg(!warnings_count(&opened.trace.warnings, WARNING_PLAIN), "%s",
                  warnings_of(&opened));
    close_events(&opened);
    buffer_free(&file);
    return log;
}

const char *warnings_of(const struct opened_events *opened)
{
    struct buffer text = { 0 };
    for (size_t index = 0; index < opened->trace.warnings.list.count; index++)
        buffer_format(&text, "%s\n", opened->trace.warnings.list.items[index].message);
    return test_keep(&text);
}

bool is_damaged(const struct opened_events *opened)
{
    return warnings_count(&opened->trace.warnings, WARNING_DAMAGE) > 0;
}

size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

void assert_resumes_anywhere(struct opened_events *opened)
{
    enum { PARTS = LOG_ALL | LOG_HEADER_TOO, STRIDE = 997, WINDOW = 40 };
    const char *line = log_of_pass(opened, PARTS);
    for (uint64_t number = 0; *line; number++, line = strchr(line, '\n') + 1) {
        if (number % STRIDE != 0)
            continue;
        const char *window = log_from(opened, number, WINDOW, PARTS);
        ck_assert_uint_eq(count_lines(window), MIN(WINDOW, opened->stream->event_count - number));
        ck_assert_msg(memcmp(line, window, strlen(window)) == 0, "differs at %" PRIu64, number);
    }
    ck_assert_str_eq(log_from(opened, opened->stream->event_count, 1, PARTS), "");
}

void assert_passes_agree_after_damage(struct buffer file)
{
    enum { COPIES = 250, CHANGES = 7 };
    uint64_t seed = 11;
    for (int copy = 0; copy < COPIES; copy++) {
        char *bytes = arena_copy(test_arena(), buffer_bytes(&file));
        for (int change = 0; change < CHANGES; change++) {
            uint32_t at = random_below(&seed, (uint32_t)file.size);
            bytes[at] = (char)random_below(&seed, 256);
        }
        struct opened_events opened;
        open_event_bytes(&opened, bytes_of(bytes, file.size));
        if (opened.stream) {
            log_of_pass(&opened, LOG_ALL);
            ck_assert_uint_eq(count_lines(log_of_pass(&opened, LOG_HEADER_TOO)),
                              opened.stream->event_count);
        }
        close_events(&opened);
    }
    buffer_free(&file);
}
