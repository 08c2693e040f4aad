#include "formats/foreign.h"

#include "base/cursor.h"
#include "base/text.h"
#include "io/unpacker.h"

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
    { "part of a .vspx report without an ETL trace, which is the only part that can be read; open "
      "it with Visual Studio",
      .test = is_vspx_metadata },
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
