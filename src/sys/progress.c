#include "sys/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define LIVE_INTERVAL_US (G_USEC_PER_SEC / 10)
#define PLAIN_INTERVAL_US (10L * G_USEC_PER_SEC)

static GMutex lock;
static gint64 last_shown;
static bool line_is_live;

static bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static int terminal_columns(void)
{
    struct winsize size;

    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static void erase_live_line(void)
{
    if (line_is_live)
        fputs("\r\033[K", stderr);
    line_is_live = false;
}

void progress_update(const char *format, ...)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    bool live = is_terminal(stderr);
    gint64 now = g_get_monotonic_time();
    va_list arguments;

    if (!live && !last_shown)
        last_shown = now;
    if (now - last_shown < (live ? LIVE_INTERVAL_US : PLAIN_INTERVAL_US))
        return;
    last_shown = now;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (live)
        fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line);
    else
        fprintf(stderr, "%s\n", line);
    line_is_live = live;
}

void progress_note(const char *format, ...)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    erase_live_line();
    fprintf(stderr, "%s\n", line);
}

void progress_clear(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    erase_live_line();
}

bool stream_takes_colour(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");

    return is_terminal(stream) && !(no_colour && *no_colour);
}
