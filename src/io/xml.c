#include "io/xml.h"

#include "base/text.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

enum {
    DEPTH_LIMIT = 2000000,
    /* libxml2 rescans an unfinished tag or comment for every chunk, so their length is capped. */
    TOKEN_LIMIT = 16 << 20,
    SMALLEST_PIECE = 8 << 10,
    POINTERS_PER_ATTRIBUTE = 5,
};

struct xml_parse {
    xmlParserCtxtPtr parser;
    struct stream *text;
    const struct xml_handler *handler;
    void *context;
    struct error *error;
    size_t depth;
    long skipped_lines; /* blank ones before the declaration, which libxml2 would refuse */
    size_t silent_bytes; /* of the pieces fed since the last that caused a callback */
    bool input_ended, stopped;
    enum xml_result result;
};

const char *xml_attribute_name(const struct xml_element *element, size_t index)
{
    return (const char *)element->attributes[index * POINTERS_PER_ATTRIBUTE];
}

struct bytes xml_attribute_value(const struct xml_element *element, size_t index)
{
    const unsigned char **attribute = element->attributes + index * POINTERS_PER_ATTRIBUTE;
    return bytes_of(attribute[3], (size_t)(attribute[4] - attribute[3]));
}

struct bytes xml_attribute(const struct xml_element *element, const char *name)
{
    for (size_t i = 0; i < element->attribute_count; i++) {
        const char *candidate = xml_attribute_name(element, i);
        if (candidate[0] == name[0] && strcmp(candidate, name) == 0)
            return xml_attribute_value(element, i);
    }
    return (struct bytes){ 0 };
}

static long current_line(const struct xml_parse *parse)
{
    return xmlSAX2GetLineNumber(parse->parser) + parse->skipped_lines;
}

long xml_line(const struct xml_element *element)
{
    return current_line(element->parser);
}

/* Unless the result is whole, the error already holds the cause. */
static void stop(struct xml_parse *parse, enum xml_result result)
{
    if (parse->stopped)
        return;
    if (result != XML_WHOLE && parse->error->kind == ERROR_CANCELLED)
        result = XML_REFUSED;
    else if (result != XML_WHOLE)
        error_set(parse->error, parse->input_ended ? ERROR_TRUNCATED : ERROR_INPUT, "line %ld: %s",
                  current_line(parse), parse->error->message);
    parse->stopped = true;
    parse->result = result;
    xmlStopParser(parse->parser);
}

static void on_open(void *state, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct xml_parse *parse = state;
    if (parse->input_ended)
        return; /* libxml2 would pass a tag that was cut short for a whole one */
    struct xml_element element = { (const char *)name, parse->depth++, (size_t)attribute_count,
                                   attributes, parse };
    parse->silent_bytes = 0;
    if (parse->depth > DEPTH_LIMIT) {
        error_set(parse->error, ERROR_INPUT, "elements nest deeper than the limit of %d",
                  DEPTH_LIMIT);
        stop(parse, XML_REFUSED);
    } else if (!parse->stopped && parse->handler->open &&
               !parse->handler->open(parse->context, &element, parse->error)) {
        stop(parse, XML_DAMAGED);
    }
}

static void on_close(void *state, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    struct xml_parse *parse = state;
    if (parse->input_ended)
        return;
    parse->depth--;
    parse->silent_bytes = 0;
    if (!parse->stopped && parse->handler->close &&
        !parse->handler->close(parse->context, (const char *)name, parse->depth, parse->error))
        stop(parse, XML_DAMAGED);
    else if (parse->depth == 0)
        stop(parse, XML_WHOLE);
}

static void on_text(void *state, const xmlChar *text, int size)
{
    struct xml_parse *parse = state;
    parse->silent_bytes = 0;
    if (parse->handler->text && !parse->stopped &&
        !parse->handler->text(parse->context, bytes_of(text, (size_t)size), parse->error))
        stop(parse, XML_DAMAGED);
}

static void on_instruction(void *state, const xmlChar *target, const xmlChar *data)
{
    struct xml_parse *parse = state;
    parse->silent_bytes = 0;
    if (parse->handler->instruction && !parse->stopped &&
        !parse->handler->instruction(parse->context, (const char *)target,
                                     data ? (const char *)data : "", parse->error))
        stop(parse, XML_DAMAGED);
}

/* With the options that deep files need, a DOCTYPE could expand entities and read local files. */
static void on_doctype(void *state, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    struct xml_parse *parse = state;
    error_set(parse->error, ERROR_INPUT, "XML with a DOCTYPE is refused; remove that declaration");
    stop(parse, XML_REFUSED);
}

static void feed(struct xml_parse *parse, struct bytes chunk)
{
    parse->input_ended = chunk.size == 0;
    parse->silent_bytes += chunk.size;
    xmlParseChunk(parse->parser, (const char *)chunk.data, (int)chunk.size, chunk.size == 0);
    if (parse->stopped)
        return;

    const xmlError *failure = xmlCtxtGetLastError(parse->parser);
    if (failure && failure->code == XML_ERR_NO_MEMORY)
        out_of_memory();
    if (chunk.size == 0 && parse->depth == 0 && parse->silent_bytes == 0) {
        error_set(parse->error, ERROR_INPUT, "the file is empty");
    } else if (chunk.size == 0) {
        error_set(parse->error, ERROR_INPUT, "the XML is truncated");
    } else if (failure && failure->code == XML_ERR_DOCUMENT_EMPTY) {
        error_set(parse->error, ERROR_INPUT, "this is not XML");
    } else if (!parse->parser->wellFormed) {
        const char *cause = failure && failure->message ? failure->message : "unreadable";
        error_set(parse->error, ERROR_INPUT, "malformed XML: %.*s", (int)strcspn(cause, "\n"),
                  cause);
    } else if (parse->silent_bytes > TOKEN_LIMIT) {
        error_set(parse->error, ERROR_INPUT, "a tag or comment is longer than the limit of %d MiB",
                  TOKEN_LIMIT >> 20);
    } else {
        return;
    }
    stop(parse, XML_DAMAGED);
}

/* Small pieces keep libxml2's copy in the cache. They grow with a token, which it rescans. */
static void feed_in_pieces(struct xml_parse *parse, struct bytes chunk)
{
    do {
        size_t size = MIN(chunk.size, SMALLEST_PIECE + parse->silent_bytes);
        feed(parse, bytes_of(chunk.data, size));
        chunk = bytes_of(chunk.data + size, chunk.size - size);
    } while (chunk.size > 0 && !parse->stopped);
}

/* libxml2 would take a NUL for the end of the file, and miss the cause. */
static void feed_until_nul(struct xml_parse *parse, struct bytes chunk)
{
    const uint8_t *nul = memchr(chunk.data, '\0', chunk.size);
    if (nul != chunk.data)
        feed_in_pieces(parse, nul ? bytes_of(chunk.data, (size_t)(nul - chunk.data)) : chunk);
    if (nul && !parse->stopped) {
        error_set(parse->error, ERROR_INPUT, "NUL bytes stand in place of lost text");
        stop(parse, XML_DAMAGED);
    }
}

static bool is_space(uint8_t c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static void skip_blank_start(struct xml_parse *parse, struct stream *text)
{
    for (struct bytes next; (next = stream_peek(text, 1)).size && is_space(next.data[0]);) {
        uint8_t c = 0;
        stream_read(text, &c, 1);
        parse->skipped_lines += c == '\n';
    }
}

/* A checksum comes last, so damage in the packing shows only once all is read. */
static enum xml_result check_packing(struct xml_parse *parse, bool may_grow,
                                     struct progress *progress)
{
    struct stream *text = parse->text;
    while (parse->result == XML_WHOLE && stream_next(text).size) {
        if (!progress_update(progress, stream_consumed(text), parse->error))
            parse->result = XML_REFUSED;
    }
    if (!stream_damage(text) || parse->result == XML_REFUSED)
        return parse->result;
    if (parse->result == XML_WHOLE && may_grow && stream_can_resume(text))
        return XML_UNFINISHED;
    struct error damage = { .kind = ERROR_INPUT };
    if (parse->input_ended || parse->result == XML_WHOLE)
        stream_pass_damage(text, &damage);
    error_set(parse->error, damage.kind, "%s: %s",
              parse->result == XML_WHOLE ? "after the XML" : parse->error->message,
              stream_damage(text));
    return XML_DAMAGED;
}

struct xml_parse *xml_begin(struct stream *text, const struct xml_handler *handler, void *context)
{
    xmlSAXHandler callbacks = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_open,
        .endElementNs = on_close,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_text,
        .processingInstruction = on_instruction,
        .internalSubset = on_doctype,
    };
    struct xml_parse *parse = allocate(1, sizeof *parse);
    *parse = (struct xml_parse){ .text = text, .handler = handler, .context = context };
    xmlInitParser();
    parse->parser = xmlCreatePushParserCtxt(&callbacks, parse, NULL, 0, NULL);
    if (!parse->parser)
        out_of_memory();
    xmlCtxtUseOptions(parse->parser, XML_PARSE_HUGE | XML_PARSE_NONET | XML_PARSE_NOENT |
                                         XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR |
                                         XML_PARSE_NOWARNING);
    skip_blank_start(parse, text);
    return parse;
}

enum xml_result xml_continue(struct xml_parse *parse, bool may_grow, struct progress *progress,
                             struct error *error)
{
    parse->error = error;
    error->kind = ERROR_NONE;
    progress_begin(progress, "reading", stream_total(parse->text));
    while (!parse->stopped && progress_update(progress, stream_consumed(parse->text), error)) {
        struct bytes chunk = stream_next(parse->text);
        if (chunk.size == 0 && may_grow && stream_can_resume(parse->text))
            return XML_UNFINISHED;
        feed_until_nul(parse, chunk);
    }
    stop(parse, XML_REFUSED); /* Only a parse that was cancelled has not stopped by now. */
    return check_packing(parse, may_grow, progress);
}

void xml_end(struct xml_parse *parse)
{
    xmlFreeDoc(parse->parser->myDoc);
    xmlFreeParserCtxt(parse->parser);
    free(parse);
}

enum xml_result xml_parse(struct stream *text, const struct xml_handler *handler, void *context,
                          struct progress *progress, struct error *error)
{
    struct xml_parse *parse = xml_begin(text, handler, context);
    enum xml_result result = xml_continue(parse, false, progress, error);
    xml_end(parse);
    return result;
}

/* The offset just past the next `end`, or the size. */
static size_t skip_past(struct bytes head, size_t at, const char *end)
{
    for (; at < head.size; at++) {
        if (bytes_start_with(bytes_of(head.data + at, head.size - at), end))
            return at + strlen(end);
    }
    return head.size;
}

struct bytes xml_root_name(struct bytes head)
{
    size_t at = 0;
    for (;;) {
        while (at < head.size && is_space(head.data[at]))
            at++;
        if (at == head.size || head.data[at] != '<')
            return bytes_of_text("");

        struct bytes rest = bytes_of(head.data + at, head.size - at);
        if (bytes_start_with(rest, "<?"))
            at = skip_past(head, at, "?>");
        else if (bytes_start_with(rest, "<!--"))
            at = skip_past(head, at, "-->");
        else
            break;
    }

    /* A DOCTYPE names the root too, so the file is recognised, then refused for its cause. */
    at += bytes_start_with(bytes_of(head.data + at, head.size - at), "<!DOCTYPE ")
              ? strlen("<!DOCTYPE ")
              : 1;
    size_t start = at;
    for (; at < head.size && !is_space(head.data[at]) && !strchr("/>[", head.data[at]); at++) {
        if (head.data[at] == ':')
            start = at + 1;
    }
    return bytes_of(head.data + start, at - start);
}

void xml_add_escaped(struct buffer *out, const char *text)
{
    struct bytes rest = bytes_of_text(text);
    while (rest.size) {
        uint32_t c;
        size_t length = utf8_decode(rest, &c);
        rest = bytes_of(rest.data + length, rest.size - length);
        const char *entity = c == '&'   ? "&amp;"
                             : c == '<' ? "&lt;"
                             : c == '>' ? "&gt;"
                             : c == '"' ? "&quot;"
                                        : NULL;
        if (entity)
            buffer_add_text(out, entity);
        else if (c == '\t' || c == '\n' || c == '\r' || (c >= 0x7F && c <= 0x9F))
            buffer_format(out, "&#x%X;", c);
        else
            utf8_add(out, c < ' ' || c == 0xFFFE || c == 0xFFFF ? REPLACEMENT_CHARACTER : c);
    }
}

void xml_add_attribute(struct buffer *out, const char *name, const char *text)
{
    if (!text)
        return;
    buffer_format(out, " %s=\"", name);
    xml_add_escaped(out, text);
    buffer_add_char(out, '"');
}
