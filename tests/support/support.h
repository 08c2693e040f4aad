/* What every test may use: scratch files, the real binary, its JSON, and the corpus. */
#ifndef STACKDIVE_TESTS_SUPPORT_SUPPORT_H
#define STACKDIVE_TESTS_SUPPORT_SUPPORT_H

#include "base/arena.h"
#include "base/buffer.h"

#include <check.h>
#include <yajl/yajl_tree.h>

/* Memory that lasts until the test ends. All that this header returns lives there. */
struct arena *test_arena(void);
PRINTF_LIKE(1, 2) const char *test_format(const char *format, ...);
PRINTF_LIKE(1, 0) const char *test_vformat(const char *format, va_list arguments);
/* A copy of the text, which is then freed. */
const char *test_keep(struct buffer *text);

/* A suite of one test case, with the scratch folder and a generous time-out set up. */
Suite *suite_of(const char *name, TCase **tests);

/* A path in a folder that is the test's own and is removed afterwards. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, struct bytes content);
const char *scratch_text(const char *name, const char *content);
/* For the runner: the folder that holds those of all tests. */
const char *scratch_root_create(void);
void scratch_root_remove(const char *root);
/* A whole file, inflated if it is gzip, with a NUL after it. */
struct bytes read_whole_file(const char *path);

/* Absolute paths: of the binary, of a file in the source tree, of a file in the corpus. */
const char *stackdive_path(void);
const char *project_path(const char *relative);
const char *corpus_path(const char *relative);

struct run {
    int status; /* 128 + N after signal N */
    const char *out, *err;
    size_t out_size;
};

/* Runs a NULL-terminated command, with no config file, symbol path or standard input. */
struct run run_program(const char *const *arguments);
#define STACKDIVE(...) run_program((const char *const[]){ stackdive_path(), __VA_ARGS__, NULL })
/* Runs a line of sh, in the scratch folder, with the binary in $STACKDIVE. */
PRINTF_LIKE(1, 2) struct run run_shell(const char *format, ...);

/*
 * These fail the test on bad JSON, a missing value or one of another type. A path is "rows/0/name".
 */
yajl_val json_parse(const char *text);
yajl_val json_at(yajl_val value, const char *path);
const char *json_text(yajl_val value, const char *path); /* NULL for null */
double json_number(yajl_val value, const char *path);
size_t json_length(yajl_val value, const char *path);
/* NULL when there is nothing at the path. */
yajl_val json_find(yajl_val value, const char *path);
/* The JSON output of a run that must have succeeded. */
yajl_val json_of(struct run run);
#define STACKDIVE_JSON(...) json_of(STACKDIVE(__VA_ARGS__, "--format", "json"))

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);
#define assert_contains(text, part) assert_contains_at(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at(text, part, false, __FILE__, __LINE__)

/* A seeded generator: the next number below `bound`. */
uint32_t random_below(uint64_t *state, uint32_t bound);

#endif
