/*
 * The arguments and result of a call. A trace keeps them encoded; they are decoded on demand into
 * a flat list in pre-order, so the members of value v are (v, end), as in a tree.
 */
#ifndef STACKDIVE_DECODE_VALUE_H
#define STACKDIVE_DECODE_VALUE_H

#include "model/calls.h"

/* Up to VALUE_OBJECT these are the tags of the encoding, which are ECMA-335's element types. */
enum value_kind {
    VALUE_VOID = 0x01,
    VALUE_BOOL,
    VALUE_CHAR,
    VALUE_SBYTE,
    VALUE_BYTE,
    VALUE_INT16,
    VALUE_UINT16,
    VALUE_INT32,
    VALUE_UINT32,
    VALUE_INT64,
    VALUE_UINT64,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_STRING,
    VALUE_POINTER, /* its one member is the target, or the address when that was unreadable */
    VALUE_STRUCT = 0x11,
    VALUE_CLASS,
    VALUE_MATRIX = 0x14, /* an array of any rank */
    VALUE_GENERIC, /* only ever a `target` */
    VALUE_INTPTR = 0x18,
    VALUE_UINTPTR,
    VALUE_FUNCTION_POINTER = 0x1B,
    VALUE_OBJECT,
    VALUE_ARRAY,

    VALUE_DEPTH_LIMIT = 0x100, /* the profiler went no deeper */
    VALUE_RECURSION, /* the profiler had been here before */
    VALUE_MISSING, /* arguments or a result that were not recorded */
    VALUE_MALFORMED, /* the rest of the blob could not be decoded */
};

struct value {
    enum value_kind kind;
    bool is_null;
    bool is_result; /* it is the call's result, or a part of it */
    bool is_match; /* set by value_filters_mark(): a filter asks for this value */
    bool holds_match; /* the same for it or any of its members */
    uint8_t target; /* the tag of what a pointer, array or recursion marker is of */
    uint32_t parent; /* NONE for an argument or the result */
    uint32_t end, depth;
    uint32_t index; /* among its parent's members, or among the arguments */
    uint32_t member_count;
    uint64_t bits; /* of a bool, character, address or integer, sign-extended */
    double real;
    struct bytes data; /* UTF-16 of a string or type name; the 32-bit sizes of a matrix */
};

/* A zeroed list is empty. It borrows from the blobs that it was decoded from. */
struct values {
    ARRAY(struct value) list;
};

/* Replaces the list with a call's arguments, then its result. Empty unless the call is detailed. */
void values_of_call(struct values *values, const struct calls *calls, uint32_t call);
/* Each appends what one blob holds. An empty blob gives VALUE_MISSING. */
void values_add_arguments(struct values *values, struct bytes blob);
void values_add_result(struct values *values, struct bytes blob);
void values_free(struct values *values);

/*
 * Appends a value on one line, as DebugTools shows it: "abc", new[]{1, 2}, int* (42). It is still
 * the trace's text: make it printable before it reaches a terminal.
 */
void value_add_text(struct buffer *out, const struct values *values, uint32_t value,
                    bool without_namespace);
/* Appends its place, for a row of a tree of values: "argument 1", "result", "field 2", "[0,1]". */
void value_add_place(struct buffer *out, const struct values *values, uint32_t value);
/* Returns "int", "string", "class", "array" and so on; "" for a marker. */
const char *value_kind_name(enum value_kind kind);

#endif
