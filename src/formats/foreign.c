#include "formats/foreign.h"

#include "base/cursor.h"
#include "base/text.h"
#include "formats/pprof/protobuf.h"
#include "io/archives/compound.h"
#include "io/archives/unpacker.h"
#include "io/filters.h"

#define MAGIC(text) .magic = { (const uint8_t *)(text), sizeof(text) - 1 }
#define FAST_SERIALIZATION MAGIC("\x14\0\0\0!FastSerialization.1")

/* A FastSerialization file names the type of its outermost object first. */
static bool has_root_type(const struct member *member, const char *name)
{
    enum { TYPE_NAME_AT = 35 };
    struct cursor c = cursor_over(member->head);
    cursor_seek(&c, TYPE_NAME_AT);
    return bytes_are(cursor_take(&c, cursor_u32(&c)), name);
}

static bool is_netperf(const struct member *member)
{
    return has_root_type(member, "Trace") ||
           has_root_type(member, "Microsoft.DotNet.Runtime.EventPipeFile");
}

static bool is_elf_core(const struct member *member)
{
    enum { TYPE_AT = 16, CORE = 4 };
    struct cursor c = cursor_over(member->head);
    cursor_seek(&c, TYPE_AT);
    unsigned type = cursor_u16(&c);
    return type == CORE || type == CORE << 8;
}

/* A line of folded stacks can start with the same letters as a short magic number. */
static bool is_binary(const struct member *member)
{
    return memchr(member->head.data, 0, MIN(member->head.size, 32));
}

/* The ETL files of a .vspx lie near this member, and are read like those of any zip. */
static bool is_vspx_metadata(const struct member *member)
{
    return text_starts_with(member->name, "VSProfilingData") &&
           text_ends_with_any_case(member->name, "vsperfmetadata.xml");
}

static bool is_session_metadata(const struct member *member)
{
    return strcmp(member->name, "metadata.xml") == 0 &&
           bytes_contain(member->text_head, "diagnosticshub");
}

static bool is_inner_archive(const struct member *member)
{
    return *member->name && is_archive(member->head);
}

/* Other archives may hold anything, such as a PDB in its cabinet. */
static bool is_inner_packed_trace(const struct member *member)
{
    const char *name = member->name;
    return (is_archive(member->head) || is_compound(member->head)) &&
           (text_ends_with_any_case(name, ".diagsession") ||
            text_ends_with_any_case(name, ".vspx") || text_ends_with_any_case(name, ".etl.zip"));
}

/* A Perfetto trace is a list of packets, which have a time or the number of their sequence. */
static bool is_perfetto(const struct member *member)
{
    enum { TRACE_PACKET = 1, PACKET_TIME = 8, PACKET_SEQUENCE = 10 };
    struct cursor c = cursor_over(member->head);
    size_t marks = 0;
    for (struct protobuf_field packet; protobuf_next(&c, &packet);) {
        struct cursor fields = cursor_over(packet.bytes);
        for (struct protobuf_field field; protobuf_next(&fields, &field);)
            marks += field.type == PROTOBUF_VARINT &&
                     (field.number == PACKET_TIME || field.number == PACKET_SEQUENCE);
        if (packet.number != TRACE_PACKET || packet.type != PROTOBUF_BYTES || !cursor_ok(&fields))
            return false;
    }
    return marks >= 2;
}

static bool is_firefox_profile(const struct member *member)
{
    struct bytes head = member->text_head;
    return bytes_start_with(head, "{") && bytes_contain(head, "\"meta\"") &&
           !bytes_contain(head, "\"traceEvents\"") &&
           (bytes_contain(head, "\"preprocessedProfileVersion\"") ||
            bytes_contain(head, "\"stackwalk\""));
}

static bool is_old_pprof_text(const struct member *member)
{
    static const char *const starts[] = {
        "heap profile: ",         "heap_v2/",       "goroutine profile: ",
        "threadcreate profile: ", "--- contention", "--- mutex:",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (bytes_start_with(member->text_head, starts[i]))
            return true;
    return false;
}

static bool is_callgrind(const struct member *member)
{
    struct bytes head = member->text_head;
    return bytes_start_with(head, "# callgrind format") ||
           ((bytes_start_with(head, "version: ") || bytes_start_with(head, "desc: ") ||
             bytes_start_with(head, "events: ")) &&
            bytes_contain(head, "\nfn="));
}

/* It is a marshalled dictionary whose keys are tuples of three. The top bit of a type is a flag. */
static bool is_python_stats(const struct member *member)
{
    struct cursor c = cursor_over(member->head);
    return (cursor_u32(&c) & 0xFF7F7F) == ('{' | ')' << 8 | 3 << 16);
}

static bool is_wrapped_json(const struct member *member)
{
    struct bytes head = member->text_head;
    return (bytes_start_with(head, "```") || bytes_start_with(head, "// ") ||
            bytes_start_with(head, "/* ")) &&
           (bytes_contain(head, "\n{\"") || bytes_contain(head, "\n[{") ||
            (bytes_contain(head, "\": ") &&
             (bytes_contain(head, "\n{\n") || bytes_contain(head, "\n[\n"))));
}

static bool is_html(const struct member *member)
{
    return bytes_start_with(member->text_head, "<!DOCTYPE html") ||
           bytes_start_with(member->text_head, "<!doctype html");
}

static bool is_wide_text(const struct member *member)
{
    return is_unmarked_utf16(member->head);
}

#define CONVERT_WITH_PPROF "; 'pprof -proto PROGRAM FILE' makes a profile that can be read"
#define HOLDS_ONE_MOMENT ", which holds one moment and no trace; open it with "

static const struct foreign_kind kinds[] = {
    { "part of a .diagsession without an ETL trace, which is the only part that can be read; record with "
      "Visual Studio's CPU Usage tool",
      .test = is_session_metadata },
    { "a .netperf file of .NET Core 2, which cannot be read; record a .nettrace with .NET Core 3.0 "
      "or later",
      .is_trace = true, FAST_SERIALIZATION, .test = is_netperf },
    { "a .gcdump, which holds the objects of a heap and no stacks; open it with 'dotnet-gcdump "
      "report', or record allocations with 'dotnet-trace collect --profile gc-verbose'",
      FAST_SERIALIZATION, .text = "GCHeapDump" },
    { "an .etlx file, TraceEvent's index of a trace; open the .etl or .nettrace that it was made "
      "from",
      FAST_SERIALIZATION, .text = "Etlx.TraceLog" },
    { "a FastSerialization file of PerfView or TraceEvent, but not a trace that can be read; open "
      "it with PerfView",
      FAST_SERIALIZATION },
    { "a Perfetto trace, which cannot be read; convert it with 'traceconv json', or its stack "
      "samples with 'traceconv profile'",
      .is_trace = true, .test = is_perfetto },
    { "a Java Flight Recorder file, which cannot be read; async-profiler's 'jfrconv -o collapsed' "
      "makes folded stacks of it",
      .is_trace = true, MAGIC("FLR\0") },
    { "an execution trace of Go, which cannot be read; 'go tool trace -pprof=sync FILE' makes a "
      "profile of its waits",
      .is_trace = true, MAGIC("go 1."), .text = " trace", .test = is_binary },
    { "a CPU profile of gperftools, which has no names" CONVERT_WITH_PPROF, .is_trace = true,
      MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0") },
    { "a profile in one of pprof's old text formats" CONVERT_WITH_PPROF, .is_trace = true,
      .test = is_old_pprof_text },
    { "a profile of the Firefox Profiler or samply, which cannot be read; open it with that tool",
      .is_trace = true, .test = is_firefox_profile },
    { "a log of 'node --prof', which cannot be read; record with 'node --cpu-prof'",
      .is_trace = true, MAGIC("v8-version,") },
    { "a trace of Linux's ftrace, which cannot be read; record with 'perf record -g'",
      .is_trace = true, MAGIC("# tracer: ") },
    { "a trace of trace-cmd, which cannot be read; record with 'perf record -g'", .is_trace = true,
      MAGIC("\x17\x08\x44tracing") },
    { "a report of simpleperf, which cannot be read; its pprof_proto_generator.py makes a profile "
      "of the recording",
      .is_trace = true, MAGIC("SIMPLEPERF\1\0") },
    { "a Callgrind profile, which has callers but no whole stacks; open it with KCachegrind",
      .test = is_callgrind },
    { "a gmon.out, which has callers but no whole stacks; open it with gprof", MAGIC("gmon"),
      .test = is_binary },
    { "statistics of Python's cProfile, which have callers but no whole stacks; record with "
      "'py-spy record --format speedscope'",
      .test = is_python_stats },
    { "a heap snapshot of V8, which holds objects and no stacks; open it with Chrome's DevTools, or "
      "record with 'node --heap-prof'",
      MAGIC("{\"snapshot\":"), .text = "\"node_fields\"" },
    { "a heap dump of Java" HOLDS_ONE_MOMENT "a heap analyser", MAGIC("JAVA PROFILE 1.0") },
    { "a pointer of Git LFS, and not the file that it stands for; 'git lfs pull' fetches that",
      MAGIC("version https://git-lfs.") },
    { "part of a .vspx report without an ETL trace, which is the only part that can be read; open "
      "it with Visual Studio",
      .test = is_vspx_metadata },
    { "a packed trace among other files; unpack the outer archive first", .is_trace = true,
      .test = is_inner_packed_trace },
    { "an archive among other files; unpack the outer archive first", .test = is_inner_archive },
    { "a compound file, such as a .doc, .xls or .msi, but not a .diagsession of Visual Studio",
      MAGIC("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1") },
    { "a Windows event log (.evtx), which holds no stacks; open it with Event Viewer",
      MAGIC("ElfFile\0") },
    { "a log of Process Monitor, which cannot be read; record an ETL trace with WPR or PerfView",
      MAGIC("PML_"), .test = is_binary },
    { "a minidump" HOLDS_ONE_MOMENT "a debugger or 'dotnet-dump analyze'", MAGIC("MDMP\x93\xA7") },
    { "a dump of the Windows kernel" HOLDS_ONE_MOMENT "WinDbg", MAGIC("PAGEDU"),
      .test = is_binary },
    { "a core dump" HOLDS_ONE_MOMENT "a debugger or 'dotnet-dump analyze'", MAGIC("\177ELF"),
      .test = is_elf_core },
    { "a PDB, not a trace; to name a trace's frames with it, give its folder to --symbols",
      MAGIC("Microsoft C/C++ MSF 7.00\r\n") },
    { "a portable PDB, not a trace; a trace has the names of its managed methods in it",
      MAGIC("BSJB\1\0") },
    { "a Windows or .NET program or library, not a trace; 'stackdive record -- dotnet FILE' records "
      "a .NET program",
      MAGIC("MZ"), .test = is_binary },
    { "an ELF program or library, not a trace; record it with 'stackdive record' if it is .NET, or "
      "else with 'perf record -g'",
      MAGIC("\177ELF") },
    { "JSON after a comment or inside a Markdown fence, which JSON does not allow; remove those lines",
      .test = is_wrapped_json },
    { "a web page, not a trace; if it shows a profile, open the file that it was made from",
      .test = is_html },
    { "an SVG picture, not a trace; if it is a flame graph, open the stacks that it was made from",
      MAGIC("<"), .text = "xmlns=\"http://www.w3.org/2000/svg\"" },
    { UNMARKED_UTF16, .test = is_wide_text },
};

static bool fits(const struct foreign_kind *kind, const struct member *member)
{
    struct bytes start = bytes_of(member->head.data, MIN(member->head.size, kind->magic.size));
    return bytes_equal(start, kind->magic) &&
           (!kind->text || bytes_contain(member->head, kind->text)) &&
           (!kind->test || kind->test(member));
}

const struct foreign_kind *foreign_kind_of(const struct member *member)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fits(&kinds[i], member))
            return &kinds[i];
    return NULL;
}

bool foreign_kind_precedes(const struct foreign_kind *kind, const struct foreign_kind *other)
{
    return kind && (!other || kind < other);
}
