/* The types inside a decorated name, spelled as llvm-undname spells them. */
#include "symbols/msvc/demangler.h"

#include <ctype.h>
#include <inttypes.h>

/* C writes a type around the thing that has it: "int (*" and ")[3]". */
struct type {
    const char *left, *right;
    unsigned qualifiers; /* 1 const, 2 volatile */
    bool is_array;
    const char *convention; /* of a function; else NULL */
};

static const struct {
    const char *code, *name;
} primitives[] = {
    { "C", "signed char" },
    { "D", "char" },
    { "E", "unsigned char" },
    { "F", "short" },
    { "G", "unsigned short" },
    { "H", "int" },
    { "I", "unsigned int" },
    { "J", "long" },
    { "K", "unsigned long" },
    { "M", "float" },
    { "N", "double" },
    { "O", "long double" },
    { "X", "void" },
    { "_J", "__int64" },
    { "_K", "unsigned __int64" },
    { "_L", "__int128" },
    { "_M", "unsigned __int128" },
    { "_N", "bool" },
    { "_P", "auto" },
    { "_Q", "char8_t" },
    { "_S", "char16_t" },
    { "_T", "decltype(auto)" },
    { "_U", "char32_t" },
    { "_W", "wchar_t" },
    { "$$T", "std::nullptr_t" },
};

static const char *const qualifier_names[] = { "", "const", "volatile", "const volatile" };

static struct type read_type(struct demangler *d);

static struct type type_named(const char *name)
{
    return (struct type){ .left = name, .right = "" };
}

/* Joins with a space, unless `left` ends in punctuation that needs none. */
static const char *join(struct demangler *d, const char *left, const char *right)
{
    if (!*left || !*right)
        return *left ? left : right;
    unsigned char last = (unsigned char)left[strlen(left) - 1];
    bool is_word = isalnum(last) || last == '>' || last > 0x7F || (last == '_' && *right != '*');
    return demangler_text(d, "%s%s%s", left, is_word ? " " : "", right);
}

static const char *qualified_left(struct demangler *d, struct type type)
{
    return join(d, type.left, qualifier_names[type.qualifiers]);
}

static const char *spell(struct demangler *d, struct type type)
{
    const char *left = qualified_left(d, type);
    if (type.convention)
        left = join(d, left, type.convention);
    return demangler_text(d, "%s%s", left, type.right);
}

static struct type read_qualified_type(struct demangler *d)
{
    unsigned qualifiers = demangler_choose(d, "ABCD");
    struct type type = read_type(d);
    type.qualifiers |= qualifiers;
    return type;
}

/* __ptr64, __restrict and __unaligned tell a reader of profiles nothing. */
static void skip_pointer_modifiers(struct demangler *d)
{
    while (demangler_sees(d, "EIF"))
        d->rest++;
}

static const char *read_parameter(struct demangler *d)
{
    struct back_references *seen = &d->seen;
    if (demangler_sees(d, DEMANGLER_DIGITS)) {
        unsigned index = demangler_choose(d, DEMANGLER_DIGITS);
        return index < seen->parameter_count ? seen->parameters[index] : demangler_fail(d);
    }
    const char *start = d->rest;
    const char *text = demangler_type(d);
    /* A type of one letter is as short as a reference to it, so it gets none. */
    if (!d->failed && d->rest - start > 1 && seen->parameter_count < BACK_REFERENCE_COUNT)
        seen->parameters[seen->parameter_count++] = text;
    return text;
}

static const char *read_parameters(struct demangler *d)
{
    if (demangler_accept(d, "X"))
        return "void";
    const char *list = "";
    while (!d->failed && !demangler_accept(d, "@")) {
        if (demangler_accept(d, "Z"))
            return demangler_text(d, "%s%s...", list, *list ? ", " : "");
        const char *parameter = read_parameter(d);
        list = demangler_text(d, "%s%s%s", list, *list ? ", " : "", parameter);
    }
    return list;
}

/* What stands after the parameters of a method: " const &". */
static const char *read_this_qualifiers(struct demangler *d)
{
    skip_pointer_modifiers(d);
    const char *reference = demangler_accept(d, "G") ? " &" : demangler_accept(d, "H") ? " &&" : "";
    const char *qualifiers = qualifier_names[demangler_choose(d, "ABCD")];
    return demangler_text(d, "%s%s%s", *qualifiers ? " " : "", qualifiers, reference);
}

static struct type read_function(struct demangler *d, bool has_this, struct type *result)
{
    static const char *const conventions[] = { "__cdecl",     "__pascal",   "__thiscall",
                                               "__stdcall",   "__fastcall", "__clrcall",
                                               "__vectorcall" };
    const char *qualifiers = has_this ? read_this_qualifiers(d) : "";
    const char *convention = conventions[demangler_choose(d, "ABCDEFGHIJMNQ") / 2];
    if (demangler_accept(d, "@"))
        *result = type_named("");
    else
        *result = demangler_accept(d, "?") ? read_qualified_type(d) : read_type(d);
    const char *parameters = read_parameters(d);
    bool is_noexcept = demangler_accept(d, "_E");
    if (!is_noexcept)
        demangler_choose(d, "Z");
    return (struct type){
        .left = demangler_text(d, "%s ", qualified_left(d, *result)),
        .right = demangler_text(d, "(%s)%s%s%s", parameters, qualifiers,
                                is_noexcept ? " noexcept" : "", result->right),
        .convention = convention,
    };
}

static struct type read_function_type(struct demangler *d, bool has_this)
{
    struct type result;
    return read_function(d, has_this, &result);
}

static struct type read_pointer(struct demangler *d, const char *mark, unsigned qualifiers)
{
    struct type target;
    if (demangler_accept(d, "6")) {
        target = read_function_type(d, false);
    } else if (demangler_accept(d, "8")) {
        mark = demangler_text(d, "%s::%s", demangler_type_name(d), mark);
        target = read_function_type(d, true);
    } else {
        skip_pointer_modifiers(d);
        unsigned kind = demangler_choose(d, "ABCDQRST");
        if (kind >= 4)
            mark = demangler_text(d, "%s::%s", demangler_type_name(d), mark);
        target = read_type(d);
        target.qualifiers |= kind % 4;
    }

    const char *right = target.right;
    if (target.convention)
        mark = demangler_text(d, "%s %s", target.convention, mark);
    if (target.convention || target.is_array) {
        mark = demangler_text(d, "(%s", mark);
        right = demangler_text(d, ")%s", right);
    }
    return (struct type){ join(d, qualified_left(d, target), mark), right, qualifiers, false,
                          NULL };
}

static struct type read_array(struct demangler *d)
{
    const char *bounds = "";
    for (int64_t rank = demangler_number(d); rank > 0 && !d->failed; rank--) {
        int64_t bound = demangler_number(d);
        bounds = bound ? demangler_text(d, "%s[%" PRId64 "]", bounds, bound)
                       : demangler_text(d, "%s[]", bounds);
    }
    struct type type = read_type(d);
    type.right = demangler_text(d, "%s%s", bounds, type.right);
    type.is_array = true;
    return type;
}

static struct type read_tagged(struct demangler *d)
{
    static const char *const tags[] = { "union", "struct", "class", "enum" };
    bool is_enum = demangler_sees(d, "W");
    const char *tag = tags[demangler_choose(d, "TUVW")];
    if (is_enum)
        demangler_choose(d, "01234567");
    return type_named(demangler_text(d, "%s %s", tag, demangler_type_name(d)));
}

static struct type read_any_type(struct demangler *d)
{
    if (demangler_sees(d, "TUVW"))
        return read_tagged(d);
    if (demangler_sees(d, "PQRS"))
        return read_pointer(d, "*", demangler_choose(d, "PQRS"));
    if (demangler_accept(d, "A"))
        return read_pointer(d, "&", 0);
    if (demangler_accept(d, "$$Q"))
        return read_pointer(d, "&&", 0);
    if (demangler_accept(d, "Y") || demangler_accept(d, "$$BY"))
        return read_array(d);
    if (demangler_accept(d, "$$A6"))
        return read_function_type(d, false);
    if (demangler_accept(d, "$$A8@@"))
        return read_function_type(d, true);
    if (demangler_accept(d, "$$C"))
        return read_qualified_type(d);
    if (demangler_accept(d, "?") || demangler_accept(d, "$$Y"))
        return type_named(demangler_type_name(d));
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (demangler_accept(d, primitives[i].code))
            return type_named(primitives[i].name);
    return type_named(demangler_fail(d));
}

static struct type read_type(struct demangler *d)
{
    demangler_descend(d);
    struct type type = read_any_type(d);
    d->depth--;
    return type;
}

const char *demangler_type(struct demangler *d)
{
    return spell(d, read_type(d));
}

static void skip_variable(struct demangler *d)
{
    read_type(d);
    skip_pointer_modifiers(d);
    if (demangler_choose(d, "ABCDQRST") >= 4)
        demangler_type_name(d);
}

/* Consumes a function's access, kind and thunk offsets, and tells whether it has a `this`. */
static bool read_function_class(struct demangler *d)
{
    enum { PLAIN, STATIC, VIRTUAL, THUNK };
    if (demangler_sees(d, "YZ")) {
        d->rest++;
        return false;
    }
    unsigned kind = THUNK, offsets = 0;
    if (demangler_accept(d, "$")) {
        offsets = demangler_accept(d, "R") ? 4 : 2;
        demangler_choose(d, "012345");
    } else {
        /* Private, protected and public have eight letters each, two for every kind. */
        kind = demangler_choose(d, "ABCDEFGHIJKLMNOPQRSTUVWX") % 8 / 2;
        offsets = kind == THUNK ? 1 : 0;
    }
    for (; offsets > 0; offsets--)
        demangler_number(d);
    return kind != STATIC;
}

const char *demangler_signature(struct demangler *d)
{
    if (demangler_accept(d, "9")) /* an extern "C" function */
        return "";
    if (demangler_sees(d, "01234")) {
        d->rest++;
        skip_variable(d);
        return "";
    }
    if (demangler_accept(d, "$B")) { /* a thunk that calls through the virtual table */
        demangler_number(d);
        demangler_choose(d, "A");
        demangler_choose(d, "AEGI");
        return "";
    }
    demangler_accept(d, "$$J0");
    struct type result;
    read_function(d, read_function_class(d), &result);
    return spell(d, result);
}
