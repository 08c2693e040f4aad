#include "tests/support/service_trace.h"

#define HOSTING "Microsoft.AspNetCore.Hosting"
#define HTTP "System.Net.Http"
#define TASKS "System.Threading.Tasks.TplEventSource"

enum { METHOD_RUNDOWN = 143, MODULE_RUNDOWN = 153, CORE = 8, SERVER = 9 };

struct nettrace_builder *service_begin(void)
{
    static const struct {
        uint64_t address, module;
        const char *type, *name;
    } methods[] = {
        { IN_POOL, CORE, "System.Threading.PortableThreadPool+WorkerThread", "WorkerThreadStart" },
        { IN_DISPATCH, CORE, "System.Threading.ThreadPoolWorkQueue", "Dispatch" },
        { IN_SERVER, SERVER, "Microsoft.AspNetCore.Server.Http", "ProcessRequests" },
        { IN_WRITER, CORE, "System.Diagnostics.Tracing.EventSource", "WriteEventCore" },
    };
    struct nettrace_builder *trace = nettrace_of_app();

    for (size_t i = 0; i < COUNT_OF(methods); i++)
        nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                         CLR_METHOD(methods[i].address, methods[i].module, methods[i].address - 16,
                                    0x100, methods[i].type, methods[i].name, "void  ()"));
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(SERVER, "/srv/Microsoft.AspNetCore.dll"));
    return trace;
}

const char *service_finish(struct nettrace_builder *trace)
{
    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("service.nettrace", buffer_bytes(&file));

    buffer_free(&file);
    return path;
}

void service_at(struct nettrace_builder *trace, double ms, uint64_t tid)
{
    nettrace_at(trace, ms);
    nettrace_as(trace, 100, tid);
}

void service_ids(struct nettrace_builder *trace, uint32_t id, uint32_t related)
{
    struct guid ids[2] = { 0 };

    memcpy(&ids[0], &id, sizeof id);
    memcpy(&ids[1], &related, sizeof related);
    nettrace_activity(trace, ids[0], ids[1]);
}

void service_request(struct nettrace_builder *trace, uint32_t id, const char *path)
{
    service_ids(trace, id, 0);
    nettrace_event(
        trace,
        (struct nettrace_kind){ HOSTING, 3, "RequestStart", .fields = "method:string path:string" },
        PAYLOAD(WSTR("GET"), WSTR(path)), POOLED(IN_WRITER, IN_SERVER));
}

void service_answer(struct nettrace_builder *trace, uint32_t id, struct addresses stack)
{
    service_ids(trace, id, 0);
    nettrace_event(trace, (struct nettrace_kind){ HOSTING, 4, .name = "RequestStop" }, NO_PAYLOAD,
                   stack);
}

void service_call(struct nettrace_builder *trace, uint32_t id, uint32_t request, const char *path)
{
    struct nettrace_kind kind = { HTTP, 1, "RequestStart",
                                  .fields = "scheme:string host:string port:i32 "
                                            "pathAndQuery:string" };

    service_ids(trace, id, request);
    nettrace_event(trace, kind, PAYLOAD(WSTR("https"), WSTR("bank"), U32(443), WSTR(path)),
                   POOLED(IN_WRITER, IN_LOAD, IN_SERVER));
}

void service_reply(struct nettrace_builder *trace, uint32_t id)
{
    service_ids(trace, id, 0);
    nettrace_event(trace, (struct nettrace_kind){ HTTP, 2, .name = "RequestStop" }, NO_PAYLOAD,
                   NO_STACK);
}

void service_await(struct nettrace_builder *trace, uint32_t id, uint32_t task,
                   struct addresses stack)
{
    service_ids(trace, id, 0);
    nettrace_event(trace, (struct nettrace_kind){ TASKS, 10, .name = "TaskWaitBegin" },
                   PAYLOAD(U32(0), U32(0), U32(task), U32(2)), stack);
}

void service_resume(struct nettrace_builder *trace, uint32_t task)
{
    nettrace_event(trace, (struct nettrace_kind){ TASKS, 11, .name = "TaskWaitEnd" },
                   PAYLOAD(U32(0), U32(0), U32(task)), NO_STACK);
}

void service_run(struct nettrace_builder *trace, int from_ms, int to_ms, uint64_t tid,
                 struct addresses stack)
{
    for (int ms = from_ms; ms < to_ms; ms++) {
        service_at(trace, ms, tid);
        nettrace_sample(trace, true, stack);
    }
}

const char *service_with_an_await(bool has_tasks)
{
    struct nettrace_builder *trace = service_begin();

    service_at(trace, 10, 1);
    service_request(trace, 1, "/cart/1");
    service_run(trace, 10, 15, 1, POOLED(IN_LOAD, IN_SERVER));
    service_at(trace, 15, 1);
    if (has_tasks)
        service_await(trace, 1, 5, POOLED(IN_WRITER, IN_LOAD, IN_SERVER));
    service_run(trace, 15, 20, 1, PARKED);
    service_at(trace, 20, 1);
    service_request(trace, 2, "/cart/2");
    service_run(trace, 20, 27, 1, POOLED(IN_MAIN, IN_SERVER));
    service_at(trace, 27, 1);
    service_answer(trace, 2, POOLED(IN_SERVER));
    service_run(trace, 27, 45, 1, PARKED);
    service_at(trace, 45, 1);
    if (has_tasks)
        service_resume(trace, 5);
    service_run(trace, 45, 53, 1, POOLED(IN_PARSE, IN_LOAD));
    service_at(trace, 53, 1);
    service_answer(trace, 1, POOLED(IN_SERVER, IN_LOAD));
    service_run(trace, 53, 60, 1, PARKED);
    return service_finish(trace);
}
