#include "model/names.h"

#include "base/elide.h"
#include "base/text.h"
#include "model/namesakes.h"
#include "model/symbol_names.h"

#include <ctype.h>
#include <inttypes.h>

/* The place of the method in a written name. It is the last part to be cut to fit a column. */
struct span {
    size_t start, end;
};

/* What the C# compiler made a method out of. */
struct origin {
    struct bytes method;
    const char *remark;
};

static struct span add_whole(struct buffer *out, const char *text)
{
    size_t start = out->size;

    buffer_add_text(out, text);
    return (struct span){ start, out->size };
}

static bool is_identifier_byte(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80 || c == '_' || c == '$';
}

/* Returns what follows the bracket that closes the one at `open`. */
static const char *skip_brackets(const char *open)
{
    size_t depth = 0;

    do {
        depth += *open == '[' || *open == '<';
        depth -= *open == ']' || *open == '>';
    } while (*++open && depth > 0);
    return open;
}

/* Folded stacks mark JIT, inlined and kernel frames with a suffix, as in "parse_[j]". */
static bool is_perf_mark(const char *bracket)
{
    return bracket[-1] == '_' && bracket[0] == '[' && bracket[1] && strcmp(bracket + 2, "]") == 0;
}

/* Appends the last component of a dotted name, less its generic arguments. */
static void add_last_component(struct buffer *out, const char *name, bool drops_generated)
{
    size_t start = out->size;

    for (const char *at = name; *at;) {
        bool follows_name = at > name && is_identifier_byte(at[-1]);
        bool is_colons = at[0] == ':' && at[1] == ':';

        if (drops_generated && at[0] == '+' && at[1] == '<') {
            at = skip_brackets(at + 1);
            at += strcspn(at, "+[");
        } else if ((*at == '[' || *at == '<') && follows_name && !is_perf_mark(at)) {
            at = skip_brackets(at);
        } else if (*at == '`' && isdigit((unsigned char)at[1])) {
            at += 1 + strspn(at + 1, "0123456789");
        } else if ((*at == '.' && out->size > start && at[1]) || is_colons) {
            buffer_truncate(out, start);
            at += is_colons ? 2 : 1;
        } else {
            buffer_add_char(out, *at++);
        }
    }
}

/* Returns the "Foo" of a generated name that starts "<Foo>" or "<<Foo>". */
static struct bytes enclosing_method(const char *generated)
{
    const char *start = generated + strspn(generated, "<");
    const char *end = start + strcspn(start, "<>");

    for (const char *at = start; at + 1 < end; at++)
        if (at > start && (*at == '.' || *at == '-'))
            start = at + 1;
    return bytes_of(start, (size_t)(end - start));
}

/* Returns the "Local" of "<Foo>g__Local|1_0"; empty for any other name. */
static struct bytes local_function(const char *generated)
{
    const char *mark = strstr(generated, ">g__");

    return mark ? bytes_of(mark + 4, strcspn(mark + 4, "|>")) : bytes_of_text("");
}

/*
 * Returns the generated class of an async method or an iterator, "<Foo>d__12", within `type`; or
 * NULL.
 */
static const char *state_machine_in(const char *type)
{
    const char *last = NULL;

    for (const char *at = type; *at && *at != '['; at++)
        if (at[0] == '+' && at[1] == '<')
            last = at + 1;
    return last && last[1] != '>' && *skip_brackets(last) == 'd' ? last : NULL;
}

/*
 * Returns the method that the compiler made this one from. It is empty if a person wrote this one.
 */
static struct origin origin_of(const struct frame *frame)
{
    const char *machine = strcmp(frame->method, "MoveNext") ? NULL : state_machine_in(frame->type);
    const char *generated = machine ? machine : frame->method;

    if (*generated != '<')
        return (struct origin){ 0 };
    if (local_function(generated).size > 0)
        return (struct origin){ local_function(generated), machine ? " (async)" : " (local)" };
    if (strstr(generated, ">b__"))
        return (struct origin){ enclosing_method(generated),
                                machine ? " (async lambda)" : " (lambda)" };
    return machine ? (struct origin){ enclosing_method(generated), " (async)" }
                   : (struct origin){ 0 };
}

static const char *separator_of(const struct frame *frame)
{
    return frame->has_colons ? "::" : ".";
}

/* Returns whether the type is a package's path, as in "net/http.Get", and not a source file's. */
static bool has_package_path(const struct frame *frame)
{
    return strchr(frame->type, '/') && !strpbrk(frame->type, " \\") &&
           !strpbrk(frame->method, " /\\:");
}

/*
 * Returns the "Map" of a JVM class, "java/util/Map" or "Ljava/util/Map;"; empty for any other type.
 */
static struct bytes jvm_class(const struct frame *frame)
{
    if (!has_package_path(frame) || frame->type[0] == '/')
        return bytes_of_text("");
    const char *name = strrchr(frame->type, '/') + 1;
    size_t length = strcspn(name, ":;");
    return bytes_of(name, name[length] || isupper((unsigned char)*name) ? length : 0);
}

/* A dot in "run (app.py:12)", "net/http.Get" or "parse.part.0" does not set off a type. */
static bool has_real_type(const struct frame *frame)
{
    if (!*frame->type || !*frame->method || isdigit((unsigned char)*frame->method) ||
        strcmp(frame->method, "cold") == 0)
        return false;
    if (jvm_class(frame).size > 0)
        return true;
    if (*frame->module)
        return strcspn(frame->type, "/") >= strcspn(frame->type, "[<");
    return strcspn(frame->type, " /\\(") >= strcspn(frame->type, "[<") &&
           strcspn(frame->method, " /\\:") >= strcspn(frame->method, "[<");
}

/* A Rust closure is named after the function around it, which alone would not tell its type. */
static void add_short_type(struct buffer *out, const struct frame *frame, bool drops_generated)
{
    struct bytes type = bytes_of_text(frame->type), function = bytes_of_text("");
    struct buffer owner = { 0 };

    if (*frame->method == '{' && strstr(frame->method, "closure"))
        function = rust_take_function(&type);
    type = rust_self_type(type);
    buffer_add(&owner, type.data, type.size);
    add_last_component(out, buffer_text(&owner), drops_generated);
    buffer_add(out, function.data, function.size);
    buffer_free(&owner);
}

static struct span add_short_method(struct buffer *out, const struct frame *frame)
{
    struct origin origin = origin_of(frame);
    struct bytes class = jvm_class(frame);
    struct span method;

    if (class.size > 0)
        buffer_add(out, class.data, class.size);
    else
        add_short_type(out, frame, origin.method.size > 0);
    buffer_add_text(out, separator_of(frame));
    method.start = out->size;
    if (origin.method.size > 0)
        buffer_add(out, origin.method.data, origin.method.size);
    else if (*frame->method == '<' || text_starts_with(frame->method, "operator"))
        buffer_add_text(out, frame->method);
    else
        add_last_component(out, frame->method, false);
    method.end = out->size;
    if (origin.method.size > 0)
        buffer_add_text(out, origin.remark);
    return method;
}

static struct span add_full_name(struct buffer *out, const struct frame *frame)
{
    const char *bang = strchr(frame->name, '!');
    const char *code = bang && *frame->module ? bang + 1 : frame->name;
    const char *after_type =
        text_starts_with(code, frame->type) ? code + strlen(frame->type) : code;
    const char *method = *frame->method ? strstr(after_type, frame->method) : NULL;
    struct span span = add_whole(out, frame->name);

    if (method && (!*frame->type || has_real_type(frame) || has_package_path(frame))) {
        span.start += (size_t)(method - frame->name);
        span.end = span.start + strlen(frame->method);
    }
    return span;
}

static bool shows_whole_name(const struct frame *frame, enum name_style style)
{
    return style == NAME_FULL || !has_real_type(frame);
}

static struct span add_code(struct buffer *out, const struct frame *frame, enum name_style style)
{
    if (shows_whole_name(frame, style))
        return add_full_name(out, frame);
    if (style == NAME_SHORT)
        return add_short_method(out, frame);
    if (style == NAME_MODULE && *frame->module)
        buffer_format(out, "%s!", frame->module);
    buffer_add_text(out, frame->type);
    buffer_add_text(out, separator_of(frame));
    return add_whole(out, frame->method);
}

/* "module X <<entry>>" carries the parts of the frame by which the group was entered. */
static struct span add_group(struct buffer *out, const struct frame *frame, enum name_style style)
{
    if (!*frame->stem || !has_real_type(frame))
        return add_whole(out, frame->name);
    buffer_format(out, "%s <<", frame->stem);
    struct span method = add_code(out, frame, style);
    buffer_add_text(out, ">>");
    return method;
}

/* A name holds arguments only after --arguments has moved them there from `with_arguments`. */
static void add_arguments(struct buffer *out, const struct frame *frame)
{
    if (!*frame->stem || *frame->with_arguments)
        return;
    const char *arguments = frame->name + strlen(frame->stem);
    if (text_starts_with(arguments, ARGUMENTS_MARK))
        arguments += strlen(ARGUMENTS_MARK) + (arguments[strlen(ARGUMENTS_MARK)] == ' ');
    if (*arguments)
        buffer_format(out, " %s", arguments);
}

static struct span add_owner(struct buffer *out, const struct frame *frame)
{
    size_t start = out->size;
    bool is_named = *frame->method && !frame->is_unnamed;

    if (frame->id == -1)
        buffer_add_text(out, frame->kind == FRAME_PROCESS ? "Unknown process" : "Unknown thread");
    else if (frame->id < 0)
        buffer_add_text(out, frame->name);
    else if (frame->kind == FRAME_PROCESS)
        buffer_format(out, "%s (%" PRId64 ")", is_named ? frame->method : "Process", frame->id);
    else if (*frame->method)
        buffer_format(out, "Thread %" PRId64 " (%s)", frame->id, frame->method);
    else
        buffer_format(out, "Thread %" PRId64, frame->id);

    struct span name = { start, out->size };
    if (frame->kind == FRAME_PROCESS && frame->id >= 0)
        add_arguments(out, frame);
    return name;
}

static struct span add_name(struct buffer *out, const struct frame *frame, enum name_style style)
{
    if (frame->kind == FRAME_CODE) {
        struct span method = add_code(out, frame, style);
        if (!text_ends_with(buffer_text(out), frame_file_suffix(frame)))
            buffer_add_text(out, frame_file_suffix(frame));
        if (frame->is_inlined && !shows_whole_name(frame, style))
            buffer_add_text(out, INLINED_SUFFIX);
        if (frame->is_waker && !shows_whole_name(frame, style))
            buffer_add_text(out, WAKER_SUFFIX);
        if (frame->is_guess && style != NAME_FULL)
            buffer_add_text(out, " (guess)");
        return method;
    }
    if (style != NAME_FULL && frame->kind == FRAME_GROUP)
        return add_group(out, frame, style);
    if (style != NAME_FULL && frame_kind_is_owner(frame->kind))
        return add_owner(out, frame);
    return add_whole(out, frame->name);
}

struct frame frame_as_called(struct frame frame)
{
    if (frame.kind == FRAME_CODE && frame.is_inlined) {
        frame.name = frame.stem;
        frame.stem = "";
        frame.is_inlined = false;
    }
    return frame;
}

void name_add(struct buffer *out, const struct frame *frame, enum name_style style)
{
    (void)add_name(out, frame, style);
}

void name_add_as_written(struct buffer *out, const struct frame *frame)
{
    struct frame plain = frame_as_called(*frame);

    plain.is_waker = false;
    if (strcmp(frame->method, "<Main>") == 0 || strcmp(frame->method, "<Main>$") == 0)
        plain.method = "Main";
    if (frame->kind != FRAME_CODE || shows_whole_name(&plain, NAME_SHORT)) {
        name_add(out, &plain, NAME_SHORT);
        return;
    }
    struct origin origin = origin_of(&plain);
    buffer_truncate(out, add_short_method(out, &plain).end);
    if (origin.method.size > 0 && strstr(origin.remark, "lambda"))
        buffer_add_text(out, " (lambda)");
}

static char *printable_part(const struct buffer *name, size_t start, size_t end, bool ascii)
{
    struct buffer part = { 0 }, printable = { 0 };

    buffer_add(&part, buffer_text(name) + start, end - start);
    text_add_printable(&printable, buffer_text(&part), ascii);
    buffer_free(&part);
    return buffer_release(&printable);
}

static void add_end(struct buffer *out, const char *text, size_t columns, const char *ellipsis)
{
    size_t width = text_width(text);

    if (width <= columns) {
        buffer_add_text(out, text);
    } else if (columns > 0) {
        size_t excess = width - (columns - 1);
        const char *rest = text + text_fit(text, excess);
        /* A wide character may lie across the cut. */
        if (text_width(rest) >= columns)
            rest = text + text_fit(text, excess + 1);
        buffer_add_text(out, ellipsis);
        buffer_add_text(out, rest);
    }
}

void name_add_fitted(struct buffer *out, const struct frame *frame, enum name_style style,
                     size_t columns, bool ascii)
{
    const char *ellipsis = ascii ? "~" : "\u2026";
    struct buffer name = { 0 };
    struct span span = add_name(&name, frame, style);
    char *head = printable_part(&name, 0, span.start, ascii);
    char *method = printable_part(&name, span.start, span.end, ascii);
    char *tail = printable_part(&name, span.end, name.size, ascii);
    size_t spare = columns - MIN(columns, text_width(method));
    size_t head_columns = MIN(spare, text_width(head));

    add_end(out, head, head_columns, ellipsis);
    text_add_elided(out, method, columns, ellipsis);
    text_add_elided(out, tail, spare - head_columns, ellipsis);
    free(head);
    free(method);
    free(tail);
    buffer_free(&name);
}
