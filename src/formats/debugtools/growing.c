/* Reads an export while it is being written, from a file or a pipe. */
#include "formats/debugtools/debugtools.h"

#include "io/filters.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* After the XML ends, a gzip trailer may still be on its way. */
enum { WAIT_MS = 50, WAITS_FOR_TRAILER = 4, HEAD_SIZE = 4 };

struct tail {
    const struct growing *growing;
    int descriptor;
    bool is_regular, has_xml_ended, is_abandoned;
    unsigned waits_after_end;
    uint64_t consumed;
};

static bool is_export_head(struct bytes head)
{
    return is_gzip(head) || bytes_start_with(head, "\xEF\xBB\xBF") ||
           bytes_start_with(head, "<?xm") || bytes_start_with(head, "<Roo");
}

bool debugtools_await(const char *path, bool *is_export, struct progress *progress,
                      struct error *error)
{
    *is_export = true;
    if (strcmp(path, "-") == 0)
        return true;
    struct stat status;
    progress_begin(progress, "waiting", 0);
    while (stat(path, &status) == 0 ? S_ISREG(status.st_mode) && status.st_size < HEAD_SIZE
                                    : errno == ENOENT) {
        if (!progress_update(progress, 0, error))
            return false;
        poll(NULL, 0, WAIT_MS);
    }
    /* A pipe cannot be looked into and left as it was, and an ETL is never written to one. */
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;

    struct file *file = file_open(path, error);
    if (!file)
        return false;
    uint8_t head[HEAD_SIZE];
    *is_export = is_export_head(bytes_of(head, file_read_at(file, 0, head, sizeof head)));
    file_close(file);
    return true;
}

static bool wait_for_more(struct tail *tail, struct pollfd *input)
{
    const struct growing *growing = tail->growing;
    tail->is_abandoned =
        !growing->caught_up(growing->context) || progress_cancelled(growing->progress);
    if (tail->is_abandoned || (tail->has_xml_ended && tail->waits_after_end++ == WAITS_FOR_TRAILER))
        return false;
    poll(input, !tail->is_regular, WAIT_MS);
    return true;
}

static size_t read_tail(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct tail *tail = state;
    struct pollfd input = { .fd = tail->descriptor, .events = POLLIN };
    do {
        if (poll(&input, 1, 0) <= 0)
            continue;
        ssize_t got = read(tail->descriptor, into, size);
        if (got > 0) {
            tail->consumed += (uint64_t)got;
            return (size_t)got;
        }
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            error_set(damage, ERROR_INPUT, "%s", strerror(errno));
        if (damage->kind != ERROR_NONE || (got == 0 && !tail->is_regular))
            return 0;
    } while (wait_for_more(tail, &input));
    return 0;
}

static uint64_t tail_consumed(const void *state)
{
    return ((const struct tail *)state)->consumed;
}

static void close_tail(void *state)
{
    close(((struct tail *)state)->descriptor);
}

bool debugtools_follow(const struct growing *growing, struct trace *trace, struct error *error)
{
    static const struct stream_source source = { read_tail, tail_consumed, close_tail };
    bool is_stdin = strcmp(growing->path, "-") == 0;
    const char *label = is_stdin ? "standard input" : growing->path;
    struct tail tail = {
        .growing = growing,
        .descriptor = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                               : open(growing->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC),
    };
    struct stat status;
    if (tail.descriptor < 0)
        return FAIL(error, ERROR_INPUT, "%s: %s", label, strerror(errno));
    tail.is_regular = fstat(tail.descriptor, &status) == 0 && S_ISREG(status.st_mode);

    struct stream *text = stream_new(&source, &tail, 0);
    if (is_gzip(stream_peek(text, HEAD_SIZE)))
        text = stream_gunzip(text);
    text = stream_as_text(text);
    bool ok = debugtools_parse(text, label, trace, &tail.has_xml_ended, growing->progress, error);
    stream_close(text);

    if (!tail.is_abandoned) {
        growing->caught_up(growing->context);
        return ok;
    }
    /* The file is not cut short just because we stopped reading it. */
    warnings_free(&trace->warnings);
    return true;
}
