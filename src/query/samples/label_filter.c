#include "query/samples/label_filter.h"

#include "base/intern.h"
#include "base/number.h"
#include "base/text.h"
#include "pattern/patterns.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_EXAMPLES = 8, EXAMPLE_COLUMNS = 40 };

struct condition {
    char *key;
    struct patterns pattern;
    bool is_number; /* so that 0x10 matches 16 */
    int64_t number;
    struct map answers; /* by the address of a text, which many labels may share */
};

static struct number_text digits_of(int64_t number)
{
    struct number_text digits;
    snprintf(digits.text, sizeof digits.text, "%" PRId64, number);
    return digits;
}

void labels_add_examples(struct buffer *out, const struct labels *labels, const char *key)
{
    struct map seen = { 0 };
    for (size_t i = 0; i < labels->list.count && seen.count <= MOST_EXAMPLES; i++) {
        const struct label *label = &labels->list.items[i];
        const char *text = key ? label->text : label->key;
        uint64_t identity = text ? (uintptr_t)text : (uint64_t)label->number;
        if ((key && compare_any_case(label->key, key) != 0) || map_get(&seen, identity) != NONE)
            continue;
        struct number_text digits = digits_of(label->number);
        text = seen.count == MOST_EXAMPLES ? "..." : text ? text : digits.text;
        size_t size = text_fit(text, EXAMPLE_COLUMNS);
        buffer_format(out, "%s%.*s%s", seen.count ? ", " : "", (int)size, text,
                      text[size] ? "..." : "");
        map_put(&seen, identity, 0);
    }
    map_free(&seen);
}

static bool meets(struct condition *condition, const struct label *label)
{
    if (compare_any_case(label->key, condition->key) != 0)
        return false;
    if (!label->text)
        return (condition->is_number && label->number == condition->number) ||
               patterns_match(&condition->pattern, digits_of(label->number).text);
    if (map_get(&condition->answers, (uintptr_t)label->text) == NONE)
        map_put(&condition->answers, (uintptr_t)label->text,
                patterns_match(&condition->pattern, label->text));
    return map_get(&condition->answers, (uintptr_t)label->text);
}

static void warn_unmet(const struct labels *labels, const char *text, const char *key,
                       struct warnings *warnings)
{
    struct buffer examples = { 0 };
    labels_add_examples(&examples, labels, key);
    bool has_key = examples.size > 0;
    if (!has_key)
        labels_add_examples(&examples, labels, NULL);
    warn(warnings, WARNING_INCOMPLETE, "--where '%s' matches no sample; %s%s", text,
         has_key         ? "that label has the values "
         : examples.size ? "the labels are "
                         : "the file has no labels",
         buffer_text(&examples));
    buffer_free(&examples);
}

/* Clears the verdict of each set that does not meet the condition. False when none meets it. */
static bool judge_sets(const struct labels *labels, struct condition *condition, bool *verdicts)
{
    bool *is_met = allocate(stacks_count(&labels->sets), sizeof *is_met), is_ever_met = false;
    for (uint32_t id = 0; id < stacks_count(&labels->sets); id++) {
        struct stack set = stacks_get(&labels->sets, id);
        is_met[id] = (set.caller != NONE && is_met[set.caller]) ||
                     meets(condition, &labels->list.items[set.frame]);
        verdicts[id + 1] &= is_met[id];
        is_ever_met |= is_met[id];
    }
    free(is_met);
    return is_ever_met;
}

static bool apply_condition(const struct labels *labels, const char *text, bool *verdicts,
                            struct warnings *warnings, struct error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return FAIL(error, ERROR_USAGE, "--where '%s': expected LABEL=PATTERN, such as route=/cart",
                    text);
    struct condition condition = { .key = copy_text(text) };
    condition.key[equals - text] = '\0';
    condition.is_number = parse_signed(equals + 1, &condition.number);
    bool ok = patterns_add(&condition.pattern, equals + 1, error);
    if (ok && !judge_sets(labels, &condition, verdicts))
        warn_unmet(labels, text, condition.key, warnings);
    ok = ok && patterns_ok(&condition.pattern, error);
    free(condition.key);
    patterns_free(&condition.pattern);
    map_free(&condition.answers);
    return ok;
}

bool *label_filter_judge(const struct labels *labels, struct texts conditions,
                         struct warnings *warnings, struct error *error)
{
    bool *verdicts = allocate((size_t)stacks_count(&labels->sets) + 1, sizeof *verdicts);
    for (uint32_t id = 0; id < stacks_count(&labels->sets); id++)
        verdicts[id + 1] = true;
    for (size_t i = 0; i < conditions.count; i++) {
        if (!apply_condition(labels, conditions.items[i], verdicts, warnings, error)) {
            free(verdicts);
            return NULL;
        }
    }
    return verdicts;
}
