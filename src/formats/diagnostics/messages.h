/* The messages of the .NET runtime's diagnostics protocol. A connection carries one command. */
#ifndef STACKDIVE_FORMATS_DIAGNOSTICS_MESSAGES_H
#define STACKDIVE_FORMATS_DIAGNOSTICS_MESSAGES_H

#include "base/buffer.h"

struct provider_request {
    const char *name;
    uint64_t keywords;
    uint64_t level;
    const char *arguments; /* KEY=VALUE;KEY=VALUE, or NULL */
};

struct provider_list {
    const struct provider_request *items;
    size_t count;
};

/* Returns false if the providers do not fit a message. The reply holds the id of a stream. */
bool command_add_collect(struct buffer *out, struct provider_list providers, bool wants_rundown);
void command_add_stop(struct buffer *out, uint64_t stream_id);
/* This lets a runtime start that waits at a diagnostic port. */
void command_add_resume(struct buffer *out);

struct reply {
    enum { REPLY_SHORT, REPLY_MALFORMED, REPLY_REFUSED, REPLY_ACCEPTED } kind;
    size_t size; /* of the message, after which a stream may follow */
    uint64_t value; /* the id of a stream, or the code of a refusal */
};

/* Reads the reply at the start of what has arrived. */
struct reply reply_read(struct bytes arrived);

/* A runtime that connects to a diagnostic port first sends so many bytes. */
enum { GREETING_SIZE = 34 };

/* Returns false for anything but a greeting. `runtime` tells it from all other runtimes. */
bool greeting_read(struct bytes greeting, uint64_t *runtime);

#endif
