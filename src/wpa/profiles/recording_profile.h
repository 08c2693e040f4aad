/* A .wprp file: what Windows Performance Recorder is asked to record. */
#ifndef STACKDIVE_WPA_PROFILES_RECORDING_PROFILE_H
#define STACKDIVE_WPA_PROFILES_RECORDING_PROFILE_H

#include "base/error.h"
#include "base/guid.h"
#include "base/texts.h"

enum { LEVEL_VERBOSE = 5 };

struct wanted_provider {
    const char *name; /* the best that is known, which may be a GUID */
    struct guid guid;
    bool has_guid; /* false for a name that only the recording machine's registry knows */
    bool is_event_source;
    uint64_t keywords; /* 0: all */
    uint8_t level;
    bool wants_stacks;
    bool only_captures_state; /* it is asked for a rundown and nothing else */
};

/* One profile of the file, with all that it inherits. */
struct recording_profile {
    const char *id;
    struct texts kernel_keywords, kernel_stacks;
    struct wanted_provider *providers;
    size_t provider_count;
};

/* `path` is FILE, or FILE!NAME with an optional .Light or .Verbose. The profile is in `arena`. */
bool recording_profile_read(struct arena *arena, const char *path,
                            struct recording_profile *profile, struct warnings *warnings,
                            struct error *error);

/* Hexadecimal, with or without 0x. */
bool provider_keywords_parse(const char *text, uint64_t *keywords);

#endif
