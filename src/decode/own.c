/* Decodes the events that stackdive adds to a recording of its own. */
#include "decode/decoders.h"

#include "events/own_events.h"

static void read_thread_cpu(struct record *record, struct cursor *c)
{
    record->subject.tid = record->actor.tid = (int64_t)(cursor_u64(c) & INT64_MAX);
    record->thread_cpu.cpu_ms = (double)cursor_u64(c) / 1e6;
    record->thread_cpu.ready_ms = (double)cursor_u64(c) / 1e6;
    record->thread_cpu.interval_ms = (double)cursor_u64(c) / 1e6;
    record->thread_cpu.name = read_utf16(c);
}

static void read_cut(struct record *record, struct cursor *c)
{
    record->cause = read_utf16(c);
}

static void read_fatal(struct record *record, struct cursor *c)
{
    record->thrown.type = read_utf16(c);
    record->thrown.message = read_utf16(c);
    record->thrown.method = read_utf16(c);
    record->thrown.flags = THROW_PRINTED;
}

static void read_burst(struct record *record, struct cursor *c)
{
    record->interval.is_burst = true;
    record->interval.ms = (double)cursor_u64(c) / 1e6;
}

static bool is_own(const struct event_type *type)
{
    return strcmp(type->provider_name, OWN_PROVIDER) == 0;
}

static const struct decoding_rule rules[] = {
    EVENT_IF(OTHER, OWN_THREAD_CPU, is_own, KIND_THREAD_CPU, read_thread_cpu, BOOKKEEPING),
    EVENT_IF(OTHER, OWN_FATAL_EXCEPTION, is_own, KIND_THROW, read_fatal, STACKLESS),
    EVENT_IF(OTHER, OWN_BURST, is_own, KIND_INTERVAL, read_burst, BOOKKEEPING),
    EVENT_IF(OTHER, OWN_CUT, is_own, KIND_CUT, read_cut, BOOKKEEPING),
};

const struct decoder own_decoder = { rules, COUNT_OF(rules) };
