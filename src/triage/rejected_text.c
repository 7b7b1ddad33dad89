#include "triage/rejected_text.h"

#include "sys/files.h"
#include "sys/text.h"

#include <string.h>

/* `text` with the paths of the user's files in place of those of their copies. */
static char *as_in_original(const RejectedText *rejected, const char *text)
{
    g_autofree char *copy = g_build_filename(rejected->copy->scratch->path, "/", NULL);
    g_autofree char *root =
        g_build_filename(rejected->workspace->reduction->snapshot->root, "/", NULL);

    return text_substitute(text, copy, root);
}

static char *text_before(const RejectedText *rejected, const Step *step)
{
    while (plan_producer(rejected->plan, step))
        step = plan_producer(rejected->plan, step);
    if (!step->input)
        return NULL;
    if (step->stage != STAGE_PREPROCESS && step->stage != STAGE_HOST) {
        g_autofree char *path = path_absolute(step->input, rejected->plan->directory);

        return file_read_text(path, NULL);
    }

    g_autofree char *text = compile_preprocess(rejected->plan, step,
                                               rejected->workspace->judge.failure->criteria.limits);
    return as_in_original(rejected, text);
}

/* Of the first input that reads the file. An error in code that nvcc generates is in none. */
static char *find_text(const RejectedText *rejected)
{
    const Outcome *failure = rejected->failure;
    g_autofree char *name = g_path_get_basename(rejected->path);
    g_autofree char *in_marker = g_strconcat(name, "\"", NULL);

    for (guint i = 0; i < rejected->plan->steps->len; i++) {
        const Step *step = rejected->plan->steps->pdata[i];
        bool may_have_failed = step->stage == failure->stage &&
                               g_strcmp0(step->architecture, failure->architecture) == 0;
        g_autofree char *text = may_have_failed ? text_before(rejected, step) : NULL;

        if (text && strstr(text, in_marker))
            return g_steal_pointer(&text);
    }
    return NULL;
}

RejectedText *rejected_text_new(const Workspace *workspace)
{
    const Invocation *invocation = workspace->reduction->invocation;
    const Outcome *failure = workspace->failure;

    if (failure->kind != OUTCOME_REJECT || !stage_has(failure->stage, READS_SOURCE) ||
        !failure->file || failure->errors->len == 0)
        return NULL;

    g_autoptr(RejectedText) rejected = g_new(RejectedText, 1);
    *rejected = (RejectedText){workspace, invocation, failure,
                               path_absolute(failure->file, invocation->directory),
                               program_lay_out(workspace->reduction->snapshot, NULL)};
    rejected->plan = rejected->copy ? plan_new(rejected->copy->invocation, NULL) : NULL;
    if (rejected->plan && failure->stage != STAGE_NVRTC)
        rejected->text = find_text(rejected);
    return rejected->text || (rejected->plan && failure->stage == STAGE_NVRTC)
               ? g_steal_pointer(&rejected)
               : NULL;
}

bool rejected_text_is_in(const RejectedText *rejected, const char *file)
{
    g_autofree char *name = file ? as_in_original(rejected, file) : NULL;
    g_autofree char *path = name ? path_absolute(name, rejected->invocation->directory) : NULL;

    return g_strcmp0(path, rejected->path) == 0;
}

void rejected_text_free(RejectedText *rejected)
{
    g_clear_pointer(&rejected->plan, plan_free);
    g_clear_pointer(&rejected->copy, program_copy_free);
    g_free(rejected->text);
    g_free(rejected->path);
    g_free(rejected);
}
