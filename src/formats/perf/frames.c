#include "formats/perf/frames.h"

#include "base/number.h"
#include "formats/stacks/lines.h"
#include "formats/v8/nodes.h"
#include "model/symbol_names.h"

enum trait {
    UNNAMED_NATIVE = 1 << PERF_CODE_NATIVE,
    UNNAMED_JITTED = 1 << PERF_CODE_JITTED,
    UNNAMED_PRECOMPILED = 1 << PERF_CODE_PRECOMPILED,
    NAMED_JITTED = 1 << PERF_CODE_COUNT,
};

/* A lack of names is worth a warning when more than one sample in this many has it. */
enum { WORTH_A_WARNING = 20 };

static enum perf_code code_in(struct bytes file)
{
    if (bytes_end_with(file, ".map") || bytes_contain(file, "/jitted-") ||
        bytes_contain(file, "memfd:") || bytes_start_with(file, "//anon") ||
        bytes_start_with(file, "[JIT]"))
        return PERF_CODE_JITTED;
    return bytes_end_with(file, ".dll") ? PERF_CODE_PRECOMPILED : PERF_CODE_NATIVE;
}

/* "[unknown]" and "[kernel.kallsyms]" lose their brackets. */
static struct bytes bare(struct bytes name)
{
    if (name.size > 2 && name.data[0] == '[' && bytes_end_with(name, "]") &&
        !memchr(name.data, ']', name.size - 1))
        return bytes_of(name.data + 1, name.size - 2);
    return name.size > 0 ? name : bytes_of_text("unknown");
}

void perf_add_frame_name(struct buffer *out, struct perf_frame frame)
{
    static const char deleted[] = " (deleted)";
    if (bytes_end_with(frame.file, deleted))
        frame.file.size -= strlen(deleted);
    bool may_be_managed = frame.file.size == 0 || code_in(frame.file) != PERF_CODE_NATIVE;
    if (may_be_managed && jit_name_add(out, frame.symbol))
        return;
    struct bytes file = bare(frame.file);
    buffer_add(out, file.data, file.size);
    buffer_add_char(out, '!');
    rust_name_add(out, bare(frame.symbol));
}

static uint8_t traits_of(struct perf_frame frame)
{
    enum perf_code code = code_in(frame.file);
    if (bytes_are(bare(frame.symbol), "unknown"))
        return (uint8_t)(1U << code);
    return code == PERF_CODE_JITTED ? NAMED_JITTED : 0;
}

static uint32_t add_frame(struct perf_frames *frames, struct trace *trace, struct perf_frame frame)
{
    bool may_be_script = frame.file.size == 0 || code_in(frame.file) == PERF_CODE_JITTED;
    uint32_t id = may_be_script ? v8_frame_of_symbol(&trace->frames, frame.symbol) : NONE;
    if (id == NONE) {
        buffer_truncate(&frames->scratch, 0);
        perf_add_frame_name(&frames->scratch, frame);
        id = frames_add_name(&trace->frames, buffer_bytes(&frames->scratch), true);
    }
    ARRAY_EXTEND(frames->traits, (size_t)id + 1);
    frames->traits.items[id] = traits_of(frame);
    frames->has_dotnet |=
        bytes_contain(frame.file, "/libcoreclr.so") || bytes_contain(frame.file, ":doublemapper");
    return id;
}

uint32_t perf_frames_get(struct perf_frames *frames, struct trace *trace, struct perf_frame frame)
{
    buffer_truncate(&frames->scratch, 0);
    buffer_add(&frames->scratch, frame.file.data, frame.file.size);
    buffer_add_char(&frames->scratch, '\n');
    buffer_add(&frames->scratch, frame.symbol.data, frame.symbol.size);
    uint32_t text = intern_add(&frames->texts, buffer_bytes(&frames->scratch));
    if (text == frames->frame_of_text.count)
        ARRAY_PUSH(frames->frame_of_text, add_frame(frames, trace, frame));
    return frames->frame_of_text.items[text];
}

void perf_frames_count_sample(struct perf_frames *frames, const uint32_t *leaf_first, size_t count)
{
    unsigned traits = 0;
    /* Most stacks start in some stripped library, so of native code only the leaf counts. */
    for (size_t i = 0; i < count; i++)
        traits |= frames->traits.items[leaf_first[i]] & (i == 0 ? ~0U : ~(unsigned)UNNAMED_NATIVE);
    if (traits & NAMED_JITTED)
        traits &= ~(unsigned)UNNAMED_JITTED;
    for (unsigned code = 0; code < PERF_CODE_COUNT; code++)
        frames->unnamed_samples[code] += (traits >> code) & 1;
    frames->samples++;
}

static const char *advice_for(enum perf_code code, bool has_dotnet)
{
    if (code == PERF_CODE_NATIVE)
        return "end in code that perf could not name; install its debug symbols and run perf "
               "script again";
    if (code == PERF_CODE_PRECOMPILED && has_dotnet)
        return "pass through precompiled .NET code, which perf cannot name; start the program with "
               "DOTNET_ReadyToRun=0 too, and record again";
    if (code == PERF_CODE_PRECOMPILED)
        return "pass through DLLs whose code perf could not name";
    if (has_dotnet)
        return "pass through jitted .NET code that perf could not name; start the program with "
               "DOTNET_PerfMapEnabled=1 and DOTNET_EnableWriteXorExecute=0, and record again";
    return "pass through jitted code that perf could not name; have the runtime write "
           "/tmp/perf-PID.map (node --perf-basic-prof; java -XX:+UnlockDiagnosticVMOptions "
           "-XX:+DumpPerfMapAtExit; for .NET, DOTNET_PerfMapEnabled=1 and "
           "DOTNET_EnableWriteXorExecute=0), and record again";
}

void perf_frames_warn(const struct perf_frames *frames, const char *label,
                      struct warnings *warnings)
{
    static const enum perf_code most_useful_first[] = { PERF_CODE_JITTED, PERF_CODE_PRECOMPILED,
                                                        PERF_CODE_NATIVE };
    for (size_t i = 0; i < COUNT_OF(most_useful_first); i++) {
        enum perf_code code = most_useful_first[i];
        if (frames->unnamed_samples[code] * WORTH_A_WARNING > frames->samples)
            warn_file(warnings, WARNING_PLAIN, label, "%s of %s samples %s",
                      number_grouped((double)frames->unnamed_samples[code], 0).text,
                      number_grouped((double)frames->samples, 0).text,
                      advice_for(code, frames->has_dotnet));
    }
}

void perf_frames_free(struct perf_frames *frames)
{
    intern_free(&frames->texts);
    ARRAY_FREE(frames->frame_of_text);
    ARRAY_FREE(frames->traits);
    buffer_free(&frames->scratch);
}
