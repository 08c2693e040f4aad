/*
 * The layout of a payload, whatever described it: a built-in table, a manifest, merged metadata,
 * TraceLogging or nettrace metadata. Fields are in pre-order, so a struct's members follow it.
 */
#ifndef STACKDIVE_EVENTS_SCHEMA_H
#define STACKDIVE_EVENTS_SCHEMA_H

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

/* Up to WIRE_COUNTED_BYTES, the numbers are ETW's own. */
enum wire_type {
    WIRE_UNKNOWN,
    WIRE_TEXT16, /* ends at a NUL, unless the field has a length */
    WIRE_TEXT8,
    WIRE_I8,
    WIRE_U8,
    WIRE_I16,
    WIRE_U16,
    WIRE_I32,
    WIRE_U32,
    WIRE_I64,
    WIRE_U64,
    WIRE_F32,
    WIRE_F64,
    WIRE_BOOL32,
    WIRE_BYTES, /* as many as the field's length */
    WIRE_GUID,
    WIRE_POINTER,
    WIRE_FILETIME,
    WIRE_SYSTEMTIME,
    WIRE_SID,
    WIRE_HEX32,
    WIRE_HEX64,
    WIRE_COUNTED_TEXT16, /* after a 16-bit size in bytes */
    WIRE_COUNTED_TEXT8,
    WIRE_STRUCT,
    WIRE_COUNTED_BYTES,

    WIRE_ELEMENT, /* a struct that is shown as its only member: an array within an array */
    WIRE_SIZE, /* as wide as a pointer */
    WIRE_BOOL8,
    WIRE_CHAR16,
    WIRE_CHAR8,
    WIRE_VARINT,
    WIRE_VARUINT,
    WIRE_USER_SID, /* the kernel's: four zero bytes, or two pointers and a SID */
    WIRE_IPV4,
    WIRE_IPV6,
    WIRE_PORT, /* big-endian */
    WIRE_PATH, /* UTF-16, shown with its drive letter */
    WIRE_FILE_KEY, /* a pointer that the next WIRE_FILE_NAME looks up */
    WIRE_FILE_NAME, /* takes no bytes */
    WIRE_TICKS, /* a duration, shown in ms */
    WIRE_START_TICKS, /* when the event began, shown as the ms it took */
    WIRE_TIME_TICKS, /* shown as ms from the start of the trace */
};

/* Where a field's count or length comes from. */
enum extent_kind {
    EXTENT_NONE,
    EXTENT_FIXED, /* `value` */
    EXTENT_FIELD, /* the earlier field whose slot is `value` */
    EXTENT_PREFIX, /* a 16-bit number before the data */
    EXTENT_REST, /* all that is left of the payload */
    EXTENT_RELATIVE, /* a 16-bit offset, from the end of this field, and a 16-bit size */
    EXTENT_ABSOLUTE, /* the same, from the start of the payload */
};

struct extent {
    enum extent_kind kind;
    uint32_t value;
};

struct value_name {
    uint64_t value;
    const char *name;
};

struct value_map {
    bool is_bits; /* a value is a sum of entries */
    const struct value_name *entries;
    size_t count;
};

struct schema_field {
    const char *name; /* NULL for padding */
    enum wire_type type;
    struct extent count, length;
    uint32_t members; /* how many of the following fields are inside this one, at any depth */
    uint8_t slot; /* from 1: where its value is kept, as a later field's extent; else 0 */
    uint8_t shift, bits; /* with `bits`, it is part of an integer and leaves the position alone */
    const struct value_map *map; /* may be NULL */
};

struct schema {
    const struct schema_field *fields;
    uint32_t count;
    bool may_end_early; /* it serves older, shorter versions too */
    bool has_file_name;
};

/* These bound the recursion and the work for one event. */
enum { SCHEMA_DEPTH_LIMIT = 16, SCHEMA_FIELD_LIMIT = 1024, SCHEMA_SLOT_LIMIT = 32 };

/* Start with only `arena` set, and always end with schema_finish(). */
struct schema_builder {
    struct arena *arena;
    ARRAY(struct schema_field) fields;
    uint8_t slots_used;
    bool may_end_early, failed;
};

/* Returns the field's index. Past the limit, the builder has failed. */
uint32_t schema_add(struct schema_builder *builder, struct schema_field field);
/* Makes all fields added since the struct at `index` its members. */
void schema_close_struct(struct schema_builder *builder, uint32_t index);
/* Returns the latest field of this name, or NONE. */
uint32_t schema_find(const struct schema_builder *builder, struct bytes name);
/* Returns an extent that the field at `index` gives. If `index` is NONE, the builder fails. */
struct extent schema_extent_of(struct schema_builder *builder, uint32_t index);
/* Returns the schema, which lies in the builder's arena; or NULL if the builder has failed. */
const struct schema *schema_finish(struct schema_builder *builder);

#endif
