/* make_seeds FOLDER: writes the first inputs of each fuzz target to FOLDER/TARGET/. */
#include "tests/support/pdb_builder.h"
#include "tests/support/portable_pdb_builder.h"
#include "tests/support/samples.h"
#include "tests/support/wpa_samples.h"
#include "tests/support/xca_compress.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const texts[][2] = {
    { "demangle", "??$twice@V?$vector@HV?$allocator@H@std@@@std@@$0BA@@shop@@YAJJ@Z" },
    { "demangle", "??_G?$basic_string@DU?$char_traits@D@std@@@?A0x1234@@UEAAPEAXI@Z" },
    { "demangle", "?x@?1??f@@YAXP6AHH@ZAEAY01N@Z@4HA" },
    { "itanium", "_ZNKSt6vectorIN4shop4ItemESaIS1_EE3mapIJiRcEEEDTclsp1fEEDpOT_.cold" },
    { "itanium", "_ZZN12_GLOBAL__N_13runEvENKUliE_clEi" },
    { "pattern", "*[a-c]?`*List`1*\nSystem.List`1.Add" },
    { "pattern", "[x] {%}!=>module $1;^a|b->$&;@(x+)y->z\nc:\\dir\\clr!f" },
    { "pattern", "re:^(a|b)+$\nabab" },
    { "command_line", "Process64 dotnet (7) Args: exec --depsfile \"a b\" /my app/a.dll -x" },
    { "command_line", "C:\\Program Files\\dotnet.exe app.dll" },
    { "perf_lines", "my app 12/13 [001] 1.500: 250 cpu-clock:pppH: 4005d6 main+0x1 (/bin/app)" },
    { "value", "\x1D\x08\x02\x01\x01\x01\x08\x01\x02\x03\x04\x0F\x03\x03\x12\x14\x02\x11" },
    { "event_metadata",
      "<instrumentationManifest><provider name='P'><event value='1' task='T' template='t'/>"
      "<template tid='t'><data name='n' inType='win:UInt8'/>"
      "<data name='s' inType='win:UnicodeString' count='n' map='m'/></template>"
      "<valueMap name='m'><map value='1' message='one'/></valueMap></provider></instrumentationManifest>" },
    { "state", "version = 1\ntrace = 0x1f\noptions = --view top --include 'a b'\ncursor = 0x2\n"
               "row = 3\nfold = 0x4 1\ncall = 5\nend\n" },
    { "options", "top -CalledFrom a,b --unique=adopt 'x y' $'\\x41' --limit 3" },
};

static void write_seed(const char *target, struct bytes content)
{
    char path[128];
    mkdir(target, 0777);
    snprintf(path, sizeof path, "%s/%016llx", target, (unsigned long long)bytes_hash(content));
    FILE *file = fopen(path, "w");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
}

static void write_built(const char *target, struct buffer content)
{
    write_seed(target, buffer_bytes(&content));
    buffer_free(&content);
}

static const char *target_of(const struct sample_file *sample)
{
    if (strstr(sample->name, ".diagsession"))
        return "diagsession";
    if (strcmp(sample->format, "etl") == 0 || strcmp(sample->format, "nettrace") == 0 ||
        strcmp(sample->format, "pprof") == 0)
        return sample->format;
    if (strstr(sample->name, ".json") || strstr(sample->name, ".cpuprofile"))
        return "json";
    return strstr(sample->name, ".xml") ? "xml" : "text";
}

/* Takes over a stream, and returns it as a runtime sends it. */
static struct buffer after_reply(struct buffer stream)
{
    static const char reply[28] = "DOTNET_IPC_V1\0\x1C\0\xFF";
    struct buffer sent = { 0 };
    buffer_add(&sent, reply, sizeof reply);
    buffer_add(&sent, stream.data, stream.size);
    buffer_free(&stream);
    return sent;
}

/* Takes the width of a unit of UTF-16 or UTF-32, and writes folded stacks in it, in either order.
 */
static void write_wide_text(size_t width)
{
    static const uint32_t units[] = { 0xFEFF, 'a', ';', 0x20AC, 0xD83D, 0xDE00, ' ', '1', '\n' };

    for (int is_big = 0; is_big < 2; is_big++) {
        struct buffer text = { 0 };
        for (size_t i = 0; i < COUNT_OF(units) * width; i++)
            buffer_add_char(&text, (char)(units[i / width] >>
                                          8 * (is_big ? width - 1 - i % width : i % width)));
        write_built("text", text);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || (mkdir(argv[1], 0777), chdir(argv[1]) != 0)) {
        fputs("usage: make_seeds FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < sample_file_count(); i++) {
        const struct sample_file *sample = sample_file_at(i);
        if (!sample->is_gzipped)
            write_built(target_of(sample), sample_file_content(sample));
        if (!sample->is_gzipped && strcmp(target_of(sample), "etl") == 0)
            write_built("excerpt", sample_file_content(sample));
        if (!sample->is_gzipped && strcmp(sample->format, "nettrace") == 0) {
            write_built("splice", sample_file_content(sample));
            write_built("diagnostics", after_reply(sample_file_content(sample)));
        }
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        write_seed(texts[i][0], bytes_of_text(texts[i][1]));
    write_wide_text(2);
    write_wide_text(4);
    for (int kind = 0; kind < WPA_SAMPLE_COUNT; kind++)
        write_seed("wpa_files", bytes_of_text(wpa_sample((enum wpa_sample)kind)));

    struct buffer pdb = pdb_sample();
    for (enum xca_kind kind = XCA_XPRESS; kind < XCA_KIND_COUNT; kind++) {
        struct buffer compressed = { 0 };
        xca_codec(kind).compress(bytes_of(pdb.data, MIN(pdb.size, 2048)), &compressed);
        write_built("xca", compressed);
    }
    write_built("pdb", cabinet_build("a.pdb", buffer_bytes(&pdb)));
    write_built("pdb", pdb);
    write_built("pdb", pe_sample());

    struct buffer portable = portable_pdb_sample();
    write_built("portable_pdb", assembly_build(buffer_bytes(&portable)));
    write_built("portable_pdb", portable);
    return EXIT_SUCCESS;
}
