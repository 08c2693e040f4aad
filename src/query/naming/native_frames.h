/* The frames of the functions that symbols place at a native frame's address. */
#ifndef STACKDIVE_QUERY_NAMING_NATIVE_FRAMES_H
#define STACKDIVE_QUERY_NAMING_NATIVE_FRAMES_H

#include "symbols/symbols.h"

/* Set `symbols` and `has_lines`, and zero the rest. Frames are ids in symbols_frames(). */
struct native_frames {
    struct symbols *symbols;
    bool has_lines;
    struct map called, inlined; /* from an image and a function's start, to its frame */
    ARRAY(uint32_t) chain;
    struct buffer text;
};

/* Returns the function that was really called; NONE if no symbol covers the frame. */
uint32_t native_frames_called(struct native_frames *frames, const struct frame *native);
/* Sets `chain` to the functions that were inlined there, innermost first. */
void native_frames_inlined(struct native_frames *frames, const struct frame *native);
void native_frames_free(struct native_frames *frames);

#endif
