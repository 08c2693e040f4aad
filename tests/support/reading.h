/* A file of saved stacks as its reader saw it, in text that a test can compare. */
#ifndef STACKDIVE_TESTS_SUPPORT_READING_H
#define STACKDIVE_TESTS_SUPPORT_READING_H

#include "formats/format.h"
#include "tests/support/support.h"

struct reading_options {
    const char *source; /* NULL: the first */
    enum read_weight weight;
    bool exact; /* weights with all their digits, instead of 12 */
};

/* All text lasts until the test ends. What the file did not give is "". */
struct reading {
    const char *format, *error, *warnings;
    bool is_damaged;
    const char *sources; /* "cpu:ms alloc:bytes" */
    const char *stacks; /* sorted lines of "root;leaf weight", with the names unchanged */
    const char *times; /* "0 1.5 3": when each sample starts, if the source has times */
    const char *threads; /* "shop(30)/worker(31) ..." */
    double duration_ms;
    uint64_t events_lost;
};

struct reading read_saved(struct bytes file, struct reading_options options);
struct reading read_saved_text(const char *file);
/* The same with each ' as a ", which keeps JSON and XML legible in C. */
struct reading read_quoted(const char *file);
const char *with_double_quotes(const char *text);

/* The lines of `folded` sorted, with equal stacks added up and empty ones left out. */
const char *folded_normalised(const char *folded, bool exact);

#define assert_whole(result, wanted_stacks) \
    do { \
        struct reading whole = (result); \
        ck_assert_str_eq(whole.error, ""); \
        ck_assert_str_eq(whole.warnings, ""); \
        ck_assert_str_eq(whole.stacks, wanted_stacks); \
    } while (0)

#define assert_damaged(result, wanted_stacks, cause) \
    do { \
        struct reading damaged = (result); \
        ck_assert_str_eq(damaged.stacks, wanted_stacks); \
        ck_assert(damaged.is_damaged); \
        assert_contains(damaged.warnings, cause); \
    } while (0)

#endif
