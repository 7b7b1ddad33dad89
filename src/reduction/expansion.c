/* With -dD the preprocessor leaves each #define and #undef in its output, on its own line. */
#include "reduction/expansion.h"

#include "reducer/line_marker.h"
#include "sys/files.h"
#include "sys/text.h"

struct Expansion {
    char *text, *directory;
};

/* A reader of preprocessed text, which knows where each line came from. */
typedef struct {
    const char *rest, *directory;
    GPtrArray *stack; /* of Place: the line being read in each open file, innermost last */
    guint free_depth; /* of nvcc's own header in that stack, or 0 */
} Reader;

static Place *innermost(const Reader *reader)
{
    return reader->stack->pdata[reader->stack->len - 1];
}

static void follow(Reader *reader, const LineMarker *marker)
{
    bool from_command_line = innermost(reader)->path[0] == '<';

    if (marker->enters)
        g_ptr_array_add(reader->stack, place_new("", 0));
    else if (marker->returns && reader->stack->len > 1)
        g_ptr_array_set_size(reader->stack, (int)reader->stack->len - 1);
    if (reader->stack->len < reader->free_depth)
        reader->free_depth = 0;
    if (marker->enters && from_command_line && g_str_has_suffix(marker->path, "/cuda_runtime.h"))
        reader->free_depth = reader->stack->len;
    g_free(innermost(reader)->path);
    innermost(reader)->path = line_marker_names_file(marker)
                                  ? path_absolute(marker->path, reader->directory)
                                  : g_strdup(marker->path);
    innermost(reader)->line = marker->line;
}

/* Returns the line that it has passed, or NULL at the end. */
static const char *advance(Reader *reader)
{
    const char *line = reader->rest, *end = strchr(line, '\n');
    g_auto(LineMarker) marker = {0};

    if (!end)
        return NULL;
    reader->rest = end + 1;
    if (*line == '#' && line_marker_parse(line, &marker))
        follow(reader, &marker);
    else
        innermost(reader)->line++;
    return line;
}

static Reader reader_of(const char *text, const char *directory)
{
    Reader reader = {text, directory, g_ptr_array_new_with_free_func((GDestroyNotify)place_free)};

    g_ptr_array_add(reader.stack, place_new("<start>", 1));
    return reader;
}

static const Step *preprocessor_of(const Compilation *failing)
{
    const Step *step = failing->failed;

    while (step && step->stage != STAGE_PREPROCESS)
        step = plan_producer(failing->plan, step);
    step = step ? step : failing->plan->steps->pdata[0];
    return step->stage == STAGE_PREPROCESS && step->output ? step : NULL;
}

/* gcc has deleted the output of a step that failed, so this takes its place. */
Expansion *expansion_new(const Compilation *failing, Limits limits)
{
    const Step *step = failing ? preprocessor_of(failing) : NULL;
    Expansion *expansion = g_new(Expansion, 1);

    *expansion = (Expansion){step ? compile_preprocess(failing->plan, step, limits) : g_strdup(""),
                             g_strdup(step ? failing->plan->directory : "/")};
    if (step && step == failing->failed)
        file_write_scratch(step->output, expansion->text, NULL);
    return expansion;
}

void expansion_free(Expansion *expansion)
{
    g_free(expansion->text);
    g_free(expansion->directory);
    g_free(expansion);
}

static void macro_free(void *data)
{
    Macro *macro = data;

    place_free(macro->place);
    g_free(macro->text);
    g_free(macro);
}

static void read_directive(const Reader *reader, GHashTable *macros)
{
    const char *line = reader->rest;
    bool defines = g_str_has_prefix(line, "#define ");

    if (!defines && !g_str_has_prefix(line, "#undef "))
        return;

    const char *start = strchr(line, ' ') + 1;
    const Place *here = innermost(reader);
    g_autofree char *name = g_strndup(start, strcspn(start, " (\n"));
    g_hash_table_remove(macros, name);
    if (defines) {
        Macro *macro = g_new(Macro, 1);

        *macro = (Macro){place_new(here->path, here->line), g_strndup(line, strcspn(line, "\n")),
                         reader->free_depth > 0 || g_str_equal(here->path, "<built-in>")};
        g_hash_table_insert(macros, g_steal_pointer(&name), macro);
    }
}

GHashTable *expansion_macros_at(const Expansion *expansion, const Place *place)
{
    GHashTable *macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, macro_free);
    Reader reader = reader_of(expansion->text, expansion->directory);

    do {
        const Place *here = innermost(&reader);

        /* A marker may stand on the line of an #include, and that line is then read again. */
        if (here->line >= place->line && g_str_equal(here->path, place->path) &&
            !g_str_has_prefix(reader.rest, "# "))
            break;
        read_directive(&reader, macros);
    } while (advance(&reader));
    g_ptr_array_unref(reader.stack);
    return macros;
}

/* The marker before an #include's own may be early, so its line is known when it returns. */
static void add_inclusions(Reader *reader, const char *path, GPtrArray *places)
{
    while (!g_str_equal(innermost(reader)->path, path))
        if (!advance(reader))
            return;
    for (guint depth = reader->stack->len; depth > 1 && advance(reader);) {
        const Place *here = innermost(reader);

        if (reader->stack->len >= depth)
            continue;
        depth = reader->stack->len;
        if (here->path[0] == '/' && here->line > 1)
            g_ptr_array_add(places, place_new(here->path, here->line - 1));
    }
}

void inclusions_of(const Compilation *failing, const char *path, GPtrArray *places)
{
    const Step *step = preprocessor_of(failing);
    g_autofree char *text = NULL;

    if (!step || !g_file_get_contents(step->output, &text, NULL, NULL))
        return;

    Reader reader = reader_of(text, failing->plan->directory);
    add_inclusions(&reader, path, places);
    g_ptr_array_unref(reader.stack);
}
