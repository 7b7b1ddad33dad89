#include "intake/build_tree.h"

#include "intake/inputs.h"
#include "intake/shell.h"
#include "sys/files.h"
#include "sys/json.h"
#include "sys/process.h"
#include "sys/scratch.h"
#include "sys/text.h"

#include <string.h>

static void add_line(Database *database, const char *line, const char *directory)
{
    g_autoptr(GPtrArray) commands = shell_compiler_commands(line);

    for (guint i = 0; i < commands->len; i++) {
        const ShellCommand *command = commands->pdata[i];
        const char *output = command_output(command->words);
        g_autofree char *place =
            path_absolute(command->directory ? command->directory : ".", directory);

        /* CMake also has rules that only preprocess or only make PTX, which no build runs. */
        if (command_runs_cuda(command->kind) && output &&
            !text_matches(output, "\\.dir/.*\\.[is]\\z"))
            database_add(database, place, NULL, command->words);
    }
}

/* This tool of Ninja's only reads. -x puts the contents of response files in. */
static void add_ninja_commands(Database *database, const char *directory)
{
    g_autofree char *manifest = g_build_filename(directory, "build.ninja", NULL);
    g_autoptr(Scratch) scratch =
        g_file_test(manifest, G_FILE_TEST_EXISTS) ? scratch_new(NULL) : NULL;

    if (!scratch)
        return;

    g_autofree char *listing = scratch_file(scratch, "commands.json");
    g_autoptr(Words) argv = words_of("ninja", "-t", "compdb", "-x", NULL);
    process_free(
        process_run(&(Command){.argv = argv, .directory = directory, .output_path = listing}));

    g_autoptr(json_t) entries = json_read(listing, NULL);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *line = json_get_text(json_array_get(entries, i), "command");

        add_line(database, line ? line : "", directory);
    }
}

static char *read_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = file_read_text(path, NULL);

    return text ? text : g_strdup("");
}

static gboolean append_variable(const GMatchInfo *match, GString *result, void *definitions)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *start = g_strdup_printf("\n%s = ", name);
    const char *value = strstr(definitions, start);

    if (value) {
        value += strlen(start);
        g_string_append_len(result, value, (gssize)strcspn(value, "\n"));
    }
    return FALSE;
}

/* `folder` is CMakeFiles/NAME.dir. Its recipes use no variables but the flags. */
static void add_cmake_target(Database *database, const char *folder, const char *directory)
{
    g_autofree char *rules = read_in(folder, "build.make");
    g_autofree char *flags = read_in(folder, "flags.make");
    g_autofree char *link = read_in(folder, "dlink.txt");
    g_autofree char *link_directory = path_absolute("../..", folder);
    g_auto(GStrv) lines = g_strsplit(rules, "\n", -1);

    for (char **line = lines; *line; line++) {
        if (**line != '\t' || !strstr(*line, "_FLAGS)"))
            continue;

        g_autofree char *filled = g_regex_replace_eval(
            text_pattern("(?<!\\$)\\$\\((\\w+)\\)"), *line, -1, 0, 0, append_variable, flags, NULL);
        g_autofree char *recipe = text_replace(filled, "\\$\\$", "$");
        add_line(database, recipe, directory);
    }
    add_line(database, link, link_directory);
}

void build_tree_add_commands(Database *database, const char *directory)
{
    g_autofree char *listing = read_in(directory, "CMakeFiles/TargetDirectories.txt");
    g_auto(GStrv) targets = g_strsplit(listing, "\n", -1);

    add_ninja_commands(database, directory);
    for (char **target = targets; *target; target++)
        if (**target)
            add_cmake_target(database, *target, directory);
}

char *build_tree_folder(const char *given)
{
    g_autofree char *path = path_absolute(given, NULL);

    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&path)
                                                 : g_path_get_dirname(path);
}

/* compile_commands.json has no links. Those whose objects are not built yet cannot be tried. */
static void add_device_links(Database *database, const Database *tree)
{
    for (guint i = 0; i < tree->entries->len; i++) {
        const DatabaseEntry *entry = tree->entries->pdata[i];
        g_autoptr(Invocation) link =
            command_source(entry->command) ? NULL : database_entry_invocation(entry, NULL, NULL);

        if (link && invocation_find_flag(link, "dlink") && inputs_check(link, NULL) &&
            !database_entry_writing(database, entry->output))
            database_add(database, entry->directory, NULL, entry->command);
    }
}

Database *build_tree_read(const char *given, bool with_links, GError **error)
{
    g_autofree char *folder = build_tree_folder(given);
    g_autofree char *listing = g_build_filename(folder, DATABASE_NAME, NULL);
    g_autoptr(Database) tree = database_new();
    bool unlisted =
        g_file_test(given, G_FILE_TEST_IS_DIR) && !g_file_test(listing, G_FILE_TEST_EXISTS);

    if (unlisted || with_links)
        build_tree_add_commands(tree, folder);

    Database *database =
        unlisted && tree->entries->len ? database_new() : database_read(given, error);
    for (guint i = 0; database && unlisted && i < tree->entries->len; i++) {
        const DatabaseEntry *entry = tree->entries->pdata[i];

        if (command_source(entry->command))
            database_add(database, entry->directory, entry->file, entry->command);
    }
    if (database && with_links)
        add_device_links(database, tree);
    return database;
}

char *build_tree_top(const char *directory)
{
    static const char *const marks[] = {DATABASE_NAME, "build.ninja", "CMakeCache.txt"};
    g_autofree char *folder = g_strdup(directory);

    while (!g_str_equal(folder, "/")) {
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
            g_autofree char *mark = g_build_filename(folder, marks[i], NULL);

            if (database_is_trusted(mark))
                return g_steal_pointer(&folder);
        }

        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
    }
    return g_strdup(directory);
}
