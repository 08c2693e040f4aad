#include "analysis/job.h"

struct note *job_note(struct job *job, const struct sighting *sighting)
{
    ARRAY_PUSH(job->notes->list, (struct note){ .time_ms = sighting->event->time_ms,
                                                .thread = sighting->thread,
                                                .raw_stack = sighting->raw_stack,
                                                .cpu = sighting->event->cpu & CPU_MASK,
                                                .job = job->number,
                                                .kind = (uint8_t)sighting->kind,
                                                .detail = NONE });
    return &ARRAY_LAST(job->notes->list);
}

uint32_t job_label_frame(struct job *job, uint32_t label, const struct frame *frame)
{
    return stacks_push(&job->labels, label, frames_add(&job->trace->frames, frame));
}

uint32_t job_label(struct job *job, uint32_t label, enum marker marker, const char *format, ...)
{
    struct frame frame = marker_frame(marker);
    struct buffer name = { 0 };
    va_list arguments;

    buffer_add_text(&name, frame.name);
    va_start(arguments, format);
    buffer_vformat(&name, format, arguments);
    va_end(arguments);
    frame.name = buffer_text(&name);
    label = job_label_frame(job, label, &frame);
    buffer_free(&name);
    return label;
}

uint32_t job_add_label(struct job *job, uint32_t stack, uint32_t label)
{
    for (; label != NONE; label = stacks_get(&job->labels, label).caller)
        ARRAY_PUSH(job->label_frames, stacks_get(&job->labels, label).frame);
    while (job->label_frames.count > 0)
        stack = stacks_push(&job->source->stacks, stack,
                            job->label_frames.items[--job->label_frames.count]);
    return stack;
}

void job_add_sample(struct job *job, const struct note *note, double weight)
{
    uint32_t stack = job_add_label(job, resolver_stack(&job->resolver, note), note->detail);

    ARRAY_PUSH(job->source->samples, (struct sample){ note->time_ms, weight, stack, note->thread });
}
