/* Each family of providers has a file with a table of rules, which record.c lists. */
#ifndef STACKDIVE_DECODE_DECODERS_H
#define STACKDIVE_DECODE_DECODERS_H

#include "base/cursor.h"
#include "decode/record.h"

struct decoding_rule {
    enum provider provider;
    uint32_t first_id, last_id;
    struct record_type type;
    /* An event must also pass this test, unless it is NULL. */
    bool (*applies)(const struct event_type *type);
};

/* The first rule that fits an event decides. */
struct decoder {
    const struct decoding_rule *rules;
    size_t count;
};

extern const struct decoder kernel_decoder, clr_decoder, gc_decoder, universal_decoder,
    debugtools_decoder, own_decoder;

/* These shorten the rows. After the ids come a kind and the other members of a record_type. */
#define RULE(provider, first, last, test, ...) \
    { \
        PROVIDER_##provider, first, last, { .kind = __VA_ARGS__ }, test \
    }
#define EVENT(provider, id, ...) RULE(provider, id, id, NULL, __VA_ARGS__)
#define EVENTS(provider, first, last, ...) RULE(provider, first, last, NULL, __VA_ARGS__)
#define EVENT_IF(provider, id, test, ...) RULE(provider, id, id, test, __VA_ARGS__)
#define EVENTS_IF(provider, test, ...) RULE(provider, 0, UINT32_MAX, test, __VA_ARGS__)
#define STACKLESS .takes_no_stack = true
#define BOOKKEEPING .is_bookkeeping = true, STACKLESS

static inline struct raw_text read_utf16(struct cursor *c)
{
    return (struct raw_text){ cursor_text16(c), RAW_UTF16 };
}

static inline uint64_t read_pointer(const struct record *record, struct cursor *c)
{
    return cursor_pointer(c, record->event->pointer_size);
}

static inline bool is_of_provider(const struct event_type *type, struct guid guid)
{
    return guid_equal(&type->provider_guid, &guid);
}

#endif
