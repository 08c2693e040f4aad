#include "analysis/sources/table.h"

/* In the order in which they are listed to the user. */
static const struct analysis *const analyses[] = {
    &cpu_analysis,        &thread_time_analysis, &ready_thread_analysis, &activities_analysis,
    &exceptions_analysis, &alloc_analysis,       &contention_analysis,   &any_analysis,
    &all_events_analysis, &event_analysis,
};

const struct analysis *analysis_at(size_t index)
{
    return index < COUNT_OF(analyses) ? analyses[index] : NULL;
}

const struct analysis *analysis_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(analyses); i++)
        if (strcmp(analyses[i]->name, name) == 0)
            return analyses[i];
    return NULL;
}
