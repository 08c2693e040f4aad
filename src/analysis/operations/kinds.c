#include "analysis/operations/kinds.h"

#include "base/text.h"
#include "events/fields.h"
#include "model/command_line.h"

#include <inttypes.h>

enum { LONGEST_SUBJECT = 2048 };

#define DIAGNOSTIC_SOURCE "Microsoft-Diagnostics-DiagnosticSource"

/* The first row that fits applies. Without a stem it fits all of its provider's that have the
 * field. */
static const struct operation_kind known_kinds[] = {
    { "Microsoft.AspNetCore.Hosting", "Request", OPERATION_REQUEST, NAMED_BY_ROUTE, "path" },
    { "Microsoft-AspNetCore-Hosting", "Request", OPERATION_REQUEST, NAMED_BY_ROUTE, "path" },
    { "Microsoft.AspNetCore.Hosting", "Host", OPERATION_BACKDROP, NAMED_BY_STEM, NULL },
    { "Microsoft-AspNetCore-Hosting", "Host", OPERATION_BACKDROP, NAMED_BY_STEM, NULL },
    { "Microsoft-AspNetCore-Server-Kestrel", NULL, OPERATION_BACKDROP, NAMED_BY_STEM, NULL },
    { "System.Net.Http", "Request", OPERATION_CALL, NAMED_BY_ROUTE, "pathAndQuery" },
    { "System.Diagnostics.Eventing.FrameworkEventSource", "GetResponse", OPERATION_CALL,
      NAMED_BY_ROUTE, "uri" },
    { "System.Net.NameResolution", NULL, OPERATION_STEP, NAMED_WITH_SUBJECT, "hostNameOrAddress" },
    { "Microsoft-Build", "BuildProject", OPERATION_STEP, NAMED_WITH_FILE, "projectPath" },
    { "Microsoft-Build", "Evaluate", OPERATION_STEP, NAMED_WITH_FILE, "projectFile" },
    { "Microsoft-Build", "Target", OPERATION_STEP, NAMED_WITH_SUBJECT, "targetName" },
    { "Microsoft-Build", "ExecuteTask", OPERATION_STEP, NAMED_WITH_SUBJECT, "taskName" },
    /* Its field lists the properties of the command line. */
    { "Microsoft-Build", "ProjectGraphConstruction", OPERATION_STEP, NAMED_BY_STEM, NULL },
    { DIAGNOSTIC_SOURCE, NULL, OPERATION_STEP, NAMED_WITH_SUBJECT, "ActivityName" },
    { DIAGNOSTIC_SOURCE, NULL, OPERATION_STEP, NAMED_WITH_SUBJECT, "EventName" },
};

bool operations_take_type(const struct event_type *type)
{
    /* The first describes the recording, and the second logs the lives of processes and threads. */
    return (type->opcode == OPCODE_START || type->opcode == OPCODE_STOP) &&
           (type->provider == PROVIDER_OTHER || type->provider == PROVIDER_FRAMEWORK) &&
           strcmp(type->provider_name, "PerfView") != 0 &&
           !text_starts_with(type->provider_name, "Microsoft-Windows-Kernel-");
}

bool operations_occur(const struct recording *recording)
{
    const struct event_type *type;

    for (uint32_t i = 0; (type = event_type_at(recording->events, i)); i++)
        if (type->opcode == OPCODE_START && operations_take_type(type) && event_type_count(type))
            return true;
    return false;
}

/* A manifest may repeat the opcode in the task: MSBuild ends Evaluate/Start by EvaluateStop/Stop.
 */
struct bytes operation_stem(const struct event_type *type)
{
    const char *ending = type->opcode == OPCODE_START ? "Start" : "Stop";
    size_t size = strcspn(type->name, "/"), length = strlen(ending);

    if (size > length && strncmp(type->name + size - length, ending, length) == 0)
        size -= length;
    return bytes_of(type->name, size);
}

static bool names_url(const char *name)
{
    return text_ends_with_any_case(name, "url") || text_ends_with_any_case(name, "uri") ||
           text_ends_with_any_case(name, "route") || text_ends_with_any_case(name, "pathAndQuery");
}

/* A path may be that of a file, so it counts as a URL only in a request. */
static void guess_kind(struct operation_kind *kind, const struct event *start)
{
    bool is_request =
        text_ends_with_any_case(kind->stem, "Request") || strcmp(kind->stem, "AspNetReq") == 0;
    struct field_reader reader = field_reader_of(start);
    struct field field;

    while (field_next(&reader, &field)) {
        if (field.kind != FIELD_TEXT || is_command_line_field(field.name))
            continue;
        if (names_url(field.name) || (is_request && text_ends_with_any_case(field.name, "path"))) {
            kind->role = is_request ? OPERATION_REQUEST : OPERATION_STEP;
            kind->naming = NAMED_WITH_ROUTE;
            kind->field = field.name;
            return;
        }
        kind->field = kind->field ? kind->field : field.name;
    }
}

void operation_kind_learn(struct operation_kind *kind, const struct event *start)
{
    for (size_t i = 0; i < COUNT_OF(known_kinds); i++) {
        const struct operation_kind *known = &known_kinds[i];
        if (strcmp(known->provider, kind->provider) == 0 &&
            (!known->stem || strcmp(known->stem, kind->stem) == 0) &&
            (!known->field || event_type_has_field(start->type, known->field))) {
            kind->role = known->role;
            kind->naming = known->naming;
            kind->field = known->field;
            return;
        }
    }
    guess_kind(kind, start);
}

/* Appends "GET " for a request that is served, and "https://host:port" for one that is sent. */
static void add_before_path(const struct event *start, struct buffer *out)
{
    size_t before = out->size;
    uint64_t port;

    if (event_field_text(start, "method", SPELL_PLAIN, out)) {
        buffer_add_char(out, ' ');
    } else if (event_field_text(start, "scheme", SPELL_PLAIN, out)) {
        uint64_t usual = strcmp(buffer_text(out) + before, "https") == 0 ? 443 : 80;
        buffer_add_text(out, "://");
        event_field_text(start, "host", SPELL_PLAIN, out);
        if (event_field_integer(start, "port", &port) && port != usual)
            buffer_format(out, ":%" PRIu64, port);
    }
}

/* Cuts the query, the fragment and the parameters off the URL at `from`, and its user out. */
static void remove_secrets(struct buffer *out, size_t from)
{
    buffer_truncate(out, from + strcspn(out->data + from, "?#;"));
    char *host = strstr(out->data + from, "://");
    if (!host)
        return;
    host += strlen("://");
    size_t user = strcspn(host, "/");
    while (user > 0 && host[user - 1] != '@')
        user--;
    memmove(host, host + user, strlen(host + user));
    buffer_truncate(out, out->size - user);
}

void remove_url_secrets(struct buffer *out, size_t from)
{
    if (from < out->size && (out->data[from] == '/' || strstr(out->data + from, "://")))
        remove_secrets(out, from);
}

void operation_add_subject(const struct operation_kind *kind, const struct event *start,
                           struct buffer *out)
{
    size_t before = out->size;

    if (kind->naming == NAMED_BY_ROUTE)
        add_before_path(start, out);
    if (kind->field)
        event_field_text(start, kind->field, SPELL_PLAIN, out);
    if (out->size == before)
        return;
    const char *text = out->data + before;
    if (kind->naming >= NAMED_WITH_ROUTE)
        remove_secrets(out, before);
    else
        remove_url_secrets(out, before);
    if (out->size - before > LONGEST_SUBJECT)
        buffer_truncate(out, before + text_fit(text, LONGEST_SUBJECT));
}

uint64_t operation_token(const struct event *event, uint64_t *name, struct buffer *scratch)
{
    struct field_reader reader = field_reader_of(event);
    struct field first;

    *name = 0;
    if (!field_next(&reader, &first) ||
        (first.kind != FIELD_TEXT && !text_ends_with_any_case(first.name, "id")))
        return 0;
    *name = bytes_hash(bytes_of_text(first.name));
    if (first.kind == FIELD_TEXT)
        return hash_number(*name) ^ bytes_hash(first.value);
    buffer_truncate(scratch, 0);
    field_add_text(&first, SPELL_PLAIN, scratch);
    return hash_number(*name) ^ bytes_hash(buffer_bytes(scratch));
}
