/*
 * Finds the files of a recording whose events are all in another of its files, as when a merged
 * trace is kept beside its parts. Reading both would count those events twice.
 */
#include "formats/etl/etl.h"

enum { HEADER_GROUP = 0 };

/* A merger writes its own header records, so those of a part are not expected in the whole. */
static bool is_about_the_file(const struct lane_reader *reader)
{
    return reader->record.hook != NOT_A_HOOK && reader->record.hook >> 8 == HEADER_GROUP;
}

/* The start of the last buffer that begins before `ticks`. */
static struct lane_place place_before(const struct lane *lane, int64_t ticks)
{
    uint32_t buffer = 0;
    while (buffer + 1 < lane->buffer_count && lane->buffers[buffer + 1]->first_ticks < ticks)
        buffer++;
    return (struct lane_place){ .buffer = buffer, .ticks = lane->buffers[buffer]->first_ticks };
}

static bool skip_to_event(struct lane_reader *reader, bool has_record)
{
    while (has_record && is_about_the_file(reader))
        has_record = lane_advance(reader);
    return has_record;
}

/* Both lanes are in time order, so this stops at the first record that `whole` lacks. */
static bool lane_holds(const struct lane *whole, const struct lane *part,
                       struct lane_context *context)
{
    struct lane_reader sought, seen;
    bool seeks =
        skip_to_event(&sought, lane_start(&sought, part, (struct lane_place){ 0 }, context));
    bool sees = lane_start(&seen, whole, place_before(whole, sought.place.ticks), context);
    for (; seeks && sees && seen.place.ticks <= sought.place.ticks; sees = lane_advance(&seen))
        if (bytes_equal(lane_record_bytes(&seen), lane_record_bytes(&sought)))
            seeks = skip_to_event(&sought, lane_advance(&sought));
    lane_finish(&sought);
    lane_finish(&seen);
    return !seeks;
}

static bool lane_has_events(const struct lane *lane, struct lane_context *context)
{
    struct lane_reader reader;
    bool found =
        skip_to_event(&reader, lane_start(&reader, lane, (struct lane_place){ 0 }, context));
    lane_finish(&reader);
    return found;
}

/* The lanes of one file that have events. */
struct lane_list {
    ARRAY(const struct lane *) lanes;
    bool is_copy;
};

static bool any_lane_holds(const struct lane_list *whole, const struct lane *part,
                           struct lane_context *context)
{
    for (size_t i = 0; i < whole->lanes.count; i++) {
        const struct lane *lane = whole->lanes.items[i];
        if (lane->buffers[0]->cpu == part->buffers[0]->cpu && lane_holds(lane, part, context))
            return true;
    }
    return false;
}

static bool file_holds(const struct lane_list *whole, const struct lane_list *part,
                       struct lane_context *context)
{
    bool holds = whole != part && !whole->is_copy && part->lanes.count > 0;
    for (size_t i = 0; holds && i < part->lanes.count; i++)
        holds = any_lane_holds(whole, part->lanes.items[i], context);
    return holds;
}

/* It goes from the last file to the first, so that of two equal files the first stays. */
static bool mark_copies(struct etl *etl, struct lane_list *files, struct lane_context *context,
                        struct progress *progress, struct error *error)
{
    progress_begin(progress, "comparing the files", 0);
    for (size_t part = etl->logs.count; part-- > 0;) {
        for (size_t whole = 0; whole < etl->logs.count && !files[part].is_copy; whole++) {
            if (!progress_update(progress, context->bytes_read, error))
                return false;
            files[part].is_copy = file_holds(&files[whole], &files[part], context);
            if (files[part].is_copy)
                warn_file(&etl->warnings, WARNING_NOTE, etl->logs.items[part].label,
                          "left out, because %s holds all its events",
                          etl->logs.items[whole].label);
        }
    }
    return true;
}

bool etl_drop_copies(struct etl *etl, struct progress *progress, struct error *error)
{
    if (etl->logs.count == 1)
        return true;
    struct warnings ignored = { 0 };
    struct lane_context context = { .warnings = &ignored };
    struct lane_list *files = allocate(etl->logs.count, sizeof *files);
    etl_plan_lanes(etl, false);
    for (size_t i = 0; i < etl->lanes.count; i++) {
        const struct lane *lane = &etl->lanes.items[i];
        if (!lane->of_switches && lane_has_events(lane, &context))
            ARRAY_PUSH(files[lane->log_number].lanes, lane);
    }
    bool is_done = mark_copies(etl, files, &context, progress, error);

    size_t kept = 0;
    for (size_t i = 0; i < etl->logs.count; i++) {
        if (files[i].is_copy)
            log_file_close(&etl->logs.items[i]);
        else
            etl->logs.items[kept++] = etl->logs.items[i];
        ARRAY_FREE(files[i].lanes);
    }
    etl->logs.count = kept;
    free(files);
    ARRAY_FREE(context.scratch.bytes);
    warnings_free(&ignored);
    return is_done;
}
