/* Writes a pprof profile of one sample type, with a location for each name, or each line of one. */
#include "formats/pprof/pprof.h"
#include "formats/pprof/protobuf.h"
#include "formats/stacks/named_stacks.h"
#include "formats/stacks/writers.h"
#include "io/compression/gzip_writer.h"

#include <math.h>

/* The strings that come before the names of frames and files. */
enum { STRING_EMPTY, STRING_TYPE, STRING_UNIT, FIRST_TEXT_STRING };

enum { ONLY_MAPPING = 1 };

/* Leaves room for pprof to add values up. */
#define LARGEST_VALUE 0x1p62

struct writer {
    const struct write_request *request;
    struct gzip_writer *gzip; /* NULL when it does not compress */
    struct buffer record, message, inner;
    struct intern texts; /* the strings from FIRST_TEXT_STRING on */
    struct map functions; /* their ids, by the strings of a name and a file */
    bool has_lines;
};

/* Writes `message` as a record of the profile. */
static void put(struct writer *writer, enum profile_field field)
{
    protobuf_add_message(&writer->record, field, &writer->message);
    if (writer->gzip)
        gzip_write(writer->gzip, buffer_bytes(&writer->record));
    else
        write_out(&writer->record, writer->request->out);
    buffer_truncate(&writer->record, 0);
}

static void put_string(struct writer *writer, const char *text)
{
    buffer_add_text(&writer->message, text);
    put(writer, PROFILE_STRING);
}

static double absolute_total(const struct named_stacks *named)
{
    double total = 0;
    for (struct weighted_stack at = { 0 }; named_stacks_next(named, &at);)
        total += fabs(at.weight);
    return total;
}

/* How many values make one unit: the least power of ten, up to a million, that loses nothing. */
static double choose_scale(const struct named_stacks *named, double total)
{
    double scale = 1;
    for (struct weighted_stack at = { 0 }; named_stacks_next(named, &at);) {
        while (scale < 1e6 && total * scale * 10 < LARGEST_VALUE &&
               fabs(round(at.weight * scale) - at.weight * scale) > 1e-9 * fabs(at.weight * scale))
            scale *= 10;
    }
    return scale;
}

static void put_samples(struct writer *writer, const struct named_stacks *named, double scale)
{
    for (struct weighted_stack at = { 0 };
         named_stacks_next(named, &at) && write_goes_on(writer->request);) {
        for (uint32_t id = at.stack; id != NONE; id = stacks_get(&named->stacks, id).caller)
            protobuf_add_varint(&writer->inner, stacks_get(&named->stacks, id).frame + UINT64_C(1));
        protobuf_add_message(&writer->message, SAMPLE_LOCATION, &writer->inner);
        double value = round(at.weight * scale);
        protobuf_add_varint(&writer->inner, (uint64_t)(int64_t)value);
        protobuf_add_message(&writer->message, SAMPLE_VALUE, &writer->inner);
        if (value / scale != at.weight)
            protobuf_add_double(&writer->message, SAMPLE_EXACT_WEIGHT, at.weight);
        put(writer, PROFILE_SAMPLE);
    }
}

static uint32_t string_of(struct writer *writer, const char *text)
{
    return FIRST_TEXT_STRING + intern_add(&writer->texts, bytes_of_text(text));
}

static void put_location(struct writer *writer, uint32_t id, const struct frame *frame)
{
    uint32_t name = string_of(writer, frame->name);
    uint32_t file = frame->line ? string_of(writer, frame->file) : STRING_EMPTY;
    uint32_t function = map_get_or_put(&writer->functions, key_of_pair(name, file), id);

    writer->has_lines |= frame->line != 0;
    protobuf_add_number(&writer->message, LOCATION_ID, id);
    protobuf_add_number(&writer->message, LOCATION_MAPPING, ONLY_MAPPING);
    protobuf_add_number(&writer->inner, LINE_FUNCTION, function);
    if (frame->line)
        protobuf_add_number(&writer->inner, LINE_NUMBER, frame->line);
    protobuf_add_message(&writer->message, LOCATION_LINE, &writer->inner);
    put(writer, PROFILE_LOCATION);
    if (function != id)
        return;
    /* With no system name beside it, pprof leaves the name as it is. */
    protobuf_add_number(&writer->message, FUNCTION_ID, id);
    protobuf_add_number(&writer->message, FUNCTION_NAME, name);
    if (frame->line)
        protobuf_add_number(&writer->message, FUNCTION_FILE, file);
    put(writer, PROFILE_FUNCTION);
}

static void put_functions(struct writer *writer, const struct named_stacks *named)
{
    /* A mapping that says its names are known keeps pprof from looking for a program. */
    protobuf_add_number(&writer->message, MAPPING_ID, ONLY_MAPPING);
    protobuf_add_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
    put(writer, PROFILE_MAPPING);
    for (uint32_t i = 0; i < named->frames.count; i++) {
        struct frame frame = frames_get(&writer->request->tree->frames, named->frames.items[i]);
        put_location(writer, i + 1, &frame);
    }
    /* This goes out with the next record. */
    if (writer->has_lines)
        protobuf_add_number(&writer->record, PROFILE_COMMENT, string_of(writer, PPROF_OWN_COMMENT));
}

static void put_type_strings(struct writer *writer, const struct write_request *request,
                             double scale)
{
    bool is_samples = strcmp(request->unit, "samples") == 0;
    put_string(writer, "");
    put_string(writer, is_samples ? "samples" : request->source);
    if (strcmp(request->unit, "ms") == 0) {
        put_string(writer, scale == 1e6 ? "nanoseconds" : "milliseconds");
        return;
    }
    buffer_add_text(&writer->message, is_samples ? "count" : request->unit);
    if (scale > 1)
        buffer_format(&writer->message, "/%.0f", scale);
    put(writer, PROFILE_STRING);
}

static void put_profile(struct writer *writer, const struct write_request *request,
                        const struct named_stacks *named, double total)
{
    double scale = choose_scale(named, total);
    if (strcmp(request->unit, "ms") == 0)
        scale = total * 1e6 < LARGEST_VALUE ? 1e6 : 1;
    protobuf_add_number(&writer->message, TYPE_NAME, STRING_TYPE);
    protobuf_add_number(&writer->message, TYPE_UNIT, STRING_UNIT);
    put(writer, PROFILE_SAMPLE_TYPE);
    /* Samples refer to what follows them, so a cut anywhere shows. */
    put_samples(writer, named, scale);
    put_functions(writer, named);
    put_type_strings(writer, request, scale);
    for (uint32_t text = 0; text < intern_count(&writer->texts); text++)
        put_string(writer, intern_text(&writer->texts, text));
}

bool pprof_write(const struct write_request *request, struct error *error)
{
    struct named_stacks named = named_stacks_of(request, NULL);
    double total = absolute_total(&named);
    if (total >= LARGEST_VALUE) {
        named_stacks_free(&named);
        return FAIL(error, ERROR_INPUT, "the weights are too large for pprof's 64-bit values");
    }
    struct writer writer = { request, .gzip = request->raw ? NULL : gzip_begin(request->out) };
    put_profile(&writer, request, &named, total);
    if (writer.gzip)
        gzip_end(writer.gzip);
    buffer_free(&writer.record);
    buffer_free(&writer.message);
    buffer_free(&writer.inner);
    intern_free(&writer.texts);
    map_free(&writer.functions);
    named_stacks_free(&named);
    return true;
}
