#include "tui/app/refiner.h"

#include "os/thread.h"

enum { FIRST_BYTES = 4 << 20, GROWTH = 4, POLL_MS = 5, PATIENCE_MS = 2000 };

/* An excerpt is too thin to show with less than a sample for so many of the first one's bytes. */
enum { BYTES_PER_SAMPLE = 8192 };

/* An excerpt takes time from the whole, so one that only adds precision has at most this share. */
#define LARGEST_SHARE (1.0 / 256)

struct reading {
    const struct refiner *refiner;
    uint64_t bytes; /* of an excerpt; 0 for the whole */
    struct thread *thread; /* NULL unless it is still to be joined */
    struct wakeup *done;
    struct progress progress;
    struct document *document;
    struct error error;
};

struct refiner {
    struct refiner_setup setup;
    const char *path;
    struct source_choice wanted;
    struct document **document;
    struct reading whole, finer;
    ARRAY(struct document *) earlier;
};

static void read_document(void *context)
{
    struct reading *reading = context;
    const struct refiner *refiner = reading->refiner;
    reading->document = reading->bytes
                            ? document_open_excerpt(refiner->path, &refiner->wanted, reading->bytes,
                                                    &reading->progress)
                            : refiner->setup.open_whole(refiner->path, &refiner->wanted,
                                                        &reading->progress, &reading->error);
    wakeup_set(reading->done);
}

static bool start_reading(struct refiner *refiner, struct reading *reading, uint64_t bytes)
{
    reading->refiner = refiner;
    reading->bytes = bytes;
    if (!reading->done)
        reading->done = wakeup_new();
    return reading->done && (reading->thread = thread_start(read_document, reading));
}

/* Returns whether it has ended within so long, now or before. */
static bool join_reading(struct reading *reading, int milliseconds)
{
    if (reading->thread && wakeup_wait(reading->done, milliseconds)) {
        thread_join(reading->thread);
        reading->thread = NULL;
    }
    return !reading->thread;
}

static size_t count_samples(const struct refiner *refiner)
{
    struct error ignored;
    const struct source *source =
        document_excerpt_serves(*refiner->document, &refiner->wanted)
            ? document_source(*refiner->document, &refiner->wanted, NULL, &ignored)
            : NULL;
    return source ? source->samples.count : 0;
}

static bool is_thin(const struct refiner *refiner)
{
    return count_samples(refiner) <= refiner->setup.first_bytes / BYTES_PER_SAMPLE;
}

/* The end of a recording may be idle. But if no part has a sample, no more parts will have any. */
static void start_finer(struct refiner *refiner)
{
    const struct excerpt *shown = &(*refiner->document)->excerpt;
    if ((shown->is_of_end || count_samples(refiner) > 0) &&
        (is_thin(refiner) || GROWTH * shown->share <= refiner->setup.largest_share))
        start_reading(refiner, &refiner->finer, GROWTH * shown->bytes);
}

struct refiner *refiner_start(struct refiner_setup setup, const char *path,
                              const struct source_choice *wanted, struct document **document,
                              struct progress *progress)
{
    setup.first_bytes = setup.first_bytes ? setup.first_bytes : FIRST_BYTES;
    setup.largest_share = setup.largest_share > 0 ? setup.largest_share : LARGEST_SHARE;
    setup.open_whole = setup.open_whole ? setup.open_whole : document_open;
    struct document *first = document_open_excerpt(path, wanted, setup.first_bytes, progress);
    if (!first)
        return NULL;

    struct refiner *refiner = allocate(1, sizeof *refiner);
    refiner->setup = setup;
    refiner->path = path;
    refiner->wanted = *wanted;
    refiner->document = document;
    if (!start_reading(refiner, &refiner->whole, 0)) {
        document_close(first);
        refiner_free(refiner);
        return NULL;
    }
    *document = first;
    start_finer(refiner);
    return refiner;
}

/* A reading that is stuck keeps its refiner, until the process ends. */
static bool end_reading(struct reading *reading)
{
    if (!join_reading(reading, PATIENCE_MS)) {
        thread_abandon(reading->thread);
        return false;
    }
    document_close(reading->document);
    if (reading->done)
        wakeup_free(reading->done);
    return true;
}

void refiner_free(struct refiner *refiner)
{
    if (!refiner)
        return;
    refiner->whole.progress.cancelled = refiner->finer.progress.cancelled = true;
    refiner_close_earlier(refiner);
    ARRAY_FREE(refiner->earlier);
    bool has_ended = end_reading(&refiner->finer);
    if (end_reading(&refiner->whole) && has_ended)
        free(refiner);
}

static void go_on_to(struct refiner *refiner, struct reading *reading)
{
    reading->document->generation += (*refiner->document)->generation;
    ARRAY_PUSH(refiner->earlier, *refiner->document);
    *refiner->document = reading->document;
    reading->document = NULL;
}

static bool take_whole(struct refiner *refiner, struct error *error)
{
    refiner->finer.progress.cancelled = true;
    if (refiner->whole.document)
        go_on_to(refiner, &refiner->whole);
    if (join_reading(&refiner->finer, 0) && refiner->finer.document) {
        document_close(refiner->finer.document);
        refiner->finer.document = NULL;
    }
    if (!document_is_excerpt(*refiner->document))
        return true;
    *error = refiner->whole.error;
    return false;
}

static void take_finer(struct refiner *refiner)
{
    if (join_reading(&refiner->finer, 0) && refiner->finer.document) {
        wakeup_take(refiner->finer.done);
        go_on_to(refiner, &refiner->finer);
        start_finer(refiner);
    }
}

bool refiner_advance(struct refiner *refiner, struct error *error)
{
    if (join_reading(&refiner->whole, 0))
        return take_whole(refiner, error);
    take_finer(refiner);
    return true;
}

bool refiner_await(struct refiner *refiner, enum refiner_goal goal, struct progress *progress,
                   struct error *error)
{
    const struct progress *whole = &refiner->whole.progress;
    for (int pause_ms = 0; !join_reading(&refiner->whole, pause_ms); pause_ms = POLL_MS) {
        if (goal == AWAIT_ENOUGH)
            take_finer(refiner);
        if (goal == AWAIT_ENOUGH && !is_thin(refiner))
            return true;
        if (progress->stage != whole->stage || progress->total != whole->total)
            progress_begin(progress, whole->stage, whole->total);
        if (!progress_update(progress, whole->done, error))
            return false;
    }
    return take_whole(refiner, error);
}

void refiner_close_earlier(struct refiner *refiner)
{
    while (refiner->earlier.count > 0)
        document_close(refiner->earlier.items[--refiner->earlier.count]);
}

const struct progress *refiner_progress(const struct refiner *refiner)
{
    return &refiner->whole.progress;
}

const struct wakeup *refiner_done(const struct refiner *refiner)
{
    return refiner->whole.done;
}
