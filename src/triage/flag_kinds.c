#include "triage/flag_kinds.h"

#include "sys/text.h"

/* Flags that change how code is generated or described, and not what it means; mildest first. */
static const char *const droppable[] = {
    "src-in-ptx",
    "lineinfo",
    "split-compile",
    "split-compile-extended",
    "Ofc",
    "g",
    "extra-device-vectorization",
    "restrict",
    "dopt",
    "maxrregcount",
    "Xptxas",
    "Xcicc",
    "Xnvlink",
    "use_fast_math",
    "O",
    "G",
};

/* With --match, these would only hide the message. */
static bool only_reports(const Flag *flag)
{
    return flag->value && text_matches(flag->value, "(?i)(^|[ ,])--?(v\\b|verbose|warn|werror)");
}

void propose_dropped_flags(const Workspace *workspace, G_GNUC_UNUSED const Triage *known,
                           GPtrArray *changes)
{
    const Invocation *invocation = workspace->reduction->invocation;

    for (guint i = 0; i < G_N_ELEMENTS(droppable); i++) {
        for (guint j = 0; j < invocation->flags->len; j++) {
            const Flag *flag = invocation->flags->pdata[j];
            g_autofree char *text = words_quote(flag->words);

            if (g_str_equal(flag->name, droppable[i]) && !only_reports(flag))
                flag_changes_add(changes, invocation_without(invocation, j), "drop %s", text);
        }
    }
}

/* Newer standards come first, since they take most of what older ones do. */
void propose_standards(const Workspace *workspace, G_GNUC_UNUSED const Triage *known,
                       GPtrArray *changes)
{
    static const char *const standards[] = {"c++20", "c++17", "c++14"};
    const Invocation *invocation = workspace->reduction->invocation;
    const Flag *flag = invocation_find_flag(invocation, "std");
    const char *current = flag ? flag->value : "c++17";

    for (guint i = 0; invocation->tool != TOOL_PTXAS && i < G_N_ELEMENTS(standards); i++) {
        g_autofree char *setting = g_strconcat("-std=", standards[i], NULL);

        if (g_strcmp0(standards[i], current) != 0)
            flag_changes_add(changes, invocation_setting(invocation, "std", setting),
                             "compile with %s", setting);
    }
}

static bool reproducer_compiles_with(const Triage *known, const char *setting)
{
    for (guint i = 0; i < known->levels->len; i++) {
        const Trial *trial = known->levels->pdata[i];

        if (g_str_equal(trial->setting, setting))
            return trial->result == TRIAL_COMPILES;
    }
    return false;
}

/* A level at which the reproducer still fails is not worth a compile of the original, except the
 * lowest: there the original's code may never take the reproducer's shape. */
static void propose_levels(const Workspace *workspace, const Triage *known, const char *stage,
                           GPtrArray *changes)
{
    const Invocation *invocation = workspace->reduction->invocation;

    for (guint level = 3; level-- > 0;) {
        g_autofree char *setting = level_flag(invocation, stage, level);

        if (setting && (level == 0 || reproducer_compiles_with(known, setting)))
            flag_changes_add(changes, invocation_at_level(invocation, stage, level),
                             "compile with %s", setting);
    }
}

void propose_ptxas_levels(const Workspace *workspace, const Triage *known, GPtrArray *changes)
{
    propose_levels(workspace, known, "ptxas", changes);
}

void propose_cicc_levels(const Workspace *workspace, const Triage *known, GPtrArray *changes)
{
    propose_levels(workspace, known, "cicc", changes);
}
