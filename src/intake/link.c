#include "intake/link.h"

#include "cuda/quoting.h"
#include "intake/shell.h"
#include "judge/judge.h"
#include "sys/files.h"
#include "sys/progress.h"
#include "sys/text.h"

#include <string.h>

typedef struct {
    const Invocation *link;
    const Database *known;
    Words *sources;
    Words *flags;
    Words *flags_seen; /* each flag's words, joined */
} Merge;

bool link_has_objects(const Invocation *invocation)
{
    for (guint i = 0; invocation->tool == TOOL_NVCC && i < invocation->inputs->len; i++)
        if (path_is_compiled(words_at(invocation->inputs, i)))
            return true;
    return false;
}

static void add_words_once(Merge *merge, const Words *words)
{
    g_autofree char *text = words_quote(words);

    if (!words_contain(merge->flags_seen, text)) {
        words_add(merge->flags_seen, text);
        words_extend(merge->flags, words);
    }
}

/* The units may have been compiled in folders of their own. */
static void add_path_flag(Merge *merge, const Flag *flag, const char *directory)
{
    g_autoptr(Words) items = flag_items(flag);
    g_autofree char *option = g_strconcat("-", flag->name, NULL);

    for (guint i = 0; i < items->len; i++) {
        g_autofree char *path = path_absolute(words_at(items, i), directory);
        g_autofree char *item =
            quoting_path_item(g_file_test(path, G_FILE_TEST_EXISTS) ? path : words_at(items, i));
        g_autoptr(Words) words = words_of(option, item, NULL);

        add_words_once(merge, words);
    }
}

static void add_flags(Merge *merge, const Invocation *invocation)
{
    const guint replaced = ROLES(ROLE_PHASE) | ROLES(ROLE_ARCHITECTURE) | ROLES(ROLE_LINKER);

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        if (flag_names_headers(flag))
            add_path_flag(merge, flag, invocation->directory);
        else if (!(ROLES(flag->role) & replaced) && !text_matches(flag->name, "\\A(rdc|shared)\\z"))
            add_words_once(merge, flag->words);
    }
}

static void add_sources(Merge *merge, const Invocation *unit)
{
    for (guint i = 0; i < unit->inputs->len; i++) {
        g_autofree char *path = path_absolute(words_at(unit->inputs, i), unit->directory);

        if (!path_is_compiled(path))
            words_add_unique(merge->sources, path_relative(path, merge->link->directory));
    }
}

/* Only relocatable code takes part in a device link. */
static void add_entry(Merge *merge, const DatabaseEntry *entry)
{
    g_autoptr(Invocation) unit = database_entry_invocation(entry, merge->link->toolkit->root, NULL);
    const Flag *relocatable = unit ? invocation_find_flag(unit, "rdc") : NULL;

    if (unit && !link_has_objects(unit) &&
        (invocation_find_flag(unit, "dc") ||
         (relocatable && g_str_equal(relocatable->value, "true")))) {
        add_sources(merge, unit);
        add_flags(merge, unit);
    }
}

static void add_object(Merge *merge, const char *path)
{
    const DatabaseEntry *entry = database_entry_writing(merge->known, path);
    g_autofree char *beside = text_replace(path, "(\\.cu)?\\.\\w+\\z", ".cu");

    if (entry)
        add_entry(merge, entry);
    else if (g_file_test(beside, G_FILE_TEST_EXISTS))
        words_add_unique(merge->sources, path_relative(beside, merge->link->directory));
}

/* An archive keeps only its members' base names. */
static void add_archive(Merge *merge, const char *path)
{
    g_autoptr(Words) argv = words_of("ar", "t", path, NULL);
    g_autoptr(Process) process = process_run(&(Command){.argv = argv});
    g_auto(GStrv) members = g_strsplit(process->log, "\n", -1);

    for (guint i = 0; i < merge->known->entries->len; i++) {
        const DatabaseEntry *entry = merge->known->entries->pdata[i];

        if (entry->output &&
            g_strv_contains((const char *const *)members, strrchr(entry->output, '/') + 1))
            add_entry(merge, entry);
    }
}

static Words *items_of_flags(const Invocation *invocation, const char *name)
{
    Words *all = words_new();

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];
        g_autoptr(Words) items = g_str_equal(flag->name, name) ? flag_items(flag) : NULL;

        words_extend(all, items);
    }
    return all;
}

static void add_libraries(Merge *merge)
{
    g_autoptr(Words) names = items_of_flags(merge->link, "l");
    g_autoptr(Words) folders = items_of_flags(merge->link, "L");

    for (guint i = 0; i < names->len; i++) {
        for (guint j = 0; j < folders->len; j++) {
            g_autofree char *file =
                g_strdup_printf("%s/lib%s.a", words_at(folders, j), words_at(names, i));
            g_autofree char *path = path_absolute(file, merge->link->directory);

            if (g_file_test(path, G_FILE_TEST_EXISTS))
                add_archive(merge, path);
        }
    }
}

static void add_inputs(Merge *merge)
{
    add_sources(merge, merge->link);
    for (guint i = 0; i < merge->link->inputs->len; i++) {
        g_autofree char *path =
            path_absolute(words_at(merge->link->inputs, i), merge->link->directory);

        if (g_str_has_suffix(path, ".a"))
            add_archive(merge, path);
        else if (path_is_compiled(path))
            add_object(merge, path);
    }
    add_libraries(merge);
}

/* -arch serves both to compile and to link, where -gencode with -dlto is refused. */
static Invocation *merged_command(const Invocation *link, const Database *known,
                                  const char *architecture)
{
    g_autoptr(Words) sources = words_new();
    g_autoptr(Words) flags = words_of("-rdc=true", "-dlink", NULL);
    g_autoptr(Words) seen = words_new();
    Merge merge = {link, known, sources, flags, seen};

    words_addf(flags, "-arch=%s", architecture);
    add_inputs(&merge);
    add_flags(&merge, link);
    if (sources->len == 0)
        return NULL;

    Invocation *merged = invocation_with_flags(link, flags);
    g_ptr_array_set_size(merged->inputs, 0);
    words_extend(merged->inputs, sources);
    g_ptr_array_unref(merged->original);
    merged->original = invocation_command(merged);
    return merged;
}

static Invocation *reproduce_from_sources(const Invocation *link, const Database *known,
                                          const Outcome *failure, const CompileOptions *options,
                                          GError **error)
{
    g_autoptr(Invocation) merged = merged_command(link, known, failure->architecture);

    if (!merged) {
        error_set(
            error, ERROR_INPUT,
            "nvlink fails (%s), but the objects' sources are unknown; name the build with -p, or "
            "give the sources: ptxbisect -rdc=true -dlink A.cu B.cu",
            failure->message);
        return NULL;
    }

    g_autofree char *names = words_quote(merged->inputs);
    progress_note("linking the objects' sources instead: %s", names);
    g_autoptr(Outcome) outcome = compile_outcome(merged, options, error);
    if (outcome && outcomes_are_alike(failure, outcome))
        return g_steal_pointer(&merged);
    if (outcome)
        error_set(error, ERROR_INPUT,
                  "nvlink fails (%s), but one command over the sources does not (%s); an object is "
                  "stale, has no known source, or needs flags of its own",
                  failure->message, outcome->message);
    return NULL;
}

Invocation *link_from_sources(const Invocation *link, const Database *known,
                              const CompileOptions *options, GError **error)
{
    g_autoptr(Compilation) compilation = compile(link, options, error);

    if (!compilation)
        return NULL;

    const Outcome *outcome = compilation->outcome;
    if (outcome->stage == STAGE_NVLINK && outcome->kind != OUTCOME_UNKNOWN && outcome->architecture)
        return reproduce_from_sources(link, known, outcome, options, error);
    if (compilation->failed && compilation->failed->unit < 0 && outcome->stage == STAGE_HOST) {
        error_set(error, ERROR_INPUT,
                  "the host's linker fails (%s); only device links are supported",
                  outcome->message);
        return NULL;
    }
    return invocation_copy(link);
}
