#include "triage/screen.h"

#include "sys/watchdog.h"
#include "triage/effects.h"
#include "triage/registers.h"
#include "triage/settings.h"
#include "triage/steps.h"

/* Only the device pass of the failing architecture, which spares cudafe++ and the host's pass. */
static Invocation *narrow_command(const Invocation *whole, const Outcome *failure)
{
    g_autoptr(Invocation) one = invocation_for_architecture(whole, failure->architecture);
    g_autoptr(Words) words = invocation_flag_words(one, ROLES(ROLE_PHASE));

    if (invocation_find_flag(whole, "dc"))
        words_add(words, "-rdc=true");
    words_add(words, failure->stage == STAGE_CICC ? "-ptx" : "-cubin");
    return invocation_with_flags(whole, words);
}

static Invocation *command_to_screen(const Screen *screen, const Invocation *invocation)
{
    return screen->may_narrow ? narrow_command(invocation, screen->workspace->reduction->failure)
                              : invocation_copy(invocation);
}

/* Takes over `outcome`. */
static Verdict judge(Screen *screen, Outcome *outcome)
{
    Verdict verdict = outcome_verdict(screen->workspace->reduction->failure, outcome);

    effort_spend(&screen->effort, outcome);
    g_debug("screened in %.1f s: %s", outcome_cost(outcome), outcome->message);
    outcome_free(outcome);
    return verdict;
}

Verdict screen_try(Screen *screen, const Invocation *invocation, const Words *texts)
{
    g_autoptr(Invocation) command = command_to_screen(screen, invocation);

    return judge(screen, excerpt_compile(&screen->excerpt, command, texts,
                                         screen->workspace->reduction->failure->stage, NULL));
}

static bool fails_unchanged(Screen *screen, const Words *unchanged)
{
    g_autoptr(Invocation) command =
        command_to_screen(screen, screen->workspace->reduction->invocation);

    return judge(screen, excerpt_begin(&screen->excerpt, command, unchanged)) == VERDICT_SAME;
}

bool screen_prepare(Screen *screen, const Words *unchanged)
{
    const Reduction *reduction = screen->workspace->reduction;
    const Outcome *failure = reduction->failure;
    bool is_nvcc = reduction->invocation->tool == TOOL_NVCC;
    bool may_cut = is_nvcc && failure->stage != STAGE_PREPROCESS &&
                   workspace_file(screen->workspace, 0)->syntax;

    screen->may_narrow = is_nvcc && failure->architecture &&
                         (failure->stage == STAGE_CICC || failure->stage == STAGE_PTXAS);
    screen->excerpt.workspace = screen->workspace;
    for (ExcerptSize size = may_cut ? EXCERPT_NEEDED : EXCERPT_WHOLE; size <= EXCERPT_WHOLE;
         size++) {
        screen->excerpt.size = size;
        if (fails_unchanged(screen, unchanged))
            return true;
    }
    if (!screen->may_narrow)
        return false;
    screen->may_narrow = false;
    return fails_unchanged(screen, unchanged);
}

static void forget_original_ptx(Screen *screen)
{
    if (screen->original_ptx)
        g_string_free(g_steal_pointer(&screen->original_ptx), true);
}

bool screen_widen(Screen *screen)
{
    bool was_cut = screen->excerpt.size != EXCERPT_WHOLE;

    screen->excerpt.size = EXCERPT_WHOLE;
    forget_original_ptx(screen);
    return was_cut;
}

void screen_clear(Screen *screen)
{
    excerpt_clear(&screen->excerpt);
    forget_original_ptx(screen);
}

bool screen_verify(Screen *screen, const Invocation *invocation, const Words *texts,
                   Resources *resources)
{
    g_autoptr(Outcome) outcome =
        compile_and_measure(screen->workspace, invocation, texts, resources);

    effort_spend(&screen->effort, outcome);
    g_debug("the whole command, in %.1f s: %s", outcome_cost(outcome), outcome->message);
    return outcome->kind == OUTCOME_COMPILES;
}

/* The command that is screened, or for a failure of cicc itself, the nearest with which the
 * reproducer compiles. NULL when there is none, or the failure is not about device code. */
static Invocation *command_that_gives_ptx(const Screen *screen, const Triage *known)
{
    const Reduction *reduction = screen->workspace->reduction;
    Stage stage = reduction->failure->stage;
    g_autoptr(Invocation) command = command_to_screen(screen, reduction->invocation);

    if (stage != STAGE_CICC)
        return stage_generates_code(stage) ? g_steal_pointer(&command) : NULL;
    for (guint level = 3; level-- > 0;) {
        g_autofree char *setting = level_flag(command, "cicc", level);

        if (setting && trial_compiles(known->levels, setting))
            return invocation_at_level(command, "cicc", level);
    }
    for (guint i = known->architectures->len; i-- > 0;) {
        const Trial *trial = known->architectures->pdata[i];

        if (trial->result == TRIAL_COMPILES)
            return invocation_for_architecture(command, trial->setting);
    }
    return NULL;
}

/* Empty unless cicc compiles the texts. */
static GString *generate_ptx(Screen *screen, const Invocation *command, const Words *texts)
{
    GString *ptx = g_string_new(NULL);
    g_autoptr(Outcome) outcome = excerpt_compile(&screen->excerpt, command, texts, STAGE_CICC, ptx);

    effort_spend(&screen->effort, outcome);
    g_debug("PTX to compare, in %.1f s: %s", outcome_cost(outcome), outcome->message);
    return outcome->kind == OUTCOME_COMPILES ? ptx : g_string_truncate(ptx, 0);
}

bool screen_keeps_effects(Screen *screen, const Triage *known, const Words *texts)
{
    g_autoptr(Invocation) command = command_that_gives_ptx(screen, known);
    g_autoptr(Words) unchanged = workspace_texts(screen->workspace);

    if (command && !screen->original_ptx)
        screen->original_ptx = generate_ptx(screen, command, unchanged);
    if (!command || screen->original_ptx->len == 0)
        return !interrupt_pending();

    g_autoptr(GString) ptx = generate_ptx(screen, command, texts);
    return ptx_keeps_effects(screen->original_ptx->str, ptx->str);
}
