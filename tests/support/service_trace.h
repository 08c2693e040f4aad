/* Writes the events of a web service into the trace of nettrace_of_app(). */
#ifndef STACKDIVE_TESTS_SUPPORT_SERVICE_TRACE_H
#define STACKDIVE_TESTS_SUPPORT_SERVICE_TRACE_H

#include "tests/support/source_text.h"

/* These are the thread pool's loop and dispatcher, the server's loop, and the writer of events. */
enum { IN_POOL = 0x5010, IN_DISPATCH = 0x6010, IN_SERVER = 0x7010, IN_WRITER = 0x8010 };

#define PARKED STACK(IN_POOL)
#define POOLED(...) STACK(__VA_ARGS__, IN_RUNNER, IN_DISPATCH, IN_POOL)

struct nettrace_builder *service_begin(void);
/* Returns the path of the finished file. */
const char *service_finish(struct nettrace_builder *trace);

void service_at(struct nettrace_builder *trace, double ms, uint64_t tid);
/* Gives the next event these activity ids, for which 0 is none. */
void service_ids(struct nettrace_builder *trace, uint32_t id, uint32_t related);

void service_request(struct nettrace_builder *trace, uint32_t id, const char *path);
void service_answer(struct nettrace_builder *trace, uint32_t id, struct addresses stack);
/* Shop.Load makes this call, to the host "bank". */
void service_call(struct nettrace_builder *trace, uint32_t id, uint32_t request, const char *path);
void service_reply(struct nettrace_builder *trace, uint32_t id);
void service_await(struct nettrace_builder *trace, uint32_t id, uint32_t task,
                   struct addresses stack);
void service_resume(struct nettrace_builder *trace, uint32_t task);
/* Samples the thread in each millisecond from `from_ms` up to `to_ms`. */
void service_run(struct nettrace_builder *trace, int from_ms, int to_ms, uint64_t tid,
                 struct addresses stack);

/*
 * Writes service.nettrace and returns its path. A request runs for 5 ms, awaits for 30 and runs for
 * 8 more, and meanwhile its thread serves a second one for 7.
 */
const char *service_with_an_await(bool has_tasks);

#endif
