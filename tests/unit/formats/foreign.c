#include "tests/support/pack.h"
#include "tests/support/reading.h"

#define HEAD(text) \
    { \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }
#define SERIALIZED(type) HEAD("\x14\0\0\0!FastSerialization.1\4\4\1\3\0\0\0\0\0\0\0" type "\6")

static const struct {
    struct bytes head;
    const char *cause;
} files[] = {
    { SERIALIZED("\5\0\0\0Trace"), "file: a .netperf" },
    { SERIALIZED("\12\0\0\0GCHeapDump"), "file: a .gcdump" },
    { SERIALIZED("\53\0\0\0Microsoft.Diagnostics.Tracing.Etlx.TraceLog"), "file: an .etlx" },
    { SERIALIZED("\6\0\0\0Traces"), "file: a FastSerialization file" },
    { HEAD("ElfFile\0\0\0\0\0"), "file: a Windows event log" },
    { HEAD("PML_\11\0\0\0"), "file: a log of Process Monitor" },
    { HEAD("MDMP\x93\xA7\0\0"), "file: a minidump" },
    { HEAD("PAGEDU64\17\0\0\0"), "file: a dump of the Windows kernel" },
    { HEAD("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\4\0"), "file: a core dump" },
    { HEAD("\177ELF\2\2\1\0\0\0\0\0\0\0\0\0\0\4"), "file: a core dump" },
    { HEAD("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\3\0"), "file: an ELF program" },
    { HEAD("MZ\x90\0\3\0"), "file: a Windows or .NET program" },
    { HEAD("Microsoft C/C++ MSF 7.00\r\n\032DS\0\0\0"), "file: a PDB" },
    { HEAD("\x0A\x04\x40\x01\x50\x01\x0A\x04\x40\x02\x50\x01"), "file: a Perfetto trace" },
    { HEAD("FLR\0\0\2\0\1"), "file: a Java Flight Recorder file" },
    { HEAD("go 1.23 trace\0\0\0"), "file: an execution trace of Go" },
    { HEAD("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\x27"), "of gperftools" },
    { HEAD("goroutine profile: total 4\n"), "pprof's old text formats" },
    { HEAD("{\"meta\":{\"interval\":1,\"stackwalk\":1}}"), "the Firefox Profiler" },
    { HEAD("v8-version,11,3,244,8,0\n"), "'node --prof'" },
    { HEAD("# tracer: nop\n"), "ftrace" },
    { HEAD("\x17\x08\x44tracing6\0"), "trace-cmd" },
    { HEAD("SIMPLEPERF\1\0"), "simpleperf" },
    { HEAD("version: 1\nevents: Ir\nfn=main\n16 20\n"), "file: a Callgrind profile" },
    { HEAD("gmon\1\0\0\0"), "file: a gmon.out" },
    { HEAD("\xFB)\3\xFA"), "Python's cProfile" },
    { HEAD("{\"snapshot\":{\"meta\":{\"node_fields\":[]}}}"), "file: a heap snapshot" },
    { HEAD("JAVA PROFILE 1.0.2\0"), "file: a heap dump of Java" },
    { HEAD("version https://git-lfs.github.com/spec/v1\nsize 12\n"), "Git LFS" },
    { HEAD("// run 7\n{\"traceEvents\":[]}"), "file: JSON after a comment" },
    { HEAD("<!DOCTYPE html>\n<html>"), "file: a web page" },
    { HEAD("<svg xmlns=\"http://www.w3.org/2000/svg\"/>"), "file: an SVG picture" },
    /* This protocol buffer has messages where pprof has its sample types. */
    { HEAD("\x0A\x03\x0A\x01x\x32\x00"), "not a trace of any known format" },
    { HEAD("BSJB\1\0\1\0"), "file: a portable PDB" },
};

START_TEST(a_refusal_says_what_the_file_is)
{
    assert_contains(read_saved(files[_i].head, (struct reading_options){ 0 }).error,
                    files[_i].cause);
}
END_TEST

START_TEST(text_that_starts_like_a_magic_number_is_read)
{
    assert_whole(read_saved_text("MZ;work 1\n"), "MZ;work 1\n");
    assert_whole(read_saved_text("PML_init;work 1\n"), "PML_init;work 1\n");
    assert_whole(read_saved_text("MDMP;GCHeapDump 1\n"), "MDMP;GCHeapDump 1\n");
}
END_TEST

static struct reading read_zip(struct packed_file first, struct packed_file second)
{
    struct buffer zip = pack_files(PACK_ZIP, (struct packed_file[]){ first, second }, 2);
    struct reading reading = read_saved(buffer_bytes(&zip), (struct reading_options){ 0 });
    buffer_free(&zip);
    return reading;
}

START_TEST(an_archive_is_refused_by_its_most_telling_member)
{
    struct packed_file program = { "app.dll", HEAD("MZ\x90\0") };
    struct packed_file heap = { "app.gcdump", SERIALIZED("\12\0\0\0GCHeapDump") };
    struct packed_file session = { "metadata.xml",
                                   HEAD("<Package xmlns='urn:diagnosticshub-package'/>") };
    struct packed_file report = { "VSProfilingData/Metadata/vsperfmetadata.xml", HEAD("<a/>") };
    struct packed_file inner = { "trace.zip", HEAD("PK\3\4") };
    assert_contains(read_zip(program, heap).error, "file: app.gcdump: a .gcdump");
    assert_contains(read_zip(heap, session).error, ".diagsession without an ETL trace");
    assert_contains(read_zip(program, report).error, ".vspx report without an ETL trace");
    assert_contains(read_zip(program, inner).error, "trace.zip: an archive among other files");
}
END_TEST

START_TEST(a_member_that_can_be_read_wins_and_a_missed_trace_is_told)
{
    struct packed_file stacks = { "stacks", HEAD("a;b 1\n") };
    struct packed_file heap = { "app.gcdump", SERIALIZED("\12\0\0\0GCHeapDump") };
    struct packed_file old = { "app.netperf", SERIALIZED("\5\0\0\0Trace") };
    assert_whole(read_zip(heap, stacks), "a;b 1\n");
    assert_contains(read_zip(old, stacks).warnings, "not 1 other in the archive (app.netperf)");
    struct packed_file session = { "b.diagsession", HEAD("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1") };
    assert_contains(read_zip(session, stacks).warnings, "in the archive (b.diagsession)");
}
END_TEST

Suite *foreign_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("foreign", &tests);
    tcase_add_loop_test(tests, a_refusal_says_what_the_file_is, 0, (int)COUNT_OF(files));
    tcase_add_test(tests, text_that_starts_like_a_magic_number_is_read);
    tcase_add_test(tests, an_archive_is_refused_by_its_most_telling_member);
    tcase_add_test(tests, a_member_that_can_be_read_wins_and_a_missed_trace_is_told);
    return suite;
}
