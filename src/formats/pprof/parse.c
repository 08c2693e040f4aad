/* Decodes a pprof profile one record at a time. */
#include "formats/pprof/pprof.h"

#include "base/number.h"
#include "formats/pprof/protobuf.h"

enum { RECORD_LIMIT = 64 * 1024 * 1024 };

/* The small-numbered fields of a message that are plain numbers. */
struct numbers {
    uint64_t at[MAPPING_HAS_FUNCTIONS + 1];
    bool is_valid;
};

static struct numbers numbers_of(struct bytes message)
{
    struct numbers numbers = { 0 };
    struct cursor c = cursor_over(message);
    for (struct protobuf_field field; protobuf_next(&c, &field);) {
        if (field.type == PROTOBUF_VARINT && field.number < COUNT_OF(numbers.at))
            numbers.at[field.number] = field.value;
    }
    numbers.is_valid = cursor_ok(&c);
    return numbers;
}

static bool is_message(uint64_t field)
{
    return field < PROFILE_STRING || field == PROFILE_PERIOD_TYPE;
}

static bool is_well_typed(const struct protobuf_field *field)
{
    if (field->number == PROFILE_COMMENT || field->number >= PROFILE_LAST_FIELD)
        return true;
    bool has_bytes = is_message(field->number) || field->number == PROFILE_STRING;
    return field->type == (has_bytes ? PROTOBUF_BYTES : PROTOBUF_VARINT);
}

/* Other protocol buffers have messages under the same numbers, but with other fields in them. */
static bool has_known_layout(const struct protobuf_field *message)
{
    struct cursor c = cursor_over(message->bytes);
    bool is_type = message->number == PROFILE_SAMPLE_TYPE || message->number == PROFILE_PERIOD_TYPE;
    for (struct protobuf_field field; protobuf_next(&c, &field);) {
        bool may_have_bytes =
            message->number == PROFILE_SAMPLE ||
            (message->number == PROFILE_LOCATION && field.number >= LOCATION_LINE);
        if ((field.type != PROTOBUF_VARINT && !may_have_bytes) ||
            (is_type && field.number > TYPE_LAST_FIELD))
            return false;
    }
    return cursor_ok(&c);
}

bool pprof_recognise(struct bytes head)
{
    struct cursor c = cursor_over(head);
    size_t messages = 0, strings = 0;
    for (struct protobuf_field field; protobuf_next(&c, &field);) {
        if (field.number > PROFILE_LAST_FIELD || !is_well_typed(&field))
            return false;
        /* The table of strings starts with an empty one. */
        if (field.number == PROFILE_STRING && strings++ == 0 && field.bytes.size > 0)
            return false;
        if (is_message(field.number)) {
            struct numbers numbers = numbers_of(field.bytes);
            if (!has_known_layout(&field))
                return false;
            bool is_type =
                field.number == PROFILE_SAMPLE_TYPE || field.number == PROFILE_PERIOD_TYPE;
            /* No text can look like this: it takes the bytes 08 and 10. */
            if (is_type && field.bytes.size <= 12 && numbers.at[TYPE_NAME] && numbers.at[TYPE_UNIT])
                return true;
            messages += field.bytes.size > 0;
        }
        if (messages + strings >= 8)
            return true;
    }
    return messages > 0 && strings > 0;
}

static uint32_t location_index(struct pprof *profile, uint64_t id)
{
    uint32_t count = (uint32_t)profile->locations.count;
    uint32_t index = map_get_or_put(&profile->location_indexes, id, count);
    ARRAY_EXTEND(profile->locations, (size_t)index + 1);
    return index;
}

struct number_list {
    ARRAY(uint64_t) list;
};

/* A repeated number comes packed, or one to a field. */
static bool add_repeated(struct number_list *numbers, const struct protobuf_field *field)
{
    if (field->type != PROTOBUF_BYTES)
        ARRAY_PUSH(numbers->list, field->value);
    struct cursor c = cursor_over(field->bytes);
    while (cursor_left(&c) > 0)
        ARRAY_PUSH(numbers->list, cursor_varint(&c));
    return cursor_ok(&c);
}

static bool add_label(struct pprof *profile, struct bytes message, uint32_t *set)
{
    struct numbers numbers = numbers_of(message);
    struct pprof_label label = { numbers.at[LABEL_KEY], numbers.at[LABEL_TEXT],
                                 numbers.at[LABEL_NUMBER] };
    *set = stacks_push(&profile->label_sets, *set,
                       intern_add(&profile->labels, bytes_of(&label, sizeof label)));
    return numbers.is_valid;
}

static bool parse_sample(struct pprof *profile, struct bytes message)
{
    struct pprof_sample sample = { .stack = NONE,
                                   .label_set = NONE,
                                   .first_value = profile->values.count };
    struct number_list locations = { 0 }, values = { 0 };
    struct cursor c = cursor_over(message);
    bool is_valid = true;
    for (struct protobuf_field field; protobuf_next(&c, &field);) {
        if (field.number == SAMPLE_EXACT_WEIGHT && field.type == PROTOBUF_FIXED64)
            memcpy(&sample.exact_weight, &field.value, sizeof sample.exact_weight);
        else if (field.number == SAMPLE_LABEL)
            is_valid &= add_label(profile, field.bytes, &sample.label_set);
        else if (field.number <= SAMPLE_VALUE)
            is_valid &= add_repeated(field.number == SAMPLE_VALUE ? &values : &locations, &field);
    }
    is_valid &= cursor_ok(&c);
    if (is_valid) {
        for (size_t i = locations.list.count; i-- > 0;) {
            uint32_t location = location_index(profile, locations.list.items[i]);
            sample.stack = stacks_push(&profile->stacks, sample.stack, location);
        }
        for (; sample.value_count < values.list.count; sample.value_count++)
            ARRAY_PUSH(profile->values, (int64_t)values.list.items[sample.value_count]);
        ARRAY_PUSH(profile->samples, sample);
    }
    ARRAY_FREE(locations.list);
    ARRAY_FREE(values.list);
    return is_valid;
}

static bool parse_location(struct pprof *profile, struct bytes message, struct numbers numbers)
{
    struct pprof_location location = { true, numbers.at[LOCATION_MAPPING],
                                       numbers.at[LOCATION_ADDRESS], profile->lines.count, 0 };
    struct cursor c = cursor_over(message);
    for (struct protobuf_field field; protobuf_next(&c, &field);) {
        if (field.number != LOCATION_LINE)
            continue;
        struct numbers line = numbers_of(field.bytes);
        if (!line.is_valid)
            return false;
        /* A line need not have a function. */
        if (line.at[LINE_FUNCTION] != 0)
            ARRAY_PUSH(profile->lines, (struct pprof_line){ line.at[LINE_FUNCTION],
                                                            (int64_t)line.at[LINE_NUMBER] });
    }
    location.line_count = profile->lines.count - location.first_line;
    uint32_t index = location_index(profile, numbers.at[LOCATION_ID]);
    profile->locations.items[index] = location;
    return true;
}

/* No table holds a string whose index is too large for this. */
static uint32_t narrowed(uint64_t number)
{
    return (uint32_t)MIN(number, NONE - 1);
}

static void add_function(struct pprof *profile, const uint64_t *at)
{
    map_put(&profile->function_indexes, at[FUNCTION_ID], (uint32_t)profile->functions.count);
    ARRAY_PUSH(profile->functions, (struct pprof_function){ narrowed(at[FUNCTION_NAME]),
                                                            narrowed(at[FUNCTION_SYSTEM_NAME]),
                                                            narrowed(at[FUNCTION_FILE]),
                                                            narrowed(at[FUNCTION_START_LINE]) });
}

static bool parse_message(struct pprof *profile, const struct protobuf_field *field)
{
    if (field->number == PROFILE_SAMPLE)
        return parse_sample(profile, field->bytes);
    struct numbers numbers = numbers_of(field->bytes);
    const uint64_t *at = numbers.at;
    if (!numbers.is_valid)
        return false;
    if (field->number == PROFILE_LOCATION)
        return parse_location(profile, field->bytes, numbers);
    if (field->number == PROFILE_SAMPLE_TYPE)
        ARRAY_PUSH(profile->types, (struct pprof_type){ at[TYPE_NAME], at[TYPE_UNIT] });
    else if (field->number == PROFILE_MAPPING)
        map_put(&profile->mapping_files, at[MAPPING_ID], narrowed(at[MAPPING_FILE]));
    else if (field->number == PROFILE_FUNCTION)
        add_function(profile, at);
    return true;
}

static bool parse_record(struct pprof *profile, const struct protobuf_field *field)
{
    if (is_message(field->number))
        return parse_message(profile, field);
    if (field->number == PROFILE_STRING)
        ARRAY_PUSH(profile->strings, intern_add_repaired(&profile->texts, field->bytes));
    else if (field->number == PROFILE_DROP_FRAMES)
        profile->drop_frames = field->value;
    else if (field->number == PROFILE_KEEP_FRAMES)
        profile->keep_frames = field->value;
    else if (field->number == PROFILE_DURATION)
        profile->duration_ns = field->value;
    else if (field->number == PROFILE_COMMENT && field->type == PROTOBUF_VARINT)
        profile->last_comment = field->value;
    else if (field->number == PROFILE_DEFAULT_TYPE)
        profile->default_type = field->value;
    return true;
}

/* Returns why it could not, or NULL. The record's bytes are kept in `content`. */
static const char *read_record(struct stream *stream, struct protobuf_field *field,
                               struct buffer *content)
{
    uint8_t piece[4096];
    struct cursor c = cursor_over(stream_peek(stream, PROTOBUF_LONGEST_HEAD));
    *field = protobuf_head(&c);
    if (!cursor_ok(&c) && c.size < PROTOBUF_LONGEST_HEAD)
        return "the profile is truncated";
    if (!cursor_ok(&c) || !is_well_typed(field))
        return "a record is malformed";
    stream_read(stream, piece, c.position);
    if (field->type != PROTOBUF_BYTES)
        return NULL;
    if (field->value > RECORD_LIMIT)
        return "a record is longer than the limit of 64 MiB";

    buffer_truncate(content, 0);
    while (content->size < field->value) {
        size_t size = stream_read(stream, piece, MIN(sizeof piece, field->value - content->size));
        if (size == 0)
            return "the profile is truncated";
        buffer_add(content, piece, size);
    }
    field->bytes = buffer_bytes(content);
    return NULL;
}

bool pprof_parse(struct stream *stream, struct pprof *profile, struct progress *progress,
                 struct error *error)
{
    struct buffer content = { 0 };
    const char *cause = NULL;
    uint64_t offset = 0;
    bool goes_on = true;
    progress_begin(progress, "reading", stream_total(stream));
    while (goes_on && stream_peek(stream, 1).size > 0) {
        struct protobuf_field field;
        cause = read_record(stream, &field, &content);
        if (!cause && !parse_record(profile, &field))
            cause = "a record is malformed";
        if (cause)
            break;
        offset = stream_offset(stream);
        goes_on = progress_update(progress, stream_consumed(stream), error);
    }
    buffer_free(&content);
    if (goes_on && stream_damage(stream))
        cause = stream_damage(stream);
    if (cause)
        return FAIL(error, ERROR_INPUT, "byte %s: %s", number_grouped((double)offset, 0).text,
                    cause);
    return goes_on;
}

const char *pprof_string(const struct pprof *profile, uint64_t index)
{
    return index < profile->strings.count
               ? intern_text(&profile->texts, profile->strings.items[index])
               : NULL;
}

void pprof_free(struct pprof *profile)
{
    ARRAY_FREE(profile->types);
    ARRAY_FREE(profile->samples);
    ARRAY_FREE(profile->values);
    stacks_free(&profile->stacks);
    ARRAY_FREE(profile->locations);
    map_free(&profile->location_indexes);
    ARRAY_FREE(profile->lines);
    ARRAY_FREE(profile->functions);
    map_free(&profile->function_indexes);
    intern_free(&profile->labels);
    stacks_free(&profile->label_sets);
    map_free(&profile->mapping_files);
    intern_free(&profile->texts);
    ARRAY_FREE(profile->strings);
}
