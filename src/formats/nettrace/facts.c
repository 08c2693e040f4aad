/* What holds for every nettrace, and how to record one. */
#include "formats/nettrace/nettrace.h"

const struct event_format nettrace_facts = {
    .sample_unit = "samples",
    .has_runtime_sampler = true,
    .omits_opcodes = true,
    .advice = {
        [ADVICE_NO_SAMPLES] =
            "no thread was sampled in managed code. Record the provider "
            "Microsoft-DotNETCore-SampleProfiler, as `stackdive record` does",
        [ADVICE_NO_THREAD_TIME] =
            "the recording has no thread samples. Record the provider "
            "Microsoft-DotNETCore-SampleProfiler, as `stackdive record` does",
        [ADVICE_NO_STACKS] =
            "no event has a stack. Record without DOTNET_EventPipeEnableStackwalk=0; --source "
            "all-events shows the events without",
        [ADVICE_RECORD_STACKS] = "`stackdive record` records stacks",
        [ADVICE_EVENT_STACKS] =
            "The runtime records none for some events, such as GC/Start: --source gc-triggered "
            "shows what caused collections",
        [ADVICE_RUNTIME_STACKS] = "",
        [ADVICE_MISSING_STACKS] = "record with call stacks turned on",
        [ADVICE_LOST_EVENTS] = "record fewer keywords, or raise DOTNET_EventPipeCircularMB",
        [ADVICE_NO_SYMBOLS] = "the recorder found none; install the debug symbols and record again",
    },
};
