#include "symbols/itanium.h"

#include "base/text.h"
#include "model/symbol_names.h"

#include <ctype.h>
#include <setjmp.h>

enum {
    LONGEST_SYMBOL = 1024, /* the library's own limit */
    LONGEST_TEXT = 64 * 1024,
    MOST_REFERENCES_WITH_PACKS = 30,
    MOST_TEMPLATES_IN_CONVERSION = 10,
};

bool itanium_is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "__Z");
}

#if defined(HAVE_ITANIUM_DEMANGLER) && HAVE_ITANIUM_DEMANGLER

/* This twin of __cxa_demangle() allocates nothing, so its output can be cut off with a jump. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the library's name */
int __gcclibcxx_demangle_callback(const char *symbol, void (*take)(const char *, size_t, void *),
                                  void *context);

struct output {
    struct buffer *text;
    jmp_buf too_long;
};

static void take_text(const char *text, size_t size, void *context)
{
    struct output *output = context;
    if (output->text->size + size > LONGEST_TEXT)
        longjmp(output->too_long, 1);
    buffer_add(output->text, text, size);
}

static bool run_library(struct buffer *text, const char *symbol)
{
    struct output output = { .text = text };
    if (setjmp(output.too_long) != 0)
        return false;
    return __gcclibcxx_demangle_callback(symbol, take_text, &output) == 0;
}

bool itanium_is_available(void)
{
    return true;
}

#else

static bool run_library(struct buffer *text, const char *symbol)
{
    (void)text;
    (void)symbol;
    return false;
}

bool itanium_is_available(void)
{
    return false;
}

#endif

/*
 * Each reference back to an earlier part can double a name. Mostly that shows in the output, but
 * the library searches for parameter packs, and parses the type of a conversion twice, in silence.
 */
static bool may_take_long(const char *symbol)
{
    size_t references = 0, templates = 0;
    for (const char *at = symbol; *at; at++) {
        references +=
            at[0] == 'S' && at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
        templates += at[0] == '_' && at[1] == 'I';
    }
    bool has_packs = strstr(symbol, "Dp") || strstr(symbol, "sp") || strstr(symbol, "sZ") ||
                     strstr(symbol, "sP");
    return (has_packs && references > MOST_REFERENCES_WITH_PACKS) ||
           (strstr(symbol, "cv") && templates > MOST_TEMPLATES_IN_CONVERSION);
}

/* Returns what follows the brackets that open at `at`. Within parentheses, < and > are operators.
 */
static const char *skip_brackets(const char *at)
{
    size_t parentheses = 0, angles = 0;
    do {
        parentheses += *at == '(' || *at == '{';
        parentheses -= parentheses > 0 && (*at == ')' || *at == '}');
        angles += parentheses == 0 && *at == '<';
        angles -= parentheses == 0 && angles > 0 && *at == '>';
    } while (*++at && parentheses + angles > 0);
    return at;
}

static const char *skip_qualifiers(const char *at)
{
    static const char *const words[] = { " const", " volatile", " restrict", " &&", " &" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_starts_with(at, words[i]) && !isalnum((unsigned char)at[strlen(words[i])]))
            at += strlen(words[i]);
    return at;
}

/* The length of "operator<<" or "operator new[]" at `at`, or 0. */
static size_t operator_size(const char *text, const char *at)
{
    size_t size = strlen("operator");
    if (!text_starts_with(at, "operator") || (at > text && !strchr(": ", at[-1])))
        return 0;
    if (text_starts_with(at + size, "()"))
        return size + 2;
    if (at[size] == ' ' || at[size] == '"')
        return size + strcspn(at + size, "(<");
    size_t signs = strspn(at + size, "+-*/%^&|~!=<>,[]");
    /* The library writes "operator< <int>", but "operator==<int>". */
    if (signs > 1 && at[size + signs - 1] == '<' && !strchr("( ", at[size + signs]))
        signs--;
    return signs > 0 ? size + signs : 0;
}

/* The length of the text at `at` that belongs to the name although it has brackets or spaces. */
static size_t protected_size(const char *text, const char *at)
{
    if (*at == '{' || text_starts_with(at, "(anonymous namespace)"))
        return (size_t)(skip_brackets(at) - at);
    return operator_size(text, at);
}

/* Drops the return type, the parameters, template arguments and the mark of a clone. */
static void add_bare_name(struct buffer *out, const char *text, bool is_special)
{
    for (const char *at = text; *at && *at != ')' && !text_starts_with(at, " [clone ");) {
        size_t kept = protected_size(text, at);
        if (kept > 0) {
            buffer_add(out, at, kept);
            at += kept + text_starts_with(at + kept, " <");
        } else if (text_starts_with(at, "(*") || text_starts_with(at, "(&")) {
            at += 2; /* The name lies inside the type of the function pointer that is returned. */
        } else if (*at == '(') {
            at = skip_qualifiers(skip_brackets(at));
        } else if (*at == '<') {
            at = skip_brackets(at);
        } else if (*at == ' ' && !is_special) {
            buffer_truncate(out, 0);
            at++;
        } else {
            buffer_add_char(out, *at++);
        }
    }
}

bool itanium_demangle(struct buffer *out, const char *symbol)
{
    if (!itanium_is_mangled(symbol) || strnlen(symbol, LONGEST_SYMBOL + 1) > LONGEST_SYMBOL ||
        may_take_long(symbol))
        return false;
    struct buffer mangled = { 0 }, text = { 0 }, bare = { 0 };
    const char *start = symbol + (symbol[1] == '_'), *suffix = strstr(start, ".llvm.");
    buffer_add(&mangled, start, suffix ? (size_t)(suffix - start) : strlen(start));
    /* Names such as "non-virtual thunk to f" have spaces that set off no return type. */
    if (run_library(&text, buffer_text(&mangled)))
        add_bare_name(&bare, buffer_text(&text), start[2] == 'T' || start[2] == 'G');
    bool is_named = bare.size > 0;
    if (is_named)
        rust_name_add(out, buffer_bytes(&bare));
    buffer_free(&mangled);
    buffer_free(&text);
    buffer_free(&bare);
    return is_named;
}
