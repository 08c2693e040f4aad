/* `events`: one row for each event, or for each kind of event. */
#include "analysis/coverage.h"
#include "base/number.h"
#include "events/fields.h"
#include "model/command_line.h"
#include "query/events/list.h"
#include "query/naming/naming.h"
#include "tables/event_columns.h"

#include <inttypes.h>
#include <math.h>

enum {
    /* An event's type gives these, so a kind of event has them too. */
    PROVIDER,
    PROVIDER_GUID,
    ID,
    OPCODE,
    TYPE_VERSION,
    NAME,
    WHOLE_NAME,
    /* The rest belong to a kind, or to one event. */
    COUNT,
    UNDECODED,
    TIME,
    PROCESS,
    PROCESS_NAME,
    THREAD,
    CPU,
    ACTIVITY,
    FIELDS_JSON,
    FIELDS_TEXT,
};

enum { WINDOW_ROWS = 1024 };

static const struct column event_columns[] = {
    { "time_ms", "ms", COLUMN_MS, TIME, 0 },
    { "process", NULL, COLUMN_ID, PROCESS, 0 },
    { "process_name", "Process", COLUMN_TEXT, PROCESS_NAME, NEEDS_ROOM | IS_SHORT },
    { "thread", "Thread", COLUMN_ID, THREAD, 0 },
    { "cpu", NULL, COLUMN_ID, CPU, 0 },
    { "provider", NULL, COLUMN_TEXT, PROVIDER, 0 },
    { "provider_guid", NULL, COLUMN_TEXT, PROVIDER_GUID, PRINTED_ONLY },
    { "id", NULL, COLUMN_ID, ID, 0 },
    { "opcode", NULL, COLUMN_ID, OPCODE, 0 },
    { "version", NULL, COLUMN_ID, TYPE_VERSION, 0 },
    { "activity", NULL, COLUMN_TEXT, ACTIVITY, PRINTED_ONLY },
    { "name", "Event", COLUMN_TEXT, NAME, IS_NAME | FLOWS },
    { "fields", NULL, COLUMN_JSON, FIELDS_JSON, PRINTED_ONLY },
    { NULL, "Fields", COLUMN_TEXT, FIELDS_TEXT, 0 },
    { NULL, NULL, COLUMN_TEXT, WHOLE_NAME, VIEW_ONLY | DESCRIBES },
};

/* The fields of the events join these. */
static const struct column one_kind_columns[] = {
    { "time_ms", "Time ms", COLUMN_MS, TIME, 0 },
    { "process_name", "Process", COLUMN_TEXT, PROCESS_NAME, IS_SHORT | SCROLLS },
    { "thread", "Thread", COLUMN_ID, THREAD, SCROLLS },
    { "name", NULL, COLUMN_TEXT, NAME, IS_NAME },
    { NULL, NULL, COLUMN_TEXT, WHOLE_NAME, DESCRIBES },
};

static const struct column kind_columns[] = {
    { "count", "Count", COLUMN_COUNT, COUNT, COMPARED },
    { "provider", "Provider", COLUMN_TEXT, PROVIDER, PRINTED_ONLY },
    { "provider_guid", NULL, COLUMN_TEXT, PROVIDER_GUID, 0 },
    { "id", "Id", COLUMN_ID, ID, PRINTED_ONLY },
    { "opcode", NULL, COLUMN_ID, OPCODE, 0 },
    { "name", "Event", COLUMN_TEXT, NAME, IS_NAME },
    { "undecoded", NULL, COLUMN_COUNT, UNDECODED, PRINTED_ONLY },
    { "provider", "Provider", COLUMN_TEXT, PROVIDER, VIEW_ONLY },
    { NULL, NULL, COLUMN_TEXT, WHOLE_NAME, VIEW_ONLY | DESCRIBES },
};

/* Without --count the table is scanned, and a row's key is its event's number, unless it is sorted.
 */
struct events {
    struct event_list *list;
    struct event_filter *filter; /* in place of the list, when the file is followed */
    struct event_tallies own_kinds;
    const struct event_tally *kinds;
    uint64_t undecoded;
    struct event_columns columns;

    /* These describe the row that is being visited. A view's may be decoded already. */
    struct event_row row;
    const struct event *event; /* NULL for such a row */
    struct buffer process, name, text, json, values;
    char provider[GUID_TEXT_SIZE], activity[GUID_TEXT_SIZE];
};

struct counter {
    struct event_filter *filter;
    struct events *events;
};

static bool count_event(void *context, const struct event *event)
{
    struct counter *counter = context;
    if (event_filter_keeps(counter->filter, event))
        event_tallies_add(&counter->events->own_kinds, event->type, 1, !event_is_decodable(event));
    return true;
}

/* It takes a pass of its own, since only that tells which events cannot be decoded. */
static bool count_kinds(struct table *table, uint64_t *chosen, struct progress *progress,
                        struct error *error)
{
    const struct table_request *request = &table->request;
    struct events *events = table->state;
    struct counter counter = { event_filter_new(request->document, &request->query,
                                                &table->warnings, progress, error),
                               events };
    bool ok = counter.filter &&
              document_scan(request->document, (struct event_sink){ count_event, &counter },
                            progress, error) &&
              event_filter_finish(counter.filter, &table->warnings, error);
    event_filter_free(counter.filter);

    bool by_name = request->display.by && strcmp(request->display.by, "name") == 0;
    bool shares_ids = false;
    event_tallies_finish(&events->own_kinds, by_name ? TALLY_BY_NAME : TALLY_BY_ID);
    events->kinds = events->own_kinds.list.items;
    table->row_count = events->own_kinds.list.count;
    for (size_t i = 0; i < table->row_count; i++) {
        *chosen += events->kinds[i].count;
        events->undecoded += events->kinds[i].undecoded;
        shares_ids |= events->kinds[i].name_count > 1;
    }
    if (shares_ids)
        table_note(table, "Some events share an id; --by name counts them apart.");
    return ok;
}

static bool list_events(struct table *table, uint64_t *chosen, struct progress *progress,
                        struct error *error)
{
    struct events *events = table->state;
    events->list = event_list_new(table->request.document, &table->request.query, progress, error);
    if (!events->list)
        return false;
    warnings_add_all(&table->warnings, event_list_warnings(events->list));
    *chosen = event_list_count(events->list);
    table->row_count = table->is_scanned ? *chosen : event_list_kinds(events->list, &events->kinds);
    if (!table->request.is_view || !table->is_scanned ||
        event_list_kinds(events->list, &events->kinds) != 1)
        return true;
    table_set_columns(table, one_kind_columns, COUNT_OF(one_kind_columns));
    return event_columns_add(&events->columns, table, events->list, progress, error);
}

static bool check_grouping(const struct table_request *request, struct error *error)
{
    const char *by = request->display.by;
    if (request->is_followed &&
        (request->display.count || by || query_has_spans(&request->query.selection)))
        return FAIL(error, ERROR_USAGE,
                    "--count, --by and --region need the whole trace, so they do not go with "
                    "--follow");
    if (by && (!request->display.count || (strcmp(by, "name") != 0 && strcmp(by, "id") != 0)))
        return FAIL(error, ERROR_USAGE,
                    "for events, --by goes with --count, and is `id` or `name`");
    return true;
}

static bool begin_following(struct table *table, struct progress *progress, struct error *error)
{
    struct document *document = table->request.document;
    struct events *events = table->state;
    if (document && !document->events)
        return FAIL(error, ERROR_INPUT, "%s: holds no events; only an ETL or a nettrace does",
                    input_name(document->input));
    events->filter =
        event_filter_new(document, &table->request.query, &table->warnings, progress, error);
    return events->filter != NULL;
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    const struct table_request *request = &table->request;
    if (!request->is_view && !check_grouping(request, error))
        return false;
    table->is_scanned = !request->display.count;
    table->counted = table->is_scanned ? "events" : "kinds";
    table->layout.total = table->layout.gate_total = NAN;
    if (!table->is_scanned)
        table_set_columns(table, kind_columns, COUNT_OF(kind_columns));
    if (request->is_view)
        table_set_title(table, TIME, "Time ms");
    if (request->is_followed)
        return begin_following(table, progress, error);

    const struct event_stream *stream = request->document->events;
    uint64_t chosen = 0, all = stream ? stream->event_count : 0;
    table->has_no_data = all == 0;
    if (!stream && !request->is_view)
        warn(&table->warnings, request->has_gates ? WARNING_INCOMPLETE : WARNING_NOTE,
             "this file holds no events; only an ETL or a nettrace does");
    if (!(table->is_scanned || request->is_view ? list_events : count_kinds)(table, &chosen,
                                                                             progress, error))
        return false;
    table_set_counts(table, (double)chosen, (double)all, "event");
    if (!chosen && all > 0)
        table_note(table, "No event matches. `events --count` without filters lists the kinds.");
    return true;
}

struct event_visit {
    struct table *table;
    struct row_visitor visitor;
    uint64_t row;
};

static bool visit_event(void *context, const struct event *event)
{
    struct event_visit *visit = context;
    struct events *events = visit->table->state;
    struct event_party party = event_party_of(visit->table->request.document, event);
    events->event = event;
    events->row =
        (struct event_row){ event->number, event->time_ms, party.pid, party.tid, party.process_name,
                            event->cpu,    event->type,    NULL,      NULL };
    events->undecoded += !event_is_decodable(event);
    return visit->visitor.visit(visit->visitor.context, visit->row++);
}

static bool visit_if_kept(void *context, const struct event *event)
{
    const struct events *events = ((struct event_visit *)context)->table->state;
    return !event_filter_keeps(events->filter, event) || visit_event(context, event);
}

static bool may_be_kept(void *context, const struct event_type *type)
{
    const struct events *events = ((struct event_visit *)context)->table->state;
    return event_filter_needs(events->filter, type);
}

static bool scan_new_events(struct event_visit *visit, struct progress *progress,
                            struct error *error)
{
    struct table *table = visit->table;
    struct document *document = table->request.document;
    struct event_filter *filter = ((struct events *)table->state)->filter;
    if (!document_scan_new(document, (struct event_sink){ visit_if_kept, visit }, may_be_kept,
                           progress, error))
        return false;
    table->has_no_data = document->trace.event_count == 0;
    if (!document->has_ended)
        return true;
    event_filter_review(filter, &table->warnings);
    return event_filter_finish(filter, &table->warnings, error);
}

static bool scan(struct table *table, uint64_t first, struct row_visitor visitor,
                 struct progress *progress, struct error *error)
{
    struct events *events = table->state;
    struct event_visit visit = { table, visitor, first };
    if (events->filter)
        return scan_new_events(&visit, progress, error);
    /* The list keeps decoded rows for a view's window. A longer visit, such as a search, streams.
     */
    events->event = NULL;
    const uint64_t *sorted = events->columns.sorted;
    uint64_t end = sorted ? table->row_count : MIN(first + WINDOW_ROWS, table->row_count);
    for (; table->request.is_view && visit.row < end; visit.row++) {
        if (!progress_update(progress, visit.row, error))
            return false;
        const struct event_row *row = sorted ? event_list_row_alone(events->list, sorted[visit.row])
                                             : event_list_row(events->list, visit.row);
        if (!row)
            return FAIL(error, ERROR_INPUT, "the file no longer has the events it had");
        events->row = *row;
        if (!visitor.visit(visitor.context, visit.row))
            return true;
    }
    return event_list_scan(events->list, visit.row, (struct event_sink){ visit_event, &visit },
                           progress, error);
}

static struct cell process_cell(struct events *events)
{
    const char *name = events->row.process_name;
    struct cell cell = cell_text(*name ? process_name_program(name) : NULL);
    buffer_truncate(&events->process, 0);
    if (events->row.pid != NO_ID) {
        buffer_add_text(&events->process, name);
        buffer_add_text(&events->process, cell.text ? " (" : "(");
        buffer_add_text(&events->process, number_signed(events->row.pid).text);
        buffer_add_char(&events->process, ')');
    }
    cell.shown = buffer_text(&events->process);
    cell.other_name = name;
    return cell;
}

/* The names of the kernel's and the runtime's events say enough without their provider. */
static struct cell name_cell(const struct table *table, const struct event_type *type)
{
    const struct table_request *request = &table->request;
    struct buffer *whole = &((struct events *)table->state)->name;
    struct cell cell = cell_in(cell_text(type->name), TONE_ACCENT);
    bool shows_provider =
        !request->is_view && display_is_for_people(&request->display) &&
        (type->provider == PROVIDER_OTHER || request->display.names != NAME_SHORT);
    if (shows_provider || request->display.rows.count || request->has_gates || request->is_view) {
        buffer_truncate(whole, 0);
        buffer_format(whole, "%s/%s", type->provider_name, type->name);
        cell.other_name = buffer_text(whole);
        cell.shown = shows_provider ? cell.other_name : NULL;
    }
    return cell;
}

static const char *fields_text(struct events *events)
{
    if (!events->event)
        return events->row.fields;
    buffer_truncate(&events->text, 0);
    event_add_fields_text(events->event, &events->text);
    return buffer_text(&events->text);
}

static const char *field_values(struct events *events)
{
    if (!events->row.values) {
        buffer_truncate(&events->values, 0);
        event_add_values(events->event, &events->values);
        events->row.values = buffer_text(&events->values);
    }
    return events->row.values;
}

static struct cell fields_json_cell(const struct table *table, struct events *events)
{
    buffer_truncate(&events->json, 0);
    event_add_fields_json(events->event, &events->json);
    return cell_shown_as(cell_text(buffer_text(&events->json)),
                         table->request.has_gates ? fields_text(events) : NULL);
}

/* `guid` has room for the text of one. */
static struct cell type_cell(const struct event_type *type, unsigned field, char *guid)
{
    switch (field) {
    case PROVIDER:
        return cell_in(cell_text(type->provider_name), TONE_FAINT);
    case PROVIDER_GUID:
        return cell_text(guid_format(&type->provider_guid, guid));
    case ID:
        return cell_id(type->has_id ? (int64_t)type->id : NO_ID);
    case OPCODE:
        return cell_integer(type->opcode);
    default:
        return cell_integer(type->version);
    }
}

static struct cell kind_cell(const struct event_tally *kind, unsigned field, struct arena *arena)
{
    if (field < NAME)
        return type_cell(kind->type, field, arena_allocate(arena, GUID_TEXT_SIZE, 1));
    if (field > WHOLE_NAME)
        return cell_integer((int64_t)(field == COUNT ? kind->count : kind->undecoded));
    const char *whole = arena_format(arena, "%s/%s", kind->type->provider_name, kind->name);
    return (struct cell){ CELL_TEXT, .text = field == NAME ? kind->name : whole,
                          .other_name = whole, .tone = TONE_ACCENT };
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    struct events *events = table->state;
    const struct event_row *row = &events->row;
    if (!table->is_scanned)
        return kind_cell(&events->kinds[index], field, arena);
    if (field >= FIRST_EVENT_FIELD)
        return event_columns_cell(&events->columns, field_values(events), field, arena);
    switch (field) {
    case NAME:
        return name_cell(table, row->type);
    case WHOLE_NAME:
        return cell_text(arena_format(arena, "%s/%s", row->type->provider_name, row->type->name));
    case TIME:
        return cell_number(row->time_ms);
    case PROCESS:
        return cell_id(row->pid);
    case PROCESS_NAME:
        return process_cell(events);
    case THREAD:
        return cell_in(cell_id(row->tid), TONE_FAINT);
    case CPU:
        return cell_id(row->cpu != UINT32_MAX ? (int64_t)row->cpu : NO_ID);
    case ACTIVITY:
        if (guid_is_zero(&events->event->activity))
            return (struct cell){ .meaning = NULL_NONE };
        return cell_text(guid_format(&events->event->activity, events->activity));
    case FIELDS_JSON:
        return fields_json_cell(table, events);
    case FIELDS_TEXT:
        return cell_text(fields_text(events));
    default:
        return type_cell(row->type, field, events->provider);
    }
}

static uint64_t key(const struct table *table, uint64_t row)
{
    const struct events *events = table->state;
    if (events->columns.sorted)
        return row;
    return table->is_scanned ? events->row.number
                             : bytes_hash(bytes_of_text(events->kinds[row].name));
}

static uint64_t row_of_key(const struct table *table, uint64_t key)
{
    const struct events *events = table->state;
    return events->columns.sorted ? key : event_list_row_of(events->list, key);
}

static struct spans spans(const struct table *table, uint64_t row, struct arena *arena)
{
    (void)row;
    if (!table->is_scanned)
        return (struct spans){ 0 };
    struct span *moment = arena_allocate(arena, 1, sizeof *moment);
    moment->start_ms = moment->stop_ms = ((const struct events *)table->state)->row.time_ms;
    return (struct spans){ moment, 1 };
}

static bool drill(const struct table *table, uint64_t row, struct drill *drill)
{
    (void)row;
    if (drill->kind == DRILL_DROP || (drill->kind == DRILL_OPEN && table->is_scanned))
        return false;
    drill->query->selection.source.custom.events =
        texts_with(drill->arena, (struct texts){ 0 }, pattern_exactly(drill->arena, drill->name));
    drill->display->count = false;
    return true;
}

static bool add_stack(struct table *table, const struct event_detail *event,
                      struct details *details, struct progress *progress, struct error *error)
{
    struct document *document = table->request.document;
    double *weights = allocate(frames_count(&document->trace.frames), sizeof *weights);
    struct warnings warnings = { 0 };
    for (size_t i = 0; i < event->frame_count; i++)
        weights[event->frames[i]] = 1;
    struct naming *naming =
        naming_new(document, &table->request.query, weights, &warnings, progress, error);
    free(weights);
    warnings_free(&warnings);
    if (!naming)
        return false;
    details_begin_stack(details, event->frame_count);
    for (size_t i = 0; i < event->frame_count; i++) {
        size_t inlined = naming_find_inlined(naming, event->frames[i]);
        for (size_t link = 0; link <= inlined; link++) {
            struct frame frame = link < inlined ? naming_inlined(naming, link)
                                                : naming_frame(naming, event->frames[i]);
            details_add_stack_frame(details, &frame, NONE);
        }
    }
    naming_free(naming);
    return true;
}

static bool details(struct table *table, uint64_t index, struct details *details,
                    struct progress *progress, struct error *error)
{
    struct event_detail event;
    const struct event_row *row = &event.row;
    if (!table->is_scanned)
        return table_list_cells(table, index, details, progress, error);
    const struct events *events = table->state;
    if (!event_list_detail(events->list,
                           events->columns.sorted ? events->columns.sorted[index] : index,
                           &details->arena, &event, progress, error))
        return false;

    details->title = "Event";
    details_add(details, NULL, "%s/%s", row->type->provider_name, row->type->name);
    details_add(details, "time", "%s ms", number_grouped(row->time_ms, 4).text);
    if (row->cpu != UINT32_MAX)
        details_add(details, "CPU", "%" PRIu32, row->cpu);
    if (row->pid != NO_ID)
        details_add(details, "process", "%s (%" PRId64 ")", row->process_name, row->pid);
    if (row->tid != NO_ID)
        details_add(details, "thread", "%" PRId64, row->tid);
    if (event.names.count > 0)
        details_add(details, NULL, "Fields");
    for (size_t i = 0; i < event.names.count; i++)
        details_add(details, event.names.items[i], "%s", event.values.items[i]);
    return add_stack(table, &event, details, progress, error);
}

static void check_events(struct table *table, const struct document *document, const char *pattern)
{
    struct buffer why = { 0 };
    if (!coverage_of_events(document->recording, pattern, &why))
        warn_file(&table->blind_spots, WARNING_INCOMPLETE, document->recording->label,
                  "no event matches '%s', and %s", pattern, buffer_text(&why));
    buffer_free(&why);
}

/* A gate is blind to the events that its patterns ask for, and that were never recorded. */
static void find_unrecorded_events(struct table *table, const struct document *document,
                                   struct gates gates)
{
    struct texts chosen = table->request.query.selection.source.custom.events;
    struct texts rows = table->request.display.rows;
    if (!document || !document->recording || gates.count == 0)
        return;
    for (size_t i = 0; i < chosen.count; i++)
        check_events(table, document, chosen.items[i]);
    for (size_t i = 0; i < rows.count; i++)
        check_events(table, document, rows.items[i]);
    for (const struct gate *gate = gates.items; gate < gates.items + gates.count; gate++)
        if (gate->if_equal && (gate_is_on(gate, "name") || gate_is_on(gate, "provider")))
            check_events(table, document, gate_pattern(gate));
}

static void conclude(struct table *table, struct gates gates)
{
    uint64_t undecoded = ((const struct events *)table->state)->undecoded;
    for (size_t i = 0; undecoded && i < gates.count; i++)
        if (gate_is_on(&gates.items[i], "fields"))
            warn(&table->blind_spots, WARNING_INCOMPLETE,
                 "--fail-if '%s' could not judge the events that were not decoded; merge the ETL "
                 "file on Windows, or leave them out with --event",
                 gates.items[i].text);
    if (undecoded)
        table_note(table,
                   "%s event%s could not be decoded, and show%s as hex: the trace lacks a schema "
                   "that fits. Merging an ETL file on Windows adds those of installed providers.",
                   number_grouped((double)undecoded, 0).text, plural((double)undecoded),
                   undecoded == 1 ? "s" : "");
    find_unrecorded_events(table, table->request.document, gates);
}

static const char *missing_reason(const struct table_request *request)
{
    return request->document->events ? NULL : "Only ETL and nettrace files have events.";
}

/* The view counts by name, since Enter chooses events by their name. */
static void print_alike(struct display *display)
{
    display->by = display->count ? "name" : NULL;
}

static void release(void *state)
{
    struct events *events = state;
    event_list_free(events->list);
    event_filter_free(events->filter);
    event_tallies_free(&events->own_kinds);
    buffer_free(&events->process);
    buffer_free(&events->name);
    buffer_free(&events->text);
    buffer_free(&events->json);
    buffer_free(&events->values);
}

const struct table_type events_table = {
    .name = "events",
    .summary = "the raw events with their fields, or how many there are of each kind",
    .examples = "stackdive events app.nettrace --count\n"
                "stackdive events app.nettrace GC/Start --where Reason=Induced\n"
                "stackdive events boot.etl DiskIO/Read --where 'FileName=*.dll' --format json\n"
                "stackdive events live.nettrace AssemblyLoad --follow\n",
    .words = WORDS_EVENT,
    .first_source = "exceptions",
    .options = TIMED_OPTIONS | OPTIONS_EVENTS | OPTIONS_COUNT | OPTIONS_BY | OPTIONS_FOLLOW,
    .columns = event_columns,
    .column_count = COUNT_OF(event_columns),
    .state_size = sizeof(struct events),
    .build = build,
    .cell = cell,
    .release = release,
    .missing_reason = missing_reason,
    .key = key,
    .spans = spans,
    .drill = drill,
    .details = details,
    .scan = scan,
    .row_of_key = row_of_key,
    .conclude = conclude,
    .view.hints =
        "Enter details  c count by kind  e list  o only this kind  f filter  / search  t time",
    .view.print_alike = print_alike,
};
