/* What the tests of symbols share: built files on disk, and what is read from them. */
#ifndef STACKDIVE_TESTS_SUPPORT_SYMBOL_FILES_H
#define STACKDIVE_TESTS_SUPPORT_SYMBOL_FILES_H

#include "symbols/search.h"
#include "tests/support/pdb_builder.h"
#include "tests/support/support.h"

#define APP_GUID GUID(0x12DC0A4F, 0xBD7D, 0x4F2A, 0xA9BE, 0x263BACAEB467)
#define APP_KEY "12DC0A4FBD7D4F2AA9BE263BACAEB4671A"
enum { APP_AGE = 0x1A };

/* Moves what a builder returned into the test's arena. */
struct bytes built(struct buffer file);
/* A PDB of APP_GUID with one procedure, from 0x1000 to 0x1100. */
struct bytes app_pdb(uint32_t age, const char *procedure);
/* The caller closes it. */
struct file *file_of_bytes(struct bytes content);
/* A copy with a few bytes changed. */
struct bytes with_damage(struct bytes whole, uint64_t *seed);

struct zip_member {
    const char *name;
    struct bytes content;
};

/* The members end at one without a name. */
const char *scratch_zip_of(const char *name, const struct zip_member *members);
#define SCRATCH_ZIP(name, ...) \
    scratch_zip_of(name, (const struct zip_member[]){ __VA_ARGS__, { 0 } })
/* Every file and empty folder below a folder of the scratch folder, in order, a line each. */
const char *scratch_listing(const char *folder);

/* The readable name, or "?". */
const char *function_name_at(const struct functions *functions, uint32_t address);

/* What a search for app.pdb or app.dll came to. Text that does not apply is "". */
struct search_report {
    enum found_kind kind;
    const char *name; /* at 0x1000 */
    const char *origin, *file_trouble, *server_trouble, *cache_trouble;
};

enum { APP_LINK_TIME = 0x4FFCE29F };

struct search_report search_for(struct search *search, const char *pdb_name);
/* A whole search, for the trace at `trace_path`; NULL stands for one that is not on disk. */
struct search_report search_for_app(const char *trace_path, const char *symbol_path);

#endif
