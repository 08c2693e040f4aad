/* Writes a sampled nettrace from a script of what each thread did when. */
#ifndef STACKDIVE_TESTS_SUPPORT_THREAD_SCRIPT_H
#define STACKDIVE_TESTS_SUPPORT_THREAD_SCRIPT_H

#include <stdbool.h>
#include <stdint.h>

/* Stacks are Type.Method, outermost first and parted by spaces. These are the framework's. */
#define IN_POOL "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart "
#define IN_REQUEST IN_POOL "Microsoft.AspNetCore.Routing.EndpointMiddleware.Invoke "
#define POOL_IS_IDLE IN_POOL "System.Threading.LowLevelLifoSemaphore.Wait"
#define ON_LOCK " System.Threading.Monitor.Enter"
#define ON_SEMAPHORE " System.Threading.SemaphoreSlim.Wait System.Threading.Monitor.Wait"
#define ON_HANDLE " System.Threading.WaitHandle.WaitOne"
#define ON_TASK " System.Threading.Tasks.Task.Wait System.Threading.Monitor.Wait"
#define ASLEEP " System.Threading.Thread.Sleep"

/* A list of acts ends with a zeroed one. Where two of one thread overlap, the earlier in it holds.
 */
struct act {
    uint32_t tid;
    const char *stack;
    int start_ms, end_ms; /* multiples of 5; an end of 0 is the end of the trace */
    int period_ms; /* after which it repeats, or 0 */
    bool is_managed; /* or else the sampler finds it in native code */
    uint32_t owner_tid; /* if not 0, the runtime logs it as a wait for that thread's lock */
};

/* Returns the path of a scratch file. Without `is_sampled`, it has only the logged waits. */
const char *scripted_trace(const struct act *acts, int duration_ms, bool is_sampled);

#endif
