#include "record/port.h"

#include "base/map.h"
#include "os/clock.h"
#include "os/helper.h"
#include "os/path.h"
#include "os/processes.h"

#include <errno.h>
#include <stdio.h>

#define PORTS_VARIABLE "DOTNET_DiagnosticPorts"

enum { TICK_MS = 100, SURVIVOR_CHECK_MS = 1000, SECOND_LOOK_MS = 20 };

struct port {
    struct arena *arena;
    const char *trace_folder, *socket_folder, *socket_path;
    struct session_request request;
    struct helper server;
};

/* The first functions run in the helper. */

struct visitor {
    struct socket *socket;
    struct buffer arrived;
    bool has_greeted;
};

struct open_trace {
    struct session *session;
    struct port_trace trace;
};

struct server {
    const struct port *port;
    struct socket *channel, *listener; /* the channel is NULL once the recording is over */
    double start_ms;
    ARRAY(struct visitor) visitors;
    struct map resumed; /* the runtimes that have been */
    ARRAY(struct open_trace) traces;
};

static void start_trace(struct server *server, int64_t pid)
{
    struct session_request request = server->port->request;
    bool has_duration = request.duration_ms > 0;
    request.duration_ms -= has_duration ? steady_clock_ms() - server->start_ms : 0;
    if (has_duration && request.duration_ms <= 0)
        return;

    struct arena arena = { 0 };
    struct open_trace open = { .trace = { .pid = pid, .end = SESSION_FAILED } };
    struct port_trace *trace = &open.trace;
    struct target target;
    const char *name = arena_format(&arena, "%zu", server->traces.count);
    const char *path = arena_format(&arena, "%s/%s", server->port->trace_folder, name);
    struct file *file =
        target_find(&arena, pid, &target, &trace->why) ? file_create(path, &trace->why) : NULL;
    if (file) {
        snprintf(trace->name, sizeof trace->name, "%s", target.name);
        snprintf(trace->file_name, sizeof trace->file_name, "%s", name);
        open.session = session_await_start(session_begin(&target, &request, file, &trace->why),
                                           NULL, &trace->why);
    }
    ARRAY_PUSH(server->traces, open);
    file_close(file);
    arena_free(&arena);
}

/* A runtime connects again after every command. That connection is held, or it would keep trying.
 */
static bool serve_visitor(struct server *server, struct visitor *visitor)
{
    struct buffer *arrived = &visitor->arrived;
    if (visitor->has_greeted)
        buffer_truncate(arrived, 0);
    if (!socket_receive(visitor->socket, arrived, GREETING_SIZE - arrived->size))
        return false;
    if (visitor->has_greeted || arrived->size < GREETING_SIZE)
        return true;
    uint64_t runtime;
    visitor->has_greeted = greeting_read(buffer_bytes(arrived), &runtime);
    if (!visitor->has_greeted || map_get(&server->resumed, runtime) != NONE)
        return visitor->has_greeted;

    map_put(&server->resumed, runtime, 0);
    if (server->channel)
        start_trace(server, socket_peer(visitor->socket));
    struct buffer command = { 0 };
    command_add_resume(&command);
    socket_send(visitor->socket, buffer_bytes(&command));
    buffer_free(&command);
    return true;
}

static void serve(struct server *server, int milliseconds)
{
    size_t count = server->visitors.count, kept = 0;
    struct socket **sockets = allocate(count + 2, sizeof(struct socket *));
    for (size_t i = 0; i < count; i++)
        sockets[i] = server->visitors.items[i].socket;
    sockets[count] = server->listener;
    sockets[count + 1] = server->channel;
    sockets_wait(sockets, count + 2, milliseconds);
    free(sockets);

    for (struct socket *socket; (socket = socket_accept(server->listener));)
        ARRAY_PUSH(server->visitors, (struct visitor){ .socket = socket });
    for (size_t i = 0; i < server->visitors.count; i++) {
        struct visitor *visitor = &server->visitors.items[i];
        if (serve_visitor(server, visitor)) {
            server->visitors.items[kept++] = *visitor;
        } else {
            socket_close(visitor->socket);
            buffer_free(&visitor->arrived);
        }
    }
    server->visitors.count = kept;
}

static void finish_traces(struct server *server, bool only_ended)
{
    for (size_t i = 0; i < server->traces.count; i++) {
        struct open_trace *open = &server->traces.items[i];
        if (open->session && (!only_ended || session_wait(open->session, 0))) {
            open->trace.end = session_finish(open->session, &open->trace.why);
            open->session = NULL;
        }
    }
}

static bool sees_heir(const struct server *server)
{
    struct id_list all = process_ids();
    bool found = server->visitors.count > 0;
    for (size_t i = 0; i < all.ids.count && !found; i++) {
        struct arena arena = { 0 };
        const char *ports = process_variable(&arena, all.ids.items[i], PORTS_VARIABLE);
        found = ports && strstr(ports, server->port->socket_path);
        arena_free(&arena);
    }
    ARRAY_FREE(all.ids);
    return found;
}

/* One look can miss a process that is just forking, or starting another program. */
static bool has_heirs(struct server *server)
{
    serve(server, 0);
    if (sees_heir(server))
        return true;
    serve(server, SECOND_LOOK_MS);
    return sees_heir(server);
}

static void remove_socket(const struct port *port)
{
    remove(port->socket_path);
    remove(port->socket_folder);
}

/* It sends an errno when it is ready, and in the end each trace and whether it is going to stay. */
static void run_server(void *context, struct socket *channel)
{
    struct server server = { context, channel, .start_ms = steady_clock_ms() };
    server.listener = socket_listen(server.port->socket_path);
    int cause = server.listener ? 0 : errno;
    /* A program may change its user, and must still be let through. */
    path_make_reachable(server.port->socket_path);
    path_make_reachable(server.port->socket_folder);
    socket_send(channel, bytes_of(&cause, sizeof cause));
    while (server.listener && !sockets_wait(&channel, 1, 0)) {
        serve(&server, TICK_MS);
        finish_traces(&server, true);
    }
    for (size_t i = 0; i < server.traces.count; i++)
        if (server.traces.items[i].session)
            session_stop(server.traces.items[i].session);
    finish_traces(&server, false);
    server.channel = NULL;

    bool stays = server.listener && has_heirs(&server);
    if (!stays)
        remove_socket(server.port);
    for (size_t i = 0; i < server.traces.count; i++)
        socket_send_all(channel,
                        bytes_of(&server.traces.items[i].trace, sizeof(struct port_trace)));
    socket_send_all(channel, bytes_of(&stays, sizeof stays));
    socket_close(channel);
    while (stays && has_heirs(&server))
        serve(&server, SURVIVOR_CHECK_MS);
    remove_socket(server.port);
}

/* The rest runs in the caller. */

/* Returns false if the helper ends before it has sent so much. */
static bool receive(struct port *port, struct buffer *into, size_t size)
{
    bool is_open = true;
    while (is_open && into->size < size) {
        sockets_wait(&port->server.channel, 1, -1);
        is_open = socket_receive(port->server.channel, into, size - into->size);
    }
    return into->size == size;
}

/* The variable parts its ports with semicolons and commas, and the program may change its folder.
 */
static const char *folder_for_socket(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] == '/' && !strpbrk(folder, ",;") && path_is_writable(folder) &&
                   strlen(folder) + strlen("/stackdive-XXXXXX/port") <= SOCKET_PATH_LIMIT
               ? folder
               : "/tmp";
}

struct port *port_open(struct arena *arena, const char *folder,
                       const struct session_request *request, struct error *error)
{
    struct port *port = arena_allocate(arena, 1, sizeof *port);
    *port = (struct port){ arena, folder, .request = *request };
    port->socket_folder =
        folder_make_unique(arena, arena_format(arena, "%s/stackdive-", folder_for_socket()));
    int cause = errno;
    if (port->socket_folder) {
        port->socket_path = arena_format(arena, "%s/port", port->socket_folder);
        struct buffer ready = { 0 };
        if (helper_start(&port->server, run_server, port, NULL) &&
            receive(port, &ready, sizeof cause))
            memcpy(&cause, ready.data, sizeof cause);
        else
            cause = errno ? errno : EIO;
        buffer_free(&ready);
        if (!cause)
            return port;
        helper_join(&port->server);
        remove_socket(port);
    }
    error_set(error, ERROR_INPUT,
              "cannot make a socket in %s: %s; set TMPDIR to a folder that you may write to",
              folder_for_socket(), strerror(cause));
    return NULL;
}

const char *port_setting(const struct port *port)
{
    const char *others = getenv(PORTS_VARIABLE);
    return arena_format(port->arena, PORTS_VARIABLE "=%s%s%s", others ? others : "",
                        others && *others ? ";" : "", port->socket_path);
}

struct port_traces port_close(struct port *port)
{
    struct buffer results = { 0 };
    socket_send(port->server.channel, bytes_of("", 1));
    receive(port, &results, SIZE_MAX);
    size_t count = results.size / sizeof(struct port_trace);
    struct port_trace *items = arena_allocate(port->arena, count, sizeof *items);
    memcpy(items, buffer_text(&results), count * sizeof *items);
    bool stays = results.size % sizeof *items == 1 && results.data[results.size - 1];
    buffer_free(&results);
    if (stays)
        socket_close(port->server.channel);
    else
        helper_join(&port->server);
    return (struct port_traces){ items, count, stays };
}
