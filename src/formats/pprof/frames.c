#include "formats/pprof/frames.h"

#include "base/text.h"
#include "model/namesakes.h"
#include "pattern/regex.h"
#include "symbols/itanium.h"

/* Names and files can be paired in very many ways, so longer ones are not told apart by file. */
enum { LONGEST_PAIRED_TEXT = 1024 };

struct namer {
    const struct pprof *profile;
    const struct read_request *request;
    struct frames *frames;
    /* These hold frames, so that a text is looked at once however long it is and however often
     * used. */
    struct map named; /* by the string of a name, and whether to demangle it */
    struct map in_file; /* by that frame, and the string of a file */
    struct map unnamed; /* by the string of a mapping's file */
    struct map first_files; /* strings, by a compiled function's frame and first line */
    bool has_mangled_names;
};

static uint32_t add_unnamed_frame(struct frames *frames, const char *path, uint64_t address)
{
    const char *module = path && *path_base_name(path) ? path_base_name(path) : "?";
    struct buffer name = { 0 };
    buffer_format(&name, "%s!?", module);
    struct frame frame = { FRAME_NATIVE, name.data, module, path, .id = (int64_t)address };
    uint32_t id = frames_add(frames, &frame);
    buffer_free(&name);
    return id;
}

static uint32_t unnamed_frame(struct namer *namer, const struct pprof_location *location)
{
    uint32_t file = map_get(&namer->profile->mapping_files, location->mapping_id);
    uint32_t frame = map_get(&namer->unnamed, file);
    if (frame != NONE)
        return frames_add_address(namer->frames, frame, location->address, false);
    frame = add_unnamed_frame(namer->frames, pprof_string(namer->profile, file), location->address);
    map_put(&namer->unnamed, file, frame);
    return frame;
}

/* As in pprof, a name that differs from the system's name is taken as final. */
static uint32_t named_frame(struct namer *namer, const struct pprof_function *function)
{
    uint32_t string = function->name ? function->name : function->system_name;
    const char *name = pprof_string(namer->profile, string);
    bool is_raw = name == pprof_string(namer->profile, function->system_name);
    uint32_t frame = map_get(&namer->named, key_of_pair(string, is_raw));
    if (!name || frame != NONE)
        return frame;
    struct buffer readable = { 0 };
    namer->has_mangled_names |= is_raw && itanium_is_mangled(name);
    if (is_raw && itanium_demangle(&readable, name))
        name = buffer_text(&readable);
    frame = frames_add_name(namer->frames, bytes_of_text(name), false);
    map_put(&namer->named, key_of_pair(string, is_raw), frame);
    buffer_free(&readable);
    return frame;
}

static bool is_short(const char *text)
{
    return text && strnlen(text, LONGEST_PAIRED_TEXT + 1) <= LONGEST_PAIRED_TEXT;
}

/* NONE when the profile lacks the function or its name. `line` counts from the innermost. */
static uint32_t line_frame(struct namer *namer, const struct pprof_location *location, size_t line)
{
    const struct pprof *profile = namer->profile;
    uint32_t index =
        map_get(&profile->function_indexes, profile->lines.items[location->first_line + line]);
    if (index == NONE)
        return NONE;
    const struct pprof_function *function = &profile->functions.items[index];
    uint32_t bare = named_frame(namer, function), file = function->file;
    if (bare == NONE || file == 0)
        return bare;
    /* Compiled code is listed under the file of each instruction, which may be a header. */
    if (location->address != 0)
        file = map_get_or_put(&namer->first_files, key_of_pair(bare, function->start_line), file);
    uint32_t frame = map_get(&namer->in_file, key_of_pair(bare, file));
    if (frame == NONE) {
        const char *path = pprof_string(profile, file);
        bool pairs = is_short(path) && is_short(frames_name(namer->frames, bare));
        frame = pairs ? frames_add_in_file(namer->frames, bare, path) : bare;
        map_put(&namer->in_file, key_of_pair(bare, file), frame);
    }
    return frame;
}

struct pruner {
    struct regex *drop, *keep; /* `keep` may be NULL */
    struct map verdicts; /* by frame */
    struct buffer name;
};

/* The patterns see a name without its parameters, and without the dot of a PowerPC entry. */
static bool is_dropped(struct pruner *pruner, const struct frames *frames, uint32_t frame)
{
    if (map_get(&pruner->verdicts, frame) != NONE)
        return map_get(&pruner->verdicts, frame);
    const char *name = frames_name(frames, frame), *end = name += *name == '.';
    while (*end && (*end != '(' || text_starts_with(end, "(anonymous namespace)")))
        end += text_starts_with(end, "operator()") ? strlen("operator()") : 1;
    buffer_truncate(&pruner->name, 0);
    buffer_add(&pruner->name, name, (size_t)(end - name));
    name = buffer_text(&pruner->name);
    bool drops =
        regex_matches(pruner->drop, name) && !(pruner->keep && regex_matches(pruner->keep, name));
    map_put(&pruner->verdicts, frame, drops);
    return drops;
}

/* How many lines of each location, from its innermost, lie in or beneath a dropped function. */
static size_t *count_dropped_lines(struct namer *namer, struct pruner *pruner)
{
    const struct pprof *profile = namer->profile;
    size_t *dropped = allocate(profile->locations.count, sizeof *dropped);
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct pprof_location *location = &profile->locations.items[i];
        for (size_t line = location->line_count;
             line-- > 0 && dropped[i] == 0 && !progress_cancelled(namer->request->progress);) {
            uint32_t frame = line_frame(namer, location, line);
            if (frame != NONE && is_dropped(pruner, namer->frames, frame))
                dropped[i] = line + 1;
        }
    }
    return dropped;
}

/* NULL when nothing is to be dropped. */
static size_t *apply_drop_frames(struct namer *namer)
{
    const char *drop = pprof_string(namer->profile, namer->profile->drop_frames);
    const char *keep = pprof_string(namer->profile, namer->profile->keep_frames);
    if (!drop || !*drop || !keep)
        return NULL;
    struct error error = { 0 };
    struct pruner pruner = { .drop = regex_compile(drop, REGEX_WHOLE | REGEX_UNTRUSTED, &error) };
    if (*keep)
        pruner.keep = regex_compile(keep, REGEX_WHOLE | REGEX_UNTRUSTED, &error);
    size_t *dropped = error.kind == ERROR_NONE ? count_dropped_lines(namer, &pruner) : NULL;
    if (!dropped || !regex_ok(pruner.drop, &error) || !regex_ok(pruner.keep, &error)) {
        warn_file(&namer->request->trace->warnings, WARNING_PLAIN, namer->request->label,
                  "the frames that the profile asks to drop were kept: %s", error.message);
        free(dropped);
        dropped = NULL;
    }
    regex_free(pruner.drop);
    regex_free(pruner.keep);
    map_free(&pruner.verdicts);
    buffer_free(&pruner.name);
    return dropped;
}

/* A stack is cut at the first dropped function that follows a location with none. */
enum pruning { BEFORE_KEPT_LOCATION, AFTER_KEPT_LOCATION, CUT };

static uint32_t link_location(struct namer *namer, struct links *links, uint32_t link,
                              const struct pprof_location *location, size_t dropped_lines)
{
    if (location->line_count == 0)
        return links_add(links, link, location->is_defined ? unnamed_frame(namer, location) : NONE);
    for (size_t line = location->line_count; line-- > dropped_lines;)
        link = links_add(links, link, line_frame(namer, location, line));
    return link;
}

/* A few bytes can inline much at every level of a deep stack, so the growth is bounded. */
static bool link_stacks(struct namer *namer, const size_t *dropped, struct links *links,
                        uint32_t *link_of_stack, struct error *error)
{
    const struct pprof *profile = namer->profile;
    size_t limit = 32 * profile->stacks.list.count + 1000000;
    uint8_t *prunings = allocate(stacks_count(&profile->stacks), sizeof *prunings);
    bool ok = true;
    for (uint32_t id = 0; ok && id < stacks_count(&profile->stacks); id++) {
        struct stack stack = stacks_get(&profile->stacks, id);
        const struct pprof_location *location = &profile->locations.items[stack.frame];
        uint32_t link = stack.caller == NONE ? NONE : link_of_stack[stack.caller];
        unsigned before = stack.caller == NONE ? BEFORE_KEPT_LOCATION : prunings[stack.caller];
        size_t lines = dropped ? dropped[stack.frame] : 0;
        bool is_spared = before == BEFORE_KEPT_LOCATION && lines == location->line_count;

        link_of_stack[id] =
            before == CUT ? link
                          : link_location(namer, links, link, location, is_spared ? 0 : lines);
        if (before == BEFORE_KEPT_LOCATION)
            prunings[id] = lines > 0 ? BEFORE_KEPT_LOCATION : AFTER_KEPT_LOCATION;
        else
            prunings[id] = lines > 0 || before == CUT ? CUT : AFTER_KEPT_LOCATION;
        if (links->list.count > limit)
            ok = FAIL(error, ERROR_INPUT,
                      "its stacks inline more than the limit of 32 functions "
                      "for each location, on average");
        ok = ok && (id % 256 != 0 || progress_update(namer->request->progress, id, error));
    }
    free(prunings);
    return ok;
}

uint32_t *pprof_link_stacks(const struct pprof *profile, const struct read_request *request,
                            struct links *links, struct error *error)
{
    struct namer namer = { profile, request, .frames = &request->trace->frames };
    uint32_t *link_of_stack = allocate(stacks_count(&profile->stacks), sizeof *link_of_stack);
    size_t *dropped = apply_drop_frames(&namer);
    if (!link_stacks(&namer, dropped, links, link_of_stack, error)) {
        free(link_of_stack);
        link_of_stack = NULL;
    }
    if (namer.unnamed.count > 0)
        warn_file(&request->trace->warnings, WARNING_NOTE, request->label,
                  "some addresses have no function name; 'pprof -proto PROGRAM FILE' adds names");
    if (namer.has_mangled_names && !itanium_is_available())
        warn_file(&request->trace->warnings, WARNING_NOTE, request->label,
                  "this build cannot demangle C++ names; 'pprof -proto FILE' does");
    free(dropped);
    map_free(&namer.named);
    map_free(&namer.in_file);
    map_free(&namer.unnamed);
    map_free(&namer.first_files);
    return link_of_stack;
}
