/* Events from a nettrace or an ETL file that is still being written. */
#ifndef STACKDIVE_FORMATS_FOLLOW_H
#define STACKDIVE_FORMATS_FOLLOW_H

#include "events/event.h"

/*
 * Waits until the file at `path` ("-" is standard input) exists and has its header. Returns NULL
 * with ERROR_CANCELLED when cancelled first, and with ERROR_INPUT for any other kind of file.
 *
 * The stream serves one `scan`, which delivers events as whole blocks arrive, in time order within
 * each batch. It is true when the recording ends or the sink stops it, and false with
 * ERROR_CANCELLED when cancelled. Each time it is about to wait it calls `caught_up`, unless that
 * is NULL, with the sink's context; a false answer ends the scan.
 */
struct event_stream *follow_open(const char *path, bool (*caught_up)(void *context),
                                 struct progress *progress, struct error *error);

#endif
