#include "model/symbol_names.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

/* The first functions are for Rust. */

enum { HASH_DIGITS = 16 };

static struct bytes after(struct bytes text, size_t size)
{
    return bytes_of(text.data + size, text.size - size);
}

static bool starts_with_hash(struct bytes text)
{
    size_t end = strlen("::h");
    if (!bytes_start_with(text, "::h"))
        return false;
    while (end < text.size && isxdigit(text.data[end]))
        end++;
    /* The linker may add a suffix such as ".llvm.123". */
    return end == strlen("::h") + HASH_DIGITS &&
           (end == text.size || text.data[end] == '.' || bytes_start_with(after(text, end), " (."));
}

struct bytes rust_name_without_hash(struct bytes symbol)
{
    for (size_t at = 1; at + HASH_DIGITS < symbol.size; at++) {
        if (symbol.data[at] == ':' && starts_with_hash(after(symbol, at)))
            return bytes_of(symbol.data, at);
    }
    return symbol;
}

/* Appends the character that `text` starts with, and returns how many bytes stood for it. */
static size_t add_unescaped(struct buffer *out, struct bytes text)
{
    static const char *const escapes[][2] = {
        { "..", "::" },  { "$LT$", "<" }, { "$GT$", ">" }, { "$LP$", "(" }, { "$RP$", ")" },
        { "$RF$", "&" }, { "$BP$", "*" }, { "$SP$", "@" }, { "$C$", "," },
    };
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (bytes_start_with(text, escapes[i][0])) {
            buffer_add_text(out, escapes[i][1]);
            return strlen(escapes[i][0]);
        }
    }
    char start[sizeof "$uffff$"] = "", *end;
    memcpy(start, text.data, MIN(text.size, sizeof start - 1));
    if (text_starts_with(start, "$u") && isxdigit((unsigned char)start[2])) {
        unsigned long character = strtoul(start + 2, &end, 16);
        if (*end == '$' && character >= ' ') {
            utf8_add(out, (uint32_t)character);
            return (size_t)(end + 1 - start);
        }
    }
    buffer_add_char(out, start[0]);
    return 1;
}

void rust_name_add(struct buffer *out, struct bytes symbol)
{
    struct bytes path = rust_name_without_hash(symbol);
    if (path.size == symbol.size || !bytes_contain(path, "$")) {
        buffer_add(out, path.data, path.size);
        return;
    }
    for (size_t at = 0; at < path.size;) {
        /* A component that would start with an escape is given an underscore first. */
        if ((at == 0 || path.data[at - 1] == ':') && bytes_start_with(after(path, at), "_$"))
            at++;
        at += add_unescaped(out, after(path, at));
    }
}

/* Returns where the last `mark` outside brackets starts; the size of `text` if there is none. */
static size_t find_last_outside_brackets(struct bytes text, const char *mark)
{
    size_t depth = 0, found = text.size;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t c = text.data[at];
        bool is_arrow = c == '>' && at > 0 && text.data[at - 1] == '-';
        if (c == '<' || c == '[' || c == '(')
            depth++;
        else if ((c == '>' && !is_arrow) || c == ']' || c == ')')
            depth -= depth > 0;
        else if (depth == 0 && c == (uint8_t)*mark && bytes_start_with(after(text, at), mark))
            found = at;
    }
    return found;
}

struct bytes rust_take_function(struct bytes *path)
{
    size_t closures = 0;
    while (closures < path->size && !bytes_start_with(after(*path, closures), "::{"))
        closures++;
    size_t start = find_last_outside_brackets(bytes_of(path->data, closures), "::");
    struct bytes function = after(*path, start);
    path->size = start;
    return function;
}

struct bytes rust_self_type(struct bytes path)
{
    if (path.size == 0 || path.data[path.size - 1] != '>')
        return path;
    size_t colons = find_last_outside_brackets(path, "::");
    struct bytes last = after(path, colons < path.size ? colons + 2 : 0);
    if (last.data[0] != '<')
        return path;

    struct bytes inside = bytes_of(last.data + 1, last.size - 2);
    if (bytes_start_with(inside, "impl ")) {
        size_t mark = find_last_outside_brackets(inside, " for ");
        return after(inside, mark < inside.size ? mark + strlen(" for ") : strlen("impl "));
    }
    size_t mark = find_last_outside_brackets(inside, " as ");
    bool is_path = colons == path.size && bytes_contain(inside, "::");
    return mark < inside.size || is_path ? bytes_of(inside.data, mark) : path;
}

/* The next functions are for the names that the .NET runtime writes in a perf map. */

static struct bytes part_of(struct bytes text, size_t start, size_t end)
{
    return bytes_of(text.data + start, end - start);
}

static bool has_at(struct bytes text, size_t at, const char *wanted)
{
    return bytes_start_with(after(text, at), wanted);
}

/*
 * Finds the method's assembly, and sets `method` to what follows it. The return type may name
 * assemblies too, so the method's own is the last one before the "::".
 */
static bool find_assembly(struct bytes symbol, struct bytes *assembly, struct bytes *method)
{
    size_t depth = 0, open = 0;
    *assembly = *method = bytes_of_text("");
    for (size_t at = 0; at < symbol.size; at++) {
        uint8_t c = symbol.data[at];
        if (depth == 0 && has_at(symbol, at, "::"))
            return assembly->size > 0 && bytes_contain(part_of(symbol, at, symbol.size), "(");
        if (depth == 0 && c == '(' && assembly->size > 0 && method->data < symbol.data + at &&
            !memchr(method->data, ' ', (size_t)(symbol.data + at - method->data)))
            return method->data[-1] == ' '; /* a function outside any type */
        if ((c == '[' || c == '<') && depth++ == 0)
            open = at;
        if ((c != ']' && c != '>') || depth == 0 || --depth > 0)
            continue;
        if (symbol.data[open] == '[' && (open == 0 || symbol.data[open - 1] == ' ')) {
            *assembly = part_of(symbol, open + 1, at);
            *method = part_of(symbol, at + 1 + has_at(symbol, at + 1, " "), symbol.size);
        }
    }
    return false;
}

static struct bytes without_tier(struct bytes method)
{
    if (method.data[method.size - 1] != ']')
        return method;
    size_t start = method.size - 1;
    while (start > 0 && (isalnum(method.data[start - 1]) || method.data[start - 1] == '_'))
        start--;
    return start > 2 && has_at(method, start - 2, ")[") ? part_of(method, 0, start - 1) : method;
}

/* In a dynamic method, a comment after each parameter's type gives that type's address. */
static void add_without_comments(struct buffer *out, struct bytes method)
{
    bool is_comment = false;
    for (size_t at = 0; at < method.size; at++) {
        is_comment |= has_at(method, at, " /* ");
        if (!is_comment)
            buffer_add_char(out, (char)method.data[at]);
        else if (at > 0 && has_at(method, at - 1, "*/"))
            is_comment = false;
    }
}

/* A stub is "stub NAME", or "stub<NUMBER> NAME" with a number that differs from run to run. */
static bool add_stub(struct buffer *out, struct bytes symbol)
{
    if (!bytes_start_with(symbol, "stub ") && !bytes_start_with(symbol, "stub<"))
        return false;
    const uint8_t *space = memchr(symbol.data, ' ', symbol.size);
    if (!space)
        return false;
    buffer_add_text(out, "coreclr!stub");
    buffer_add(out, space, symbol.size - (size_t)(space - symbol.data));
    return true;
}

bool jit_name_add(struct buffer *out, struct bytes symbol)
{
    struct bytes assembly, method;
    if (add_stub(out, symbol))
        return true;
    if (!find_assembly(symbol, &assembly, &method))
        return false;
    buffer_add(out, assembly.data, assembly.size);
    buffer_add_char(out, '!');
    add_without_comments(out, without_tier(method));
    return true;
}
