/* Places in a program's source, and what a PDB knows of the files that they lie in. */
#ifndef STACKDIVE_SYMBOLS_LOCATION_H
#define STACKDIVE_SYMBOLS_LOCATION_H

#include "base/buffer.h"
#include "symbols/functions.h"

enum checksum_kind { CHECKSUM_NONE, CHECKSUM_MD5, CHECKSUM_SHA1, CHECKSUM_SHA256 };

/* A source file as the compiler saw it. */
struct source_file {
    const char *path; /* on the builder's machine, so untrusted; valid UTF-8 */
    enum checksum_kind checksum_kind;
    struct bytes checksum;
    struct bytes embedded; /* its text as the PDB packs it; empty if the PDB has none */
};

/*
 * A place in the code. An address names a chain of them, innermost first, since a compiler may have
 * put one function into another. The line of an outer link is that of the call that was inlined.
 */
struct location {
    const struct function *function; /* NULL in managed code, which the trace names */
    const struct source_file *file; /* NULL when unknown */
    uint32_t line; /* 0 when unknown */
    bool is_guess; /* the function is only the nearest entry of an export table */
    const struct location *inlined_into; /* NULL in the function that was really called */
};

/* How much of a chain is wanted. Each step reads more of a PDB. */
enum location_detail { LOCATE_FUNCTION, LOCATE_INLINED, LOCATE_LINES };

enum source_match { SOURCE_UNCHECKED, SOURCE_SAME, SOURCE_DIFFERS };

/*
 * Compares the bytes of a file, as stored, with the checksum. A copy that differs only in its line
 * ends or its UTF-8 byte-order mark, as a checkout on another system does, is the same.
 */
enum source_match source_file_compare(const struct source_file *file, struct bytes content);

/* Appends the embedded file's bytes, in its own encoding. False if it is absent or damaged. */
bool source_file_unpack(const struct source_file *file, struct buffer *content);

#endif
