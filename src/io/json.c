#include "io/json.h"

#include "base/decimal.h"
#include "base/text.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

enum { IGNORED = -1, BETWEEN_KEYS = -2 };

/* An open object or array that has a place. */
struct level {
    int place;
    int element_place; /* in an object, BETWEEN_KEYS */
};

struct reader {
    const struct json_handler *handler;
    void *context;
    struct error *error;
    ARRAY(struct level) levels;
    size_t ignored_depth; /* open objects and arrays inside a value that has no place */
    int key_place; /* where the value after the last key is */
    bool saw_token; /* in this chunk */
    uint64_t offset, line; /* of the chunk's start */
};

/* Most keys differ in their first byte, which spares measuring them. */
static bool is_key(const char *wanted, struct bytes key)
{
    return !*wanted || (key.size > 0 && key.data[0] == (uint8_t)*wanted && bytes_are(key, wanted));
}

static const struct json_rule *find_rule(const struct reader *reader, int parent,
                                         const struct bytes *key)
{
    for (size_t i = 0; i < reader->handler->rule_count; i++) {
        const struct json_rule *rule = &reader->handler->rules[i];
        if (rule->parent != parent || !rule->key != !key)
            continue;
        if (!key || is_key(rule->key, *key))
            return rule;
    }
    return NULL;
}

static int place_of(const struct json_rule *rule)
{
    return rule ? rule->place : IGNORED;
}

static int place_of_next_value(struct reader *reader)
{
    reader->saw_token = true;
    if (reader->ignored_depth > 0)
        return IGNORED;
    if (reader->levels.count == 0)
        return JSON_ROOT;
    int place = ARRAY_LAST(reader->levels).element_place;
    return place == BETWEEN_KEYS ? reader->key_place : place;
}

static bool deliver(struct reader *reader, int place, enum json_kind kind, struct bytes text)
{
    struct json_item item = { .place = place, .kind = kind, .text = text };
    return place == IGNORED || reader->handler->visit(reader->context, &item, reader->error);
}

static int on_null(void *reader)
{
    return deliver(reader, place_of_next_value(reader), JSON_WORD, bytes_of_text("null"));
}

static int on_boolean(void *reader, int value)
{
    struct bytes word = bytes_of_text(value ? "true" : "false");
    return deliver(reader, place_of_next_value(reader), JSON_WORD, word);
}

static int on_number(void *reader, const char *text, size_t size)
{
    return deliver(reader, place_of_next_value(reader), JSON_NUMBER, bytes_of(text, size));
}

static int on_string(void *reader, const unsigned char *text, size_t size)
{
    return deliver(reader, place_of_next_value(reader), JSON_STRING, bytes_of(text, size));
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct reader *reader = context;
    struct bytes key = bytes_of(text, size);
    reader->saw_token = true;
    if (reader->ignored_depth > 0)
        return true;
    const struct json_rule *rule = find_rule(reader, ARRAY_LAST(reader->levels).place, &key);
    reader->key_place = place_of(rule);
    return !rule || *rule->key || deliver(reader, rule->place, JSON_KEY, key);
}

static bool open_level(struct reader *reader, enum json_kind kind)
{
    int place = place_of_next_value(reader);
    if (place == IGNORED) {
        reader->ignored_depth++;
        return true;
    }
    int element_place =
        kind == JSON_ARRAY ? place_of(find_rule(reader, place, NULL)) : BETWEEN_KEYS;
    ARRAY_PUSH(reader->levels, (struct level){ place, element_place });
    return deliver(reader, place, kind, bytes_of_text(""));
}

static int on_object(void *reader)
{
    return open_level(reader, JSON_OBJECT);
}

static int on_array(void *reader)
{
    return open_level(reader, JSON_ARRAY);
}

static int on_end(void *context)
{
    struct reader *reader = context;
    reader->saw_token = true;
    if (reader->ignored_depth > 0) {
        reader->ignored_depth--;
        return true;
    }
    struct level level = reader->levels.items[--reader->levels.count];
    enum json_kind kind = level.element_place == BETWEEN_KEYS ? JSON_OBJECT_END : JSON_ARRAY_END;
    return deliver(reader, level.place, kind, bytes_of_text(""));
}

/* yajl does not check its allocations. */
static void *checked_malloc(void *unused, size_t size)
{
    (void)unused;
    return reallocate(NULL, size, 1);
}

static void *checked_realloc(void *unused, void *block, size_t size)
{
    (void)unused;
    return reallocate(block, size, 1);
}

static void plain_free(void *unused, void *block)
{
    (void)unused;
    free(block);
}

static yajl_handle new_parser(struct reader *reader)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    yajl_alloc_funcs allocator = { checked_malloc, checked_realloc, plain_free, NULL };
    yajl_handle parser = yajl_alloc(&callbacks, &allocator, reader);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    return parser;
}

static void advance(struct reader *reader, struct bytes text)
{
    reader->offset += text.size;
    for (const uint8_t *at = text.data, *end = at + text.size;
         (at = memchr(at, '\n', (size_t)(end - at))); at++)
        reader->line++;
}

/* yajl writes "lexical error: invalid char in json text.\n". */
static void explain_syntax_error(yajl_handle parser, struct error *error)
{
    unsigned char *message = yajl_get_error(parser, 0, NULL, 0);
    const char *cause = (const char *)message, *colon = strstr(cause, ": ");
    cause = colon ? colon + 2 : cause;
    size_t size = strlen(cause);
    while (size > 0 && (cause[size - 1] == '\n' || cause[size - 1] == '.'))
        size--;
    error_set(error, ERROR_INPUT, "not valid JSON (%.*s)", (int)size, cause);
    yajl_free_error(parser, message);
}

static enum json_result finish(struct reader *reader, yajl_handle parser, struct stream *text)
{
    /* Completing the parse would deliver the digits before a cut as a whole number. */
    bool is_open = reader->levels.count > 0 || yajl_complete_parse(parser) != yajl_status_ok;
    if (stream_damage(text))
        error_set(reader->error, ERROR_INPUT, "%s", stream_damage(text));
    else if (is_open)
        error_set(reader->error, ERROR_INPUT, "the JSON is truncated");
    else
        return JSON_WHOLE;
    return JSON_CUT;
}

static enum json_result feed(struct reader *reader, yajl_handle parser, struct stream *text,
                             struct progress *progress)
{
    size_t token_size = 0;
    for (struct bytes chunk; (chunk = stream_next(text)).size > 0;) {
        reader->saw_token = false;
        yajl_status status = yajl_parse(parser, chunk.data, chunk.size);
        if (status != yajl_status_ok) {
            advance(reader, bytes_of(chunk.data, MIN(yajl_get_bytes_consumed(parser), chunk.size)));
            if (status == yajl_status_error)
                explain_syntax_error(parser, reader->error);
            return reader->error->kind == ERROR_CANCELLED ? JSON_CANCELLED : JSON_MALFORMED;
        }
        advance(reader, chunk);
        token_size = reader->saw_token ? 0 : token_size + chunk.size;
        if (token_size > JSON_TOKEN_LIMIT) {
            error_set(reader->error, ERROR_INPUT, "a JSON value is longer than the limit of %d MiB",
                      JSON_TOKEN_LIMIT >> 20);
            return JSON_MALFORMED;
        }
        if (!progress_update(progress, stream_consumed(text), reader->error))
            return JSON_CANCELLED;
    }
    return finish(reader, parser, text);
}

enum json_result json_read(struct stream *text, const struct json_handler *handler, void *context,
                           struct progress *progress, struct error *error)
{
    struct reader reader = { .handler = handler, .context = context, .error = error, .line = 1 };
    yajl_handle parser = new_parser(&reader);
    progress_begin(progress, "reading", stream_total(text));
    enum json_result result = feed(&reader, parser, text, progress);
    yajl_free(parser);
    ARRAY_FREE(reader.levels);

    if (result == JSON_CUT || result == JSON_MALFORMED) {
        struct buffer place = { 0 };
        buffer_format(&place, "line %" PRIu64 ", byte %" PRIu64, reader.line, reader.offset);
        error_prefix(error, buffer_text(&place));
        buffer_free(&place);
    }
    return result;
}

bool json_item_number(const struct json_item *item, double *value)
{
    return (item->kind == JSON_NUMBER || item->kind == JSON_STRING) &&
           parse_decimal(item->text, value);
}

static bool is_plain(uint8_t byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

static void add_escaped(struct buffer *out, uint32_t c)
{
    static const char short_escapes[] = "\"\"\\\\\nn\rr\tt";
    const char *escape = c < ' ' || c == '"' || c == '\\' ? strchr(short_escapes, (int)c) : NULL;
    if (escape)
        buffer_add(out, (char[]){ '\\', escape[1] }, 2);
    else if (c < ' ' || (c >= 0x7F && c < 0xA0))
        buffer_format(out, "\\u%04x", (unsigned)c);
    else
        utf8_add(out, c);
}

void json_add_string(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    for (const char *end = text + strlen(text); text < end;) {
        size_t size = 0;
        while (is_plain((uint8_t)text[size]))
            size++;
        if (size > 0) {
            buffer_add(out, text, size);
        } else {
            uint32_t character;
            size = utf8_decode(bytes_of(text, (size_t)(end - text)), &character);
            add_escaped(out, character);
        }
        text += size;
    }
    buffer_add_char(out, '"');
}
