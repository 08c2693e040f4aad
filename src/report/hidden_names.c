#include "report/hidden_names.h"

#include "analysis/recording.h"
#include "base/number.h"
#include "base/text.h"
#include "model/perf_walk.h"
#include "query/filter/frame_filter.h"
#include "report/runs.h"
#include "tables/stack_rows.h"

#include <math.h>

/*
 * Nearly every trace has a few stacks that are broken or lack a name. Below this share they do not
 * count against a gate that asks only whether a name occurs, and broken ones count against none.
 */
#define TRIFLING_SHARE 0.01

/* The stacks of one document, before any filter on frames. */
struct search {
    struct report_run *run;
    struct document *document;
    struct result *result;
    const struct tree *tree;
    bool is_baseline;
    bool *is_explained; /* by node: unnamed, but known from its place to be of no interest */
    double cut_short, frameless; /* perf's stacks that lack their callers, and all their frames */
};

/* One pattern that a gate depends on. */
struct question {
    const struct gate *gate; /* NULL when a report only looks for idle matches */
    const char *pattern;
    enum frame_part part;
    bool is_filter; /* it chooses stacks, where others choose the row of one function */
    bool wants_method; /* only managed code will do */
};

/* Weight that could be the answer to a question, and the heaviest frame that holds it. */
struct suspicion {
    double weight;
    uint32_t frame;
};

static bool lacks_name(const struct frame *frame)
{
    return frame->kind == FRAME_NATIVE || (frame->kind == FRAME_CODE && frame->is_unnamed);
}

/* The system and the runtime itself: code that has no managed methods, and none of the user's. */
static bool is_system_code(const struct frame *frame)
{
    static const char *const modules[] = {
        "clr",           "clrjit",           "coreclr",       "mscorwks",     "mscoree",
        "mscoreei",      "hostfxr",          "hostpolicy",    "ntdll",        "ntoskrnl",
        "kernel32",      "kernelbase",       "libcoreclr.so", "libclrjit.so", "dotnet",
        "libhostfxr.so", "libhostpolicy.so",
    };
    return texts_contain((struct texts){ modules, COUNT_OF(modules) }, frame->module) ||
           frame_is_in_c_runtime(frame) || strstr(frame->path, "\\windows\\sys") ||
           strstr(frame->path, "\\windows\\winsxs\\") || strstr(frame->path, "\\systemroot\\");
}

/*
 * A rundown names every managed method, so code outside all modules that named code calls is one
 * of the runtime's stubs. The system's frames at the base of a stack only start the thread.
 */
static void find_known_places(struct search *search)
{
    const struct tree *tree = search->tree;
    const struct recording *recording = search->document->recording;
    bool has_rundown = recording && recording->stats.has_method_rundown;
    bool is_all_managed = has_rundown && event_stats_has(&recording->stats, KIND_THREAD_SAMPLE);
    bool *is_base = allocate(tree->count, sizeof *is_base);

    search->is_explained = allocate(tree->count, sizeof(bool));
    is_base[0] = true;
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t parent = tree->parent[node];
        struct frame frame = frames_get(&tree->frames, tree->frame[node]);
        is_base[node] = (is_base[parent] || frame_starts_program(&frame)) &&
                        (frame_kind_is_owner(frame.kind) || is_system_code(&frame));
        bool is_stub =
            has_rundown && !frame_has_module(&frame) &&
            (is_all_managed || frames_kind(&tree->frames, tree->frame[parent]) == FRAME_CODE);
        search->is_explained[node] = is_stub || is_base[node];
    }
    free(is_base);
}

/* Returns a frame's self weight, with that of the children which only name a kind of time. */
static double own_weight(const struct tree *tree, uint32_t node)
{
    double weight = tree_self(tree, node);
    for (uint32_t child = node + 1; child < tree->end[node]; child = tree->end[child])
        if (frames_kind(&tree->frames, tree->frame[child]) == FRAME_TIME_KIND)
            weight += tree->total[child];
    return weight;
}

/* A frame that calls a program's start is a launcher or a stray address, and hides no name. */
static double weight_of_starts(const struct tree *tree, uint32_t node)
{
    double weight = 0;
    for (uint32_t child = node + 1; child < tree->end[node]; child = tree->end[child]) {
        struct frame frame = frames_get(&tree->frames, tree->frame[child]);
        if (frame_starts_program(&frame) && !*frame.type)
            weight += tree->total[child];
    }
    return weight;
}

/* The C and C++ libraries have no namespaces but std and reserved ones. */
static bool names_own_namespace(const char *pattern)
{
    size_t length = strcspn(pattern, ":*?!");
    return text_starts_with(pattern + length, "::") && !text_starts_with(pattern, "std::") &&
           !text_starts_with(pattern, "__");
}

/* The text before a "!" is about the module, which even a frame without a name has. */
static bool fits_module(const char *pattern, const struct frame *frame)
{
    const char *mark = text_starts_with(pattern, "re:") ? NULL : strchr(pattern, '!');
    if (!mark || !frame_has_module(frame))
        return true;
    struct buffer module = { 0 };
    struct patterns patterns = { 0 };
    struct error ignored;
    buffer_add(&module, pattern, (size_t)(mark - pattern));
    bool fits = !patterns_add(&patterns, buffer_text(&module), &ignored) ||
                patterns_match(&patterns, frame->module);
    patterns_free(&patterns);
    buffer_free(&module);
    return fits;
}

/* Marks, by frame, those that the pattern does match. The caller frees the list. */
static bool *find_matches(const struct search *search, const struct question *question)
{
    const struct frames *frames = &search->tree->frames;
    bool *matches = allocate(frames_count(frames), sizeof *matches);
    struct matcher matcher;
    struct error reported_by_table;

    matcher_init(&matcher, (struct texts){ &question->pattern, 1 }, question->part,
                 &reported_by_table);
    for (uint32_t id = 0; id < frames_count(frames); id++)
        matches[id] = matcher_matches(&matcher, frames, id);
    matcher_free(&matcher);
    return matches;
}

/*
 * Marks, by frame, those without a name that the pattern might have matched. Where it does match
 * names, it has shown which modules it is about. The caller frees the list.
 */
static bool *find_suspects(const struct search *search, const struct question *question)
{
    const struct frames *frames = &search->tree->frames;
    bool *is_suspect = find_matches(search, question);
    struct intern homes = { 0 };

    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        bool matches = is_suspect[id];
        is_suspect[id] = false;
        if (lacks_name(&frame))
            is_suspect[id] = !matches && fits_module(question->pattern, &frame);
        else if (matches && !frame_kind_is_owner(frame.kind))
            intern_add(&homes, bytes_of_text(frame.module));
    }
    bool is_found = intern_count(&homes) > 0;
    bool is_answered = is_found && pattern_is_plain(question->pattern);
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        bool is_elsewhere = is_found && frame_has_module(&frame) &&
                            intern_find(&homes, bytes_of_text(frame.module)) == NONE;
        is_suspect[id] = is_suspect[id] && !is_answered && !is_elsewhere &&
                         !(question->wants_method && is_system_code(&frame)) &&
                         !(names_own_namespace(question->pattern) && frame_is_in_c_runtime(&frame));
    }
    intern_free(&homes);
    return is_suspect;
}

/*
 * A function lies in one module, so a row can hide in only one unnamed frame, while the matches of
 * a filter can hide in all of them. This frees `is_suspect`.
 */
static struct suspicion weigh_suspects(const struct search *search, const struct question *question,
                                       bool *is_suspect, bool by_self)
{
    const struct tree *tree = search->tree;
    double *weights = allocate(frames_count(&tree->frames), sizeof *weights);
    uint32_t *counted_until = allocate(frames_count(&tree->frames), sizeof *counted_until);
    struct suspicion all = { 0 }, heaviest = { 0 };

    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t frame = tree->frame[node];
        uint32_t *until = &counted_until[question->is_filter ? 0 : frame];
        if (!is_suspect[frame] || node < *until)
            continue;
        struct frame named = frames_get(&tree->frames, frame);
        bool is_known = search->is_explained[node] && lacks_name(&named);
        if (is_known && !frame_has_module(&named))
            continue;
        double weight = by_self || is_known ? own_weight(tree, node) : tree->total[node];
        double launched =
            by_self || is_known || !lacks_name(&named) ? 0 : weight_of_starts(tree, node);
        weight -= launched;
        if (!by_self && !is_known && launched == 0)
            *until = tree->end[node];
        all.weight += weight;
        weights[frame] += weight;
        if (weights[frame] > heaviest.weight)
            heaviest = (struct suspicion){ weights[frame], frame };
    }
    all.frame = heaviest.frame;
    free(counted_until);
    free(weights);
    free(is_suspect);
    return question->is_filter ? all : heaviest;
}

static void weigh_perf_walks(struct search *search)
{
    const struct tree *tree = search->tree;
    struct perf_walk *walks = allocate(tree->count, sizeof *walks);
    for (uint32_t node = 1; node < tree->count; node++) {
        struct frame frame = frames_get(&tree->frames, tree->frame[node]);
        walks[node] = perf_walk_step(walks[tree->parent[node]], &frame);
        if (walks[node].frames == 0)
            search->frameless += tree_self(tree, node);
        else if (perf_walk_is_broken(walks[node]))
            search->cut_short += tree_self(tree, node);
    }
    free(walks);
}

/* Returns the weight of stacks that lack their outer frames, or for exceptions all frames. */
static double weigh_broken_stacks(const struct search *search)
{
    const struct tree *tree = search->tree;
    double weight = search->cut_short + search->frameless;
    for (uint32_t node = 1; node < tree->count; node++) {
        struct frame frame = frames_get(&tree->frames, tree->frame[node]);
        bool is_bare = search->run->stacks == STACKS_OF_EXCEPTIONS && frame.kind == FRAME_THROW &&
                       tree->parent[node] != 0 && tree_is_owner(tree, tree->parent[node]);
        if (is_bare || frame_is_broken(&frame))
            weight += tree->total[node];
    }
    return weight;
}

static bool judges_weight(const struct search *search, const struct gate *gate)
{
    return gate->type == COLUMN_WEIGHT || gate->type == COLUMN_DELTA ||
           (search->run->stacks == STACKS_OF_EXCEPTIONS && gate->type == COLUMN_COUNT);
}

static bool judges_self(const struct search *search, const struct gate *gate)
{
    const struct options *options = search->run->options;
    if (!search->run->request->runs)
        return gate_is_on(gate, "self");
    return judges_weight(search, gate) && search->run->stacks == STACKS_AS_ROWS &&
           (options->display.by ? strcmp(options->display.by, "self") == 0
                                : !options->display.as_tree);
}

/* Returns whether the gate would fail if `weight` were a row, or with `joins` part of one. */
static bool would_fail(const struct search *search, const struct gate *gate, double weight,
                       bool joins)
{
    bool are_exceptions = search->run->stacks == STACKS_OF_EXCEPTIONS;
    if (weight <= 0)
        return false;
    if (!judges_weight(search, gate)) {
        bool is_heavy = are_exceptions || weight >= TRIFLING_SHARE * search->tree->total[0];
        return is_heavy &&
               (!gate_counts_rows(gate) ||
                (gate->if_greater && gate_holds_for(gate, (double)gate->rows + ceil(weight))));
    }
    if (search->run->options->display.normalize)
        weight *= 100 / search->tree->total[0];
    if (gate->type == COLUMN_DELTA && search->is_baseline)
        return gate->if_less && gate_holds_for(gate, -weight);
    if (gate_is_on(gate, search->is_baseline ? "after" : "before"))
        return false;
    return gate->if_greater && gate_holds_for(gate, weight + (joins ? gate->largest : 0));
}

static const char *amount_of(const struct search *search, double weight)
{
    struct arena *arena = &search->run->arena;
    return arena_format(arena, "%s%s of %s", number_short(weight).text,
                        unit_after(arena, weight, search->result->unit),
                        number_short(search->tree->total[0]).text);
}

static const char *way_to_names(const struct search *search, const struct frame *frame)
{
    if (search->result->calls)
        return "start recording before the program starts";
    if (!search->document->recording || search->document->trace.images.count == 0)
        return search->document->recording
                   ? "record up to a normal end, so that the runtime writes its rundown"
                   : "give symbols to the tool that saved these stacks";
    return frame_has_module(frame)
               ? "give their symbols with --symbols, or name the module in the pattern: MODULE!NAME"
               : "record the .NET runtime's Jit keyword and its rundown";
}

static void check_unnamed(const struct search *search, const struct question *question,
                          bool by_self)
{
    struct suspicion unnamed =
        weigh_suspects(search, question, find_suspects(search, question), by_self);
    if (!would_fail(search, question->gate, unnamed.weight, question->is_filter))
        return;
    struct frame frame = frames_get(&search->tree->frames, unnamed.frame);
    warn_file(&search->run->blind_spots, WARNING_INCOMPLETE, input_name(search->document->input),
              "'%s' may be among the frames without names, such as %s, which hold %s; %s",
              question->pattern, frame.name, amount_of(search, unnamed.weight),
              way_to_names(search, &frame));
}

static void check_broken(const struct search *search, const struct question *question)
{
    double broken = weigh_broken_stacks(search);
    if (broken >= TRIFLING_SHARE * search->tree->total[0] &&
        would_fail(search, question->gate, broken, true))
        warn_file(
            &search->run->blind_spots, WARNING_INCOMPLETE, input_name(search->document->input),
            "'%s' may be among the frames that broken or unrecorded stacks lack, and those "
            "hold %s; %s, or judge by self weight",
            question->pattern, amount_of(search, broken),
            trace_is_from_perf(&search->document->trace) ? PERF_WALK_CURE : "record whole stacks");
}

/*
 * Where most of perf's stacks lack their callers, any row may be missing or too light, whatever the
 * patterns. Returns whether that stops the gate.
 */
static bool check_perf_walks(const struct search *search, const struct gate *gate)
{
    const char *label = input_name(search->document->input);
    double half = search->tree->total[0] / 2;
    bool needs_callers = search->run->stacks == STACKS_FILTERED || !judges_self(search, gate);
    if (search->frameless > half && would_fail(search, gate, search->frameless, true))
        warn_file(&search->run->blind_spots, WARNING_INCOMPLETE, label,
                  "samples without any frame hold %s; leave ip and sym among perf script's fields",
                  amount_of(search, search->frameless));
    else if (needs_callers && search->cut_short > half &&
             would_fail(search, gate, search->cut_short, true))
        warn_file(&search->run->blind_spots, WARNING_INCOMPLETE, label,
                  "samples without their callers hold %s; " PERF_WALK_CURE
                  ", or judge by self weight",
                  amount_of(search, search->cut_short));
    else
        return false;
    return true;
}

static bool folds_frames(const struct options *options)
{
    return options->query.shape.my_code || options->query.shape.mine.count ||
           options->query.shape.group.count || options->query.shape.fold.count ||
           options->query.shape.fold_frames.count || options->query.shape.fold_percent.is_set;
}

/* An option, perhaps from a preset, may have folded away the very rows that are asked for. */
static void check_folded(const struct search *search, const struct question *question, bool by_self)
{
    struct suspicion folded =
        weigh_suspects(search, question, find_matches(search, question), by_self);
    if (would_fail(search, question->gate, folded.weight, false))
        warn_file(&search->run->blind_spots, WARNING_INCOMPLETE,
                  input_name(search->document->input),
                  "'%s' holds %s, but has no row; leave out --my-code, --group and --fold, or the "
                  "preset that has them",
                  question->pattern, amount_of(search, folded.weight));
}

static void ask(const struct search *search, struct question question)
{
    const struct gate *gate = question.gate;
    bool by_self = !question.is_filter && judges_self(search, gate);
    bool is_of_gate = question.pattern == gate_pattern(gate);
    /* The native code of Windows and of the runtime has no dots in its names. */
    const char *symbol = question.pattern + strcspn(question.pattern, "!");
    question.wants_method |= !text_starts_with(question.pattern, "re:") &&
                             strchr(*symbol ? symbol : question.pattern, '.');

    check_unnamed(search, &question, by_self);
    if (!by_self && !is_of_gate)
        check_broken(search, &question);
    if (!question.is_filter && (is_of_gate || gate->rows == 0) &&
        folds_frames(search->run->options))
        check_folded(search, &question, by_self);
}

struct questions {
    ARRAY(struct question) list;
};

static void add_questions(struct questions *questions, struct texts patterns, struct question like)
{
    for (size_t i = 0; i < patterns.count; i++) {
        like.pattern = patterns.items[i];
        ARRAY_PUSH(questions->list, like);
    }
}

/*
 * Filters that leave out what matches can only keep too much, so they never hide a failure. Nor
 * does a pattern on modules, since a frame without a name still has its module.
 */
static void add_filters(struct questions *questions, const struct query *query,
                        struct question like)
{
    struct frame_filter filter;
    struct error reported_by_table;

    frame_filter_init(&filter, query, DIALECT_STACKS, &reported_by_table);
    for (size_t i = 0; i < filter.steps.count; i++)
        add_questions(questions, filter.steps.items[i].patterns, like);
    add_questions(questions, query->filters.inc_pats, like);
    for (size_t i = 0; i < filter.rules.count; i++) {
        const struct frame_rule *rule = &filter.rules.items[i];
        like.part = rule->matcher.part;
        if (rule->mask & MASK_PICKS && like.part != PART_MODULE)
            add_questions(questions, rule->patterns, like);
    }
    frame_filter_free(&filter);
}

static void list_questions(const struct report_run *run, const struct gate *gate,
                           struct questions *questions)
{
    const struct options *options = run->options;
    const char *pattern = gate && gate->if_equal ? gate_pattern(gate) : NULL;
    struct question row = { .gate = gate }, filter = { .gate = gate, .is_filter = true };

    if (run->stacks == STACKS_AS_ROWS)
        add_questions(questions, options->display.rows, row);
    row.wants_method = gate && gate_is_on(gate, "thrown_frame");
    if (pattern &&
        (row.wants_method || (run->stacks == STACKS_AS_ROWS && gate_is_on(gate, "name"))))
        add_questions(questions, (struct texts){ &pattern, 1 }, row);
    add_filters(questions, &options->query, filter);
    add_questions(questions,
                  (struct texts){ &options->display.frame, options->display.frame != NULL },
                  filter);
}

/* Tidying a nettrace charges unnamed frames to their callers, so there it is left out. */
static struct options whole_stacks(const struct report_run *run, const struct document *document)
{
    const struct options *options = run->options;
    struct options whole = {
        .query.selection = options->query.selection,
        .query.shape.symbol_paths = options->query.shape.symbol_paths,
        .query.shape.no_symbols = options->query.shape.no_symbols,
        .query.filters.idle = options->query.filters.idle,
        .query.filters.no_waits = options->query.filters.no_waits,
        .query.shape.verbatim = options->query.shape.verbatim ||
                                (document->events && document->events->format->has_runtime_sampler),
    };
    if (run->stacks == STACKS_OF_EXCEPTIONS && !document->trace.calls)
        whole.query.selection.source = (struct source_choice){ .name = "exceptions" };
    return whole;
}

/* Runs the query. The search is to be ended either way. */
static bool search_begin(struct search *search, struct report_run *run, struct document *document,
                         const struct query *query, struct error *error)
{
    *search = (struct search){ .run = run,
                               .document = document,
                               .result = query_run(document, query, NULL, run->progress, error) };
    for (size_t i = 0; i < run->request->sides.before; i++)
        search->is_baseline |= document == run->runs[i].document;
    if (!search->result)
        return false;
    search->tree = &search->result->tree;
    find_known_places(search);
    return true;
}

static void search_end(struct search *search)
{
    free(search->is_explained);
    result_free(search->result);
}

static double weigh_matches(const struct search *search, struct question question, bool by_self)
{
    question.is_filter = true;
    return weigh_suspects(search, &question, find_matches(search, &question), by_self).weight;
}

/* A function that only waits still has a sample or two outside the wait, as when it is compiled. */
static void check_idle(const struct search *shown, const struct search *all,
                       const struct question *question)
{
    const struct gate *gate = question->gate;
    struct report_run *run = shown->run;
    bool by_self = gate && !question->is_filter && judges_self(shown, gate);
    double whole = weigh_matches(all, *question, by_self);
    double idle = whole - weigh_matches(shown, *question, by_self);
    if (idle <= (1 - TRIFLING_SHARE) * whole || (gate && !would_fail(shown, gate, idle, true)))
        return;
    warn_file(gate ? &run->blind_spots : &run->warnings, gate ? WARNING_INCOMPLETE : WARNING_NOTE,
              input_name(shown->document->input),
              "'%s' matches %s%s of stacks that are hidden as idle; --idle shows them",
              question->pattern, number_short(idle).text,
              unit_after(&run->arena, idle, shown->result->unit));
}

static bool find_idle_matches(struct report_run *run, struct document *document,
                              const struct questions *questions, struct error *error)
{
    struct query query = whole_stacks(run, document).query;
    struct search shown, all = { 0 };
    query.shape.verbatim = run->options->query.shape.verbatim;
    if (questions->list.count == 0 || query.filters.idle || query.shape.verbatim ||
        run->stacks == STACKS_OF_EXCEPTIONS)
        return true;

    bool ok = search_begin(&shown, run, document, &query, error);
    query.filters.idle = true;
    if (ok && shown.result->idle_hidden > 0)
        ok = search_begin(&all, run, document, &query, error);
    for (size_t i = 0; all.result && i < questions->list.count; i++)
        check_idle(&shown, &all, &questions->list.items[i]);
    search_end(&all);
    search_end(&shown);
    return ok;
}

bool explain_idle_matches(struct report_run *run, struct error *error)
{
    struct questions questions = { 0 };
    list_questions(run, NULL, &questions);
    bool ok = find_idle_matches(run, run->document, &questions, error);
    ARRAY_FREE(questions.list);
    return ok;
}

static struct questions questions_of_gates(const struct report_run *run)
{
    struct questions questions = { 0 };
    struct gates gates = printer_gates(run->printer);
    for (size_t i = 0; i < gates.count; i++)
        list_questions(run, &gates.items[i], &questions);
    return questions;
}

bool names_may_be_hidden(const struct report_run *run, bool is_from_perf)
{
    if (run->stacks == STACKS_NONE)
        return false;
    struct questions questions = questions_of_gates(run);
    bool has_questions = questions.list.count > 0;
    ARRAY_FREE(questions.list);
    return has_questions || is_from_perf;
}

bool find_hidden_names(struct report_run *run, struct document *document, struct error *error)
{
    bool is_perf = trace_is_from_perf(&document->trace);
    if (!names_may_be_hidden(run, is_perf) ||
        (run->stacks == STACKS_OF_EXCEPTIONS && !document->trace.exceptions.count))
        return true;

    struct questions questions = questions_of_gates(run);
    struct gates gates = printer_gates(run->printer);
    struct options whole = whole_stacks(run, document);
    struct search search;
    bool ok = search_begin(&search, run, document, &whole.query, error), is_stopped = false;
    if (ok && is_perf)
        weigh_perf_walks(&search);
    for (size_t i = 0; ok && is_perf && i < gates.count; i++)
        is_stopped |= check_perf_walks(&search, &gates.items[i]);
    for (size_t i = 0; ok && !is_stopped && i < questions.list.count; i++)
        ask(&search, questions.list.items[i]);
    search_end(&search);
    ok = ok && find_idle_matches(run, document, &questions, error);
    ARRAY_FREE(questions.list);
    return ok;
}
