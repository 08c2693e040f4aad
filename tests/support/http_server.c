#include "tests/support/http_server.h"

#include "tests/support/support.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int bind_loopback(unsigned *port)
{
    struct sockaddr_in address = { .sin_family = AF_INET };
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return listener;
}

static bool send_bytes(int client, const uint8_t *data, size_t size)
{
    return write(client, data, size) == (ssize_t)size;
}

static void answer(int client, const struct http_route *route)
{
    struct bytes body = route->body;
    int status = route->manner == SERVE_REDIRECT ? 302 : route->status ? route->status : 200;
    dprintf(client, "HTTP/1.1 %d X\r\nConnection: close\r\n", status);
    if (route->manner == SERVE_REDIRECT)
        dprintf(client, "Location: %.*s\r\n", (int)body.size, (const char *)body.data);
    if (route->encoding)
        dprintf(client, "Content-Encoding: %s\r\n", route->encoding);
    if (route->manner != SERVE_ENDLESSLY)
        dprintf(client, "Content-Length: %zu\r\n", body.size);
    dprintf(client, "\r\n");

    if (route->manner == SERVE_DRIPS)
        for (size_t i = 0; i < body.size && send_bytes(client, body.data + i, 1); i++)
            usleep(20 * 1000);
    else if (route->manner == SERVE_ENDLESSLY)
        while (send_bytes(client, body.data, body.size))
            continue;
    else
        send_bytes(client, body.data, route->manner == SERVE_HALF ? body.size / 2 : body.size);
}

/* Reads a request to its blank line, and returns its path. */
static const char *read_path(int client, char *request, size_t capacity)
{
    size_t size = 0;
    for (ssize_t got; !strstr(request, "\r\n\r\n"); size += (size_t)got)
        if ((got = read(client, request + size, capacity - size - 1)) <= 0)
            return "";
    char *path = request + strlen("GET ");
    path[strcspn(path, " ")] = '\0';
    return path;
}

static _Noreturn void serve(int listener, const struct http_route *routes, const char *log_path)
{
    signal(SIGPIPE, SIG_IGN);
    FILE *log = fopen(log_path, "a");
    for (;;) {
        int client = accept(listener, NULL, NULL);
        if (client < 0 || !log)
            _exit(1);
        char request[8192] = "";
        const char *path = read_path(client, request, sizeof request);
        fprintf(log, "%s\n", path);
        fflush(log);

        const struct http_route *route = routes;
        while (route->part && !strstr(path, route->part))
            route++;
        if (route->manner == SERVE_SILENCE)
            continue;
        struct http_route absent = { .body = bytes_of_text("<h1>Not found</h1>"), .status = 404 };
        answer(client, route->part ? route : &absent);
        close(client);
    }
}

struct http_server http_server_start(const struct http_route *routes)
{
    unsigned port;
    int listener = bind_loopback(&port);
    ck_assert_int_eq(listen(listener, 16), 0);
    struct http_server server = {
        .url = test_format("http://127.0.0.1:%u", port),
        .log_path = scratch_text(test_format(".requests-%u", port), ""),
        .pid = fork(),
    };
    ck_assert_int_ge(server.pid, 0);
    if (server.pid == 0)
        serve(listener, routes, server.log_path);
    close(listener);
    return server;
}

const char *http_server_stop(struct http_server server)
{
    kill(server.pid, SIGKILL);
    waitpid(server.pid, NULL, 0);
    return (const char *)read_whole_file(server.log_path).data;
}

const char *http_url_that_refuses(void)
{
    unsigned port;
    bind_loopback(&port);
    return test_format("http://127.0.0.1:%u", port);
}
