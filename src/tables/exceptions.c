/*
 * `exceptions`: one row for each throw, or with --count for each type and thrower. The view has
 * both, with each group's throws below it.
 */
#include "query/exceptions/exceptions.h"
#include "base/number.h"
#include "base/text.h"
#include "decode/value.h"
#include "query/lines/lines.h"
#include "query/lines/prospect.h"
#include "tables/stack_rows.h"

#include <inttypes.h>
#include <math.h>

enum {
    /* The members of a group may differ in these. */
    PROCESS,
    THREAD,
    MESSAGE,
    STATUS,
    USER_FRAME,
    FILE_NAME,
    LINE,
    HANDLER,
    /* They share these two. */
    TYPE,
    THROWER,
    /* A throw has these, and a group the next four. */
    TIME,
    SEQUENCE,
    COUNT,
    UNHANDLED,
    FIRST_TIME,
    LAST_TIME,
    PLACE,
    /* Only the view has the rest. */
    MEMBER_TIME,
    MEMBER_THREAD,
    FIRST_THREAD,
    MEMBER_STATUS,
    DESCRIPTION,
};

/* Programs get the fields in the manual's order; people get the long message last. */
static const struct column throw_columns[] = {
    { "process", NULL, COLUMN_ID, PROCESS, 0 },
    { "thread", "Thread", COLUMN_ID, THREAD, 0 },
    { "time_ms", "ms", COLUMN_MS, TIME, 0 },
    { "sequence", NULL, COLUMN_ID, SEQUENCE, 0 },
    { "type", "Type", COLUMN_TEXT, TYPE, IS_NAME },
    { "message", NULL, COLUMN_TEXT, MESSAGE, 0 },
    { "status", "Status", COLUMN_TEXT, STATUS, 0 },
    { NULL, "Line", COLUMN_TEXT, PLACE, 0 },
    { NULL, "Your code", COLUMN_TEXT, USER_FRAME, 0 },
    { "thrown_frame", "Thrown in", COLUMN_TEXT, THROWER, 0 },
    { "handled_frame", "Handled in", COLUMN_TEXT, HANDLER, 0 },
    { "user_frame", NULL, COLUMN_TEXT, USER_FRAME, 0 },
    { "file", NULL, COLUMN_TEXT, FILE_NAME, 0 },
    { "line", NULL, COLUMN_ID, LINE, 0 },
    { NULL, "Message", COLUMN_TEXT, MESSAGE, 0 },
};

static const struct column group_columns[] = {
    { "count", "Count", COLUMN_COUNT, COUNT, HAS_FOLD_MARK | COMPARED_BY_KEY },
    { "type", "Type", COLUMN_TEXT, TYPE, IS_NAME },
    { "status", "Status", COLUMN_TEXT, STATUS, 0 },
    { NULL, "Line", COLUMN_TEXT, PLACE, NEEDS_ROOM | GIVES_WAY },
    { NULL, "Your code", COLUMN_TEXT, USER_FRAME, 0 },
    { NULL, "", COLUMN_TEXT, MEMBER_TIME, VIEW_ONLY | FLOWS },
    { NULL, "", COLUMN_TEXT, MEMBER_THREAD, VIEW_ONLY | FLOWS },
    { NULL, "", COLUMN_TEXT, MEMBER_STATUS, VIEW_ONLY | FLOWS },
    { "thrown_frame", "Thrown in", COLUMN_TEXT, THROWER, FLOWS },
    { "handled_frame", "Handled in", COLUMN_TEXT, HANDLER, AFTER_ARROW | NEEDS_ROOM },
    { "message", "Message", COLUMN_TEXT, MESSAGE, 0 },
    { "unhandled", NULL, COLUMN_COUNT, UNHANDLED, PRINTED_ONLY },
    { "first_ms", NULL, COLUMN_MS, FIRST_TIME, PRINTED_ONLY },
    { "last_ms", NULL, COLUMN_MS, LAST_TIME, PRINTED_ONLY },
    { "process", NULL, COLUMN_ID, PROCESS, PRINTED_ONLY },
    { "thread", NULL, COLUMN_ID, THREAD, PRINTED_ONLY },
    { "thread", NULL, COLUMN_ID, FIRST_THREAD, VIEW_ONLY }, /* the key @ goes to its lane */
    { "user_frame", NULL, COLUMN_TEXT, USER_FRAME, PRINTED_ONLY },
    { "file", NULL, COLUMN_TEXT, FILE_NAME, PRINTED_ONLY },
    { "line", NULL, COLUMN_ID, LINE, PRINTED_ONLY },
    { NULL, NULL, COLUMN_TEXT, DESCRIPTION, VIEW_ONLY | DESCRIBES },
};

/* A group's own row has no `throw`, and a throw outside the view has no `group`. */
struct exception_row {
    const struct exception_group *group;
    const struct exception *throw;
    uint32_t parent;
};

struct exceptions {
    struct exception_list list;
    ARRAY(struct exception_row) rows; /* empty while the rows are just those of `list` */
    struct map method_of_name; /* by the address of the name */
    ARRAY(struct cell) methods;
};

/* Patterns match "Namespace.Type.Method" as they match the frame of that method. */
static const struct frame *frame_of_method(struct arena *arena, const char *name)
{
    struct frames frames = { 0 };
    const char *whole = arena_format(arena, "module!%s()", name);
    struct frame parts = frames_get(&frames, frames_add_name(&frames, bytes_of_text(whole), false));
    struct frame *frame = arena_allocate(arena, 1, sizeof *frame);
    *frame = (struct frame){ .kind = FRAME_CODE,
                             .name = name,
                             .module = "",
                             .path = "",
                             .type = arena_text(arena, parts.type),
                             .method = arena_text(arena, parts.method) };
    frames_free(&frames);
    return frame;
}

static struct cell new_method_cell(const struct table *table, const char *name, struct arena *arena)
{
    const struct table_request *request = &table->request;
    struct cell cell = cell_text(name);
    if (name && request->display.names == NAME_SHORT)
        cell.shown = short_method_name(arena, name);
    if (name && (request->has_gates || request->is_view))
        cell.frame = frame_of_method(arena, name);
    return cell;
}

/* Taking a name apart is slow, and a few names stand in very many rows. */
static void remember_method(struct table *table, const char *name)
{
    struct exceptions *exceptions = table->state;
    uint32_t next = (uint32_t)exceptions->methods.count;
    if (name && map_get_or_put(&exceptions->method_of_name, (uintptr_t)name, next) == next)
        ARRAY_PUSH(exceptions->methods, new_method_cell(table, name, &table->arena));
}

static struct cell method_cell(const struct table *table, const char *name, struct arena *arena)
{
    const struct exceptions *exceptions = table->state;
    uint32_t known = map_get(&exceptions->method_of_name, (uintptr_t)name);
    return known == NONE ? new_method_cell(table, name, arena) : exceptions->methods.items[known];
}

static void add_groups(struct table *table, struct exceptions *exceptions)
{
    struct exception_group *groups;
    size_t count = exceptions_group(&exceptions->list, true, &table->arena, &groups);
    for (const struct exception_group *group = groups; group < groups + count; group++) {
        uint32_t parent = (uint32_t)exceptions->rows.count;
        ARRAY_PUSH(exceptions->rows, (struct exception_row){ group, NULL, NONE });
        for (size_t i = 0; table->request.is_view && i < group->count; i++)
            ARRAY_PUSH(exceptions->rows,
                       (struct exception_row){ group, group->members[i], parent });
    }
    table_set_columns(table, group_columns, COUNT_OF(group_columns));
    table->row_count = exceptions->rows.count;
}

/* People read these words. Programs get DebugTools' names, and a gate takes either. */
static const char *status_in_words(enum exception_status status)
{
    static const char *const words[] = {
        [EXCEPTION_INCOMPLETE] = "unhandled",
        [EXCEPTION_CAUGHT] = "caught",
        [EXCEPTION_UNMANAGED_CAUGHT] = "caught natively",
        [EXCEPTION_SUPERSEDED] = "superseded",
        [EXCEPTION_UNHANDLED_IN_FILTER] = "lost in filter",
        [EXCEPTION_STATUS_UNKNOWN] = NULL,
    };
    return words[status];
}

static void list_statuses(struct table *table)
{
    struct texts *choices = &table->layout.choices;
    table->layout.choice_key = "status";
    for (enum exception_status status = 0; status < EXCEPTION_STATUS_UNKNOWN; status++)
        *choices = texts_with(&table->arena, *choices, exception_status_name(status));
    for (enum exception_status status = 0; status < EXCEPTION_STATUS_UNKNOWN; status++)
        if (compare_any_case(status_in_words(status), exception_status_name(status)) != 0)
            *choices = texts_with(&table->arena, *choices, status_in_words(status));
}

/* A row that is printed cannot be taken back when its frames get their names. */
static bool can_follow(const struct table_request *request, struct error *error)
{
    const struct query *query = &request->query;
    if (request->display.count || query_has_spans(&query->selection) ||
        query->filters.exclude.count || query->filters.drop.count)
        return FAIL(error, ERROR_USAGE,
                    "--count, --region, --exclude and --drop need the whole trace, so they do not "
                    "go with --follow");
    return true;
}

/* Returns whether the throw was made by code that the user's own had called. */
static bool is_by_helper(const struct exception *throw)
{
    return throw->user_frame && throw->thrown_frame &&
           strcmp(throw->user_frame, throw->thrown_frame) != 0;
}

/* Turns the table's own request to the document with lines, if that is likely to have any. */
static bool ask_for_lines(struct table_request *request, struct progress *progress,
                          struct error *error)
{
    struct source_choice *choice = &request->query.selection.source;
    if (request->is_followed || request->document->trace.exceptions.count == 0)
        return true;
    if (!lines_are_likely(request->document, &request->query, &choice->with_lines, progress, error))
        return false;
    struct document *document =
        choice->with_lines
            ? document_with_lines(request->document,
                                  &(struct source_choice){ .name = "exceptions" }, progress, error)
            : request->document;
    request->document = document ? document : request->document;
    return document != NULL;
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    const struct table_request *request = &table->request;
    struct exceptions *exceptions = table->state;
    struct exception_list *list = &exceptions->list;
    list_statuses(table);
    if (!request->document || request->is_followed)
        table_drop_field(table, PLACE);
    if (!request->document)
        return can_follow(request, error);
    bool ok = ask_for_lines(&table->request, progress, error) &&
              exceptions_select(request->document, &request->query, list, progress, error);
    warnings_add_all(&table->warnings, &list->warnings);
    if (!ok)
        return false;

    table->stacks = STACKS_OF_EXCEPTIONS;
    table->row_count = list->rows.count;
    table_set_counts(table, (double)list->rows.count, (double)list->unfiltered_count, "exception");
    bool has_handlers = false, has_helpers = false, has_lines = false;
    for (size_t i = 0; i < list->rows.count; i++) {
        const struct exception *throw = &list->rows.items[i];
        remember_method(table, throw->thrown_frame);
        remember_method(table, throw->handled_frame);
        remember_method(table, throw->user_frame);
        has_handlers |= throw->handled_frame != NULL;
        has_helpers |= is_by_helper(throw);
        has_lines |= throw->line != 0;
    }
    if (request->display.count || request->is_view)
        add_groups(table, exceptions);
    if (request->is_view && !has_handlers)
        table_drop_field(table, HANDLER);
    if (!has_lines)
        table_drop_field(table, PLACE);
    /* People need the user's method only where it is not the thrower itself. */
    if (!has_helpers && !request->is_followed)
        table_set_title(table, USER_FRAME, NULL);
    return true;
}

static struct exception_row row_at(const struct table *table, uint64_t row)
{
    const struct exceptions *exceptions = table->state;
    if (exceptions->rows.count)
        return exceptions->rows.items[row];
    return (struct exception_row){ NULL, &exceptions->list.rows.items[row], NONE };
}

/* Returns the row's throw, or the first of its group. */
static const struct exception *example_of(struct exception_row row)
{
    return row.throw ? row.throw : row.group->members[0];
}

/* The kernel logs an access violation, which is none of the runtime's numbered throws. */
static bool is_access_violation(const struct exception *exception)
{
    return exception->sequence == 0 && exception->status == EXCEPTION_STATUS_UNKNOWN;
}

/* Returns what it means that the throw has no status. */
static enum null_meaning meaning_of_no_status(const struct exception *exception)
{
    return exception->status == EXCEPTION_STATUS_UNKNOWN && !is_access_violation(exception)
               ? NULL_UNKNOWN
               : NULL_NONE;
}

static const char *place_of(const struct exception *throw, struct arena *arena)
{
    return throw->line
               ? line_label(arena, &(struct frame){ .file = throw->file, .line = throw->line })
               : NULL;
}

static struct cell place_cell(struct exception_row row, struct arena *arena)
{
    struct cell cell = cell_text(place_of(example_of(row), arena));
    cell.keeps_end = true;
    if (cell.text && !row.throw &&!row.group->common.line)
        cell.shown = arena_format(arena, "%s, ...", cell.text);
    return cell;
}

/* The frame of the user's method leads the viewer to the line of the throw. */
static struct cell with_line(struct cell cell, const struct exception *throw, struct arena *arena)
{
    if (!cell.frame || !throw->line)
        return cell;
    struct frame *frame = arena_allocate(arena, 1, sizeof *frame);
    *frame = *cell.frame;
    frame->file = throw->file;
    frame->line = throw->line;
    cell.frame = frame;
    return cell;
}

static struct cell throw_cell(const struct table *table, const struct exception *throw,
                              unsigned field, struct arena *arena)
{
    switch (field) {
    case PROCESS:
        return cell_id(throw->pid);
    case THREAD:
        return cell_id(throw->tid);
    case MESSAGE:
        return cell_text(throw->message);
    case STATUS:
        return (struct cell){ throw->status == EXCEPTION_STATUS_UNKNOWN ? CELL_NULL : CELL_TEXT,
                              meaning_of_no_status(throw), exception_status_name(throw->status),
                              .shown = status_in_words(throw->status),
                              .tone =
                                  throw->status == EXCEPTION_INCOMPLETE ? TONE_BAD : TONE_FAINT };
    case HANDLER:
        return cell_or(method_cell(table, throw->handled_frame, arena),
                       meaning_of_no_status(throw));
    case USER_FRAME:
        return cell_or(method_cell(table, throw->user_frame, arena),
                       throw->thrown_frame || is_access_violation(throw) ? NULL_NONE
                                                                         : NULL_UNKNOWN);
    case FILE_NAME:
        return cell_or(cell_text(throw->file), NULL_UNKNOWN);
    case LINE:
        return throw->line ? cell_integer(throw->line) : (struct cell){ .meaning = NULL_UNKNOWN };
    case TYPE:
        return cell_shown_as(cell_in(cell_or(cell_type(throw->type), NULL_UNKNOWN), TONE_STRONG),
                             table->request.is_view ? short_type_name(throw->type) : NULL);
    case THROWER:
        return cell_or(method_cell(table, throw->thrown_frame, arena),
                       is_access_violation(throw) ? NULL_NONE : NULL_UNKNOWN);
    case TIME:
        return cell_number(throw->time_ms);
    case SEQUENCE:
        return is_access_violation(throw) ? (struct cell){ .meaning = NULL_NONE }
                                          : cell_integer(throw->sequence);
    default:
        return (struct cell){ 0 };
    }
}

/* A field in which the members differ is null, which people should not read as unknown. */
static struct cell varying_cell(const struct table *table, const struct exception_group *group,
                                unsigned field, struct arena *arena)
{
    struct cell cell = throw_cell(table, &group->common, field, arena);
    if (cell.kind != CELL_NULL || (field == MESSAGE && table->request.is_view))
        return cell_in(cell, field == MESSAGE ? TONE_FAINT : cell.tone);
    if (throw_cell(table, group->members[0], field, arena).kind == CELL_TEXT ||
        throw_cell(table, group->members[group->count - 1], field, arena).kind == CELL_TEXT)
        cell.shown = "(several)";
    const char *example = throw_cell(table, group->members[0], field, arena).shown;
    if (field == USER_FRAME && example)
        cell.shown = arena_format(arena, "%s and others", example);
    if (field == STATUS && group->unhandled)
        cell = cell_in(cell_shown_as(cell, "some unhandled"), TONE_BAD);
    if (table->request.has_gates) {
        struct cell *members = arena_allocate(arena, group->count, sizeof *members);
        for (size_t i = 0; i < group->count; i++)
            members[i] = throw_cell(table, group->members[i], field, arena);
        cell.members = members;
        cell.member_count = group->count;
    }
    return cell;
}

static struct cell group_cell(const struct table *table, const struct exception_group *group,
                              unsigned field, struct arena *arena)
{
    switch (field) {
    case COUNT:
        return cell_integer((int64_t)group->count);
    case UNHANDLED:
        return meaning_of_no_status(group->members[0]) == NULL_UNKNOWN
                   ? (struct cell){ .meaning = NULL_UNKNOWN }
                   : cell_integer((int64_t)group->unhandled);
    case FIRST_TIME:
        return cell_number(group->first_ms);
    case LAST_TIME:
        return cell_number(group->last_ms);
    default:
        return field <= HANDLER ? varying_cell(table, group, field, arena)
                                : throw_cell(table, &group->common, field, arena);
    }
}

/* A member leaves out the thrower, and the status and handler that its whole group has. */
static struct cell member_cell(const struct table *table, struct exception_row row, unsigned field,
                               struct arena *arena)
{
    const struct exception *throw = row.throw, *common = &row.group->common;
    if (field == MEMBER_TIME && isnan(throw->time_ms))
        return cell_text(arena_format(arena, "#%" PRId64, throw->sequence));
    if (field == MEMBER_TIME)
        return cell_text(arena_format(arena, "%10s ms", number_grouped(throw->time_ms, 3).text));
    if (field == MEMBER_THREAD)
        return cell_in(cell_text(arena_format(arena, "Thread %-5" PRId64, throw->tid)), TONE_FAINT);
    if (field == MEMBER_STATUS && throw->status != common->status)
        return throw_cell(table, throw, STATUS, arena);
    if (field == TYPE || field == MESSAGE || (field == HANDLER && !common->handled_frame))
        return throw_cell(table, throw, field, arena);
    return (struct cell){ 0 };
}

static struct cell description_cell(const struct exception *throw, struct arena *arena)
{
    const char *colon = throw->message ? ": " : "", *message = throw->message ? throw->message : "";
    const char *at = throw->line ? arena_format(arena, " at %s", place_of(throw, arena)) : "";
    return cell_shown_as(
        cell_text(
            arena_format(arena, "%s%s%s%s", short_type_name(throw->type), at, colon, message)),
        throw->type ? arena_format(arena, "%s%s%s%s", throw->type, at, colon, message) : NULL);
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    struct exception_row row = row_at(table, index);
    if (field == DESCRIPTION)
        return description_cell(example_of(row), arena);
    if (field == FIRST_THREAD)
        return cell_id(example_of(row)->tid);
    if (field == PLACE)
        return place_cell(row, arena);
    if (field == USER_FRAME && table->request.is_view)
        return with_line(row.throw ? throw_cell(table, row.throw, field, arena)
                                   : group_cell(table, row.group, field, arena),
                         example_of(row), arena);
    if (!row.throw)
        return group_cell(table, row.group, field, arena);
    return row.group ? member_cell(table, row, field, arena)
                     : throw_cell(table, row.throw, field, arena);
}

static uint32_t parent(const struct table *table, uint64_t row)
{
    return row_at(table, row).parent;
}

static unsigned traits(const struct table *table, uint64_t row)
{
    if (table->request.is_followed)
        return row_at(table, row).throw->handled_frame ? 0 : ROW_IS_UNSETTLED;
    return parent(table, row) == NONE ? 0 : ROW_IS_MEMBER;
}

static uint64_t hash_of(const char *text)
{
    return bytes_hash(bytes_of_text(text ? text : ""));
}

static uint64_t key(const struct table *table, uint64_t index)
{
    struct exception_row row = row_at(table, index);
    if (row.throw)
        return hash_number((uint64_t)row.throw->tid) + (uint64_t)row.throw->sequence;
    return hash_number(hash_of(row.group->common.type)) ^ hash_of(row.group->common.thrown_frame);
}

/* A throw that arrives late shifts the numbers of its thread's others, but not their times. */
static uint64_t identity(const struct table *table, uint64_t index)
{
    const struct exception *throw = row_at(table, index).throw;
    const double facts[] = { (double) throw->pid, (double) throw->tid,
                             isnan(throw->time_ms) ? (double) throw->sequence : throw->time_ms };
    return bytes_hash(bytes_of(facts, sizeof facts));
}

static struct spans spans(const struct table *table, uint64_t index, struct arena *arena)
{
    struct exception_row row = row_at(table, index);
    size_t count = row.throw ? 1 : row.group->count;
    struct span *moments = arena_allocate(arena, count, sizeof *moments);
    for (size_t i = 0; i < count; i++)
        moments[i].start_ms = moments[i].stop_ms =
            (row.throw ? row.throw : row.group->members[i])->time_ms;
    return (struct spans){ moments, isnan(moments[0].start_ms) ? 0 : count };
}

static bool drill(const struct table *table, uint64_t row, struct drill *drill)
{
    const struct exception *throw = example_of(row_at(table, row));
    struct query_filters *filters = &drill->query->filters;
    struct arena *arena = drill->arena;
    if (drill->kind == DRILL_KEEP && throw->type)
        filters->types =
            texts_with(arena, (struct texts){ 0 }, pattern_exactly(arena, throw->type));
    else if (drill->kind == DRILL_DROP && throw->thrown_frame)
        filters->drop =
            texts_with(arena, filters->drop, pattern_exactly(arena, throw->thrown_frame));
    else
        return false;
    return true;
}

static void add_known(struct details *details, const char *label, const char *text)
{
    if (text && *text)
        details_add(details, label, "%s", text);
}

static void add_facts(struct details *details, const struct exception *throw)
{
    details_add(details, NULL, "%s", throw->type ? throw->type : "An exception of unknown type");
    add_known(details, "message", throw->message);
    add_known(details, "thrown in", throw->thrown_frame);
    if (is_by_helper(throw))
        add_known(details, "your code", throw->user_frame);
    if (throw->line)
        details_add(details, "line", "%s:%" PRIu32, throw->file, throw->line);
    add_known(details, "handled in", throw->handled_frame);
    add_known(details, "status", status_in_words(throw->status));
    if (isnan(throw->time_ms))
        details_add(details, "thread", "%" PRId64, throw->tid);
    else
        details_add(details, "thread", "%" PRId64 ", at %s ms", throw->tid,
                    number_grouped(throw->time_ms, 3).text);
}

static bool details(struct table *table, uint64_t index, struct details *details,
                    struct progress *progress, struct error *error)
{
    struct document *document = table->request.document;
    struct exception_row row = row_at(table, index);
    const struct exception *throw = example_of(row);
    struct frame *frames;
    size_t count;
    if (!exception_stack(document, &table->request.query, throw, &details->arena, &frames, &count,
                         progress, error))
        return false;

    details->title = row.throw || row.group->count == 1
                         ? "Exception"
                         : arena_format(&details->arena, "The first of %s exceptions",
                                        number_grouped((double)row.group->count, 0).text);
    details->source = throw->thrown_call == NONE ? "exceptions" : "calls";
    add_facts(details, throw);
    details_begin_stack(details, count);
    for (uint32_t call = throw->thrown_call; count-- > 0;) {
        details_add_stack_frame(details, &frames[count], call);
        struct detail *added = &ARRAY_LAST(details->lines);
        if (frames[count].line)
            added->text = arena_format(&details->arena, "%s  %s", added->text,
                                       line_label(&details->arena, &frames[count]));
        if (call != NONE)
            call = document->trace.calls->parent[call];
    }
    return true;
}

static const char *missing_reason(const struct table_request *request)
{
    return request->document->trace.exceptions.count
               ? NULL
               : "There are no exceptions here. The trace holds none.";
}

/* Text is for a reader, who saw the groups. The other formats list every throw. */
static void print_alike(struct display *display)
{
    display->count |= display->format == OUTPUT_TEXT;
}

static void release(void *state)
{
    struct exceptions *exceptions = state;
    exception_list_free(&exceptions->list);
    ARRAY_FREE(exceptions->rows);
    ARRAY_FREE(exceptions->methods);
    map_free(&exceptions->method_of_name);
}

const struct table_type exceptions_table = {
    .name = "exceptions",
    .summary = "what was thrown, where, and who caught it",
    .examples = "stackdive exceptions app.nettrace --count\n"
                "stackdive exceptions app.nettrace IOException --message '*locked*'\n"
                "stackdive exceptions app.nettrace --fail-if 'status == unhandled'\n",
    .words = WORDS_TYPE,
    .first_source = "exceptions",
    .needs_lines = true,
    .options =
        TIMED_OPTIONS | OPTIONS_EXCEPTIONS | OPTIONS_THROW_STACKS | OPTIONS_COUNT | OPTIONS_FOLLOW,
    .columns = throw_columns,
    .column_count = COUNT_OF(throw_columns),
    .state_size = sizeof(struct exceptions),
    .build = build,
    .cell = cell,
    .release = release,
    .missing_reason = missing_reason,
    .parent = parent,
    .traits = traits,
    .key = key,
    .spans = spans,
    .drill = drill,
    .details = details,
    .identity = identity,
    .view.hints = "Enter stack  Space each throw  f filter  o only this type  p thread  / search",
    .view.print_alike = print_alike,
};
