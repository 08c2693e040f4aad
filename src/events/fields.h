/*
 * An event's payload as named, typed fields, with the names that TraceEvent gives them. Nothing is
 * allocated: a field borrows from its event. A payload that ends early yields the fields before
 * its end, and bytes after the last field are ignored, since new versions of an event append.
 */
#ifndef STACKDIVE_EVENTS_FIELDS_H
#define STACKDIVE_EVENTS_FIELDS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "events/event.h"
#include "events/schema.h"

enum field_kind {
    FIELD_TEXT,
    FIELD_INTEGER, /* addresses and named values too */
    FIELD_REAL,
    FIELD_BOOL,
    FIELD_OTHER, /* GUID, time, SID, network address, bytes */
    FIELD_LIST,
    FIELD_STRUCT,
};

/* A field's length or file name may depend on earlier fields, whose values are kept here. */
struct field_context {
    uint32_t sizes[SCHEMA_SLOT_LIMIT];
    uint64_t file_keys[2]; /* the latest first */
};

struct field {
    const char *name;
    enum field_kind kind;

    /* Only the functions below use these. */
    const struct event *event;
    const struct schema_field *layout;
    struct bytes value;
    uint32_t count;
    struct field_context context;
};

enum spelling {
    SPELL_PLAIN, /* 1234, 0x7ff6a0 for an address, Induced for a named value, true */
    SPELL_PERFVIEW, /* as in PerfView's EventData frames: 1,234, 0x000004d2, 1.500, True */
    SPELL_JSON,
};

/* Walks the fields of an event, the members of a struct or the elements of a list, in order. */
struct field_reader {
    const struct event *event;
    struct cursor cursor;
    const struct schema_field *next, *end;
    uint32_t elements_left; /* in a list, of which `next` is the layout */
    unsigned depth;
    bool may_end_early;
    struct field_context context;
};

struct field_reader field_reader_of(const struct event *event);
/* The field must be a list or a struct. */
struct field_reader field_reader_inside(const struct field *field);
bool field_next(struct field_reader *reader, struct field *field);

/* Finds a field by its name, in any letter case. */
bool event_field(const struct event *event, const char *name, struct field *field);
/* Whether events of this type can have such a field. */
bool event_type_has_field(const struct event_type *type, const char *name);
/* False when there is a payload but no schema, or the payload does not fit its schema. */
bool event_is_decodable(const struct event *event);

/* Appends valid UTF-8, which may hold control characters. */
void field_add_text(const struct field *field, enum spelling spelling, struct buffer *out);
/* Gives the value of an integer, a named value, a boolean or a finite real; else it is false. */
bool field_number(const struct field *field, double *number);
/* Gives an integer exactly, as ids need, and sign-extends a negative one. It refuses reals. */
bool field_integer(const struct field *field, uint64_t *integer);
bool field_is_signed(const struct field *field);
/* The field must be a FIELD_REAL. Its value may be infinite or NAN. */
double field_real(const struct field *field);

/* These read a field by its name. Without such a field they are false, and write nothing. */
bool event_field_text(const struct event *event, const char *name, enum spelling spelling,
                      struct buffer *out);
bool event_field_number(const struct event *event, const char *name, double *number);
bool event_field_integer(const struct event *event, const char *name, uint64_t *integer);

/*
 * These append all fields, as `Depth=2 Reason=Induced Name="a b"` or as a JSON object. An event
 * that is not decodable ends with its whole payload in hex, under the name "Undecoded".
 */
void event_add_fields_text(const struct event *event, struct buffer *out);
void event_add_fields_json(const struct event *event, struct buffer *out);
void event_add_payload_hex(const struct event *event, struct buffer *out);

#endif
