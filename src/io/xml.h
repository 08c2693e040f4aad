/* Streaming XML through libxml2, at any depth. A DOCTYPE is refused unread. */
#ifndef STACKDIVE_IO_XML_H
#define STACKDIVE_IO_XML_H

#include "base/progress.h"
#include "io/stream.h"

/*
 * Valid during the callback. Names are local names, without a namespace prefix; they last until the
 * parse ends.
 */
struct xml_element {
    const char *name;
    size_t depth; /* the root is 0 */
    size_t attribute_count;
    const unsigned char **attributes; /* libxml2's five pointers each; use the functions below */
    void *parser;
};

const char *xml_attribute_name(const struct xml_element *element, size_t index);
struct bytes xml_attribute_value(const struct xml_element *element, size_t index);
/* `data` is NULL when the element has no such attribute. Not NUL-terminated. */
struct bytes xml_attribute(const struct xml_element *element, const char *name);
long xml_line(const struct xml_element *element);

/* Any callback may be NULL. One that returns false stops the parse, with the cause in `error`. */
struct xml_handler {
    bool (*open)(void *context, const struct xml_element *element, struct error *error);
    bool (*close)(void *context, const char *name, size_t depth, struct error *error);
    /* One run of text may come in several pieces. */
    bool (*text)(void *context, struct bytes text, struct error *error);
    bool (*instruction)(void *context, const char *target, const char *data, struct error *error);
};

enum xml_result {
    XML_WHOLE, /* the root element closed; whatever follows it is ignored */
    XML_DAMAGED, /* cut, malformed or stopped by a callback; all before that was delivered */
    XML_REFUSED, /* a DOCTYPE, or cancelled */
    XML_UNFINISHED, /* all was good so far, and the file may grow */
};

/*
 * `text` is UTF-8. Unless whole, `error` reads "line N: cause", for the caller to add the file. Its
 * kind is ERROR_TRUNCATED when all that was there was good.
 */
enum xml_result xml_parse(struct stream *text, const struct xml_handler *handler, void *context,
                          struct progress *progress, struct error *error);

/* The same in steps, for a file that grows. The parse borrows `text`. */
struct xml_parse *xml_begin(struct stream *text, const struct xml_handler *handler, void *context);
/* After XML_UNFINISHED, which only `may_grow` allows, call it again once the stream is resumed. */
enum xml_result xml_continue(struct xml_parse *parse, bool may_grow, struct progress *progress,
                             struct error *error);
void xml_end(struct xml_parse *parse);

/* For a probe: the local name of the first element in `head`; empty if it is not XML. */
struct bytes xml_root_name(struct bytes head);

/* Appends text escaped for an attribute or content. What XML cannot hold becomes U+FFFD. */
void xml_add_escaped(struct buffer *out, const char *text);
/* Appends ` name="text"`; nothing when `text` is NULL. */
void xml_add_attribute(struct buffer *out, const char *name, const char *text);

#endif
