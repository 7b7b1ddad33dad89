#include "sys/stack.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <string.h>

/* Deeper frames differ between a program and its reduced form more often than they tell bugs apart.
 */
#define SIGNATURE_FRAMES 3
#define OVERFLOW_FRAMES 1000

typedef struct {
    Dwfl *session;
    const char *program;
    Dwarf_Addr offsets[OVERFLOW_FRAMES];
    guint count;
} Unwind;

static int no_debug_info(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                         G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                         G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                         G_GNUC_UNUSED GElf_Word crc, G_GNUC_UNUSED char **found)
{
    return -1;
}

static int note_frame(Dwfl_Frame *frame, void *data)
{
    Unwind *unwind = data;
    Dwarf_Addr address, base;

    if (!dwfl_frame_pc(frame, &address, NULL))
        return DWARF_CB_ABORT;

    Dwfl_Module *module = dwfl_addrmodule(unwind->session, address);
    const char *name = dwfl_module_info(module, NULL, &base, NULL, NULL, NULL, NULL, NULL);
    if (name && (g_strcmp0(name, unwind->program) == 0 || strstr(name, "/libnvrtc")))
        unwind->offsets[unwind->count++] = address - base;
    return unwind->count < OVERFLOW_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static char *describe(const Unwind *unwind)
{
    GString *text = g_string_new(NULL);

    if (unwind->count == OVERFLOW_FRAMES) {
        Dwarf_Addr lowest = G_MAXUINT64;

        for (guint i = OVERFLOW_FRAMES / 2; i < OVERFLOW_FRAMES; i++)
            lowest = MIN(lowest, unwind->offsets[i]);
        g_string_printf(text, "overflow %" G_GINT64_MODIFIER "x", lowest);
    } else {
        for (guint i = 0; i < MIN(unwind->count, SIGNATURE_FRAMES); i++)
            g_string_append_printf(text, "%s%" G_GINT64_MODIFIER "x", i ? " " : "",
                                   unwind->offsets[i]);
    }
    return g_string_free(text, text->len == 0);
}

char *stack_of_thread(pid_t thread)
{
    static const Dwfl_Callbacks callbacks = {dwfl_linux_proc_find_elf, no_debug_info};
    static GMutex lock; /* distributions build libdw without thread safety */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", thread);
    g_autofree char *program = g_file_read_link(link, NULL);
    Unwind unwind = {dwfl_begin(&callbacks), program};

    if (dwfl_linux_proc_report(unwind.session, thread) == 0 &&
        dwfl_report_end(unwind.session, NULL, NULL) == 0 &&
        dwfl_linux_proc_attach(unwind.session, thread, true) == 0)
        dwfl_getthread_frames(unwind.session, thread, note_frame, &unwind);
    dwfl_end(unwind.session);
    return describe(&unwind);
}
