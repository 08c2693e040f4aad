/*
 * Stack tags: WPA's rules that give each stack one name. A stack is judged from its root to its
 * leaf, one frame at a time, so stacks that share a beginning share the work.
 */
#ifndef STACKDIVE_WPA_TAGS_TAGS_H
#define STACKDIVE_WPA_TAGS_TAGS_H

#include "base/error.h"
#include "base/texts.h"
#include "model/frames.h"

/* One level of a tag's full name. Its id is greater than its parent's. */
struct tag {
    uint32_t parent; /* NONE at the top */
    const char *name;
};

/* What the frames so far have decided. */
struct tag_state {
    uint32_t rule; /* the winner, or NONE */
    uint32_t hint_frame; /* the winner's neighbour, if it is a hint; else NONE */
    uint32_t last_code_frame;
    bool awaits_callee;
    bool is_unsure; /* a frame without a name might have matched some rule */
};

#define TAG_STATE_EMPTY ((struct tag_state){ NONE, NONE, NONE, false, false })

struct tagger;

/* No files mean the built-in tags. `frames` must outlive the tagger, and may grow. */
struct tagger *tagger_new(struct texts files, const struct frames *frames,
                          struct warnings *warnings, struct error *error);
void tagger_free(struct tagger *tagger);

/* The state after `frame` is called from a stack in `state`. */
struct tag_state tagger_step(struct tagger *tagger, struct tag_state state, uint32_t frame);
/* The tag of a stack that ends in this state, or NONE. Hints add new tags as they are met. */
uint32_t tagger_conclude(struct tagger *tagger, struct tag_state state);

uint32_t tagger_tag_count(const struct tagger *tagger);
/* Whether the rules of the tag, and of those below it, all ask for the native code of Windows or
 * .NET, or any asks for the collector's. */
bool tagger_needs_native_frames(const struct tagger *tagger, uint32_t id);
struct tag tagger_tag(const struct tagger *tagger, uint32_t id);

/* The pattern must match the whole text, in any letter case. Only * and ? are special. */
bool tag_pattern_matches(const char *pattern, struct bytes text);

#endif
