#include "formats/follow.h"

#include "formats/etl/etl.h"
#include "formats/format.h"
#include "formats/nettrace/nettrace.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAUSE_MS = 40, PIPE_CHUNK = 64 * 1024, HEADER_LIMIT = 64 * 1024, HEAD_SIZE = 128 };

struct follower {
    struct event_stream stream; /* what the caller sees: a copy of `inner` with our own ops */
    struct event_stream *inner;
    bool (*caught_up)(void *context);
    char *label;

    struct file *file;
    int pipe; /* feeds `file`, which is then a temporary one; else -1 */
    bool owns_pipe, has_ended;

    struct event_sink sink;
    bool was_stopped;
};

static bool drain_pipe(struct follower *follower, struct error *error)
{
    if (poll(&(struct pollfd){ .fd = follower->pipe, .events = POLLIN }, 1, PAUSE_MS) <= 0)
        return true;
    uint8_t *chunk = allocate(PIPE_CHUNK, 1);
    ssize_t size = read(follower->pipe, chunk, PIPE_CHUNK);
    follower->has_ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    bool is_kept = size <= 0 || file_append(follower->file, bytes_of(chunk, (size_t)size), error);
    free(chunk);
    if (!is_kept)
        error_prefix(error, follower->label);
    return is_kept;
}

/* Returns after a short pause, or as soon as a pipe has more. */
static bool wait_for_more(struct follower *follower, struct progress *progress, struct error *error)
{
    if (follower->pipe < 0)
        poll(NULL, 0, PAUSE_MS);
    else if (!drain_pipe(follower, error))
        return false;
    return progress_update(progress, 0, error);
}

static bool open_source(struct follower *follower, const char *path, struct progress *progress,
                        struct error *error)
{
    struct stat status = { 0 };
    if (strcmp(path, "-") == 0) {
        follower->pipe = STDIN_FILENO;
    } else {
        while (stat(path, &status) != 0 && errno == ENOENT)
            if (!wait_for_more(follower, progress, error))
                return false;
        if (S_ISFIFO(status.st_mode))
            follower->pipe = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        follower->owns_pipe = follower->pipe >= 0;
    }
    follower->file = follower->pipe >= 0 ? file_temporary(error) : file_open(path, error);
    if (!follower->file && follower->pipe >= 0)
        error_prefix(error, follower->label);
    return follower->file != NULL;
}

/* Whether more bytes could make it one of the two. An ETL file starts with a buffer's size. */
static bool may_become_trace(struct bytes head)
{
    if (head.size >= HEAD_SIZE)
        return false;
    size_t size = MIN(head.size, strlen("Nettrace"));
    return head.size < 4 || (head.data[0] % 8 == 0 && head.data[3] <= 1) ||
           memcmp(head.data, "Nettrace", size) == 0;
}

/* False when waiting cannot help. */
static bool try_header(struct follower *follower, struct error *error)
{
    uint8_t room[HEAD_SIZE];
    uint64_t size = file_refresh(follower->file);
    struct bytes head = bytes_of(room, file_read_at(follower->file, 0, room, sizeof room));
    bool is_etl = log_file_is_etl(head);
    if (!is_etl && !nettrace_has_magic(head))
        return (may_become_trace(head) && !follower->has_ended) ||
               FAIL(error, ERROR_INPUT,
                    "%s: --follow needs a nettrace or an ETL file that is not compressed",
                    follower->label);

    struct error cause = { 0 };
    struct trace unused = { 0 };
    struct read_request request = { .label = follower->label, .may_grow = true, .trace = &unused };
    request.input = input_of_file(file_share(follower->file), follower->label, NULL, &cause);
    if (request.input)
        follower->inner = format_named(is_etl ? "etl" : "nettrace")->open_events(&request, &cause);
    input_close(request.input);
    if (follower->inner ||
        (size < HEADER_LIMIT && !follower->has_ended && cause.kind == ERROR_TRUNCATED))
        return true;
    *error = cause;
    return false;
}

static void mirror_inner(struct follower *follower)
{
    const struct event_stream_ops *ops = follower->stream.ops;
    follower->stream = *follower->inner;
    follower->stream.ops = ops;
    follower->stream.reader = follower;
}

static bool pass_on(void *context, const struct event *event)
{
    struct follower *follower = context;
    follower->was_stopped = !follower->sink.event(follower->sink.context, event);
    return !follower->was_stopped;
}

static bool follow_scan(struct event_stream *stream, struct event_sink sink,
                        struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct follower *follower = stream->reader;
    struct event_stream *inner = follower->inner;
    follower->sink = sink;
    for (uint64_t size = 0;;) {
        if (file_refresh(follower->file) < size) {
            warn_file(warnings, WARNING_DAMAGE, follower->label,
                      "shrank while it was followed, so a new recording has replaced it");
            return true;
        }
        bool is_first = size == 0;
        size = file_size(follower->file);

        if ((!is_first && !inner->ops->grow(inner, follower->has_ended, progress, error)) ||
            !inner->ops->scan_new(inner, (struct event_sink){ pass_on, follower }, warnings,
                                  progress, error))
            return false;
        mirror_inner(follower);
        if (inner->has_ended || follower->was_stopped)
            return true;
        if (inner->has_grown)
            continue;
        if (follower->caught_up && !follower->caught_up(sink.context))
            return true;
        if (!wait_for_more(follower, progress, error))
            return false;
    }
}

static void follow_close(struct event_stream *stream)
{
    struct follower *follower = stream->reader;
    if (follower->inner)
        follower->inner->ops->close(follower->inner);
    if (follower->file)
        file_close(follower->file);
    if (follower->owns_pipe)
        close(follower->pipe);
    free(follower->label);
    free(follower);
}

struct event_stream *follow_open(const char *path, bool (*caught_up)(void *context),
                                 struct progress *progress, struct error *error)
{
    static const struct event_stream_ops ops = { .scan = follow_scan, .close = follow_close };
    struct follower *follower = allocate(1, sizeof *follower);
    *follower = (struct follower){
        .stream = { .ops = &ops, .reader = follower },
        .caught_up = caught_up,
        .label = copy_text(strcmp(path, "-") == 0 ? "standard input" : path),
        .pipe = -1,
    };

    progress_begin(progress, "waiting for the recording", 0);
    bool going = open_source(follower, path, progress, error);
    while (going && !follower->inner)
        going = try_header(follower, error) &&
                (follower->inner || wait_for_more(follower, progress, error));
    if (!going) {
        follow_close(&follower->stream);
        return NULL;
    }
    mirror_inner(follower);
    return &follower->stream;
}
