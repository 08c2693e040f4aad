/*
 * Reads a decorated name by recursive descent: names hold types as template arguments, and types
 * hold names. The parts of a name come innermost first, each ended by "@", and then a lone "@".
 * Types are spelled as llvm-undname spells them. After a failure the input looks empty, so every
 * loop ends by itself.
 */
#include "symbols/msvc/demangle.h"

#include "base/arena.h"

#include <ctype.h>
#include <inttypes.h>

#define DIGITS "0123456789"

enum { BACK_REFERENCE_COUNT = 10 };
enum { DEPTH_LIMIT = 100, TEXT_LIMIT = 16 * 1024, TOTAL_TEXT_LIMIT = 2 * 1024 * 1024 };

/* A digit repeats an earlier name or parameter. Each template has tables of its own. */
struct back_references {
    struct {
        const char *key, *text;
    } names[BACK_REFERENCE_COUNT];
    const char *parameters[BACK_REFERENCE_COUNT];
    size_t name_count, parameter_count;
};

struct demangler {
    const char *rest;
    bool failed;
    unsigned depth;
    size_t bytes_made;
    struct back_references seen;
    struct arena arena;
};

static bool sees(const struct demangler *d, const char *letters)
{
    return *d->rest && strchr(letters, *d->rest);
}

/* Returns "", to stand for the text that could not be read. */
static const char *fail(struct demangler *d)
{
    d->failed = true;
    d->rest = "";
    return "";
}

/* Consumes `prefix` if the input starts with it. */
static bool consume(struct demangler *d, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(d->rest, prefix, length) != 0)
        return false;
    d->rest += length;
    return true;
}

/* Consumes one of `letters` and returns its index there. Fails, with 0, on any other. */
static unsigned choose(struct demangler *d, const char *letters)
{
    if (sees(d, letters))
        return (unsigned)(strchr(letters, *d->rest++) - letters);
    fail(d);
    return 0;
}

/* A digit stands for 1 to 10; anything else is hexadecimal, in the letters A to P. */
static int64_t read_number(struct demangler *d)
{
    bool is_negative = consume(d, "?");
    uint64_t value = 0;
    if (sees(d, DIGITS))
        value = choose(d, DIGITS) + 1;
    else
        while (!d->failed && !consume(d, "@"))
            value = value << 4 | choose(d, "ABCDEFGHIJKLMNOP");
    return (int64_t)(is_negative ? 0 - value : value);
}

/* New text. Fails when there is too much, as back references can double it at every step. */
PRINTF_LIKE(2, 3) static const char *make_text(struct demangler *d, const char *format, ...)
{
    if (d->failed)
        return "";
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    d->bytes_made += text.size;
    bool fits = text.size <= TEXT_LIMIT && d->bytes_made <= TOTAL_TEXT_LIMIT;
    const char *copy = fits ? arena_copy(&d->arena, buffer_bytes(&text)) : fail(d);
    buffer_free(&text);
    return copy;
}

/* Counts a level of nesting, to be undone with `depth--`; fails when there are too many. */
static void descend(struct demangler *d)
{
    if (++d->depth > DEPTH_LIMIT)
        fail(d);
}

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
static const char *read_type_text(struct demangler *d);
static const char *read_type_name(struct demangler *d);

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
    return make_text(d, "%s%s%s", left, is_word ? " " : "", right);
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
    return make_text(d, "%s%s", left, type.right);
}

static struct type read_qualified_type(struct demangler *d)
{
    unsigned qualifiers = choose(d, "ABCD");
    struct type type = read_type(d);
    type.qualifiers |= qualifiers;
    return type;
}

/* __ptr64, __restrict and __unaligned tell a reader of profiles nothing. */
static void skip_pointer_modifiers(struct demangler *d)
{
    while (sees(d, "EIF"))
        d->rest++;
}

static const char *read_parameter(struct demangler *d)
{
    struct back_references *seen = &d->seen;
    if (sees(d, DIGITS)) {
        unsigned index = choose(d, DIGITS);
        return index < seen->parameter_count ? seen->parameters[index] : fail(d);
    }
    const char *start = d->rest;
    const char *text = read_type_text(d);
    /* A type of one letter is as short as a reference to it, so it gets none. */
    if (!d->failed && d->rest - start > 1 && seen->parameter_count < BACK_REFERENCE_COUNT)
        seen->parameters[seen->parameter_count++] = text;
    return text;
}

static const char *read_parameters(struct demangler *d)
{
    if (consume(d, "X"))
        return "void";
    const char *list = "";
    while (!d->failed && !consume(d, "@")) {
        if (consume(d, "Z"))
            return make_text(d, "%s%s...", list, *list ? ", " : "");
        const char *parameter = read_parameter(d);
        list = make_text(d, "%s%s%s", list, *list ? ", " : "", parameter);
    }
    return list;
}

/* What stands after the parameters of a method: " const &". */
static const char *read_this_qualifiers(struct demangler *d)
{
    skip_pointer_modifiers(d);
    const char *reference = consume(d, "G") ? " &" : consume(d, "H") ? " &&" : "";
    const char *qualifiers = qualifier_names[choose(d, "ABCD")];
    return make_text(d, "%s%s%s", *qualifiers ? " " : "", qualifiers, reference);
}

static struct type read_function(struct demangler *d, bool has_this, struct type *result)
{
    static const char *const conventions[] = { "__cdecl",     "__pascal",   "__thiscall",
                                               "__stdcall",   "__fastcall", "__clrcall",
                                               "__vectorcall" };
    const char *qualifiers = has_this ? read_this_qualifiers(d) : "";
    const char *convention = conventions[choose(d, "ABCDEFGHIJMNQ") / 2];
    if (consume(d, "@"))
        *result = type_named("");
    else
        *result = consume(d, "?") ? read_qualified_type(d) : read_type(d);
    const char *parameters = read_parameters(d);
    bool is_noexcept = consume(d, "_E");
    if (!is_noexcept)
        choose(d, "Z");
    return (struct type){
        .left = make_text(d, "%s ", qualified_left(d, *result)),
        .right = make_text(d, "(%s)%s%s%s", parameters, qualifiers, is_noexcept ? " noexcept" : "",
                           result->right),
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
    if (consume(d, "6")) {
        target = read_function_type(d, false);
    } else if (consume(d, "8")) {
        mark = make_text(d, "%s::%s", read_type_name(d), mark);
        target = read_function_type(d, true);
    } else {
        skip_pointer_modifiers(d);
        unsigned kind = choose(d, "ABCDQRST");
        if (kind >= 4)
            mark = make_text(d, "%s::%s", read_type_name(d), mark);
        target = read_type(d);
        target.qualifiers |= kind % 4;
    }

    const char *right = target.right;
    if (target.convention)
        mark = make_text(d, "%s %s", target.convention, mark);
    if (target.convention || target.is_array) {
        mark = make_text(d, "(%s", mark);
        right = make_text(d, ")%s", right);
    }
    return (struct type){ join(d, qualified_left(d, target), mark), right, qualifiers, false,
                          NULL };
}

static struct type read_array(struct demangler *d)
{
    const char *bounds = "";
    for (int64_t rank = read_number(d); rank > 0 && !d->failed; rank--) {
        int64_t bound = read_number(d);
        bounds =
            bound ? make_text(d, "%s[%" PRId64 "]", bounds, bound) : make_text(d, "%s[]", bounds);
    }
    struct type type = read_type(d);
    type.right = make_text(d, "%s%s", bounds, type.right);
    type.is_array = true;
    return type;
}

static struct type read_tagged(struct demangler *d)
{
    static const char *const tags[] = { "union", "struct", "class", "enum" };
    bool is_enum = sees(d, "W");
    const char *tag = tags[choose(d, "TUVW")];
    if (is_enum)
        choose(d, "01234567");
    return type_named(make_text(d, "%s %s", tag, read_type_name(d)));
}

static struct type read_any_type(struct demangler *d)
{
    if (sees(d, "TUVW"))
        return read_tagged(d);
    if (sees(d, "PQRS"))
        return read_pointer(d, "*", choose(d, "PQRS"));
    if (consume(d, "A"))
        return read_pointer(d, "&", 0);
    if (consume(d, "$$Q"))
        return read_pointer(d, "&&", 0);
    if (consume(d, "Y") || consume(d, "$$BY"))
        return read_array(d);
    if (consume(d, "$$A6"))
        return read_function_type(d, false);
    if (consume(d, "$$A8@@"))
        return read_function_type(d, true);
    if (consume(d, "$$C"))
        return read_qualified_type(d);
    if (consume(d, "?") || consume(d, "$$Y"))
        return type_named(read_type_name(d));
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (consume(d, primitives[i].code))
            return type_named(primitives[i].name);
    return type_named(fail(d));
}

static struct type read_type(struct demangler *d)
{
    descend(d);
    struct type type = read_any_type(d);
    d->depth--;
    return type;
}

static const char *read_type_text(struct demangler *d)
{
    return spell(d, read_type(d));
}

static void skip_variable(struct demangler *d)
{
    read_type(d);
    skip_pointer_modifiers(d);
    if (choose(d, "ABCDQRST") >= 4)
        read_type_name(d);
}

/* Consumes a function's access, kind and thunk offsets, and tells whether it has a `this`. */
static bool read_function_class(struct demangler *d)
{
    enum { PLAIN, STATIC, VIRTUAL, THUNK };
    if (sees(d, "YZ")) {
        d->rest++;
        return false;
    }
    unsigned kind = THUNK, offsets = 0;
    if (consume(d, "$")) {
        offsets = consume(d, "R") ? 4 : 2;
        choose(d, "012345");
    } else {
        /* Private, protected and public have eight letters each, two for every kind. */
        kind = choose(d, "ABCDEFGHIJKLMNOPQRSTUVWX") % 8 / 2;
        offsets = kind == THUNK ? 1 : 0;
    }
    for (; offsets > 0; offsets--)
        read_number(d);
    return kind != STATIC;
}

/* Consumes what follows a symbol's name, and returns a function's result type. */
static const char *read_signature(struct demangler *d)
{
    if (consume(d, "9")) /* an extern "C" function */
        return "";
    if (sees(d, "01234")) {
        d->rest++;
        skip_variable(d);
        return "";
    }
    if (consume(d, "$B")) { /* a thunk that calls through the virtual table */
        read_number(d);
        choose(d, "A");
        choose(d, "AEGI");
        return "";
    }
    consume(d, "$$J0");
    struct type result;
    read_function(d, read_function_class(d), &result);
    return spell(d, result);
}

/* The last three are spelled with the help of what follows them. */
enum name_kind { KIND_PLAIN, KIND_CONSTRUCTOR, KIND_DESTRUCTOR, KIND_CONVERSION };

struct name {
    enum name_kind kind;
    const char *text, *arguments;
};

static const struct {
    const char *code, *name;
} operators[] = {
    { "2", "operator new" },
    { "3", "operator delete" },
    { "4", "operator=" },
    { "5", "operator>>" },
    { "6", "operator<<" },
    { "7", "operator!" },
    { "8", "operator==" },
    { "9", "operator!=" },
    { "A", "operator[]" },
    { "C", "operator->" },
    { "D", "operator*" },
    { "E", "operator++" },
    { "F", "operator--" },
    { "G", "operator-" },
    { "H", "operator+" },
    { "I", "operator&" },
    { "J", "operator->*" },
    { "K", "operator/" },
    { "L", "operator%" },
    { "M", "operator<" },
    { "N", "operator<=" },
    { "O", "operator>" },
    { "P", "operator>=" },
    { "Q", "operator," },
    { "R", "operator()" },
    { "S", "operator~" },
    { "T", "operator^" },
    { "U", "operator|" },
    { "V", "operator&&" },
    { "W", "operator||" },
    { "X", "operator*=" },
    { "Y", "operator+=" },
    { "Z", "operator-=" },
    { "_0", "operator/=" },
    { "_1", "operator%=" },
    { "_2", "operator>>=" },
    { "_3", "operator<<=" },
    { "_4", "operator&=" },
    { "_5", "operator|=" },
    { "_6", "operator^=" },
    { "_9", "`vcall'" },
    { "_D", "`vbase dtor'" },
    { "_E", "`vector deleting dtor'" },
    { "_F", "`default ctor closure'" },
    { "_G", "`scalar deleting dtor'" },
    { "_H", "`vector ctor iterator'" },
    { "_I", "`vector dtor iterator'" },
    { "_J", "`vector vbase ctor iterator'" },
    { "_L", "`eh vector ctor iterator'" },
    { "_M", "`eh vector dtor iterator'" },
    { "_N", "`eh vector vbase ctor iterator'" },
    { "_O", "`copy ctor closure'" },
    { "_T", "`local vftable ctor closure'" },
    { "_U", "operator new[]" },
    { "_V", "operator delete[]" },
    { "__C", "`EH vector copy ctor iterator'" },
    { "__D", "`EH vector vbase copy ctor iterator'" },
    { "__G", "`vector copy ctor iterator'" },
    { "__H", "`vector vbase copy constructor iterator'" },
    { "__L", "operator co_await" },
    { "__M", "operator<=>" },
};

/* A whole "?name@scope@@signature", of which the name is returned. */
static const char *read_symbol(struct demangler *d);

static void remember(struct demangler *d, const char *key, const char *text)
{
    struct back_references *seen = &d->seen;
    for (size_t i = 0; i < seen->name_count; i++)
        if (strcmp(seen->names[i].key, key) == 0)
            return;
    if (seen->name_count == BACK_REFERENCE_COUNT)
        return;
    seen->names[seen->name_count].key = key;
    seen->names[seen->name_count++].text = text;
}

static const char *read_word(struct demangler *d)
{
    const char *start = d->rest, *end = strchr(start, '@');
    if (!end || end == start || *start == '?')
        return fail(d);
    d->rest = end + 1;
    return make_text(d, "%.*s", (int)(end - start), start);
}

static const char *read_identifier(struct demangler *d)
{
    if (sees(d, DIGITS)) {
        unsigned index = choose(d, DIGITS);
        return index < d->seen.name_count ? d->seen.names[index].text : fail(d);
    }
    const char *word = read_word(d);
    remember(d, word, word);
    return word;
}

static struct name read_identifier_or_operator(struct demangler *d)
{
    if (!consume(d, "?"))
        return (struct name){ KIND_PLAIN, read_identifier(d), "" };
    if (sees(d, "01B"))
        return (struct name){ KIND_CONSTRUCTOR + choose(d, "01B"), "", "" };
    if (consume(d, "__K"))
        return (struct name){ KIND_PLAIN, make_text(d, "operator \"\"%s", read_word(d)), "" };
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (consume(d, operators[i].code))
            return (struct name){ KIND_PLAIN, operators[i].name, "" };
    return (struct name){ KIND_PLAIN, fail(d), "" };
}

/* The `count` offsets that end a pointer to a member, added to `list`. */
static const char *read_offsets(struct demangler *d, const char *list, unsigned count)
{
    for (; count > 0; count--)
        list = make_text(d, "%s%s%" PRId64, list, *list ? ", " : "", read_number(d));
    return make_text(d, "{%s}", list);
}

/* A template argument that is a value, after its "$". */
static const char *read_value(struct demangler *d)
{
    if (consume(d, "M")) /* the parameter is `auto`, so the value's type comes first */
        read_type_text(d);
    if (consume(d, "0"))
        return make_text(d, "%" PRId64, read_number(d));
    if (consume(d, "1"))
        return make_text(d, "&%s", read_symbol(d));
    if (consume(d, "E"))
        return read_symbol(d);
    if (sees(d, "FG"))
        return read_offsets(d, "", 2 + choose(d, "FG"));
    unsigned count = 1 + choose(d, "HIJ");
    return read_offsets(d, read_symbol(d), count);
}

static const char *read_template_arguments(struct demangler *d)
{
    const char *list = "";
    while (!d->failed && !consume(d, "@")) {
        bool is_empty_pack =
            consume(d, "$S") || consume(d, "$$V") || consume(d, "$$$V") || consume(d, "$$Z");
        if (is_empty_pack)
            continue;
        bool is_value = strncmp(d->rest, "$$", 2) != 0 && consume(d, "$");
        const char *argument = is_value ? read_value(d) : read_type_text(d);
        list = make_text(d, "%s%s%s", list, *list ? ", " : "", argument);
    }
    return make_text(d, "<%s>", list);
}

static struct name read_template(struct demangler *d)
{
    struct back_references outer = d->seen;
    d->seen = (struct back_references){ 0 };
    descend(d);
    struct name name = read_identifier_or_operator(d);
    name.arguments = read_template_arguments(d);
    d->depth--;
    d->seen = outer;
    return name;
}

/* "?1?" starts the second block of the function whose symbol follows. */
static bool sees_block(const struct demangler *d)
{
    if (!sees(d, "?"))
        return false;
    const char *end = d->rest + 1 + strspn(d->rest + 1, "ABCDEFGHIJKLMNOP");
    bool is_number = *end == '@' || (end == d->rest + 1 && *end >= '0' && *end <= '9');
    return is_number && d->rest[1] != 'A' && end[1] == '?';
}

static const char *read_scope(struct demangler *d)
{
    if (consume(d, "?$")) {
        struct name name = read_template(d);
        if (name.kind != KIND_PLAIN)
            return fail(d);
        const char *text = make_text(d, "%s%s", name.text, name.arguments);
        remember(d, text, text);
        return text;
    }
    if (sees_block(d)) {
        d->rest++;
        int64_t block = read_number(d);
        choose(d, "?");
        return make_text(d, "`%s'::`%" PRId64 "'", read_symbol(d), block);
    }
    if (strncmp(d->rest, "?A", 2) == 0) {
        d->rest++;
        const char *text = "`anonymous namespace'";
        remember(d, read_word(d), text);
        return text;
    }
    return read_identifier(d);
}

/* Returns "outer::inner::". */
static const char *read_scopes(struct demangler *d, const char **innermost)
{
    const char *prefix = "";
    *innermost = NULL;
    while (!d->failed && !consume(d, "@")) {
        const char *scope = read_scope(d);
        if (!*innermost)
            *innermost = scope;
        prefix = make_text(d, "%s::%s", scope, prefix);
    }
    return prefix;
}

static const char *read_type_name(struct demangler *d)
{
    const char *name = read_scope(d), *innermost;
    return make_text(d, "%s%s", read_scopes(d, &innermost), name);
}

/* The function that makes or destroys a global. A static member is given as a whole symbol. */
static const char *read_lifetime_function(struct demangler *d, const char *role)
{
    bool is_symbol = sees(d, "?") && d->rest[1] != '$';
    const char *variable = is_symbol ? read_symbol(d) : read_type_name(d);
    if (is_symbol && !consume(d, "@@"))
        return fail(d);
    return make_text(d, "`dynamic %s for '%s''", role, variable);
}

/* A conversion is returned without its type, which only the signature tells. */
static struct name read_symbol_name(struct demangler *d)
{
    choose(d, "?");
    if (consume(d, "?__E"))
        return (struct name){ KIND_PLAIN, read_lifetime_function(d, "initializer"), "" };
    if (consume(d, "?__F"))
        return (struct name){ KIND_PLAIN, read_lifetime_function(d, "atexit destructor"), "" };

    struct name name = consume(d, "?$") ? read_template(d) : read_identifier_or_operator(d);
    const char *owner, *prefix = read_scopes(d, &owner);
    if (name.kind == KIND_CONVERSION)
        name.text = "operator";
    else if (name.kind != KIND_PLAIN)
        name.text = owner ? owner : fail(d);
    name.text = make_text(d, "%s%s%s%s", prefix, name.kind == KIND_DESTRUCTOR ? "~" : "", name.text,
                          name.arguments);
    return name;
}

static const char *finish_symbol(struct demangler *d, struct name name)
{
    const char *result = read_signature(d);
    return name.kind == KIND_CONVERSION ? make_text(d, "%s %s", name.text, result) : name.text;
}

static const char *read_symbol(struct demangler *d)
{
    descend(d);
    const char *text = d->failed ? "" : finish_symbol(d, read_symbol_name(d));
    d->depth--;
    return text;
}

static void demangle_cpp(struct buffer *out, const char *decorated)
{
    struct demangler d = { .rest = decorated };
    struct name name = read_symbol_name(&d);
    if (!*d.rest)
        fail(&d);
    /* The signature is left unread where it can be: a type that we lack then costs nothing. */
    const char *text = name.kind == KIND_CONVERSION ? finish_symbol(&d, name) : name.text;
    buffer_add_text(out, d.failed ? decorated : text);
    arena_free(&d.arena);
}

static struct bytes undecorate_c(const char *name, bool has_underscore)
{
    const char *at = strrchr(name, '@');
    bool has_size = at && at > name + 1 && at[1] && !at[1 + strspn(at + 1, DIGITS)];
    if (has_size && at[-1] == '@')
        return bytes_of(name, (size_t)(at - name) - 1);
    if (has_size && (*name == '_' || *name == '@'))
        return bytes_of(name + 1, (size_t)(at - name) - 1);
    return bytes_of_text(has_underscore && *name == '_' && name[1] ? name + 1 : name);
}

void demangle(struct buffer *out, const char *name, enum decoration decoration)
{
    if (decoration == DECORATION_NONE) {
        buffer_add_text(out, name);
    } else if (*name == '?') {
        demangle_cpp(out, name);
    } else {
        struct bytes plain = undecorate_c(name, decoration == DECORATION_LINKER_X86);
        buffer_add(out, plain.data, plain.size);
    }
}
