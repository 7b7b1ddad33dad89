/* Groups are sent down a pipe, negated once they have ended. The pipe closes when we die. */
#include "sys/guardian.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int channel = -1;

G_GNUC_NORETURN static void guard(int input)
{
    GList *groups = NULL;

    setsid();
    /* Whoever reads our output must not wait for this process. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fd != input)
            close(fd);
    for (pid_t group; read(input, &group, sizeof group) == sizeof group;)
        groups = group > 0 ? g_list_prepend(groups, GINT_TO_POINTER(group))
                           : g_list_remove(groups, GINT_TO_POINTER(-group));
    for (; groups; groups = groups->next)
        kill(-GPOINTER_TO_INT(groups->data), SIGKILL);
    _exit(0);
}

void guardian_start(void)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;

    /* Twice, since sys/process.c waits until the calling thread has no child. */
    pid_t middle = fork();
    if (middle == 0) {
        close(ends[1]);
        if (fork() == 0)
            guard(ends[0]);
        _exit(0);
    }
    waitpid(middle, NULL, 0);
    close(ends[0]);
    channel = ends[1];
}

static void send_group(pid_t group)
{
    if (channel >= 0 && write(channel, &group, sizeof group) != sizeof group)
        channel = -1;
}

void guardian_add(pid_t group)
{
    send_group(group);
}

void guardian_remove(pid_t group)
{
    send_group(-group);
}
