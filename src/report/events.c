/* `events`: one row for each event, or for each kind of event. */
#include "base/number.h"
#include "events/fields.h"
#include "model/command_line.h"
#include "query/events/list.h"
#include "query/events/watch.h"
#include "report/blind_spots.h"
#include "report/gate.h"

#include <inttypes.h>
#include <math.h>

static const struct column event_columns[] = {
    { "time_ms", "ms", COLUMN_MS, false },
    { "process", NULL, COLUMN_ID, false },
    { "process_name", "Process", COLUMN_TEXT, false },
    { "thread", "Thread", COLUMN_ID, false },
    { "cpu", NULL, COLUMN_ID, false },
    { "provider", NULL, COLUMN_TEXT, false },
    { "provider_guid", NULL, COLUMN_TEXT, false },
    { "id", NULL, COLUMN_ID, false },
    { "opcode", NULL, COLUMN_ID, false },
    { "version", NULL, COLUMN_ID, false },
    { "activity", NULL, COLUMN_TEXT, false },
    { "name", "Event", COLUMN_TEXT, true },
    { "fields", "Fields", COLUMN_JSON, false },
};

static const struct column kind_columns[] = {
    { "count", "Count", COLUMN_COUNT, false },     { "provider", "Provider", COLUMN_TEXT, false },
    { "provider_guid", NULL, COLUMN_TEXT, false }, { "id", "Id", COLUMN_ID, false },
    { "opcode", NULL, COLUMN_ID, false },          { "name", "Event", COLUMN_TEXT, true },
    { "undecoded", NULL, COLUMN_COUNT, false },
};

struct writer {
    struct report_run *run;
    struct buffer process, name, text, json;
    uint64_t rows, undecoded;
    bool is_closed;
};

static struct cell process_cell(struct writer *writer, struct event_party party)
{
    struct cell cell =
        cell_text(*party.process_name ? process_name_program(party.process_name) : NULL);
    buffer_truncate(&writer->process, 0);
    if (party.pid != NO_ID)
        buffer_format(&writer->process, "%s%s(%" PRId64 ")", party.process_name,
                      cell.text ? " " : "", party.pid);
    cell.shown = buffer_text(&writer->process);
    cell.other_name = party.process_name;
    return cell;
}

/* The names of the kernel's and the runtime's events say enough without their provider. */
static struct cell name_cell(struct writer *writer, const struct event_type *type)
{
    struct cell cell = cell_text(type->name);
    bool shows_provider =
        type->provider == PROVIDER_OTHER || writer->run->options->display.names != NAME_SHORT;
    if (shows_provider || writer->run->options->display.rows.count ||
        table_has_gates(writer->run->table)) {
        buffer_truncate(&writer->name, 0);
        buffer_format(&writer->name, "%s/%s", type->provider_name, type->name);
        cell.other_name = buffer_text(&writer->name);
        cell.shown = shows_provider ? cell.other_name : NULL;
    }
    return cell;
}

static struct cell fields_cell(struct writer *writer, const struct event *event)
{
    bool is_for_people = report_is_for_people(writer->run->options);
    buffer_truncate(&writer->text, 0);
    buffer_truncate(&writer->json, 0);
    bool has_gates = table_has_gates(writer->run->table);
    if (is_for_people || has_gates)
        event_add_fields_text(event, &writer->text);
    if (!is_for_people || has_gates)
        event_add_fields_json(event, &writer->json);
    struct cell cell = cell_text(buffer_text(&writer->json));
    cell.shown = is_for_people || has_gates ? buffer_text(&writer->text) : NULL;
    return cell;
}

static bool write_event(void *context, const struct document *document, const struct event *event)
{
    struct writer *writer = context;
    if (table_is_full(writer->run->table))
        return false;

    const struct event_type *type = event->type;
    struct event_party party = event_party_of(document, event);
    char provider[GUID_TEXT_SIZE], activity[GUID_TEXT_SIZE];
    struct cell cells[] = {
        cell_number(event->time_ms),
        cell_id(party.pid),
        process_cell(writer, party),
        cell_id(party.tid),
        cell_id(event->cpu != UINT32_MAX ? (int64_t)event->cpu : NO_ID),
        cell_text(type->provider_name),
        cell_text(guid_format(&type->provider_guid, provider)),
        cell_id(type->has_id ? (int64_t)type->id : NO_ID),
        cell_integer(type->opcode),
        cell_integer(type->version),
        cell_or(cell_text(guid_is_zero(&event->activity) ? NULL
                                                         : guid_format(&event->activity, activity)),
                NULL_NONE),
        name_cell(writer, type),
        fields_cell(writer, event),
    };
    writer->rows++;
    writer->undecoded += !event_is_decodable(event);
    writer->is_closed = !table_add(writer->run->table, cells);
    return !writer->is_closed && !table_is_full(writer->run->table);
}

static bool write_chosen(void *context, const struct event *event)
{
    struct writer *writer = context;
    return write_event(writer, writer->run->document, event);
}

static void note_undecoded(struct report_run *run, uint64_t count)
{
    if (count)
        table_note(run->table,
                   "%s event%s could not be decoded, and show%s as hex: the trace lacks a schema "
                   "that fits. Merging an ETL file on Windows adds those of installed providers.",
                   number_grouped((double)count, 0).text, plural((double)count),
                   count == 1 ? "s" : "");
}

static void finish_writer(struct writer *writer)
{
    const struct gate *gate;
    for (size_t i = 0; writer->undecoded && (gate = table_gate_at(writer->run->table, i)); i++)
        if (gate_is_on(gate, "fields"))
            warn(&writer->run->blind_spots, WARNING_INCOMPLETE,
                 "--fail-if '%s' could not judge the events that were not decoded; merge the ETL "
                 "file on Windows, or leave them out with --event",
                 gate->text);
    note_undecoded(writer->run, writer->undecoded);
    buffer_free(&writer->process);
    buffer_free(&writer->name);
    buffer_free(&writer->text);
    buffer_free(&writer->json);
}

static bool begin_table(struct report_run *run, uint64_t chosen, struct error *error)
{
    bool counts = run->options->display.count;
    double all = run->document->events ? (double)run->document->events->event_count : 0;
    struct table_layout layout = {
        .columns = counts ? kind_columns : event_columns,
        .column_count = counts ? COUNT_OF(kind_columns) : COUNT_OF(event_columns),
        .heading = report_count_heading(&run->arena, (double)chosen, all, "event"),
        .unit = "count",
        .total = (double)chosen,
        .gate_total = all,
    };
    if (!table_begin(run->table, &layout, error))
        return false;
    if (!chosen && all > 0)
        table_note(run->table,
                   "No event matches. `events --count` without filters lists the kinds.");
    return true;
}

static bool write_events(struct report_run *run, struct error *error)
{
    struct event_list *list =
        event_list_new(run->document, &run->options->query, run->progress, error);
    if (!list)
        return false;
    warnings_add_all(&run->warnings, event_list_warnings(list));

    struct writer writer = { .run = run };
    bool is_done =
        begin_table(run, event_list_count(list), error) &&
        event_list_scan(list, (struct event_sink){ write_chosen, &writer }, run->progress, error);
    if (is_done && !writer.is_closed)
        table_skip(run->table, event_list_count(list) - writer.rows);
    finish_writer(&writer);
    event_list_free(list);
    return is_done;
}

struct counter {
    struct event_filter *filter;
    struct event_tallies tallies;
    uint64_t chosen;
};

static bool count_event(void *context, const struct event *event)
{
    struct counter *counter = context;
    if (event_filter_keeps(counter->filter, event)) {
        event_tallies_add(&counter->tallies, event->type, 1, !event_is_decodable(event));
        counter->chosen++;
    }
    return true;
}

static void add_kinds(struct report_run *run, const struct event_tallies *tallies)
{
    uint64_t undecoded = 0;
    bool shares_ids = false;
    for (size_t index = 0; index < tallies->list.count; index++) {
        const struct event_tally *tally = &tallies->list.items[index];
        const struct event_type *type = tally->type;
        char guid[GUID_TEXT_SIZE];
        struct cell name = cell_text(tally->name);
        name.other_name = arena_format(&run->arena, "%s/%s", type->provider_name, tally->name);
        struct cell cells[] = {
            cell_integer((int64_t)tally->count),
            cell_text(type->provider_name),
            cell_text(guid_format(&type->provider_guid, guid)),
            cell_id(type->has_id ? (int64_t)type->id : NO_ID),
            cell_integer(type->opcode),
            name,
            cell_integer((int64_t)tally->undecoded),
        };
        table_add(run->table, cells);
        undecoded += tally->undecoded;
        shares_ids |= tally->name_count > 1;
    }
    if (shares_ids)
        table_note(run->table, "Some events share an id; --by name counts them apart.");
    note_undecoded(run, undecoded);
}

static bool write_kinds(struct report_run *run, struct error *error)
{
    const struct options *options = run->options;
    struct counter counter = { .filter = event_filter_new(run->document, &options->query,
                                                          &run->warnings, run->progress, error) };
    bool is_done = counter.filter &&
                   document_scan(run->document, (struct event_sink){ count_event, &counter },
                                 run->progress, error) &&
                   event_filter_finish(counter.filter, &run->warnings, error) &&
                   begin_table(run, counter.chosen, error);
    if (is_done) {
        bool by_name = options->display.by && strcmp(options->display.by, "name") == 0;
        event_tallies_finish(&counter.tallies, by_name ? TALLY_BY_NAME : TALLY_BY_ID);
        add_kinds(run, &counter.tallies);
    }
    event_tallies_free(&counter.tallies);
    event_filter_free(counter.filter);
    return is_done;
}

static bool run_events(struct report_run *run, struct error *error)
{
    const struct options *options = run->options;
    if (options->display.by &&
        (!options->display.count ||
         (strcmp(options->display.by, "name") != 0 && strcmp(options->display.by, "id") != 0)))
        return FAIL(error, ERROR_USAGE,
                    "for events, --by goes with --count, and is `id` or `name`");

    const struct event_stream *events = run->document->events;
    run->has_no_data = !events || events->event_count == 0;
    if (!events)
        warn(&run->warnings, options->settings.fail_if.count ? WARNING_INCOMPLETE : WARNING_NOTE,
             "this file holds no events; only an ETL or a nettrace does");
    bool is_done = options->display.count ? write_kinds(run, error) : write_events(run, error);
    if (is_done)
        find_unrecorded_events(run, run->document);
    return is_done;
}

static void end_following(void *context, const struct document *document)
{
    struct writer *writer = context;
    writer->run->has_no_data = !event_type_at(document->events, 0);
    find_unrecorded_events(writer->run, document);
}

static bool follow_events(struct report_run *run, const char *path, struct error *error)
{
    if (run->options->display.count || run->options->display.by)
        return FAIL(error, ERROR_USAGE,
                    "--count and --by need the whole trace, so they do not go with --follow");
    struct table_layout layout = { .columns = event_columns,
                                   .column_count = COUNT_OF(event_columns),
                                   .unit = "count",
                                   .total = NAN,
                                   .gate_total = NAN,
                                   .live = true };
    struct writer writer = { .run = run };
    bool is_done = table_begin(run->table, &layout, error) &&
                   event_watch(path, &run->options->query,
                               (struct watch_sink){ write_event, &writer, end_following },
                               &run->warnings, run->progress, error);
    finish_writer(&writer);
    return is_done;
}

const struct report events_report = {
    .name = "events",
    .summary = "the raw events with their fields, or how many there are of each kind",
    .examples = "stackdive events app.nettrace --count\n"
                "stackdive events app.nettrace GC/Start --where Reason=Induced\n"
                "stackdive events boot.etl DiskIO/Read --where 'FileName=*.dll' --format json\n"
                "stackdive events live.nettrace AssemblyLoad --follow\n",
    .words = WORDS_EVENT,
    .first_source = "exceptions",
    .run = run_events,
    .follow = follow_events,
};
