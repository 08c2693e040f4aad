/*
 * Only the start of a file is looked at. Every report is text, so a file that is not text is never
 * an earlier report, even when it is too damaged or too foreign to be named.
 */
#include "formats/existing.h"

#include "base/arena.h"
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/pprof/pprof.h"
#include "formats/pprof/protobuf.h"
#include "formats/stacks/lines.h"
#include "io/archives/compound.h"
#include "io/archives/unpacker.h"
#include "io/filters.h"
#include "os/path.h"

struct candidate {
    struct file *file;
    struct member member;
    bool is_gzip;
};

static struct stream *open_content(const struct candidate *candidate)
{
    struct stream *stream = stream_of_file(candidate->file);
    return candidate->is_gzip ? stream_gunzip(stream) : stream;
}

static struct bytes head_of(struct arena *arena, struct stream *stream)
{
    struct bytes head = stream_peek(stream, INPUT_HEAD_SIZE);
    head = bytes_of(arena_copy(arena, head), head.size);
    stream_close(stream);
    return head;
}

/* The signs by which an export is known. Those of every release must stay known. */

static bool is_our_speedscope(const struct candidate *candidate)
{
    return bytes_contain(candidate->member.head, "\n\"exporter\":\"stackdive\",");
}

/* PerfView itself gives no unit. */
static bool is_our_perfview(const struct candidate *candidate)
{
    return bytes_contain(candidate->member.head, "\n<StackWindow>\n <StackSource Unit=\"");
}

/* The samples are followed by a mapping that has no address and no file. */
static bool is_our_pprof(const struct candidate *candidate)
{
    struct stream *stream = open_content(candidate);
    bool is_ours = false, goes_on = true;
    while (goes_on) {
        struct bytes next = stream_peek(stream, PROTOBUF_LONGEST_HEAD);
        struct cursor c = cursor_over(next);
        is_ours = bytes_start_with(next, "\x1A\x04\x08\x01\x38\x01");
        struct protobuf_field field = protobuf_head(&c);
        goes_on = cursor_ok(&c) && field.type == PROTOBUF_BYTES && field.value <= LINE_LIMIT &&
                  field.number == (stream_offset(stream) ? PROFILE_SAMPLE : PROFILE_SAMPLE_TYPE);
        uint8_t skipped[4096];
        for (size_t left = next.size - cursor_left(&c) + field.value; goes_on && left > 0;) {
            size_t got = stream_read(stream, skipped, MIN(left, sizeof skipped));
            goes_on = got > 0;
            left -= got;
        }
    }
    stream_close(stream);
    return is_ours;
}

static bool is_before(struct bytes a, struct bytes b)
{
    int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order ? order < 0 : a.size < b.size;
}

static bool is_like_our_folded(const struct candidate *candidate)
{
    struct bytes rest = candidate->member.head, previous = bytes_of_text(""), line;
    bool is_whole = rest.size < INPUT_HEAD_SIZE;
    if (bytes_contain(rest, "\r") || !bytes_equal(rest, candidate->member.text_head))
        return false;
    for (; bytes_take_line(&rest, &line) && (rest.size > 0 || is_whole); previous = line)
        if (is_before(line, previous))
            return false;
    return true;
}

static bool is_like_our_debugtools(const struct candidate *candidate)
{
    return bytes_start_with(candidate->member.head,
                            "\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n<Root>");
}

static enum existing_kind kind_as_export(const struct candidate *candidate,
                                         const struct format *format)
{
    static const struct {
        const char *format;
        bool (*matches)(const struct candidate *candidate);
        enum existing_kind kind;
    } signs[] = {
        { "speedscope", is_our_speedscope, EXISTING_EXPORT },
        { "perfview", is_our_perfview, EXISTING_EXPORT },
        { "pprof", is_our_pprof, EXISTING_EXPORT },
        { "folded", is_like_our_folded, EXISTING_LIKE_EXPORT },
        { "debugtools", is_like_our_debugtools, EXISTING_LIKE_EXPORT },
    };
    if (!format || !format->probe || !format->probe(&candidate->member) ||
        (candidate->is_gzip && !format->writes_binary))
        return EXISTING_NOTHING;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcmp(signs[i].format, format->name) == 0 && signs[i].matches(candidate))
            return signs[i].kind;
    return EXISTING_NOTHING;
}

static bool is_binary(struct bytes text)
{
    return memchr(text.data, '\0', text.size) != NULL;
}

/* NULL when it is neither a program nor a PDB. */
static const char *describe_program(const char *path, const struct member *member)
{
    /* These scripts need no "#!", so only their names tell. */
    static const char *const scripts[] = { ".sh", ".ps1", ".psm1", ".bat", ".cmd", ".py", ".js" };
    struct bytes head = member->head;
    bool is_program = bytes_start_with(head, "\177ELF") ||
                      (bytes_start_with(head, "MZ") && is_binary(head)) ||
                      bytes_start_with(member->text_head, "#!");
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        is_program |= text_ends_with_any_case(path, scripts[i]);
    if (bytes_start_with(head, "Microsoft C/C++ ") || bytes_start_with(head, "Microsoft MSFZ") ||
        bytes_start_with(head, "BSJB"))
        return "a PDB";
    return is_program ? "a program" : NULL;
}

static bool is_trace(const struct member *member)
{
    const struct format *format;
    for (size_t i = 0; (format = format_at(i)); i++)
        if (format->probe && format->probe(member) > 0)
            return true;
    const struct foreign_kind *foreign = foreign_kind_of(member);
    return foreign && foreign->is_trace;
}

static struct existing identify(const char *path, const struct candidate *candidate,
                                const struct format *writing)
{
    const struct member *member = &candidate->member;
    const char *program = describe_program(path, member);
    if (program)
        return (struct existing){ EXISTING_PROGRAM, program };
    if (is_archive(member->head) || is_compound(member->head))
        return (struct existing){ EXISTING_OTHER, "an archive, which may hold a trace" };

    enum existing_kind kind = kind_as_export(candidate, writing);
    if (kind != EXISTING_NOTHING)
        return (struct existing){ kind, NULL };
    if (is_trace(member))
        return (struct existing){ EXISTING_TRACE, "a trace" };
    if (candidate->is_gzip || is_binary(member->text_head))
        return (struct existing){ EXISTING_OTHER, "a binary file, which may be a trace" };
    return (struct existing){ EXISTING_TEXT, NULL };
}

struct existing existing_file(const char *path, const struct format *writing)
{
    if (path_size(path) == 0)
        return (struct existing){ EXISTING_NOTHING, NULL };
    struct error ignored;
    struct candidate candidate = { .file = file_open(path, &ignored) };
    if (!candidate.file)
        return (struct existing){ EXISTING_OTHER, "unreadable, and may be a trace" };

    struct arena arena = { 0 };
    candidate.is_gzip = is_gzip(head_of(&arena, stream_of_file(candidate.file)));
    candidate.member = (struct member){
        .name = "",
        .label = path,
        .head = head_of(&arena, open_content(&candidate)),
        .text_head = head_of(&arena, stream_as_text(open_content(&candidate))),
    };
    struct existing existing = identify(path, &candidate, writing);
    arena_free(&arena);
    file_close(candidate.file);
    return existing;
}
