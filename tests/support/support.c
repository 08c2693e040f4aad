#include "tests/support/support.h"

#include "base/array.h"
#include "base/map.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { TIME_OUT_SECONDS = 180 };

struct arena *test_arena(void)
{
    /*
     * Check hands a test no context. It does run each in a process of its own, so none shares this.
     */
    static struct arena arena;
    return &arena;
}

const char *test_keep(struct buffer *text)
{
    const char *copy = arena_copy(test_arena(), buffer_bytes(text));
    buffer_free(text);
    return copy;
}

const char *test_vformat(const char *format, va_list arguments)
{
    struct buffer text = { 0 };
    buffer_vformat(&text, format, arguments);
    return test_keep(&text);
}

const char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = test_vformat(format, arguments);
    va_end(arguments);
    return text;
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* Keeps the user's own settings away from the test and from what it runs. */
static void isolate(void)
{
    static const char *const cleared[] = {
        "_NT_SYMBOL_PATH", "_NT_ALT_SYMBOL_PATH", "NO_COLOR",           "COLUMNS",
        "http_proxy",      "https_proxy",         "all_proxy",          "HTTP_PROXY",
        "HTTPS_PROXY",     "ALL_PROXY",           "STACKDIVE_NO_STATE",
    };
    for (size_t i = 0; i < COUNT_OF(cleared); i++)
        unsetenv(cleared[i]);

    const char *own = mkdtemp((char *)test_format("%s/XXXXXX", getenv("STACKDIVE_SCRATCH_ROOT")));
    ck_assert_ptr_nonnull(own);
    setenv("STACKDIVE_SCRATCH", own, 1);
    setenv("XDG_CONFIG_HOME", test_format("%s/.config", own), 1);
    setenv("XDG_STATE_HOME", test_format("%s/.state", own), 1);
    setenv("XDG_CACHE_HOME", test_format("%s/.cache", own), 1);
}

Suite *suite_of(const char *name, TCase **tests)
{
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    tcase_set_tags(*tests, name);
    tcase_add_checked_fixture(*tests, isolate, NULL);
    tcase_set_timeout(*tests, TIME_OUT_SECONDS);
    suite_add_tcase(suite, *tests);
    return suite;
}

const char *scratch_root_create(void)
{
    char *root = arena_format(test_arena(), "%s/sdtest-XXXXXX", setting("TMPDIR", "/tmp"));
    if (!mkdtemp(root)) {
        perror(root);
        exit(EXIT_FAILURE);
    }
    setenv("STACKDIVE_SCRATCH_ROOT", root, 1);
    return root;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void scratch_root_remove(const char *root)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    return test_format("%s/%s", getenv("STACKDIVE_SCRATCH"), name);
}

const char *scratch_file(const char *name, struct bytes content)
{
    char *path = arena_text(test_arena(), scratch_path(name));
    for (char *slash = path + strlen(path) - strlen(name); (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }

    FILE *file = fopen(path, "w");
    ck_assert_msg(file, "cannot write %s", path);
    if (content.size)
        ck_assert_uint_eq(fwrite(content.data, 1, content.size, file), content.size);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *scratch_text(const char *name, const char *content)
{
    return scratch_file(name, bytes_of_text(content));
}

struct bytes read_whole_file(const char *path)
{
    gzFile file = gzopen(path, "r");
    ck_assert_msg(file, "cannot read %s", path);
    struct buffer content = { 0 };
    char chunk[16384];
    for (int got; (got = gzread(file, chunk, sizeof chunk)) > 0;)
        buffer_add(&content, chunk, (size_t)got);
    gzclose(file);

    struct bytes copy = bytes_of(arena_copy(test_arena(), buffer_bytes(&content)), content.size);
    buffer_free(&content);
    return copy;
}

const char *stackdive_path(void)
{
    const char *path = getenv("STACKDIVE");
    ck_assert_msg(path, "STACKDIVE is not set; run the tests with make check");
    return path;
}

const char *project_path(const char *relative)
{
    return test_format("%s/%s", setting("STACKDIVE_SOURCE", "."), relative);
}

const char *corpus_path(const char *relative)
{
    return test_format("%s/%s", setting("STACKDIVE_CORPUS", project_path("../shared/corpus")),
                       relative);
}

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file, int line)
{
    ck_assert_msg(text && (strstr(text, part) != NULL) == wanted,
                  "%s:%d: %s \"%.300s\" in:\n%.3000s", file, line,
                  wanted ? "expected" : "did not expect", part, text ? text : "(null)");
}

uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state += 0x9E3779B97F4A7C15U;
    return (uint32_t)((hash_number(*state) >> 32) * bound >> 32);
}
