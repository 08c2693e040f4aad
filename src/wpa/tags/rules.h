/* The content of .stacktags files. A zeroed set is empty. */
#ifndef STACKDIVE_WPA_TAGS_RULES_H
#define STACKDIVE_WPA_TAGS_RULES_H

#include "base/buffer.h"
#include "wpa/tags/tags.h"

enum tag_hint { HINT_CALLEE, HINT_CALLER, HINT_NONE };

struct tag_rule {
    const char *module;
    const char *method; /* spelled with dots; NULL for any */
    uint32_t tag;
    int64_t priority;
    enum tag_hint hint;
    bool hint_names_function;
};

struct tag_rules {
    ARRAY(struct tag_rule) list; /* of two that tie on one frame, the earlier wins */
    ARRAY(struct tag) tags;
    struct intern names;
    struct map tag_of_name; /* by parent and name */
    struct arena arena;
};

/* The file that is named last takes precedence. Free `rules` either way. */
bool tag_rules_load(struct tag_rules *rules, struct texts files, struct warnings *warnings,
                    struct error *error);
void tag_rules_free(struct tag_rules *rules);

/* The tag of that name below `parent`, added if it is new. An empty name means `parent` itself. */
uint32_t tag_rules_tag(struct tag_rules *rules, uint32_t parent, struct bytes name);

/* Appends a method's name with "::" as ".", since WPA spells one method both ways. */
void tag_add_dotted(struct buffer *out, const char *method);
/* The pattern must match the whole text, in any letter case. Only * and ? are special. */
bool tag_pattern_matches(const char *pattern, struct bytes text);

#endif
