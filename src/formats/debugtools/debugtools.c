#include "formats/debugtools/debugtools.h"

#include "io/filters.h"
#include "io/xml.h"

static int probe(const struct member *member)
{
    struct bytes head = member->text_head;
    if (!bytes_are(xml_root_name(head), "Root"))
        return 0;
    return bytes_contain(head, "Methods") || bytes_contain(head, "Frames") ? 90 : 0;
}

static bool read_member(const struct read_request *request, struct error *error)
{
    struct stream *text = stream_read_ahead(input_text(request->input, request->member));
    bool ok = debugtools_parse(text, request, error);
    stream_close(text);
    return ok;
}

const struct format debugtools_format = {
    .name = "debugtools",
    .description = "DebugTools call trace",
    .probe = probe,
    .read = read_member,
    .can_grow = true,
    .write = debugtools_write,
    .extension = ".gz",
    .writes_binary = true,
};
