/* The messages of pprof's profile.proto, and a profile as its file gives it. */
#ifndef STACKDIVE_FORMATS_PPROF_PPROF_H
#define STACKDIVE_FORMATS_PPROF_PPROF_H

#include "base/intern.h"
#include "base/progress.h"
#include "io/stream.h"
#include "model/stacks.h"

enum profile_field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DROP_FRAMES = 7,
    PROFILE_KEEP_FRAMES = 8,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    PROFILE_LAST_FIELD = 15,
};

enum { TYPE_NAME = 1, TYPE_UNIT = 2, TYPE_LAST_FIELD = 3 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5
};
enum { LABEL_KEY = 1, LABEL_TEXT = 2, LABEL_NUMBER = 3 };

/*
 * Values are whole numbers. So that fractions survive, we write a unit such as "bytes/1000", and
 * put the unrounded weight in a field of our own, which other readers pass over.
 */
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3, SAMPLE_EXACT_WEIGHT = 1000 };

/* With this comment, names are final, so a function's file only says where its lines lie. */
#define PPROF_OWN_COMMENT "Written by stackdive"

enum { PPROF_MOST_TYPES = 64 };

/* All text is an index in `strings`. */
struct pprof_type {
    uint64_t name, unit;
};

struct pprof_sample {
    uint32_t stack; /* in `stacks` */
    uint32_t label_set; /* in `label_sets` */
    uint32_t value_count;
    size_t first_value;
    double exact_weight; /* 0 when not given */
};

struct pprof_label {
    uint64_t key, text, number;
};

struct pprof_function {
    uint32_t name, system_name, file, start_line;
};

struct pprof_line {
    uint64_t function_id;
    int64_t number;
};

struct pprof_location {
    bool is_defined;
    uint64_t mapping_id, address;
    size_t first_line, line_count;
};

/* Ids are resolved afterwards, since the file may define them in any order. Zeroed, it is empty. */
struct pprof {
    ARRAY(struct pprof_type) types;
    uint64_t default_type, drop_frames, keep_frames, duration_ns, last_comment;
    ARRAY(struct pprof_sample) samples;
    ARRAY(int64_t) values;
    struct stacks stacks; /* whose frames are indexes in `locations` */
    ARRAY(struct pprof_location) locations;
    struct map location_indexes; /* by id */
    ARRAY(struct pprof_line) lines; /* the inlined before their callers */
    ARRAY(struct pprof_function) functions;
    struct map function_indexes, mapping_files; /* by id */
    struct intern labels; /* of struct pprof_label */
    struct stacks label_sets; /* whose frames are ids in `labels` */
    struct intern texts;
    ARRAY(uint32_t) strings; /* ids in `texts` */
};

/* Whether `head` starts like a profile. The format has no magic number. */
bool pprof_recognise(struct bytes head);
/* False when it stops early, with all that came before in `profile`. */
bool pprof_parse(struct stream *stream, struct pprof *profile, struct progress *progress,
                 struct error *error);
/* NULL when the table has no such string. */
const char *pprof_string(const struct pprof *profile, uint64_t index);
void pprof_free(struct pprof *profile);

#endif
