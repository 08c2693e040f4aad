/*
 * An open input with its trace, its symbols and the sources computed so far. One thread at a time
 * may use a document.
 *
 * A document may follow a file that is still being written. document_advance() then reads what has
 * arrived and raises the generation, on which anything computed from the document must be keyed.
 * Opening a file is one advance to its end.
 *
 * Of an earlier generation, the text of the trace and its event types stay valid until the document
 * is closed, and its calls stay valid through one more generation. All else goes with the advance.
 */
#ifndef STACKDIVE_DOCUMENT_DOCUMENT_H
#define STACKDIVE_DOCUMENT_DOCUMENT_H

#include "analysis/source_choice.h"
#include "formats/format.h"

struct collected;
struct collector;
struct needs;

struct document {
    struct input *input;
    const struct format *format;
    enum read_weight weight; /* with which the file was read */
    bool keeps_lines; /* as its trace does */
    struct trace trace;
    struct event_stream *events; /* NULL unless the file is an ETL or a nettrace */
    struct recording *recording; /* what the passes over `events` have learnt */
    struct symbols *symbols; /* NULL until a query first needs a name */
    struct region_cache *regions; /* NULL until regions are first asked for */
    struct document *with_lines; /* NULL until lines are first asked for */

    uint64_t generation; /* 0 until anything has been read */
    bool has_ended; /* no advance can change it any more */
    struct excerpt excerpt; /* its share is 0 unless it was opened by document_open_excerpt() */
    struct following *following; /* NULL unless it was opened by document_follow() */
};

/* Reads the file once. That also computes `wanted`, or the default source if it is NULL. */
struct document *document_open(const char *path, const struct source_choice *wanted,
                               struct progress *progress, struct error *error);
/* The same for an input that is already open, which it takes over even when it fails. */
struct document *document_of_input(struct input *input, const struct source_choice *wanted,
                                   struct progress *progress, struct error *error);
void document_close(struct document *document);

/*
 * Reads an excerpt of so many bytes of a large file, to show while the file is read as another
 * document. Only the source that it serves means anything in it, and its warnings mean nothing.
 * Returns NULL if the file is small, packed, not of a fit format or unreadable; if `wanted` names
 * another source; or if it is cancelled.
 */
struct document *document_open_excerpt(const char *path, const struct source_choice *wanted,
                                       uint64_t bytes, struct progress *progress);
bool document_excerpt_serves(const struct document *document, const struct source_choice *choice);

static inline bool document_is_excerpt(const struct document *document)
{
    return document->excerpt.share > 0;
}

/* The less the caller of a followed document will do with it, the cheaper an advance is. */
enum follow_use {
    FOLLOW_TO_VIEW,
    FOLLOW_FOR_ROWS, /* it prints each row once, and holds nothing of an earlier generation */
    FOLLOW_FOR_EVENTS, /* it calls document_scan_new() after each advance, and asks for no source */
};

/* Waits until there is a file at `path`, and reads none of it. */
struct document *document_follow(const char *path, enum follow_use use, struct progress *progress,
                                 struct error *error);
/* Advances until the file has its header. Before that, a document can only be advanced or closed.
 */
bool document_await_start(struct document *document, const struct source_choice *wanted,
                          struct progress *progress, struct error *error);
/*
 * Reads what has arrived, without waiting. The generation rises if that changed anything. After a
 * failure, which includes being cancelled, the document can only be closed.
 */
bool document_advance(struct document *document, const struct source_choice *wanted,
                      struct progress *progress, struct error *error);
/* Advances for a caller who will not do so again, and so holds nothing back. */
bool document_advance_last(struct document *document, const struct source_choice *wanted,
                           struct error *error);
/*
 * Delivers the events that the last advance found, once their processes and threads have been
 * learnt from all of them. It may leave out those of a type that `wants`, with the sink's context,
 * refuses.
 */
bool document_scan_new(struct document *document, struct event_sink sink,
                       bool (*wants)(void *context, const struct event_type *type),
                       struct progress *progress, struct error *error);
/*
 * Returns how long to wait before the next advance. Ask once the generation has been used: the wait
 * is a multiple of the time since it began, so following takes a bounded share of a core.
 */
double document_pause_ms(const struct document *document);
/* Leaves out of that time what will not be repeated, such as printing a row for a slow reader. */
void document_discount(struct document *document, double ms);
/* Sleeps for the pause, or until a pipe is closed. Returns false when it is cancelled. */
bool document_wait(const struct document *document, struct progress *progress, struct error *error);

/*
 * The name that `choice` comes to. "calls" means trace.calls; any other is for document_source().
 */
const char *document_source_name(const struct document *document,
                                 const struct source_choice *choice);
/*
 * Computes the source on first use, in at most one more pass. An unknown name is a usage error. A
 * source without data is returned empty, with a warning on what was lacking and how to record it.
 */
const struct source *document_source(struct document *document, const struct source_choice *choice,
                                     struct progress *progress, struct error *error);
/*
 * Computes in one pass those of the sources and collectors that are missing, so that asking for
 * each afterwards costs nothing. It does nothing in a file without events.
 */
bool document_gather(struct document *document, const struct needs *needs,
                     struct progress *progress, struct error *error);
/*
 * Gathers it on first use. The result, of analysis/collector.h, is valid until the document
 * advances. `*collected` is NULL for a file without events.
 */
bool document_collect(struct document *document, const struct collector *collector,
                      const struct collected **collected, struct progress *progress,
                      struct error *error);
/* Every source that this kind of file can have, without a pass. The list is in `arena`. */
size_t document_list_sources(const struct document *document, struct event_sources declared,
                             struct arena *arena, struct source_listing **listing);
/*
 * Returns a document of the same content whose trace keeps lines. That is `document` itself if it
 * was opened for a source `with_lines`. Otherwise the first call reads the input once more, and
 * computes `wanted` meanwhile. The result and all its text last until `document` advances.
 */
struct document *document_with_lines(struct document *document, const struct source_choice *wanted,
                                     struct progress *progress, struct error *error);
/* Completes trace.exceptions. */
bool document_exceptions(struct document *document, struct progress *progress, struct error *error);
/*
 * Finds the regions of the definition files, as regions_find() does. The document keeps the result
 * until it advances, so asking again costs nothing.
 */
const struct regions *document_regions(struct document *document, struct texts files,
                                       bool shows_arguments, struct progress *progress,
                                       struct error *error);
/* One more pass over the events. A file without events delivers none. */
bool document_scan(struct document *document, struct event_sink sink, struct progress *progress,
                   struct error *error);

#endif
