/* The names inside a decorated name: innermost first, each ended by "@", and then a lone "@". */
#include "symbols/msvc/demangle.h"

#include "symbols/msvc/demangler.h"

#include <inttypes.h>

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
        return demangler_fail(d);
    d->rest = end + 1;
    return demangler_text(d, "%.*s", (int)(end - start), start);
}

static const char *read_identifier(struct demangler *d)
{
    if (demangler_sees(d, DEMANGLER_DIGITS)) {
        unsigned index = demangler_choose(d, DEMANGLER_DIGITS);
        return index < d->seen.name_count ? d->seen.names[index].text : demangler_fail(d);
    }
    const char *word = read_word(d);
    remember(d, word, word);
    return word;
}

static struct name read_identifier_or_operator(struct demangler *d)
{
    if (!demangler_accept(d, "?"))
        return (struct name){ KIND_PLAIN, read_identifier(d), "" };
    if (demangler_sees(d, "01B"))
        return (struct name){ KIND_CONSTRUCTOR + demangler_choose(d, "01B"), "", "" };
    if (demangler_accept(d, "__K"))
        return (struct name){ KIND_PLAIN, demangler_text(d, "operator \"\"%s", read_word(d)), "" };
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (demangler_accept(d, operators[i].code))
            return (struct name){ KIND_PLAIN, operators[i].name, "" };
    return (struct name){ KIND_PLAIN, demangler_fail(d), "" };
}

/* The `count` offsets that end a pointer to a member, added to `list`. */
static const char *read_offsets(struct demangler *d, const char *list, unsigned count)
{
    for (; count > 0; count--)
        list = demangler_text(d, "%s%s%" PRId64, list, *list ? ", " : "", demangler_number(d));
    return demangler_text(d, "{%s}", list);
}

/* A template argument that is a value, after its "$". */
static const char *read_value(struct demangler *d)
{
    if (demangler_accept(d, "M")) /* the parameter is `auto`, so the value's type comes first */
        demangler_type(d);
    if (demangler_accept(d, "0"))
        return demangler_text(d, "%" PRId64, demangler_number(d));
    if (demangler_accept(d, "1"))
        return demangler_text(d, "&%s", read_symbol(d));
    if (demangler_accept(d, "E"))
        return read_symbol(d);
    if (demangler_sees(d, "FG"))
        return read_offsets(d, "", 2 + demangler_choose(d, "FG"));
    unsigned count = 1 + demangler_choose(d, "HIJ");
    return read_offsets(d, read_symbol(d), count);
}

static const char *read_template_arguments(struct demangler *d)
{
    const char *list = "";
    while (!d->failed && !demangler_accept(d, "@")) {
        bool is_empty_pack = demangler_accept(d, "$S") || demangler_accept(d, "$$V") ||
                             demangler_accept(d, "$$$V") || demangler_accept(d, "$$Z");
        if (is_empty_pack)
            continue;
        bool is_value = strncmp(d->rest, "$$", 2) != 0 && demangler_accept(d, "$");
        const char *argument = is_value ? read_value(d) : demangler_type(d);
        list = demangler_text(d, "%s%s%s", list, *list ? ", " : "", argument);
    }
    return demangler_text(d, "<%s>", list);
}

static struct name read_template(struct demangler *d)
{
    struct back_references outer = d->seen;
    d->seen = (struct back_references){ 0 };
    demangler_descend(d);
    struct name name = read_identifier_or_operator(d);
    name.arguments = read_template_arguments(d);
    d->depth--;
    d->seen = outer;
    return name;
}

/* "?1?" starts the second block of the function whose symbol follows. */
static bool sees_block(const struct demangler *d)
{
    if (!demangler_sees(d, "?"))
        return false;
    const char *end = d->rest + 1 + strspn(d->rest + 1, "ABCDEFGHIJKLMNOP");
    bool is_number = *end == '@' || (end == d->rest + 1 && *end >= '0' && *end <= '9');
    return is_number && d->rest[1] != 'A' && end[1] == '?';
}

static const char *read_scope(struct demangler *d)
{
    if (demangler_accept(d, "?$")) {
        struct name name = read_template(d);
        if (name.kind != KIND_PLAIN)
            return demangler_fail(d);
        const char *text = demangler_text(d, "%s%s", name.text, name.arguments);
        remember(d, text, text);
        return text;
    }
    if (sees_block(d)) {
        d->rest++;
        int64_t block = demangler_number(d);
        demangler_choose(d, "?");
        return demangler_text(d, "`%s'::`%" PRId64 "'", read_symbol(d), block);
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
    while (!d->failed && !demangler_accept(d, "@")) {
        const char *scope = read_scope(d);
        if (!*innermost)
            *innermost = scope;
        prefix = demangler_text(d, "%s::%s", scope, prefix);
    }
    return prefix;
}

const char *demangler_type_name(struct demangler *d)
{
    const char *name = read_scope(d), *innermost;
    return demangler_text(d, "%s%s", read_scopes(d, &innermost), name);
}

/* The function that makes or destroys a global. A static member is given as a whole symbol. */
static const char *read_lifetime_function(struct demangler *d, const char *role)
{
    bool is_symbol = demangler_sees(d, "?") && d->rest[1] != '$';
    const char *variable = is_symbol ? read_symbol(d) : demangler_type_name(d);
    if (is_symbol && !demangler_accept(d, "@@"))
        return demangler_fail(d);
    return demangler_text(d, "`dynamic %s for '%s''", role, variable);
}

/* A conversion is returned without its type, which only the signature tells. */
static struct name read_symbol_name(struct demangler *d)
{
    demangler_choose(d, "?");
    if (demangler_accept(d, "?__E"))
        return (struct name){ KIND_PLAIN, read_lifetime_function(d, "initializer"), "" };
    if (demangler_accept(d, "?__F"))
        return (struct name){ KIND_PLAIN, read_lifetime_function(d, "atexit destructor"), "" };

    struct name name =
        demangler_accept(d, "?$") ? read_template(d) : read_identifier_or_operator(d);
    const char *owner, *prefix = read_scopes(d, &owner);
    if (name.kind == KIND_CONVERSION)
        name.text = "operator";
    else if (name.kind != KIND_PLAIN)
        name.text = owner ? owner : demangler_fail(d);
    name.text = demangler_text(d, "%s%s%s%s", prefix, name.kind == KIND_DESTRUCTOR ? "~" : "",
                               name.text, name.arguments);
    return name;
}

static const char *finish_symbol(struct demangler *d, struct name name)
{
    const char *result = demangler_signature(d);
    return name.kind == KIND_CONVERSION ? demangler_text(d, "%s %s", name.text, result) : name.text;
}

static const char *read_symbol(struct demangler *d)
{
    demangler_descend(d);
    const char *text = d->failed ? "" : finish_symbol(d, read_symbol_name(d));
    d->depth--;
    return text;
}

static void demangle_cpp(struct buffer *out, const char *decorated)
{
    struct demangler d = { .rest = decorated };
    struct name name = read_symbol_name(&d);
    if (!*d.rest)
        demangler_fail(&d);
    /* The signature is left unread where it can be: a type that we lack then costs nothing. */
    const char *text = name.kind == KIND_CONVERSION ? finish_symbol(&d, name) : name.text;
    buffer_add_text(out, d.failed ? decorated : text);
    arena_free(&d.arena);
}

static struct bytes undecorate_c(const char *name, bool has_underscore)
{
    const char *at = strrchr(name, '@');
    bool has_size = at && at > name + 1 && at[1] && !at[1 + strspn(at + 1, DEMANGLER_DIGITS)];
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
