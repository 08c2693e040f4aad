/* Streams over streams. Each takes over `inner` and closes it. */
#ifndef STACKDIVE_IO_FILTERS_H
#define STACKDIVE_IO_FILTERS_H

#include "io/stream.h"

bool is_gzip(struct bytes head);
/* Inflates gzip, checking each member's CRC. Junk after a member is ignored. */
struct stream *stream_gunzip(struct stream *inner);
/* Drops a byte-order mark, and turns UTF-16 and UTF-32 into UTF-8. Other bytes pass unchanged. */
struct stream *stream_as_text(struct stream *inner);
/* Ends as damaged after `limit` bytes, against data that unpacks without end. */
struct stream *stream_limited(struct stream *inner, uint64_t limit);
/* Reads `inner` on a second thread, so that unpacking overlaps parsing. */
struct stream *stream_read_ahead(struct stream *inner);

#endif
