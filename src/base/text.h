/* UTF-8: conversion, width on a terminal, and making a trace's text safe to show. */
#ifndef STACKDIVE_BASE_TEXT_H
#define STACKDIVE_BASE_TEXT_H

#include "base/buffer.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

/* Decodes one character of non-empty `text` and returns its length. A bad byte is U+FFFD. */
size_t utf8_decode(struct bytes text, uint32_t *character);
void utf8_add(struct buffer *out, uint32_t character);
bool utf8_is_valid(struct bytes text);
/* These append valid UTF-8; a NUL, and whatever is not text, becomes U+FFFD. */
void utf8_add_repaired(struct buffer *out, struct bytes text);
void utf8_add_utf16(struct buffer *out, struct bytes little_endian);

/*
 * Appends `text` with control characters spelled out (\n, \x1B); with `ascii`, all beyond ASCII
 * too.
 */
void text_add_printable(struct buffer *out, const char *text, bool ascii);
/* Columns that printable text takes. */
size_t text_width(const char *text);
/* Bytes of the longest start of `text` that fits in `columns`. */
size_t text_fit(const char *text, size_t columns);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* These ignore the case of ASCII letters, alike in every locale. Two are like str[n]cmp(). */
int compare_any_case(const char *a, const char *b);
int compare_any_case_n(const char *a, const char *b, size_t most);
bool text_ends_with_any_case(const char *text, const char *suffix);
/* What follows the last / or \. */
const char *path_base_name(const char *path);
/* Returns the end of a type's name, after its namespace. Its generic arguments stay whole. */
const char *type_without_namespace(const char *type);

#endif
