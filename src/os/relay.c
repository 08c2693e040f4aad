#include "os/relay.h"

#include "base/memory.h"
#include "os/thread.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

struct relay {
    relay_filler *fill;
    void *context;
    uint64_t taken;
    struct thread *thread;

    pthread_mutex_t lock; /* guards all below, once there is a thread */
    pthread_cond_t changed;
    uint64_t filled, given_back;
    bool has_ended, is_closing;
};

struct relay *relay_new(relay_filler *fill, void *context)
{
    struct relay *relay = allocate(1, sizeof *relay);
    relay->fill = fill;
    relay->context = context;
    pthread_mutex_init(&relay->lock, NULL);
    pthread_cond_init(&relay->changed, NULL);
    return relay;
}

static void fill_slots(void *state)
{
    struct relay *relay = state;
    pthread_mutex_lock(&relay->lock);
    while (!relay->has_ended && !relay->is_closing) {
        if (relay->filled - relay->given_back == RELAY_SLOTS) {
            pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        unsigned slot = relay->filled % RELAY_SLOTS;
        pthread_mutex_unlock(&relay->lock);
        bool has_more = relay->fill(relay->context, slot);
        pthread_mutex_lock(&relay->lock);
        relay->filled++;
        relay->has_ended = !has_more;
        pthread_cond_signal(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
}

static bool fill_here(struct relay *relay)
{
    if (relay->has_ended)
        return false;
    relay->has_ended = !relay->fill(relay->context, relay->filled++ % RELAY_SLOTS);
    if (relay->filled == 1 && !relay->has_ended)
        relay->thread = thread_start(fill_slots, relay);
    return true;
}

static bool wait_for_thread(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->given_back = relay->taken;
    pthread_cond_signal(&relay->changed);
    while (relay->filled == relay->taken && !relay->has_ended)
        pthread_cond_wait(&relay->changed, &relay->lock);
    bool is_filled = relay->filled > relay->taken;
    pthread_mutex_unlock(&relay->lock);
    return is_filled;
}

bool relay_take(struct relay *relay, unsigned *slot)
{
    if (!(relay->thread ? wait_for_thread(relay) : fill_here(relay)))
        return false;
    *slot = relay->taken++ % RELAY_SLOTS;
    return true;
}

enum { MARGIN = 128 }; /* the longest cache line */

void *relay_allocate(size_t count, size_t size)
{
    return (char *)allocate(count + (size_t)2 * MARGIN / size + 1, size) + MARGIN;
}

void relay_release(void *block)
{
    if (block)
        free((char *)block - MARGIN);
}

void relay_free(struct relay *relay)
{
    if (relay->thread) {
        pthread_mutex_lock(&relay->lock);
        relay->is_closing = true;
        pthread_cond_signal(&relay->changed);
        pthread_mutex_unlock(&relay->lock);
        thread_join(relay->thread);
    }
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    free(relay);
}
