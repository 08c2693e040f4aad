#include "formats/nettrace/nettrace.h"

#include "base/number.h"
#include "formats/format.h"

bool nettrace_has_magic(struct bytes head)
{
    struct cursor c = cursor_over(head);
    cursor_skip(&c, strlen("Nettrace"));
    uint32_t next = cursor_u32(&c);
    return bytes_start_with(head, "Nettrace") && (next == 0 || next == 20);
}

static void warn_of_lost_events(const struct nettrace *trace, struct warnings *warnings)
{
    double lost = (double)trace->stream.events_lost;
    if (lost > 0)
        warn_file(
            warnings, WARNING_INCOMPLETE, trace->label,
            "%s event%s lost while recording, so totals are too low. Record with a larger "
            "buffer (DOTNET_EventPipeCircularMB, or dotnet-trace --buffersize), or with fewer "
            "providers.",
            number_grouped(lost, 0).text, lost == 1 ? " was" : "s were");
}

static bool nettrace_grow(struct event_stream *stream, bool is_last, struct progress *progress,
                          struct error *error)
{
    struct nettrace *trace = stream->reader;
    trace->first_new_block = trace->blocks.count;
    trace->old_event_count = stream->event_count;
    progress_begin(progress, "listing blocks", file_size(trace->file));
    if (!nettrace_index(trace, is_last, &trace->warnings, progress, error))
        return false;
    stream->has_grown = trace->blocks.count > trace->first_new_block;
    if (stream->has_grown)
        trace->planned.count = 0;
    if (stream->has_ended)
        warn_of_lost_events(trace, &trace->warnings);
    return true;
}

static void nettrace_close(struct event_stream *stream)
{
    struct nettrace *trace = stream->reader;

    history_free(&trace->thread_ids);
    history_free(&trace->label_ids);
    history_free(&trace->kind_ids);
    stack_table_free(&trace->stacks);
    intern_free(&trace->threads);
    intern_free(&trace->label_lists);
    intern_free(&trace->kind_keys);
    intern_free(&trace->thread_names);
    map_free(&trace->sequence_slots);
    ARRAY_FREE(trace->kinds);
    ARRAY_FREE(trace->sequences);
    ARRAY_FREE(trace->blocks);
    ARRAY_FREE(trace->planned);
    ARRAY_FREE(trace->run_starts);
    ARRAY_FREE(trace->checkpoints);
    warnings_free(&trace->warnings);
    event_catalog_free(stream->catalog);
    file_close(trace->file);
    free(trace->label);
    free(trace);
}

struct event_stream *nettrace_open_file(struct file *file, const char *label, struct error *error)
{
    static const struct event_stream_ops ops = { .scan = nettrace_scan,
                                                 .scan_from = nettrace_scan_from,
                                                 .grow = nettrace_grow,
                                                 .scan_new = nettrace_scan_new,
                                                 .close = nettrace_close };
    struct nettrace *trace = allocate(1, sizeof *trace);
    trace->stream =
        (struct event_stream){ .ops = &ops, .reader = trace, .format = &nettrace_facts };
    trace->stream.catalog = event_catalog_new(&trace->stream);
    trace->file = file;
    trace->label = copy_text(label);
    trace->pid = NO_ID;
    if (nettrace_read_header(trace, error))
        return &trace->stream;
    nettrace_close(&trace->stream);
    return NULL;
}

static struct event_stream *nettrace_open(const struct read_request *request, struct error *error)
{
    struct file *file = input_file(request->input, request->member, &request->trace->warnings,
                                   request->progress, error);
    struct event_stream *stream = file ? nettrace_open_file(file, request->label, error) : NULL;
    if (!stream || nettrace_grow(stream, !request->may_grow, request->progress, error))
        return stream;
    nettrace_close(stream);
    return NULL;
}

static int nettrace_probe(const struct member *member)
{
    return nettrace_has_magic(member->head) ? 100 : 0;
}

const struct format nettrace_format = {
    .name = "nettrace",
    .description = ".NET EventPipe, versions 4 to 6, from dotnet-trace or the runtime",
    .probe = nettrace_probe,
    .open_events = nettrace_open,
    .can_grow = true,
};
