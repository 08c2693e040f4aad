/* What os/ and tui/terminal/ share on POSIX systems. Nothing else may include this. */
#ifndef STACKDIVE_OS_POSIX_H
#define STACKDIVE_OS_POSIX_H

#include "os/file.h"
#include "os/helper.h"
#include "os/tap.h"
#include "os/thread.h"

#include <signal.h>
#include <sys/stat.h>

/* Takes over an open regular file. */
struct file *file_of_descriptor(int descriptor);
/* The descriptor stays the file's own. */
int file_descriptor(const struct file *file);
/* Takes over a socket that does not block. Returns NULL for -1. */
struct socket *socket_of_descriptor(int descriptor);
int socket_descriptor(const struct socket *socket);
/* Works like helper_start(), for a helper that keeps these two descriptors. -1 stands for none. */
bool helper_start_with(struct helper *helper, void (*run)(void *context, struct socket *channel),
                       void *context, const int kept[2]);
/* A child writes its standard error here. */
int tap_descriptor(const struct tap *tap);
/* The descriptor is readable while the wakeup is set. */
int wakeup_descriptor(const struct wakeup *wakeup);

/* False unless `path`, or standard input for "-", is a regular file. */
bool regular_file_status(const char *path, struct stat *status);
/* Both leave the cause of a failure in errno. */
int open_unlinked(const char *folder);
bool write_all(int descriptor, struct bytes bytes);

/* The signals of a crash or of abort(), which go to the thread at fault. 0 past the last. */
int fault_signal_at(size_t index);
/* Whether it is neither ignored, as under nohup, nor handled, as by a profiler or a sanitizer. */
bool signal_has_default_action(int number);

/* Holds back all other signals from this thread, until signals_resume() is given the result. */
sigset_t signals_hold(void);
void signals_resume(const sigset_t *before);
void thread_signal(struct thread *thread, int number);

#endif
