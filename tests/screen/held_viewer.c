#include "tests/screen/held_viewer.h"

#include "base/number.h"
#include "cli/cli.h"
#include "cli/messages.h"
#include "os/path.h"
#include "os/process.h"
#include "tui/tui.h"

#include <unistd.h>

static const char RELEASED[] = "released";

void held_viewer_start(struct screen_setup setup, int kib, const char *arguments)
{
    const char *real = test_format("%s", stackdive_path());

    setenv("STACKDIVE", path_resolved(test_arena(), "/proc/self/exe"), 1);
    screen_start(setup, test_format("%d %s", kib, arguments));
    setenv("STACKDIVE", real, 1);
}

void held_viewer_release(void)
{
    scratch_text(RELEASED, "");
}

static struct document *open_when_released(const char *path, const struct source_choice *wanted,
                                           struct progress *progress, struct error *error)
{
    for (; !path_exists(RELEASED); usleep(2000))
        if (!progress_update(progress, 0, error))
            return NULL;
    return document_open(path, wanted, progress, error);
}

int held_viewer_main(int argc, char **argv)
{
    struct invocation invocation = { 0 };
    struct error error = { 0 };
    struct texts arguments = { (const char *const *)argv + 2, (size_t)argc - 2 };
    uint64_t kib = 0;
    int ending_signal;

    process_prepare();
    bool ok =
        parse_unsigned(argv[1], &kib) && invocation_parse(&invocation, arguments, &error) &&
        tui_run(&invocation.arena,
                &(struct viewing){ .path = invocation.path,
                                   .options = &invocation.options,
                                   .config = &invocation.config,
                                   .refiner_setup = { kib * 1024, 1.0 / 64, open_when_released } },
                &ending_signal, &error);
    invocation_free(&invocation);
    return ok ? STATUS_DONE : say_error(&error);
}
