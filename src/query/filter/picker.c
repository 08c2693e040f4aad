#include "query/filter/picker.h"

#include "base/arena.h"
#include "base/number.h"
#include "base/text.h"
#include "model/command_line.h"
#include "model/names.h"

#include <inttypes.h>

enum { LABELS_LISTED = 10 };

struct picker_choice {
    int64_t id;
    bool is_id, has_picked;
};

struct picker_answer {
    const char *name; /* as it was last offered */
    double weight;
    uint32_t label;
    bool is_picked;
};

static bool picker_init(struct picker *picker, enum picker_kind kind, struct texts choices,
                        struct error *error)
{
    *picker = (struct picker){ .kind = kind };
    for (size_t i = 0; i < choices.count; i++) {
        struct picker_choice choice = { 0 };
        choice.is_id = parse_signed(choices.items[i], &choice.id);
        ARRAY_PUSH(picker->choices, choice);
    }
    return patterns_add_all(&picker->patterns, choices, error);
}

/* Sets the picker's label to the name that a tree shows for this process or thread. */
static void set_label(struct picker *picker, int64_t id, const char *name)
{
    struct frame owner =
        frame_named(picker->kind == PICK_PROCESS ? FRAME_PROCESS : FRAME_THREAD, name);

    owner.method = name;
    owner.id = id < 0 ? ANY_OWNER_ID : id;
    buffer_truncate(&picker->label, 0);
    name_add(&picker->label, &owner, NAME_SHORT);
}

/* A process goes by its program too, with or without ".exe", and by its entry assembly. */
static bool other_name_matches(struct regex *pattern, int64_t id, const char *name)
{
    const char *program = process_name_program(name), *assembly = process_name_assembly(name);
    const char *written = regex_pattern(pattern);
    struct arena arena = { 0 };
    bool matches = text_ends_with_any_case(written, ".exe") &&
                   regex_matches(pattern, arena_format(&arena, "%s.exe", program));

    if (assembly && !matches) {
        struct bytes stem = bytes_of(assembly, strlen(assembly) - strlen(".dll"));
        matches = regex_matches(pattern, program) || regex_matches(pattern, assembly) ||
                  regex_matches(pattern, arena_copy(&arena, stem)) ||
                  (pattern_is_plain(written) &&
                   regex_matches(pattern, arena_format(&arena, "%s (%" PRId64 ")", program, id)));
    }
    arena_free(&arena);
    return matches;
}

static bool name_matches(const struct picker *picker, struct regex *pattern, int64_t id,
                         const char *name)
{
    if (*name && regex_matches(pattern, name))
        return true;
    if (pattern_is_plain(regex_pattern(pattern)) &&
        regex_matches(pattern, buffer_text(&picker->label)))
        return true;
    return picker->kind == PICK_PROCESS && other_name_matches(pattern, id, name);
}

static bool decide(struct picker *picker, int64_t id, const char *name)
{
    bool is_picked = false;

    for (size_t i = 0; i < picker->choices.count; i++) {
        struct picker_choice *choice = &picker->choices.items[i];
        struct regex *pattern = picker->patterns.list.items[i];

        if ((choice->is_id && choice->id == id) || strcmp(regex_pattern(pattern), "*") == 0 ||
            name_matches(picker, pattern, id, name))
            is_picked = choice->has_picked = true;
    }
    return is_picked;
}

/* Returns the label, after deciding on it if it is new. */
static uint32_t offer(struct picker *picker, int64_t id, const char *name)
{
    const char *text = name ? name : "";

    set_label(picker, id, text);
    uint32_t label = intern_add(&picker->offered, buffer_bytes(&picker->label));
    if (label == picker->answers.count) {
        bool is_picked = decide(picker, id, text);
        ARRAY_PUSH(picker->answers,
                   (struct picker_answer){ .label = label, .is_picked = is_picked });
    }
    picker->answers.items[label].name = name;
    map_put(&picker->last_labels, (uint64_t)id, label);
    return label;
}

/* A filter on events asks about each event, so a repeated question must not look at the text. */
bool picker_picks(struct picker *picker, int64_t id, const char *name)
{
    if (!picker_given(picker))
        return true;
    uint32_t label = map_get(&picker->last_labels, (uint64_t)id);
    if (label == NONE || picker->answers.items[label].name != name)
        label = offer(picker, id, name);
    return picker->answers.items[label].is_picked;
}

bool picker_has_miss(const struct picker *picker)
{
    for (size_t i = 0; i < picker->choices.count; i++)
        if (!picker->choices.items[i].has_picked)
            return true;
    return false;
}

void picker_weigh(struct picker *picker, int64_t id, const char *name, double weight)
{
    set_label(picker, id, name ? name : "");
    uint32_t label = intern_find(&picker->offered, buffer_bytes(&picker->label));
    if (label != NONE)
        picker->answers.items[label].weight += weight;
}

static int heaviest_first(const void *first, const void *second)
{
    const struct picker_answer *a = first, *b = second;

    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->label, b->label);
}

static void add_offered(struct buffer *out, const struct picker *picker)
{
    ARRAY(struct picker_answer) known = { 0 };

    for (uint32_t label = 0; label < picker->answers.count; label++)
        if (*intern_text(&picker->offered, label))
            ARRAY_PUSH(known, picker->answers.items[label]);
    ARRAY_SORT(known, heaviest_first);
    for (size_t i = 0; i < MIN(known.count, LABELS_LISTED); i++)
        buffer_format(out, "%s%s", i > 0 ? ", " : "there are: ",
                      intern_text(&picker->offered, known.items[i].label));
    if (known.count > LABELS_LISTED)
        buffer_format(out, " and %s more",
                      number_grouped((double)(known.count - LABELS_LISTED), 0).text);
    if (known.count == 0)
        buffer_add_text(out, "there are none to choose from");
    ARRAY_FREE(known);
}

static bool picker_finish(const struct picker *picker, struct warnings *warnings,
                          struct error *error)
{
    const char *noun = picker->kind == PICK_PROCESS ? "process" : "thread";
    struct buffer offered = { 0 };

    if (!patterns_ok(&picker->patterns, error))
        return false;
    for (size_t i = 0; i < picker->choices.count; i++) {
        if (picker->choices.items[i].has_picked)
            continue;
        if (offered.size == 0)
            add_offered(&offered, picker);
        warn(warnings, WARNING_INCOMPLETE, "--%s '%s' matches no %s; %s", noun,
             regex_pattern(picker->patterns.list.items[i]), noun, buffer_text(&offered));
    }
    buffer_free(&offered);
    return true;
}

void picker_review(struct picker *picker, const struct trace *trace, struct warnings *warnings)
{
    bool is_process = picker->kind == PICK_PROCESS;
    size_t count = is_process ? trace->processes.count : trace->threads.count;

    for (size_t i = 0; picker_given(picker) && i < count; i++) {
        int64_t id = is_process ? trace->processes.items[i].pid : trace->threads.items[i].tid;
        const char *name =
            is_process ? trace->processes.items[i].name : trace->threads.items[i].name;
        set_label(picker, id, "");
        uint32_t nameless = intern_find(&picker->offered, buffer_bytes(&picker->label));
        if (picker_picks(picker, id, name) && nameless != NONE &&
            !picker->answers.items[nameless].is_picked)
            warn_file(
                warnings, WARNING_INCOMPLETE, buffer_text(&picker->label),
                " was named only after some of its rows had been left out; choose it by its id, "
                "or read the finished trace without --follow");
    }
}

static void picker_free(struct picker *picker)
{
    patterns_free(&picker->patterns);
    ARRAY_FREE(picker->choices);
    intern_free(&picker->offered);
    ARRAY_FREE(picker->answers);
    map_free(&picker->last_labels);
    buffer_free(&picker->label);
}

bool owner_picker_init(struct owner_picker *picker, struct texts processes, struct texts threads,
                       struct error *error)
{
    *picker = (struct owner_picker){ 0 };
    return picker_init(&picker->processes, PICK_PROCESS, processes, error) &&
           picker_init(&picker->threads, PICK_THREAD, threads, error);
}

bool owner_picker_picks(struct owner_picker *picker, int64_t pid, const char *process_name,
                        int64_t tid, const char *thread_name)
{
    return picker_picks(&picker->processes, pid, process_name) &&
           picker_picks(&picker->threads, tid, thread_name);
}

bool owner_picker_finish(const struct owner_picker *picker, struct warnings *warnings,
                         struct error *error)
{
    return picker_finish(&picker->processes, warnings, error) &&
           picker_finish(&picker->threads, warnings, error);
}

void owner_picker_free(struct owner_picker *picker)
{
    picker_free(&picker->processes);
    picker_free(&picker->threads);
}

void owner_picker_offer_all(struct owner_picker *picker, const struct trace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++)
        picker_picks(&picker->processes, trace->processes.items[i].pid,
                     trace->processes.items[i].name);
    for (size_t i = 0; i < trace->threads.count; i++)
        picker_picks(&picker->threads, trace->threads.items[i].tid, trace->threads.items[i].name);
}
