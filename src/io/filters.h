/* Streams over streams. Each takes over `inner` and closes it. */
#ifndef STACKDIVE_IO_FILTERS_H
#define STACKDIVE_IO_FILTERS_H

#include "io/stream.h"

bool is_gzip(struct bytes head);
/* Inflates gzip, checking each member's CRC. Junk after a member is ignored. */
struct stream *stream_gunzip(struct stream *inner);
/* Text is UTF-8 unless a byte-order mark says UTF-16 or UTF-32. Gives UTF-8 without the mark. */
struct stream *stream_as_text(struct stream *inner);
/* Whether every other byte is zero at the start. This only serves to explain a refusal. */
bool is_unmarked_utf16(struct bytes head);
#define UNMARKED_UTF16 \
    "UTF-16 text without a byte-order mark, it seems; save it as UTF-8, or with the mark"
/* Real traces shrink 5 to 50 times; only a small file may do much better. */
enum { EXPANSION_LIMIT = 250 };
/*
 * Ends as damaged after `limit` bytes, against data that unpacks without end. Each byte by which
 * the file grows raises that by EXPANSION_LIMIT.
 */
struct stream *stream_limited(struct stream *inner, uint64_t limit);
/* Reads `inner` on a second thread, so that unpacking overlaps parsing. */
struct stream *stream_read_ahead(struct stream *inner);

#endif
