#include "wpa/tags/rules.h"

#include "wpa/xml_tree.h"

static const struct xml_word words[] = {
    { "", "Tag", "Name Priority", false },
    { "Tag HintTag", "Tag HintTag", "Name Priority HintOperator OnlyShowModule", false },
    { "Tag HintTag", "Entrypoint", "Module Method", false },
};

static const struct xml_dialect dialect = { "stack tags file", words, COUNT_OF(words),
                                            "runtime.stacktags" };

uint32_t tag_rules_tag(struct tag_rules *rules, uint32_t parent, struct bytes name)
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

void tag_add_dotted(struct buffer *out, const char *method)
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
        rule.method = arena_text(&rules->arena, buffer_text(&dotted));
        buffer_free(&dotted);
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

bool tag_rules_load(struct tag_rules *rules, struct texts files, struct warnings *warnings,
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

void tag_rules_free(struct tag_rules *rules)
{
    ARRAY_FREE(rules->list);
    ARRAY_FREE(rules->tags);
    intern_free(&rules->names);
    map_free(&rules->tag_of_name);
    arena_free(&rules->arena);
}
