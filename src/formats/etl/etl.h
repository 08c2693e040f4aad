/* Event Tracing for Windows logs as one stream of events, whether in one file or in several. */
#ifndef STACKDIVE_FORMATS_ETL_ETL_H
#define STACKDIVE_FORMATS_ETL_ETL_H

#include "base/texts.h"
#include "events/event.h"
#include "formats/etl/lane.h"

enum { ETL_FILE_LIMIT = 256 };

struct etl {
    struct event_stream stream;
    ARRAY(struct log_file) logs;
    struct warnings warnings; /* from listing the buffers; each pass repeats them */
    struct record_decoder decoder;

    uint64_t old_event_count; /* in the buffers that are not new */

    /* The latest pass read these: every buffer, or only the new ones. */
    ARRAY(const struct log_buffer *) buffers; /* lane by lane */
    ARRAY(struct lane) lanes;
    uint64_t first_number, stored_bytes;
    bool has_switch_lanes;

    /* At each multiple of `checkpoint_step` events, the place of every lane. */
    ARRAY(struct lane_place) checkpoints;
    uint64_t checkpoint_step;
};

/* The files that opening `path` reads too, such as app.kernel.etl for app.etl. It may be NULL. */
struct texts etl_companion_paths(struct arena *arena, const char *path);

/* Sorts the buffers of the logs, or only their new ones, into lanes. */
void etl_plan_lanes(struct etl *etl, bool only_new);
bool etl_scan(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
              struct progress *progress, struct error *error);
bool etl_scan_new(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
                  struct progress *progress, struct error *error);
void etl_scan_from(struct event_stream *stream, uint64_t first, struct event_sink sink);

extern const struct event_format etl_facts;

#endif
