#include "os/relay.h"
#include "os/thread.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <signal.h>

struct counter {
    unsigned next, last;
    unsigned slots[RELAY_SLOTS];
};

static bool count_into(void *context, unsigned slot)
{
    struct counter *counter = context;
    counter->slots[slot] = counter->next;
    return counter->next++ < counter->last;
}

START_TEST(a_relay_hands_over_every_buffer_once_and_in_order)
{
    static const unsigned lasts[] = { 0, 1, RELAY_SLOTS - 1, RELAY_SLOTS, 5000 };
    struct counter counter = { .last = lasts[_i] };
    struct relay *relay = relay_new(count_into, &counter);
    unsigned slot, taken = 0;
    while (relay_take(relay, &slot) && counter.slots[slot] == taken)
        taken++;
    ck_assert_uint_eq(taken, lasts[_i] + 1);
    ck_assert(!relay_take(relay, &slot));
    relay_free(relay);
}
END_TEST

START_TEST(a_relay_that_is_left_early_has_run_only_a_little_ahead)
{
    struct counter counter = { .last = UINT32_MAX };
    struct relay *relay = relay_new(count_into, &counter);
    unsigned slot = 0;
    for (unsigned taken = 0; taken < 10; taken++)
        ck_assert(relay_take(relay, &slot));
    relay_free(relay);
    ck_assert_uint_eq(counter.slots[slot], 9);
    ck_assert_uint_le(counter.next, 9 + RELAY_SLOTS);
}
END_TEST

static void note_thread(void *context)
{
    *(pthread_t *)context = pthread_self();
}

START_TEST(only_a_large_side_task_gets_a_thread)
{
    struct side_task task;
    pthread_t runner = pthread_self();
    side_task_start(&task, note_thread, &runner, 10000000);
    side_task_wait(&task);
    ck_assert(!pthread_equal(runner, pthread_self()));
    side_task_start(&task, note_thread, &runner, 10);
    side_task_wait(&task);
    ck_assert(pthread_equal(runner, pthread_self()));
}
END_TEST

static void read_mask(void *mask)
{
    pthread_sigmask(SIG_BLOCK, NULL, mask);
}

START_TEST(a_thread_takes_no_signal_but_its_own_faults)
{
    sigset_t mask;
    struct thread *thread = thread_start(read_mask, &mask);
    ck_assert(thread);
    thread_join(thread);
    ck_assert(sigismember(&mask, SIGTERM) && sigismember(&mask, SIGUSR1));
    ck_assert(!sigismember(&mask, SIGSEGV) && !sigismember(&mask, SIGBUS));
}
END_TEST

Suite *threads_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("threads", &tests);
    tcase_add_loop_test(tests, a_relay_hands_over_every_buffer_once_and_in_order, 0, 5);
    tcase_add_test(tests, a_relay_that_is_left_early_has_run_only_a_little_ahead);
    tcase_add_test(tests, only_a_large_side_task_gets_a_thread);
    tcase_add_test(tests, a_thread_takes_no_signal_but_its_own_faults);
    return suite;
}
