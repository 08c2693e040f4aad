#include "tests/support/fake_runtime.h"

#include "base/cursor.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/processes.h"
#include "os/thread.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEADER_SIZE = 20, MOST_STREAMS = 4096, ROUND_US = 2000, LONGEST_LIFE_S = 120 };
enum { STOP = 0x0102, COLLECT = 0x0302, RESUME = 0x0104 };
enum { MAIN = 0x1010, WAIT = 0x2010, WORK = 0x3010 };

struct fake_stream {
    struct runtime *runtime;
    int descriptor;
    bool has_sampler, has_shop, wants_rundown;
    atomic_bool is_stopped, is_closed;
};

struct runtime {
    const char *manner;
    int listener, log;
    atomic_int worker_tid, stream_count;
    atomic_bool was_sampled, gave_rundown;
    struct fake_stream streams[MOST_STREAMS];
};

static bool is(const struct runtime *runtime, const char *manner)
{
    return strcmp(runtime->manner, manner) == 0;
}

static void note(const struct runtime *runtime, const char *line)
{
    dprintf(runtime->log, "%s\n", line);
}

static struct sockaddr_un address_of(const char *folder, pid_t pid)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    struct process_status status = { 0 };
    process_status_of(pid, &status);
    struct buffer path = { 0 };
    buffer_format(&path, "%s/dotnet-diagnostic-%d-%" PRIu64 "-socket", folder, pid,
                  status.start_time);
    memcpy(address.sun_path, path.data, MIN(path.size, sizeof address.sun_path - 1));
    buffer_free(&path);
    return address;
}

static void reply(int descriptor, bool is_accepted, uint64_t value)
{
    struct buffer message = { 0 };
    put_payload(&message,
                PAYLOAD(ASTR("DOTNET_IPC_V1"), U16(HEADER_SIZE + 8),
                        U16(is_accepted ? 0x00FF : 0xFFFF), U16(0), U64(value)),
                8);
    send(descriptor, message.data, message.size, 0);
    buffer_free(&message);
}

/* Returns the command's id, or 0. */
static unsigned read_command(int descriptor, uint8_t *room, struct cursor *payload)
{
    if (recv(descriptor, room, HEADER_SIZE, MSG_WAITALL) != HEADER_SIZE)
        return 0;
    struct cursor c = cursor_over(bytes_of(room + 14, 4));
    size_t size = cursor_u16(&c) - (size_t)HEADER_SIZE;
    unsigned id = cursor_u16(&c);
    *payload = cursor_over(bytes_of(room, size));
    return size == 0 || recv(descriptor, room, size, MSG_WAITALL) == (ssize_t)size ? id : 0;
}

static void write_rundown(struct nettrace_builder *trace)
{
    nettrace_process_info(trace, getenv("FAKE_RUNTIME_COMMAND") ? getenv("FAKE_RUNTIME_COMMAND")
                                                                : "/srv/shop --password=secret");
    nettrace_rundown(trace, 144, 1, CLR_METHOD(1, 7, MAIN - 16, 64, "Shop", "Main", "void  ()"));
    nettrace_rundown(trace, 144, 1, CLR_METHOD(2, 7, WAIT - 16, 64, "Shop", "Wait", "void  ()"));
    nettrace_rundown(trace, 144, 1, CLR_METHOD(3, 7, WORK - 16, 64, "Shop", "Work", "void  ()"));
    nettrace_rundown(trace, 154, 1, CLR_MODULE(7, "/srv/app.dll"));
}

static void write_stream(void *context)
{
    struct fake_stream *stream = context;
    struct runtime *runtime = stream->runtime;
    uint32_t pid = (uint32_t)getpid();
    FILE *out = fdopen(stream->descriptor, "w");
    double start_ms = steady_clock_ms();
    struct nettrace_builder *trace =
        nettrace_begin((struct nettrace_options){ .pid = pid, .start_ms = start_ms, .out = out });
    for (int round = 0; round == 0 || (!stream->is_stopped && !ferror(out)); round++) {
        nettrace_at(trace, steady_clock_ms() - start_ms);
        if (stream->has_sampler) {
            nettrace_as(trace, pid, pid);
            nettrace_sample(trace, false, STACK(WAIT, MAIN));
            nettrace_as(trace, pid, (uint64_t)runtime->worker_tid);
            nettrace_sample(trace, true, STACK(WORK, MAIN));
        }
        if (round % 10 == 0)
            nettrace_flush(trace);
        if (round == 10 && stream->has_sampler)
            note(runtime, "sampled");
        runtime->was_sampled |= round == 10;
        usleep(ROUND_US);
    }
    nettrace_at(trace, steady_clock_ms() - start_ms);
    if (stream->has_shop)
        nettrace_event(trace, (struct nettrace_kind){ "Shop", 1, .name = "Order" }, PAYLOAD(U16(0)),
                       NO_STACK);
    if (stream->wants_rundown)
        write_rundown(trace);
    note(runtime, "closed");
    struct buffer nothing = nettrace_finish(trace);
    buffer_free(&nothing);
    fclose(out);
    stream->is_closed = true;
    runtime->gave_rundown |= stream->wants_rundown;
}

static void add_string(struct buffer *line, const char *before, struct cursor *c)
{
    struct bytes units = cursor_take(c, (size_t)cursor_u32(c) * 2);
    if (units.size) {
        buffer_add_text(line, before);
        utf8_add_utf16(line, bytes_of(units.data, units.size - 2));
    }
}

static void start_stream(struct runtime *runtime, int descriptor, struct cursor c)
{
    struct fake_stream *stream = &runtime->streams[runtime->stream_count];
    struct buffer line = { 0 };
    cursor_skip(&c, 8);
    stream->wants_rundown = cursor_u8(&c);
    buffer_add_text(&line, "collect");
    for (uint32_t i = 0, count = cursor_u32(&c); i < count; i++) {
        uint64_t keywords = cursor_u64(&c);
        uint32_t level = cursor_u32(&c);
        add_string(&line, i ? "," : " ", &c);
        buffer_format(&line, ":0x%" PRIX64 ":%" PRIu32, keywords, level);
        add_string(&line, ":", &c);
    }
    buffer_add_text(&line, stream->wants_rundown ? " rundown" : "");
    note(runtime, line.data);
    stream->runtime = runtime;
    stream->descriptor = descriptor;
    stream->has_sampler = strstr(line.data, "SampleProfiler");
    stream->has_shop = strstr(line.data, "Shop:");
    buffer_free(&line);
    reply(descriptor, true, (uint64_t)runtime->stream_count);
    runtime->stream_count++;
    thread_abandon(thread_start(write_stream, stream));
}

static void stop_stream(struct fake_stream *stream)
{
    stream->is_stopped = true;
    while (!stream->is_closed)
        usleep(ROUND_US);
}

static void serve(void *context)
{
    struct runtime *runtime = context;
    uint8_t room[UINT16_MAX];
    for (int client; (client = accept(runtime->listener, NULL, NULL)) >= 0;) {
        struct cursor payload;
        note(runtime, "connection");
        unsigned id = read_command(client, room, &payload);
        if (is(runtime, "silent"))
            continue;
        if (is(runtime, "babbling")) {
            dprintf(client, "HTTP/1.1 400 Bad Request\r\n\r\n");
        } else if (id == COLLECT && !is(runtime, "refusing")) {
            start_stream(runtime, client, payload);
            continue;
        } else if (id == STOP) {
            uint64_t number = cursor_u64(&payload);
            note(runtime, "stop");
            stop_stream(&runtime->streams[number % MOST_STREAMS]);
            reply(client, true, number);
        } else {
            reply(client, false, 0x80004005);
        }
        close(client);
    }
}

/* A runtime tries again until it is resumed, and then connects once more for the next command. */
static void await_resumption(struct runtime *runtime, const char *ports)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    memcpy(address.sun_path, ports, MIN(strcspn(ports, ",;"), sizeof address.sun_path - 1));
    struct buffer greeting = { 0 };
    put_payload(&greeting, PAYLOAD(ASTR("ADVR_V1"), U64(getpid()), U64(0), U64(getpid()), U16(0)),
                8);
    uint8_t room[UINT16_MAX];
    struct cursor payload;
    for (bool is_resumed = false;; usleep(ROUND_US)) {
        int port = socket(AF_UNIX, SOCK_STREAM, 0);
        if (connect(port, (void *)&address, sizeof address) == 0)
            send(port, greeting.data, greeting.size, 0);
        if (is_resumed)
            break;
        is_resumed = read_command(port, room, &payload) == RESUME;
        close(port);
    }
    buffer_free(&greeting);
    note(runtime, "resumed");
}

static void work(void *context)
{
    struct runtime *runtime = context;
    prctl(PR_SET_NAME, "Order worker");
    runtime->worker_tid = (int)syscall(SYS_gettid);
    for (;;)
        pause();
}

static void live(struct runtime *runtime, const sigset_t *ending)
{
    struct timespec nap = { 0, is(runtime, "spinning") ? 0 : ROUND_US * 1000 };
    while (sigtimedwait(ending, NULL, &nap) < 0) {
        if (is(runtime, "brief") && (runtime->was_sampled || runtime->stream_count == 0))
            break;
        if (is(runtime, "crashing") && runtime->gave_rundown) {
            fputs("Unhandled exception. System.IO.IOException: no stock\n   at Shop.Work()\n",
                  stderr);
            prctl(PR_SET_DUMPABLE, 0);
            signal(SIGABRT, SIG_DFL);
            abort();
        }
    }
    for (int i = 0; i < runtime->stream_count; i++)
        stop_stream(&runtime->streams[i]);
}

void fake_runtime_run_if_asked(void)
{
    const char *manner = getenv("FAKE_RUNTIME"), *folder = getenv("TMPDIR");
    if (!manner || !folder)
        return;
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigprocmask(SIG_BLOCK, &ending, NULL);
    signal(SIGPIPE, SIG_IGN);
    alarm(LONGEST_LIFE_S);

    struct runtime *runtime = allocate(1, sizeof *runtime);
    runtime->manner = manner;
    runtime->log =
        openat(open(folder, O_RDONLY), ".runtime-log", O_WRONLY | O_APPEND | O_CREAT, 0600);
    thread_abandon(thread_start(work, runtime));
    while (!runtime->worker_tid)
        usleep(ROUND_US);
    struct sockaddr_un address = address_of(folder, getpid());
    runtime->listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(runtime->listener, (void *)&address, sizeof address) || listen(runtime->listener, 64))
        _exit(1);
    if (is(runtime, "stale"))
        close(runtime->listener);
    else
        thread_abandon(thread_start(serve, runtime));
    note(runtime, "listening");
    const char *ports = getenv("DOTNET_DiagnosticPorts");
    if (ports)
        await_resumption(runtime, ports);
    live(runtime, &ending);
    unlink(address.sun_path);
    _exit(0);
}

static const char *scratch_folder(void)
{
    const char *path = scratch_path("x");
    return test_format("%.*s", (int)strlen(path) - 2, path);
}

const char *fake_runtime_command(const char *manner)
{
    char self[4096] = "";
    ck_assert_int_gt(readlink("/proc/self/exe", self, sizeof self - 1), 0);
    const char *link = scratch_path("shop");
    ck_assert(access(link, F_OK) == 0 || symlink(self, link) == 0);
    return test_format("env FAKE_RUNTIME=%s TMPDIR='%s' '%s' --password=secret", manner,
                       scratch_folder(), link);
}

struct fake_runtime fake_runtime_start(const char *manner)
{
    const char *command = test_format("exec %s", fake_runtime_command(manner));
    int listening = fake_runtime_count("listening");
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(1);
    }
    fake_runtime_await("listening", listening + 1);
    struct sockaddr_un address = address_of(scratch_folder(), pid);
    return (struct fake_runtime){ pid, test_format("%d", pid),
                                  test_format("%s", address.sun_path) };
}

int fake_runtime_end(struct fake_runtime runtime, int signal)
{
    int status;
    kill(runtime.pid, signal);
    ck_assert_int_eq(waitpid(runtime.pid, &status, 0), runtime.pid);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const char *fake_runtime_log(void)
{
    const char *path = scratch_path(".runtime-log");
    return access(path, F_OK) == 0 ? (const char *)read_whole_file(path).data : "";
}

int fake_runtime_count(const char *start)
{
    int count = 0;
    for (const char *line = fake_runtime_log(); strchr(line, '\n'); line = strchr(line, '\n') + 1)
        count += text_starts_with(line, start);
    return count;
}

void fake_runtime_await(const char *start, int count)
{
    while (fake_runtime_count(start) < count)
        usleep(5 * ROUND_US);
}

int fake_runtime_open_streams(void)
{
    return fake_runtime_count("collect") - fake_runtime_count("closed");
}
