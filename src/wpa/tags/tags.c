#include "wpa/tags/tags.h"

#include "base/text.h"
#include "wpa/xml_tree.h"

enum tag_hint { HINT_CALLEE, HINT_CALLER, HINT_NONE };

struct tag_rule {
    const char *module;
    const char *method; /* spelled with dots; NULL for any */
    uint32_t tag;
    int64_t priority;
    enum tag_hint hint;
    bool hint_names_function;
};

/* The content of .stacktags files. A zeroed set is empty. */
struct tag_rules {
    ARRAY(struct tag_rule) list; /* of two that tie on one frame, the earlier wins */
    ARRAY(struct tag) tags;
    struct intern names;
    struct map tag_of_name; /* by parent and name */
    struct arena arena;
};

static const struct xml_word words[] = {
    { "", "Tag", "Name Priority", false },
    { "Tag HintTag", "Tag HintTag", "Name Priority HintOperator OnlyShowModule", false },
    { "Tag HintTag", "Entrypoint", "Module Method", false },
};

static const struct xml_dialect dialect = { "stack tags file", words, COUNT_OF(words),
                                            "runtime.stacktags" };

/* The tag of that name below `parent`, added if it is new. An empty name means `parent` itself. */
static uint32_t tag_rules_tag(struct tag_rules *rules, uint32_t parent, struct bytes name)
{
    if (name.size == 0)
        return parent;
    uint32_t name_id = intern_add(&rules->names, name);
    uint32_t fresh = (uint32_t)rules->tags.count;
    uint32_t tag = map_get_or_put(&rules->tag_of_name, key_of_pair(parent, name_id), fresh);
    if (tag == fresh)
        ARRAY_PUSH(rules->tags, (struct tag){ parent, intern_text(&rules->names, name_id) });
    return tag;
}

/* Appends a method's name with "::" as ".", since WPA spells one method both ways. */
static void tag_add_dotted(struct buffer *out, const char *method)
{
    for (const char *colons; (colons = strstr(method, "::")); method = colons + 2) {
        buffer_add(out, method, (size_t)(colons - method));
        buffer_add_char(out, '.');
    }
    buffer_add_text(out, method);
}

static uint8_t lower(uint8_t c)
{
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

bool tag_pattern_matches(const char *pattern, struct bytes text)
{
    /* Only the latest star ever needs to take more, so there is no deeper backtracking. */
    const char *after_star = NULL;
    size_t star_end = 0;
    for (size_t at = 0; at < text.size;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = at;
        } else if (*pattern == '?') {
            pattern++;
            do
                at++;
            while (at < text.size && (text.data[at] & 0xC0) == 0x80);
        } else if (*pattern && lower((uint8_t)*pattern) == lower(text.data[at])) {
            pattern++;
            at++;
        } else if (after_star) {
            pattern = after_star;
            at = ++star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static void add_rule(struct tag_rules *rules, const struct xml_node *node, struct tag_rule rule)
{
    const char *module = xml_node_attribute(node, "Module");
    const char *method = xml_node_attribute(node, "Method");
    rule.module = arena_text(&rules->arena, module ? module : "*");
    if (method && method[strspn(method, "*")]) {
        struct buffer dotted = { 0 };
        tag_add_dotted(&dotted, method);
        rule.method = arena_take(&rules->arena, &dotted);
    }
    ARRAY_PUSH(rules->list, rule);
}

static bool read_tag(struct tag_rules *rules, const struct xml_node *node, uint32_t parent,
                     struct error *error)
{
    struct tag_rule rule = { 0 };
    const char *name;
    int hint = xml_node_is(node, "HintTag") ? HINT_CALLEE : HINT_NONE;
    bool only_module = true;
    if (!xml_node_text(node, "Name", &name, error) ||
        !xml_node_integer(node, "Priority", INT32_MIN, INT32_MAX, &rule.priority, error) ||
        !xml_node_choice(node, "HintOperator", "Callee Caller", &hint, error) ||
        !xml_node_flag(node, "OnlyShowModule", &only_module, error))
        return false;
    rule.tag = tag_rules_tag(rules, parent, bytes_of_text(name));
    rule.hint = (enum tag_hint)hint;
    rule.hint_names_function = !only_module;

    FOR_EACH_CHILD (child, node) {
        if (!xml_node_is(child, "Entrypoint")) {
            if (!read_tag(rules, child, rule.tag, error))
                return false;
        } else if (child->attributes[0]) {
            add_rule(rules, child, rule);
        } else {
            return xml_node_fail(child, error, "has neither Module nor Method");
        }
    }
    return true;
}

/* The file that is named last takes precedence. */
static bool tag_rules_load(struct tag_rules *rules, struct texts files, struct warnings *warnings,
                           struct error *error)
{
    bool ok = true;
    for (size_t left = MAX(files.count, 1); ok && left > 0; left--) {
        struct arena scratch = { 0 };
        const char *path = files.count ? files.items[left - 1] : BUILTIN_PATH;
        const struct xml_node *root = xml_tree_read(&scratch, path, &dialect, warnings, error);
        ok = root && read_tag(rules, root, NONE, error);
        arena_free(&scratch);
    }
    return ok;
}

/* What the rules make of one frame. */
struct verdict {
    bool is_known, is_code, is_unsure;
    uint32_t rule;
};

struct rule_range {
    size_t first, count;
};

struct tagger {
    struct tag_rules rules;
    const struct frames *frames;
    ARRAY(struct verdict) verdicts; /* by frame */

    /* A module is held against every rule once; its frames then meet only the rules that fit. */
    struct intern modules;
    ARRAY(struct rule_range) ranges; /* by module, in `fitting` */
    ARRAY(uint32_t) fitting;
    struct buffer scratch;
};

struct tagger *tagger_new(struct texts files, const struct frames *frames,
                          struct warnings *warnings, struct error *error)
{
    struct tagger *tagger = allocate(1, sizeof *tagger);
    tagger->frames = frames;
    if (tag_rules_load(&tagger->rules, files, warnings, error))
        return tagger;
    tagger_free(tagger);
    return NULL;
}

void tagger_free(struct tagger *tagger)
{
    if (!tagger)
        return;
    ARRAY_FREE(tagger->rules.list);
    ARRAY_FREE(tagger->rules.tags);
    intern_free(&tagger->rules.names);
    map_free(&tagger->rules.tag_of_name);
    arena_free(&tagger->rules.arena);
    ARRAY_FREE(tagger->verdicts);
    intern_free(&tagger->modules);
    ARRAY_FREE(tagger->ranges);
    ARRAY_FREE(tagger->fitting);
    buffer_free(&tagger->scratch);
    free(tagger);
}

/* The length of a module's name without the endings that depend on how it was compiled. */
static size_t stem_length(const char *module)
{
    static const char *const endings[] = { ".ni.dll", ".ni.exe", ".dll", ".exe", ".ni", ".il" };
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with_any_case(module, endings[i]))
            return strlen(module) - strlen(endings[i]);
    return strlen(module);
}

/* Rules name files, but a frame may know only its module, so every likely file name is tried. */
static bool fits_module(struct tagger *tagger, const char *pattern, const struct frame *frame)
{
    static const char *const endings[] = { "", ".dll", ".ni.dll", ".exe", ".ni.exe", ".sys" };
    if (!frame->module[0])
        return tag_pattern_matches(pattern, bytes_of_text(""));
    const char *file = path_base_name(frame->path);
    if (file[0] && tag_pattern_matches(pattern, bytes_of_text(file)))
        return true;

    size_t stem = stem_length(frame->module);
    size_t ending_count = COUNT_OF(endings) - (file[0] ? 1 : 0); /* a driver's path says .sys */
    for (size_t i = 0; i < ending_count; i++) {
        buffer_truncate(&tagger->scratch, 0);
        buffer_add(&tagger->scratch, frame->module, stem);
        buffer_add_text(&tagger->scratch, endings[i]);
        if (tag_pattern_matches(pattern, buffer_bytes(&tagger->scratch)))
            return true;
    }
    return false;
}

static struct rule_range rules_of_module(struct tagger *tagger, const struct frame *frame)
{
    buffer_truncate(&tagger->scratch, 0);
    buffer_format(&tagger->scratch, "%s/%s", frame->module, path_base_name(frame->path));
    uint32_t module = intern_add(&tagger->modules, buffer_bytes(&tagger->scratch));
    if (module == tagger->ranges.count) {
        size_t first = tagger->fitting.count;
        for (uint32_t rule = 0; rule < tagger->rules.list.count; rule++)
            if (fits_module(tagger, tagger->rules.list.items[rule].module, frame))
                ARRAY_PUSH(tagger->fitting, rule);
        ARRAY_PUSH(tagger->ranges, (struct rule_range){ first, tagger->fitting.count - first });
    }
    return tagger->ranges.items[module];
}

/* What follows the module in a frame's name, parameters included. */
static const char *function_of(const struct frame *frame)
{
    const char *mark = frame->module[0] ? strchr(frame->name, '!') : NULL;
    return mark ? mark + 1 : frame->name;
}

static struct bytes without_parameters(const char *function)
{
    return bytes_of(function, strcspn(function, "("));
}

static struct verdict judge(struct tagger *tagger, uint32_t id)
{
    struct frame frame = frames_get(tagger->frames, id);
    struct verdict verdict = { .is_known = true, .rule = NONE };
    /* Tags go by real calls, so that a hint names the same neighbour whatever was inlined. */
    verdict.is_code = (frame.kind == FRAME_CODE || frame.kind == FRAME_NATIVE) && !frame.is_inlined;
    if (!verdict.is_code)
        return verdict;

    struct rule_range range = rules_of_module(tagger, &frame);
    buffer_truncate(&tagger->scratch, 0);
    tag_add_dotted(&tagger->scratch, function_of(&frame));
    struct bytes whole = buffer_bytes(&tagger->scratch);
    struct bytes bare = without_parameters(buffer_text(&tagger->scratch));

    const struct tag_rule *rules = tagger->rules.list.items;
    for (size_t i = 0; i < range.count; i++) {
        uint32_t index = tagger->fitting.items[range.first + i];
        const char *method = rules[index].method;
        if (verdict.rule != NONE && rules[index].priority <= rules[verdict.rule].priority)
            continue;
        if (method && frame.kind == FRAME_NATIVE)
            verdict.is_unsure = true;
        else if (!method || tag_pattern_matches(method, strchr(method, '(') ? whole : bare))
            verdict.rule = index;
    }
    return verdict;
}

struct tag_state tagger_step(struct tagger *tagger, struct tag_state state, uint32_t frame)
{
    ARRAY_EXTEND(tagger->verdicts, (size_t)frame + 1);
    if (!tagger->verdicts.items[frame].is_known)
        tagger->verdicts.items[frame] = judge(tagger, frame);
    struct verdict verdict = tagger->verdicts.items[frame];
    if (!verdict.is_code)
        return state;

    if (state.awaits_callee)
        state.hint_frame = frame;
    state.awaits_callee = false;
    const struct tag_rule *rules = tagger->rules.list.items;
    if (verdict.rule != NONE &&
        (state.rule == NONE || rules[verdict.rule].priority >= rules[state.rule].priority)) {
        enum tag_hint hint = rules[verdict.rule].hint;
        state.rule = verdict.rule;
        state.hint_frame = hint == HINT_CALLER ? state.last_code_frame : NONE;
        state.awaits_callee = hint == HINT_CALLEE;
    }
    state.last_code_frame = frame;
    state.is_unsure |= verdict.is_unsure;
    return state;
}

uint32_t tagger_conclude(struct tagger *tagger, struct tag_state state)
{
    if (state.rule == NONE)
        return NONE;
    const struct tag_rule *rule = &tagger->rules.list.items[state.rule];
    if (state.hint_frame == NONE)
        return rule->tag;

    struct frame neighbour = frames_get(tagger->frames, state.hint_frame);
    struct bytes module = bytes_of(neighbour.module, stem_length(neighbour.module));
    uint32_t tag = tag_rules_tag(&tagger->rules, rule->tag, module);
    if (rule->hint_names_function)
        tag = tag_rules_tag(&tagger->rules, tag, without_parameters(function_of(&neighbour)));
    return tag;
}

uint32_t tagger_tag_count(const struct tagger *tagger)
{
    return (uint32_t)tagger->rules.tags.count;
}

struct tag tagger_tag(const struct tagger *tagger, uint32_t id)
{
    return tagger->rules.tags.items[id];
}

static bool names_native_module(const char *pattern)
{
    static const char *const modules[] = { "clr",      "coreclr",   "clrjit",    "libclrjit.so",
                                           "mscorjit", "compatjit", "mscorwks",  "ntdll",
                                           "ntoskrnl", "kernel32",  "kernelbase" };
    struct bytes stem = bytes_of(pattern, stem_length(pattern));
    struct buffer bare = { 0 };
    bool is_native = false;

    buffer_add(&bare, stem.data, stem.size);
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        is_native |= tag_pattern_matches(buffer_text(&bare), bytes_of_text(modules[i]));
    is_native &= !tag_pattern_matches(buffer_text(&bare), bytes_of_text("System.Private.CoreLib"));
    buffer_free(&bare);
    return is_native;
}

bool tagger_needs_native_frames(const struct tagger *tagger, uint32_t id)
{
    bool has_rule = false, has_managed_rule = false;
    for (size_t i = 0; i < tagger->rules.list.count; i++) {
        const struct tag_rule *rule = &tagger->rules.list.items[i];
        uint32_t tag = rule->tag;
        while (tag != NONE && tag != id)
            tag = tagger->rules.tags.items[tag].parent;
        if (tag != id)
            continue;
        /* Managed code shows only the collections that it asks for, which are few of them. */
        if (rule->method && strstr(rule->method, "gc_heap"))
            return true;
        has_rule = true;
        has_managed_rule |= !names_native_module(rule->module);
    }
    return has_rule && !has_managed_rule;
}
