#include "document/overview.h"

#include "analysis/recording.h"
#include "model/perf_walk.h"

#include <math.h>

/* What a stack holds, its callers included. */
struct content {
    uint32_t code, unnamed, guessed; /* counts of frames */
    uint32_t homeless; /* the unnamed frames without even a module */
    bool ends_unnamed, ends_guessed; /* its innermost code */
    bool is_broken, is_unrecorded, is_last_block;
};

struct weights {
    double total, missing, broken, self_unnamed, self_guessed; /* of samples */
    double code, unnamed, guessed, homeless; /* of frames */
};

static struct content *contents_of(const struct frames *frames, const struct stacks *stacks,
                                   const uint8_t *symbols)
{
    struct content *contents = allocate(stacks_count(stacks), sizeof *contents);

    for (uint32_t id = 0; id < stacks_count(stacks); id++) {
        struct stack stack = stacks_get(stacks, id);
        enum frame_kind kind = frames_kind(frames, stack.frame);
        enum symbol_origin symbol = symbols ? symbols[stack.frame] : SYMBOL_NONE;
        struct content *content = &contents[id];

        if (stack.caller != NONE)
            *content = contents[stack.caller];
        if (kind == FRAME_MARKER) {
            enum marker marker = frames_marker(frames, stack.frame);
            content->is_unrecorded |= marker == MARKER_UNRECORDED;
            content->is_broken |= marker == MARKER_BROKEN;
            content->is_last_block |= marker == MARKER_LAST_BLOCK;
        } else if (kind == FRAME_CODE || kind == FRAME_NATIVE) {
            content->ends_unnamed = kind == FRAME_NATIVE && symbol == SYMBOL_NONE;
            content->ends_guessed = symbol == SYMBOL_GUESSED;
            content->code++;
            content->unnamed += content->ends_unnamed;
            content->guessed += content->ends_guessed;
            content->homeless += content->ends_unnamed && !frames_has_module(frames, stack.frame);
        }
    }
    return contents;
}

/* perf marks no stack. Where none has a second frame, it was not asked for them. */
static void judge_perf_walks(const struct frames *frames, const struct stacks *stacks,
                             struct content *contents)
{
    struct perf_walk *walks = allocate(stacks_count(stacks), sizeof *walks);
    bool has_callers = false;

    for (uint32_t id = 0; id < stacks_count(stacks); id++) {
        struct stack stack = stacks_get(stacks, id);
        struct frame frame = frames_get(frames, stack.frame);
        walks[id] = perf_walk_step(walks[stack.caller == NONE ? id : stack.caller], &frame);
        has_callers |= walks[id].frames > 1;
    }
    for (uint32_t id = 0; id < stacks_count(stacks); id++) {
        contents[id].is_unrecorded = !has_callers;
        contents[id].is_broken = has_callers && perf_walk_is_broken(walks[id]);
    }
    free(walks);
}

static void add_weight(struct weights *weights, const struct content *content, double weight)
{
    /* A wait that outlasts the trace cannot have a stack, and tidying hides it. */
    if (content->is_last_block)
        return;
    weights->total += weight;
    weights->missing += content->is_unrecorded || content->code == 0 ? weight : 0;
    weights->broken += content->is_broken && content->code > 0 ? weight : 0;
    weights->self_unnamed += content->ends_unnamed ? weight : 0;
    weights->self_guessed += content->ends_guessed ? weight : 0;
    weights->code += weight * content->code;
    weights->unnamed += weight * content->unnamed;
    weights->guessed += weight * content->guessed;
    weights->homeless += weight * content->homeless;
}

static struct weights weights_of(const struct trace *trace, const struct source *source,
                                 const uint8_t *symbols)
{
    const struct content empty = { 0 };
    struct content *contents = contents_of(&trace->frames, &source->stacks, symbols);
    struct weights weights = { 0 };

    if (trace_is_from_perf(trace))
        judge_perf_walks(&trace->frames, &source->stacks, contents);
    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        add_weight(&weights, sample->stack == NONE ? &empty : &contents[sample->stack],
                   fabs(sample->weight));
    }
    free(contents);
    return weights;
}

static void diagnose(struct flaw *flaw, const char *cause, const char *cure)
{
    if (flaw->share > 0 || flaw->is_uncounted) {
        flaw->cause = cause;
        flaw->cure = cure;
    }
}

static void diagnose_lost(struct flaw *flaw, const struct document *document)
{
    static const char too_fast[] = "events came faster than they could be written";
    const struct warnings *warnings = &document->trace.warnings;
    bool is_damaged = warnings_count(warnings, WARNING_DAMAGE) > 0 ||
                      (document->events && document->events->lost_uncounted);

    flaw->is_uncounted =
        is_damaged || (flaw->share == 0 && warnings_count(warnings, WARNING_INCOMPLETE) > 0);
    if (flaw->share == 0)
        diagnose(flaw, "it was lost, damaged or left unread", "the warnings say which");
    else if (!document->events)
        diagnose(flaw, too_fast, "record at a lower rate, or with larger buffers");
    else
        diagnose(flaw, too_fast, document->events->format->advice[ADVICE_LOST_EVENTS]);
}

static void diagnose_missing(struct flaw *flaw, const struct document *document)
{
    static const char unrecorded[] = "none was recorded";

    if (trace_is_from_perf(&document->trace))
        diagnose(flaw, "none was recorded or printed",
                 "record with perf record -g, and leave ip and sym among perf script's fields");
    else if (!document->recording)
        diagnose(flaw, unrecorded, "ask the recorder for call stacks");
    else if (!recording_is_of_runtime(document->recording))
        diagnose(flaw, unrecorded, document->events->format->advice[ADVICE_MISSING_STACKS]);
    else
        diagnose(flaw, "the runtime records none for some events, or outside managed code",
                 "`dotnet-trace collect-linux` and ETW record native stacks too");
}

static bool names_pdbs(const struct trace *trace)
{
    for (size_t i = 0; i < trace->images.count; i++)
        if (trace->images.items[i].pdb_name)
            return true;
    return false;
}

static void diagnose_unnamed(struct flaw *flaw, const struct document *document,
                             struct weights weights)
{
    const struct recording *recording = document->recording;

    if (trace_is_from_perf(&document->trace))
        diagnose(flaw, "perf had no names for them",
                 "give it debug symbols, or a perf map of jitted code");
    else if (!recording)
        diagnose(flaw, "the tool that saved these stacks had no symbols for them",
                 "load the symbols in that tool and save the stacks again");
    else if (!recording->format->is_of_windows && !recording_is_of_runtime(recording))
        diagnose(flaw, "the recorder found no symbols for this code",
                 "install its debug symbols on the recording machine and record again");
    else if (recording_is_of_runtime(recording) && recording->stats.has_method_rundown)
        diagnose(flaw, "they are stubs of the runtime, or code that was freed before the rundown",
                 "record the runtime's Jit keyword (0x10) at level 5 too");
    else if (recording_is_of_runtime(recording))
        diagnose(flaw, "the recording has no rundown, which names precompiled and older code",
                 "let the program exit normally, or stop the recording first");
    else if (weights.homeless * 2 < weights.unnamed && !names_pdbs(&document->trace))
        diagnose(flaw, "the trace is unmerged, so it does not say which PDB files name this code",
                 "merge it where it was recorded, and then give --symbols");
    else if (weights.homeless * 2 < weights.unnamed)
        diagnose(flaw, "native code is named by PDB files, which a trace does not hold",
                 "give --symbols a folder or a symbol server that has them");
    else if (recording->trace->images.count == 0)
        diagnose(flaw, "the recording has no image events",
                 "record the kernel's Loader keyword too");
    else
        diagnose(flaw, "they lie in no image, so they are most likely jitted code",
                 "record Microsoft-Windows-DotNETRuntime with its Jit and Loader keywords, and "
                 "Microsoft-Windows-DotNETRuntimeRundown at the end, as PerfView does");
}

static double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* Saved stacks have no count of events, but each of their samples was one. */
static double lost_share(const struct trace *trace)
{
    double lost = (double)trace->events_lost, kept = (double)trace->event_count;

    for (size_t i = 0; trace->event_count == 0 && i < trace->sources.count; i++)
        kept += (double)trace->sources.items[i]->samples.count;
    return share_of(lost, lost + kept);
}

static struct flaw flaw_of(const char *key, const char *name, double share, double self_share)
{
    return (struct flaw){ .key = key, .name = name, .share = share, .self_share = self_share };
}

struct flaws overview_flaws(const struct document *document, const struct source *source,
                            const uint8_t *symbols)
{
    const struct trace *trace = &document->trace;
    struct weights weights = weights_of(trace, source, symbols);
    struct flaws flaws = { {
        [FLAW_LOST_EVENTS] = flaw_of("lost_events", "lost events", lost_share(trace), NAN),
        [FLAW_MISSING_STACKS] = flaw_of("missing_stacks", "without a stack",
                                        share_of(weights.missing, weights.total), NAN),
        [FLAW_BROKEN_STACKS] =
            flaw_of("broken_stacks", "broken stacks", share_of(weights.broken, weights.total), NAN),
        [FLAW_UNNAMED_FRAMES] =
            flaw_of("unnamed_frames", "unnamed frames", share_of(weights.unnamed, weights.code),
                    share_of(weights.self_unnamed, weights.total)),
        [FLAW_GUESSED_NAMES] =
            flaw_of("guessed_names", "guessed names", share_of(weights.guessed, weights.code),
                    share_of(weights.self_guessed, weights.total)),
    } };

    diagnose_lost(&flaws.items[FLAW_LOST_EVENTS], document);
    diagnose_missing(&flaws.items[FLAW_MISSING_STACKS], document);
    diagnose(
        &flaws.items[FLAW_BROKEN_STACKS],
        "the walk ended before the thread's start: the stack was too deep for the recorder, "
        "or held code without unwind data",
        trace_is_from_perf(trace)
            ? PERF_WALK_CURE
            : "use top and callers, which need no root; build native code with frame pointers");
    diagnose_unnamed(&flaws.items[FLAW_UNNAMED_FRAMES], document, weights);
    diagnose(&flaws.items[FLAW_GUESSED_NAMES], "they are the nearest entries of an export table",
             "give --symbols a folder or a symbol server that has the PDBs");
    return flaws;
}
