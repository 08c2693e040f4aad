#include "os/thread.h"

#include "os/win32.h"

#include <process.h>

struct thread {
    HANDLE handle;
    void (*run)(void *);
    void *argument;
};

static unsigned __stdcall run_thread(void *context)
{
    const struct thread *thread = context;
    thread->run(thread->argument);
    return 0;
}

/* Its stack is as large as the main thread's, which the linker sets. */
struct thread *thread_start(void (*run)(void *), void *argument)
{
    struct thread *thread = allocate(1, sizeof *thread);
    *thread = (struct thread){ .run = run, .argument = argument };
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void thread_join(struct thread *thread)
{
    if (!thread)
        return;
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

void thread_abandon(struct thread *thread)
{
    CloseHandle(thread->handle);
}

struct wakeup {
    HANDLE event;
};

struct wakeup *wakeup_new(void)
{
    struct wakeup wakeup = { CreateEventW(NULL, TRUE, FALSE, NULL) };
    if (wakeup.event)
        return memcpy(allocate(1, sizeof wakeup), &wakeup, sizeof wakeup);
    take_last_error();
    return NULL;
}

void wakeup_set(struct wakeup *wakeup)
{
    SetEvent(wakeup->event);
}

bool wakeup_wait(const struct wakeup *wakeup, int milliseconds)
{
    return WaitForSingleObject(wakeup->event, milliseconds < 0 ? INFINITE : (DWORD)milliseconds) ==
           WAIT_OBJECT_0;
}

void wakeup_take(struct wakeup *wakeup)
{
    wakeup_wait(wakeup, -1);
    ResetEvent(wakeup->event);
}

HANDLE wakeup_event(const struct wakeup *wakeup)
{
    return wakeup->event;
}

void wakeup_free(struct wakeup *wakeup)
{
    CloseHandle(wakeup->event);
    free(wakeup);
}
