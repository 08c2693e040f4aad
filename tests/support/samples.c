#include "tests/support/samples.h"

#include "io/compression/gzip_writer.h"
#include "tests/support/sample_traces.h"

#include <stdlib.h>

/* In these texts ' stands for ". None ends in white space, the loss of which is no cut. */

static const char folded[] = "Process64 shop (7) Args: ;Thread (8);shop!Cart.Total(int32) 3\n"
                             "Process64 shop (7) Args: ;Thread (8);ntdll!?;CPU_TIME 0.5\n"
                             "main;load config;parse 12";

static const char perf_script[] = "# perf version : 6.1\n"
                                  "shop 30/31 [000] 200.001000: 1000 cpu-clock:\n"
                                  "\t401000 hash (inlined)\n"
                                  "\t401000 lookup+0x8 (/opt/shop)\n"
                                  "  shop.c:12 (discriminator 1)\n"
                                  "\t7f0040 void [Shop] Cart::Total(int32) (/tmp/perf-30.map)\n\n"
                                  "shop 30/31 [000] 200.001500: PERF_RECORD_LOST lost 2\n"
                                  "io 2 30/32 [001] 200.002000: 1 sched:sched_switch: prev_pid=32\n"
                                  "\tffffffff81000000 [unknown] ([kernel.kallsyms])";

static const char perfview_xml[] =
    "<?xml version='1.0'?>\n<StackWindow><StackSource Unit='ms'>\n"
    "<Frames><Frame ID='0'>Thread (8)</Frame><Frame ID='1'>c:\\app\\shop!Cart.Total</Frame></Frames>\n"
    "<Stacks><Stack ID='0' CallerID='-1' FrameID='0'/><Stack ID='1' CallerID='0' FrameID='1'/>"
    "</Stacks>\n"
    "<Samples><Sample Time='1.5' StackID='1' Metric='2'/><Sample Time='4'>leaf\nroot</Sample>"
    "</Samples>\n</StackSource></StackWindow>";

static const char perfview_json[] =
    "{'StackSource': {'Samples': [{'Time': '1.5', 'Metric': 2, 'Stack': ['a!leaf', 'Thread (8)']},\n"
    "{'Time': 4, 'Stack': ['a!root']}]}}";

static const char speedscope[] =
    "{'$schema': 'https://www.speedscope.app/file-format-schema.json',\n"
    "'shared': {'frames': [{'name': 'main'}, {'name': 'work', 'file': 'a.py', 'line': 3}]},\n"
    "'profiles': [\n"
    "{'type': 'sampled', 'name': 'heap', 'unit': 'bytes', 'samples': [[0, 1], [0]], "
    "'weights': [64, 8]},\n"
    "{'type': 'evented', 'name': 'ui', 'unit': 'seconds', 'startValue': 0, 'endValue': 9, 'events': ["
    "{'type': 'O', 'frame': 0, 'at': 0}, {'type': 'O', 'frame': 1, 'at': 2},"
    "{'type': 'C', 'frame': 1, 'at': 5}, {'type': 'C', 'frame': 0, 'at': 9}]}]}";

static const char cpuprofile[] =
    "{'nodes': [{'id': 1, 'callFrame': {'functionName': '(root)'}, 'children': [2]},\n"
    "{'id': 2, 'callFrame': {'functionName': 'main'}, 'hitCount': 1},\n"
    "{'id': 3, 'parent': 2, 'callFrame': {'functionName': '', 'url': 'a.js', 'lineNumber': 4},\n"
    "'positionTicks': [{'line': 5, 'ticks': 1}, {'line': 6, 'ticks': 2}]}],\n"
    "'startTime': 100, 'endTime': 4100, 'samples': [2, 3, 3], 'timeDeltas': [1000, 1000, 1000]}";

static const char old_cpuprofile[] =
    "{'head': {'functionName': '(root)', 'id': 1, 'children': [{'functionName': 'main', 'id': 2, "
    "'children': []}]},\n"
    "'startTime': 1, 'endTime': 2, 'samples': [2, 2], 'timestamps': [1000000, 1500000]}";

static const char chrome_trace[] =
    "{'traceEvents': [{'ph': 'M', 'pid': 1, 'name': 'process_name', 'args': {'name': 'cc'}},\n"
    "{'ph': 'B', 'pid': 1, 'tid': 2, 'name': 'build', 'ts': 0},\n"
    "{'ph': 'X', 'pid': 1, 'tid': 2, 'name': 'parse', 'ts': 10, 'dur': 50, 'args': {'detail': 'a.c'}},\n"
    "{'ph': 'E', 'pid': 1, 'tid': 2, 'ts': 90}]}";

static const char devtools[] =
    "{'traceEvents': [{'ph': 'X', 'pid': 1, 'tid': 2, 'name': 'FunctionCall', 'ts': 0.5, 'dur': 90},\n"
    "{'ph': 'b', 'pid': 1, 'tid': 2, 'cat': 'Source', 'name': 'Source', 'id': 0, 'ts': 20},\n"
    "{'ph': 'e', 'pid': 1, 'tid': 2, 'cat': 'Source', 'name': 'Source', 'id': 0, 'ts': 95},\n"
    "{'ph': 'b', 'pid': 1, 'name': 'fetch', 'id2': {'local': '0x1'}, 'ts': 5},\n"
    "{'ph': 'e', 'pid': 1, 'name': 'fetch', 'id2': {'local': '0x1'}, 'ts': 70},\n"
    "{'ph': 'P', 'pid': 1, 'tid': 2, 'name': 'Profile', 'id': 1, 'ts': 0},\n"
    "{'ph': 'P', 'pid': 1, 'name': 'ProfileChunk', 'id': 1, 'args': {'data': {'cpuProfile': {'nodes': ["
    "{'id': 1, 'callFrame': {'functionName': 'f', 'url': 'a.js'}}, {'id': 2, 'parent': 1, "
    "'callFrame': {'functionName': 'f', 'url': 'b.js'}}], 'samples': [1, 2, 1]}, "
    "'timeDeltas': [10, 20, 30]}}}],\n"
    "'stackFrames': {'1': {'name': 'main'}, '2': {'name': 'work', 'parent': 1}},\n"
    "'samples': [{'tid': 2, 'ts': 9, 'sf': 2, 'weight': 1}]}";

static const char heapprofile[] =
    "{'head': {'callFrame': {'functionName': '(root)'}, 'selfSize': 0, 'id': 1, 'children': [\n"
    "{'callFrame': {'functionName': 'load', 'url': 'a.js'}, 'selfSize': 64, 'id': 2, 'children': [\n"
    "{'callFrame': {'functionName': 'push'}, 'selfSize': 32, 'id': 3, 'children': []}]}]},\n"
    "'samples': [{'size': 64, 'nodeId': 2}, {'size': 32, 'nodeId': 3}]}";

/* Add was given the int32 7 and returned nothing. */
static const char debugtools[] =
    "<?xml version='1.0' encoding='utf-8'?>\n<Root><Methods>\n"
    "<MethodInfo FunctionID='A1' MethodName='Main' TypeName='Shop.Program' ModulePath='C:\\shop.exe'/>\n"
    "<MethodInfoDetailed FunctionID='A2' MethodName='Add' TypeName='Shop.Cart' ModulePath='shop.exe' "
    "Token='6000002'/>\n</Methods><Frames><RootFrame ThreadId='8' ThreadName='Main'>\n"
    "<MethodFrame FunctionID='A1' Sequence='1'>\n"
    "<MethodFrameDetailed FunctionID='A2' Sequence='2' Enter='AQAAAAgHAAAA' Leave='AQ=='/>\n"
    "<UnmanagedTransitionFrame FunctionID='A2' Sequence='4' Kind='M2U'/>\n"
    "</MethodFrame></RootFrame></Frames></Root>";

static struct buffer build_pprof(void)
{
    static const char file[] =
        "\x0A\x04\x08\x01\x10\x02" /* the type: cpu, nanoseconds */
        "\x12\x08\x0A\x02\x02\x01\x12\x02\xE8\x07" /* two samples */
        "\x12\x0A\x08\x01\x10\x05\x1A\x04\x08\x01\x10\x03" /* the second with a label */
        "\x38\x01" /* frames to drop */
        "\x1A\x04\x08\x01\x28\x03" /* a mapping */
        "\x22\x0A\x08\x01\x22\x02\x08\x02\x22\x02\x08\x01" /* two locations */
        "\x22\x06\x08\x02\x10\x01\x18\x40"
        "\x2A\x04\x08\x01\x10\x04\x2A\x04\x08\x02\x10\x05" /* two functions */
        "\x32\x00\x32\x03"
        "cpu"
        "\x32\x0B"
        "nanoseconds"
        "\x32\x04"
        "shop"
        "\x32\x04"
        "main"
        "\x32\x04"
        "work";
    struct buffer content = { 0 };
    buffer_add(&content, file, sizeof file - 1);
    return content;
}

/* As Windows PowerShell redirects it. The text is ASCII. */
static struct buffer build_utf16_json(void)
{
    struct buffer content = { 0 };
    buffer_add_text(&content, "\xFF\xFE");
    for (const char *at = perfview_json; *at; at++)
        buffer_add(&content, (char[]){ *at == '\'' ? '"' : *at, 0 }, 2);
    return content;
}

static const struct sample_file samples[] = {
    { "stacks.folded", "folded", false, .text = folded },
    { "stacks.folded.gz", "folded", true, .text = folded, .is_gzipped = true },
    { "perf.txt", "perf-script", false, .text = perf_script },
    { "perf.txt.gz", "perf-script", true, .text = perf_script, .is_gzipped = true },
    { "perfview.xml", "perfview", true, .text = perfview_xml },
    { "perfview.xml.gz", "perfview", true, .text = perfview_xml, .is_gzipped = true },
    { "perfview.json", "perfview-json", true, .text = perfview_json },
    { "utf16.json", "perfview-json", true, .build = build_utf16_json },
    { "speedscope.json", "speedscope", true, .text = speedscope },
    { "speedscope.json.gz", "speedscope", true, .text = speedscope, .is_gzipped = true },
    { "new.cpuprofile", "cpuprofile", true, .text = cpuprofile },
    { "old.cpuprofile", "cpuprofile", true, .text = old_cpuprofile },
    { "trace.json", "chrome-trace", true, .text = chrome_trace },
    { "devtools.json", "chrome-trace", true, .text = devtools },
    { "heapprofile.json", "heapprofile", true, .text = heapprofile },
    { "profile.pb", "pprof", true, .build = build_pprof },
    { "profile.pb.gz", "pprof", true, .build = build_pprof, .is_gzipped = true },
    { "calls.xml", "debugtools", true, .text = debugtools },
    { "calls.gz", "debugtools", true, .text = debugtools, .is_gzipped = true },
    { "plain.etl", "etl", true, .build = sample_etl },
    { "plain.etl.gz", "etl", true, .build = sample_etl, .is_gzipped = true },
    { "compressed32.etl", "etl", true, .build = sample_compressed_etl },
    { "huffman.etl", "etl", true, .build = sample_huffman_etl },
    { "lznt1.etl", "etl", true, .build = sample_lznt1_etl },
    { "v3.diagsession", "etl", true, .build = sample_diagsession_3 },
    { "v4.diagsession", "etl", true, .build = sample_diagsession_4 },
    { "v5.nettrace", "nettrace", true, .build = sample_nettrace },
    { "v5.nettrace.gz", "nettrace", true, .build = sample_nettrace, .is_gzipped = true },
    { "v6.nettrace", "nettrace", true, .build = sample_nettrace_6 },
};

size_t sample_file_count(void)
{
    return COUNT_OF(samples);
}

const struct sample_file *sample_file_at(size_t index)
{
    return &samples[index];
}

static void gzip_in_place(struct buffer *content)
{
    char *packed;
    size_t size;
    FILE *out = open_memstream(&packed, &size);
    if (!out)
        out_of_memory();
    struct gzip_writer *writer = gzip_begin(out);
    gzip_write(writer, buffer_bytes(content));
    gzip_end(writer);
    fclose(out);
    buffer_truncate(content, 0);
    buffer_add(content, packed, size);
    free(packed);
}

struct buffer sample_file_content(const struct sample_file *sample)
{
    struct buffer content = sample->build ? sample->build() : (struct buffer){ 0 };
    for (const char *at = sample->text; at && *at; at++)
        buffer_add_char(&content, *at == '\'' ? '"' : *at);
    if (sample->is_gzipped)
        gzip_in_place(&content);
    return content;
}
