#include "analysis/overview.h"

#include "analysis/recording.h"

#include <math.h>

struct milestones overview_milestones(const struct document *document)
{
    if (!document->recording)
        return (struct milestones){ NAN, NAN, NAN };

    const struct census *census = &document->recording->census;
    struct milestones milestones = { census->first_sample_ms, census->last_sample_ms,
                                     census->rundown_ms };
    /* The runtime stops its sampler as the first step of ending a recording. */
    if (census_has(census, KIND_THREAD_SAMPLE) && census->last_sample_ms < census->rundown_ms)
        milestones.shutdown_ms = census->last_sample_ms;
    return milestones;
}

/* What a stack holds, its callers included. */
struct content {
    uint32_t code, unnamed, homeless; /* frames: all code; without a name; without even a module */
    bool is_broken;
};

struct weights {
    double total, broken, code, unnamed, homeless;
};

static struct content *contents_of(const struct frames *frames, const struct stacks *stacks,
                                   const bool *has_symbol)
{
    struct content *contents = allocate(stacks_count(stacks), sizeof *contents);

    for (uint32_t id = 0; id < stacks_count(stacks); id++) {
        struct stack stack = stacks_get(stacks, id);
        enum frame_kind kind = frames_kind(frames, stack.frame);
        const char *name = frames_name(frames, stack.frame);
        struct content *content = &contents[id];
        if (stack.caller != NONE)
            *content = contents[stack.caller];
        content->code += kind == FRAME_CODE || kind == FRAME_NATIVE;
        content->unnamed += kind == FRAME_NATIVE && !(has_symbol && has_symbol[stack.frame]);
        content->homeless += kind == FRAME_NATIVE && name[0] == '?';
        content->is_broken |= kind == FRAME_MARKER && strcmp(name, "BROKEN") == 0;
    }
    return contents;
}

static struct weights weights_of(const struct frames *frames, const struct source *source,
                                 const bool *has_symbol)
{
    struct content *contents = contents_of(frames, &source->stacks, has_symbol);
    struct weights weights = { 0 };

    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        double weight = fabs(sample->weight);
        weights.total += weight;
        if (sample->stack == NONE)
            continue;
        const struct content *content = &contents[sample->stack];
        weights.broken += content->is_broken ? weight : 0;
        weights.code += weight * content->code;
        weights.unnamed += weight * content->unnamed;
        weights.homeless += weight * content->homeless;
    }
    free(contents);
    return weights;
}

static void diagnose(struct flaw *flaw, const char *cause, const char *cure)
{
    if (flaw->share > 0) {
        flaw->cause = cause;
        flaw->cure = cure;
    }
}

static void diagnose_unnamed(struct flaw *flaw, const struct recording *recording,
                             struct weights weights)
{
    if (!recording)
        diagnose(flaw, "the tool that saved these stacks had no symbols for them",
                 "load the symbols in that tool and save the stacks again");
    else if (census_has(&recording->census, KIND_UNIVERSAL_MAPPING))
        diagnose(flaw, "the recorder found no symbols for this code",
                 "install its debug symbols on the recording machine and record again");
    else if (!recording->events->is_etl && recording->census.has_method_rundown)
        diagnose(flaw, "they are stubs of the runtime, or code that was freed before the rundown",
                 "record the runtime's Jit keyword (0x10) at level 5 too");
    else if (!recording->events->is_etl)
        diagnose(flaw, "the recording has no rundown, which names precompiled and older code",
                 "let the program exit normally, or stop the recording first");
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

struct flaws overview_flaws(const struct document *document, const struct source *source,
                            const bool *has_symbol)
{
    const struct trace *trace = &document->trace;
    bool is_nettrace = document->events && !document->events->is_etl;
    struct weights weights =
        source ? weights_of(&trace->frames, source, has_symbol) : (struct weights){ 0 };
    double lost = (double)trace->events_lost;
    struct flaws flaws = { {
        [FLAW_LOST_EVENTS] = { "lost_events", "lost events",
                               share_of(lost, lost + (double)trace->event_count), NULL, NULL },
        [FLAW_BROKEN_STACKS] = { "broken_stacks", "broken stacks",
                                 share_of(weights.broken, weights.total), NULL, NULL },
        [FLAW_UNNAMED_FRAMES] = { "unnamed_frames", "unnamed frames",
                                  share_of(weights.unnamed, weights.code), NULL, NULL },
    } };

    diagnose(&flaws.items[FLAW_LOST_EVENTS], "events came faster than they could be written",
             is_nettrace ? "record fewer keywords, or raise DOTNET_EventPipeCircularMB"
                         : "record fewer keywords, or with more and larger buffers");
    diagnose(&flaws.items[FLAW_BROKEN_STACKS],
             "the walk ended before the thread's start: the stack was too deep for the recorder, "
             "or held code without unwind data",
             "use top and callers, which need no root; build native code with frame pointers");
    diagnose_unnamed(&flaws.items[FLAW_UNNAMED_FRAMES], document->recording, weights);
    return flaws;
}
