#include "pattern/regex.h"

#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    /* Far more steps than a sane pattern takes, yet only a few milliseconds. */
    STEP_LIMIT = 1000000,
    UNTRUSTED_STEP_LIMIT = 10000,
    STEPS_PER_BYTE = 16,
    HEAP_LIMIT_KIB = 64 * 1024,
    /* Machine code pays only for an expression that is used often. */
    USES_BEFORE_JIT = 64,
    QUOTED_COLUMNS = 200,
};

struct regex {
    char *pattern;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    const char *subject; /* NULL unless the last match succeeded */
    unsigned uses, step_limit;
    bool hit_limit;
};

static void add_quoted(struct buffer *out, const char *text)
{
    size_t fitting;
    struct buffer printable = { 0 };

    text_add_printable(&printable, text, false);
    fitting = text_fit(buffer_text(&printable), QUOTED_COLUMNS);
    buffer_format(out, "'%.*s%s'", (int)fitting, buffer_text(&printable),
                  fitting < printable.size ? "..." : "");
    buffer_free(&printable);
}

void pattern_error(struct error *error, const char *pattern, size_t offset, const char *cause)
{
    struct buffer message = { 0 };
    size_t character = 1;

    offset = MIN(offset, strlen(pattern));
    for (size_t at = 0; at < offset; at++)
        character += ((uint8_t)pattern[at] & 0xC0) != 0x80;
    add_quoted(&message, pattern);
    if (pattern[offset]) {
        buffer_format(&message, " at character %zu, ", character);
        add_quoted(&message, pattern + offset);
    } else {
        buffer_add_text(&message, " at its end");
    }
    error_set(error, ERROR_USAGE, "invalid pattern %s: %s", buffer_text(&message), cause);
    buffer_free(&message);
}

static void report_compile_error(struct error *error, const char *pattern, const char *expression,
                                 int code, size_t offset)
{
    PCRE2_UCHAR cause[256];

    if (code == PCRE2_ERROR_HEAP_FAILED)
        out_of_memory();
    pcre2_get_error_message(code, cause, sizeof cause);
    /* An offset into a translation says nothing about what the user wrote. */
    offset =
        text_ends_with(pattern, expression) ? strlen(pattern) - strlen(expression) + offset : 0;
    pattern_error(error, pattern, offset, (const char *)cause);
}

struct regex *regex_compile_for(const char *pattern, const char *expression, unsigned flags,
                                struct error *error)
{
    uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    int code;
    PCRE2_SIZE offset;

    if (flags & REGEX_ANY_CASE)
        options |= PCRE2_CASELESS;
    if (flags & REGEX_WHOLE)
        options |= PCRE2_ANCHORED | PCRE2_ENDANCHORED;
    pcre2_code *compiled =
        pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (!compiled) {
        report_compile_error(error, pattern, expression, code, offset);
        return NULL;
    }

    struct regex *regex = allocate(1, sizeof *regex);
    regex->pattern = copy_text(pattern);
    regex->code = compiled;
    regex->step_limit = flags & REGEX_UNTRUSTED ? UNTRUSTED_STEP_LIMIT : STEP_LIMIT;
    regex->match = pcre2_match_data_create_from_pattern(compiled, NULL);
    regex->limits = pcre2_match_context_create(NULL);
    if (!regex->match || !regex->limits)
        out_of_memory();
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    return regex;
}

struct regex *regex_compile(const char *expression, unsigned flags, struct error *error)
{
    return regex_compile_for(expression, expression, flags, error);
}

static int run(struct regex *regex, const char *text, size_t size, uint32_t options)
{
    return pcre2_match(regex->code, (PCRE2_SPTR)text, size, 0, options, regex->match,
                       regex->limits);
}

bool regex_matches(struct regex *regex, const char *text)
{
    regex->subject = NULL;
    if (!text || regex->hit_limit)
        return false;
    /* Where there is no JIT this fails, and the interpreter carries on. */
    if (regex->uses < USES_BEFORE_JIT && ++regex->uses == USES_BEFORE_JIT)
        (void)pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);

    size_t size = strlen(text);
    uint64_t steps = regex->step_limit + (uint64_t)size * STEPS_PER_BYTE;
    pcre2_set_match_limit(regex->limits, (uint32_t)MIN(steps, UINT32_MAX));
    int outcome = run(regex, text, size, 0);
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT)
        outcome = run(regex, text, size, PCRE2_NO_JIT);

    if (outcome >= 0)
        regex->subject = text;
    else if (outcome != PCRE2_ERROR_NOMATCH)
        regex->hit_limit = true;
    return outcome >= 0;
}

struct bytes regex_capture(const struct regex *regex, unsigned group)
{
    const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(regex->match);

    if (!regex->subject || group > regex_group_count(regex) || spans[2 * group] == PCRE2_UNSET ||
        spans[2 * group] > spans[2 * group + 1])
        return bytes_of_text("");
    return bytes_of(regex->subject + spans[2 * group], spans[2 * group + 1] - spans[2 * group]);
}

unsigned regex_group_count(const struct regex *regex)
{
    return pcre2_get_ovector_count(regex->match) - 1;
}

const char *regex_pattern(const struct regex *regex)
{
    return regex->pattern;
}

bool regex_ok(const struct regex *regex, struct error *error)
{
    struct buffer quoted = { 0 };

    if (!regex || !regex->hit_limit)
        return true;
    add_quoted(&quoted, regex->pattern);
    error_set(error, ERROR_USAGE,
              "the pattern %s takes too long to match; use fewer repeats, and none inside another",
              buffer_text(&quoted));
    buffer_free(&quoted);
    return false;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex->pattern);
    free(regex);
}

void regex_add_literal(struct buffer *expression, char byte)
{
    if (byte && strchr("\\^$.[]|()?*+{}-:=", byte))
        buffer_add_char(expression, '\\');
    buffer_add_char(expression, byte);
}
