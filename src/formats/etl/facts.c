/* What holds for every ETL file, and how to record one. */
#include "formats/etl/etl.h"

const struct event_format etl_facts = {
    .sample_unit = "ms",
    .is_of_windows = true,
    .has_idle_process = true,
    .is_system_wide = true,
    .has_native_stacks = true,
    .has_late_stacks = true,
    .advice = {
        [ADVICE_NO_SAMPLES] =
            "the recording has no profile samples. Record with `wpr -start CPU` or `PerfView "
            "collect`",
        [ADVICE_NO_THREAD_TIME] =
            "the recording has no context switches. Record with `PerfView /threadTime collect` or"
            " `wpr -start CPU`",
        [ADVICE_NO_STACKS] =
            "no event has a stack. Ask for stacks in the WPR profile, or with xperf's -stackwalk;"
            " --source all-events shows the events without",
        [ADVICE_RECORD_STACKS] = "`wpr -start CPU` and `PerfView collect` record stacks",
        [ADVICE_EVENT_STACKS] =
            "Ask for their stacks in the WPR profile, or with the provider's Stack keyword",
        [ADVICE_RUNTIME_STACKS] = ", and for stacks with the Stack keyword (0x40000000)",
        [ADVICE_MISSING_STACKS] =
            "ask for stacks in the WPR profile, with xperf's -stackwalk or with the provider's "
            "Stack keyword",
        [ADVICE_LOST_EVENTS] = "record fewer keywords, or with more and larger buffers",
        [ADVICE_NO_SYMBOLS] =
            "the trace is unmerged, so it names no PDBs; merge it where it was recorded, with "
            "\"PerfView merge\" or \"wpr -merge\"",
    },
};
