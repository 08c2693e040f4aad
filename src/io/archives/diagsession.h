/*
 * Visual Studio's .diagsession up to 2019, as an archive: a compound file whose streams are packed
 * in chunks, and have their real names in tables beside them. Later sessions are ordinary zips.
 */
#ifndef STACKDIVE_IO_ARCHIVES_DIAGSESSION_H
#define STACKDIVE_IO_ARCHIVES_DIAGSESSION_H

#include "io/stream.h"

struct diagsession;

/* Shares `file`, a compound file. NULL when it is no session, or too damaged to tell. */
struct diagsession *diagsession_open(struct file *file, struct error *damage);
void diagsession_close(struct diagsession *session);

size_t diagsession_member_count(const struct diagsession *session);
/* Appends a path such as "SymCache/app.pdb/KEY/app.pdb". */
void diagsession_add_member_name(const struct diagsession *session, size_t index,
                                 struct buffer *name);
/* The member's bytes, unpacked. Close it before the session. */
struct stream *diagsession_stream(const struct diagsession *session, size_t index);

#endif
