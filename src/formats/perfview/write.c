/* Writes PerfView's saved stacks, with each sample at its time when the tree has times. */
#include "base/decimal.h"
#include "formats/stacks/named_stacks.h"
#include "formats/stacks/stoppable_sort.h"
#include "formats/stacks/writers.h"
#include "io/xml.h"

/* PerfView gives the first frame ids a meaning of their own. */
static const char *const reserved_frames[] = { "ROOT", "BROKEN", "?!?", "OVERHEAD" };

struct written_sample {
    struct timed_weight value;
    uint32_t stack;
};

struct written_samples {
    ARRAY(struct written_sample) list;
};

static bool seems_to_have_directory(const char *name)
{
    const char *bang = strchr(name, '!'), *slash = strpbrk(name, "/\\");
    return bang && slash && slash < bang;
}

/* The long name, since PerfView's grouping patterns look at directories. */
static void add_frame(struct buffer *out, size_t id, const struct frame *frame)
{
    struct buffer long_name = { 0 };
    bool is_verbatim = seems_to_have_directory(frame->name);
    frame_add_long_name(&long_name, frame);
    buffer_format(out, "   <Frame ID=\"%zu\"%s>", id, is_verbatim ? " Verbatim=\"true\"" : "");
    xml_add_escaped(out, is_verbatim ? frame->name : buffer_text(&long_name));
    buffer_add_text(out, "</Frame>\n");
    buffer_free(&long_name);
}

static void write_frames(const struct named_stacks *named, const struct tree *tree, FILE *out)
{
    struct buffer text = { 0 };
    size_t first = COUNT_OF(reserved_frames);
    fprintf(out, "  <Frames Count=\"%zu\">\n", first + named->frames.count);
    for (size_t id = 0; id < first; id++)
        fprintf(out, "   <Frame ID=\"%zu\">%s</Frame>\n", id, reserved_frames[id]);
    for (size_t name = 0; name < named->frames.count; name++) {
        struct frame frame = frames_get(&tree->frames, named->frames.items[name]);
        add_frame(&text, first + name, &frame);
        write_out(&text, out);
    }
    fputs("  </Frames>\n", out);
    buffer_free(&text);
}

static long long written_id(uint32_t stack)
{
    return stack == NONE ? -1 : (long long)stack;
}

static void write_stacks(const struct named_stacks *named, const struct write_request *request)
{
    FILE *out = request->out;
    fprintf(out, "  <Stacks Count=\"%zu\">\n", named->stacks.list.count);
    for (uint32_t id = 0; id < stacks_count(&named->stacks) && write_goes_on(request); id++) {
        struct stack stack = stacks_get(&named->stacks, id);
        fprintf(out, "   <Stack ID=\"%lld\" CallerID=\"%lld\" FrameID=\"%zu\" />\n", written_id(id),
                written_id(stack.caller), COUNT_OF(reserved_frames) + stack.frame);
    }
    fputs("  </Stacks>\n", out);
}

static int compare_samples(const void *left, const void *right)
{
    const struct written_sample *a = left, *b = right;
    if (a->value.time_ms != b->value.time_ms)
        return COMPARE(a->value.time_ms, b->value.time_ms);
    return a->stack != b->stack ? COMPARE(a->stack, b->stack)
                                : COMPARE(a->value.weight, b->value.weight);
}

static void add_sample(struct written_samples *samples, uint32_t stack, struct timed_weight value)
{
    if (value.weight != 0)
        ARRAY_PUSH(samples->list, (struct written_sample){ value, stack });
}

static struct written_samples samples_of(const struct named_stacks *named,
                                         const struct write_request *request)
{
    const struct tree *tree = request->tree;
    struct written_samples samples = { 0 };
    if (tree->first_time) {
        for (uint32_t node = 0; node < tree->count && write_goes_on(request); node++) {
            for (uint32_t i = tree->first_time[node]; i < tree->first_time[node + 1]; i++)
                add_sample(&samples, named->stack_of_node[node], tree->times[i]);
        }
        stoppable_sort(samples.list.items, samples.list.count, sizeof(struct written_sample),
                       compare_samples, request->progress);
        return samples;
    }
    for (struct weighted_stack at = { 0 }; named_stacks_next(named, &at);)
        add_sample(&samples, at.stack, (struct timed_weight){ 0, at.weight });
    return samples;
}

static void write_samples(const struct named_stacks *named, const struct write_request *request)
{
    FILE *out = request->out;
    struct written_samples samples = samples_of(named, request);
    struct buffer text = { 0 };
    fprintf(out, "  <Samples Count=\"%zu\">\n", samples.list.count);
    for (size_t id = 0; id < samples.list.count && write_goes_on(request); id++) {
        struct written_sample sample = samples.list.items[id];
        buffer_format(&text, "   <Sample ID=\"%zu\"", id);
        if (request->tree->first_time) {
            buffer_add_text(&text, " Time=\"");
            decimal_add_tidy(&text, sample.value.time_ms);
            buffer_add_char(&text, '"');
        }
        buffer_format(&text, " StackID=\"%lld\" Metric=\"", written_id(sample.stack));
        decimal_add(&text, sample.value.weight);
        buffer_add_text(&text, "\" />\n");
        write_out(&text, out);
    }
    fputs("  </Samples>\n", out);
    buffer_free(&text);
    ARRAY_FREE(samples.list);
}

bool perfview_write(const struct write_request *request, struct error *error)
{
    (void)error;
    struct named_stacks named = named_stacks_of(request, NULL);
    struct buffer text = { 0 };
    buffer_add_text(&text, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<StackWindow>\n");
    buffer_add_text(&text, " <StackSource");
    xml_add_attribute(&text, "Unit", request->unit);
    xml_add_attribute(&text, "Source", request->source);
    buffer_add_text(&text, ">\n");
    write_out(&text, request->out);
    write_frames(&named, request->tree, request->out);
    write_stacks(&named, request);
    write_samples(&named, request);
    fputs(" </StackSource>\n</StackWindow>\n", request->out);
    buffer_free(&text);
    named_stacks_free(&named);
    return true;
}
