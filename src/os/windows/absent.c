/*
 * What Windows does not get: recording, attaching, perf, a pager, and hints about memory. Every
 * way to the first two begins at processes_can_be_traced(), so most of these are never called.
 */
#include "os/child.h"
#include "os/command.h"
#include "os/helper.h"
#include "os/pager.h"
#include "os/pages.h"
#include "os/path.h"
#include "os/processes.h"

#include <errno.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool processes_can_be_traced(struct error *error)
{
    return FAIL(error, ERROR_USAGE,
                "`record`, `ps` and --pid are not in stackdive for Windows. As an administrator, "
                "run `wpr -start CPU -start DotNET`, then the program, then `wpr -stop trace.etl`, "
                "and open that file");
}

static void *nothing(void)
{
    errno = ENOSYS;
    return NULL;
}

/* clang-format off */
struct id_list process_ids(void) { return (struct id_list){ 0 }; }
struct id_list process_thread_ids(int64_t pid) { return (struct id_list){ 0 }; }
bool process_status_of(int64_t pid, struct process_status *status) { return false; }
struct process_identity process_identity_of(int64_t id) { return (struct process_identity){ 0 }; }
bool process_is_ours(struct process_identity identity) { return false; }
bool process_is_running(int64_t pid) { return false; }
const char *user_name(struct arena *arena, uint32_t user) { return ""; }
struct texts process_arguments(struct arena *arena, int64_t pid) { return (struct texts){ 0 }; }
const char *process_variable(struct arena *arena, int64_t pid, const char *name) { return NULL; }
const char *process_mapped_file(struct arena *arena, int64_t pid, const char *name) { return NULL; }
const char *process_path(struct arena *arena, int64_t pid, const char *path) { return path; }
bool thread_status_of(int64_t pid, int64_t tid, struct thread_status *status) { return false; }

bool socket_is_at(const char *path) { return false; }
struct socket *socket_connect(const char *path) { return nothing(); }
struct socket *socket_listen(const char *path) { return nothing(); }
struct socket *socket_accept(struct socket *listener) { return nothing(); }
struct socket *socket_pipe(struct file **writer) { return nothing(); }
int64_t socket_peer(const struct socket *socket) { return 0; }
bool socket_send(struct socket *socket, struct bytes message) { return nothing(); }
bool socket_send_all(struct socket *socket, struct bytes message) { return nothing(); }
bool socket_receive(struct socket *socket, struct buffer *into, size_t most) { return false; }
bool sockets_wait(struct socket *const *sockets, size_t count, int milliseconds) { return false; }
void socket_close(struct socket *socket) {}

bool helper_start(struct helper *helper, void (*run)(void *context, struct socket *channel),
                  void *context, const struct file *file) { return nothing(); }
void helper_join(struct helper *helper) {}
void helper_leave(struct helper *helper, int milliseconds) {}
bool helper_parent_is_suspended(void) { return false; }

struct tap *tap_open(const char *path, struct texts markers) { return nothing(); }
void tap_close(struct tap *tap) {}
const struct signal_mask *child_hold_signals(struct arena *arena) { return NULL; }
const char *child_find_program(struct arena *arena, const char *name) { return name; }
struct child child_run(struct texts program, struct texts settings, const struct signal_mask *mask,
                       const struct tap *tap) { return (struct child){ .start_error = ENOSYS }; }
struct file *file_create(const char *path, struct error *error)
    { processes_can_be_traced(error); return NULL; }
const char *folder_make_unique(struct arena *arena, const char *start) { return nothing(); }
void path_make_reachable(const char *path) {}

size_t command_read(void *state, uint8_t *into, size_t size, struct error *damage) { return 0; }
uint64_t command_bytes_read(const void *state) { return 0; }
void command_close(void *state) {}

bool pager_show(struct bytes text) { return false; }
void pages_prefer_huge(char *block, size_t bytes) {}
void pages_keep_freed(void) {}
void pages_return_freed(void) {}
void pages_discard(void *start, size_t bytes) {}
/* clang-format on */

/* perf is the only program whose output is read, and it runs only on Linux. */
struct running_command *command_start(const struct command *command, struct error *error)
{
    error_set(error, ERROR_INPUT, "cannot run %s on Windows", command->title);
    errno = ENOENT;
    return NULL;
}
