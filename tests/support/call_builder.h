/* Small DebugTools exports from a line of text. Needs no running test. */
#ifndef STACKDIVE_TESTS_SUPPORT_CALL_BUILDER_H
#define STACKDIVE_TESTS_SUPPORT_CALL_BUILDER_H

#include "model/trace.h"

/* The manual's example for the uniqueness modes. */
#define EXAMPLE_CALLS "@7{first{second{third{second{fourth} second{fourth}}} second}}"

/*
 * Appends the XML for calls such as "@7{Main{Load Lib.File.Read} Main}". "@7" is a thread and
 * "@7=Name" a named one; ">Name" and "<Name" are transitions to and from native code;
 * "Name=ENTER/LEAVE" has value blobs, in hex. A bare name is a method of Demo.App, and a module is
 * named after the first part of the type. Sequences count from 1 in each thread.
 */
void calls_xml(struct buffer *out, const char *calls);

/* The same calls as the reader sees them. The caller frees the trace. */
struct trace trace_of_calls(const char *calls);

/* Appends the bytes that pairs of hex digits spell, passing over spaces. */
void put_hex(struct buffer *out, struct bytes digits);

#endif
