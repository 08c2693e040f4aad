/* Writes one sampled speedscope profile, with a sample for each distinct stack. */
#include "base/decimal.h"
#include "formats/stacks/named_stacks.h"
#include "formats/stacks/writers.h"
#include "io/json.h"

#include <inttypes.h>

static void add_head(struct buffer *out, const struct write_request *request,
                     const struct named_stacks *named)
{
    buffer_add_text(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                         "\"exporter\":\"stackdive\",\"name\":");
    json_add_string(out, request->title);
    buffer_add_text(out, ",\n\"shared\":{\"frames\":[");
    for (uint32_t name = 0; name < intern_count(&named->names); name++) {
        buffer_add_text(out, name > 0 ? ",\n{\"name\":" : "\n{\"name\":");
        json_add_string(out, intern_text(&named->names, name));
        struct frame frame = frames_get(&request->tree->frames, named->frames.items[name]);
        if (frame.line) {
            buffer_add_text(out, ",\"file\":");
            json_add_string(out, frame.file);
            buffer_format(out, ",\"line\":%" PRIu32, frame.line);
        }
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "]},\n\"profiles\":[{\"type\":\"sampled\",\"name\":");
    json_add_string(out, request->source);

    if (strcmp(request->unit, "ms") == 0) {
        buffer_add_text(out, ",\"unit\":\"milliseconds\"");
    } else if (strcmp(request->unit, "bytes") == 0) {
        buffer_add_text(out, ",\"unit\":\"bytes\"");
    } else {
        buffer_add_text(out, ",\"unitName\":");
        json_add_string(out, request->unit);
        buffer_add_text(out, ",\"unit\":\"none\"");
    }
}

static void write_samples(const struct named_stacks *named, const struct write_request *request)
{
    FILE *out = request->out;
    ARRAY(uint32_t) leaf_first = { 0 };
    const char *separator = "\n";
    fputs(",\n\"samples\":[", out);
    for (struct weighted_stack at = { 0 };
         named_stacks_next(named, &at) && write_goes_on(request);) {
        for (uint32_t id = at.stack; id != NONE; id = stacks_get(&named->stacks, id).caller)
            ARRAY_PUSH(leaf_first, stacks_get(&named->stacks, id).frame);
        fprintf(out, "%s[", separator);
        while (leaf_first.count > 0) {
            uint32_t name = leaf_first.items[--leaf_first.count];
            fprintf(out, "%" PRIu32 "%s", name, leaf_first.count > 0 ? "," : "");
        }
        fputc(']', out);
        separator = ",\n";
    }
    fputc(']', out);
    ARRAY_FREE(leaf_first);
}

static void add_weights(struct buffer *out, const struct named_stacks *named,
                        const struct write_request *request)
{
    const char *separator = "";
    double total = 0;
    buffer_add_text(out, ",\n\"weights\":[");
    for (struct weighted_stack at = { 0 }; named_stacks_next(named, &at) && write_goes_on(request);
         separator = ",") {
        buffer_add_text(out, separator);
        decimal_add(out, at.weight);
        total += at.weight;
    }
    buffer_add_text(out, "],\n\"startValue\":0,\"endValue\":");
    decimal_add(out, total);
}

bool speedscope_write(const struct write_request *request, struct error *error)
{
    (void)error;
    struct named_stacks named = named_stacks_of(request, NULL);
    struct buffer text = { 0 };
    add_head(&text, request, &named);
    /* Weights go first, so that a file cut among its samples still gives those before the cut. */
    add_weights(&text, &named, request);
    write_out(&text, request->out);
    write_samples(&named, request);
    fputs("}]}\n", request->out);
    buffer_free(&text);
    named_stacks_free(&named);
    return true;
}
