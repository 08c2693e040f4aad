#include "model/jit_names.h"

#include <ctype.h>

static struct bytes part_of(struct bytes text, size_t start, size_t end)
{
    return bytes_of(text.data + start, end - start);
}

static bool has_at(struct bytes text, size_t at, const char *wanted)
{
    return bytes_start_with(part_of(text, at, text.size), wanted);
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
