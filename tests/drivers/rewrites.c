/* rewrites KIND FILE: prints the file after every rewrite that one kind of workaround proposes. */
#include "sys/files.h"
#include "triage/sites.h"

#include <stdio.h>

static const struct {
    const char *name;
    Proposer propose;
} kinds[] = {
#define SOURCE_KIND(name, function, stages, reach) {name, function},
#define FLAG_KIND(name, function, stages)
#include "triage/workarounds.def"
};

int main(int argc, char **argv)
{
    g_assert(argc == 3);

    g_autofree char *path = path_absolute(argv[2], NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(Words) files = words_of(path, NULL);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Invocation invocation = {TOOL_NVCC, .directory = folder, .flags = none};
    Reduction reduction = {&invocation, .user_files = files, .culprits = none, .needed = none};
    g_autoptr(Workspace) workspace = workspace_new(&reduction, NULL, NULL);
    g_autoptr(GArray) sites = sites_find(workspace, REACH_ANYWHERE);

    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(kinds[i].name, argv[1])) {
            g_autoptr(GPtrArray) rewrites = sites_propose(sites, kinds[i].propose, G_MAXUINT);
            g_autoptr(Words) texts = rewrites_apply(workspace, rewrites);

            fputs(words_at(texts, 0), stdout);
        }
    }
    return 0;
}
