#include "interrupt.h"

#include <pthread.h>
#include <signal.h>

#include "program.h"

static pthread_t receiver;

static void pass_on(int number)
{
    if (pthread_equal(pthread_self(), receiver))
        signal(number, SIG_DFL);
    pthread_kill(receiver, number);
}

void interrupts_to_this_thread(void)
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    const struct sigaction action = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
    receiver = pthread_self();
    for (size_t k = 0; k < LENGTH(interrupts); k++) {
        struct sigaction before;
        if (sigaction(interrupts[k], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(interrupts[k], &action, NULL);
    }
}
