/* Explains the rejections that are the program's own doing. One row describes each. */
#include "triage/steps.h"

#include "cuda/demangle.h"
#include "cuda/diagnostic.h"
#include "sys/text.h"
#include "triage/invalid_code.h"
#include "triage/settings.h"

#include <string.h>

typedef struct {
    const char *kind;
    const char *pattern; /* for the diagnostic */
    const char *meaning; /* may refer to the pattern's groups, as may the cure and the clue */
    const char *cure;
    /* Texts, parted by |, one of which is on the line to blame; NULL: a name that is quoted. */
    const char *clue;
    bool may_be_avoided; /* by a rewrite or flag that keeps the meaning */
} Explanation;

#define SHARED_CURE                                                                                \
    "Make the __shared__ arrays smaller; or declare them extern __shared__, give the size at the " \
    "launch, and allow it with cudaFuncSetAttribute(kernel, "                                      \
    "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)."
#define PARAMETER_CURE "Copy the large argument to device memory and pass a pointer to it."
#define REGISTER_CURE                                                                              \
    "Raise or drop -maxrregcount, or ask for fewer threads or blocks in __launch_bounds__, which " \
    "share out 65536 registers."
/* The limit; or the instructions that take many registers at once. */
#define REGISTER_CLUE "__launch_bounds__|.maxnreg|.maxntid|mma"

static const Explanation explanations[] = {
    {"shared-memory", "function '(.+)' uses too much shared data \\((\\w+) bytes, (\\w+) max",
     "The kernel \\1 declares \\2 bytes of static shared memory, and at most \\3 are allowed.",
     SHARED_CURE, "__shared__|.shared "},
    {"constant-memory", "uses too much global constant data \\((\\w+) bytes, (\\w+) max",
     "The __constant__ variables of this file take \\1 bytes, and at most \\2 are allowed.",
     "Make the large ones __device__ const, which puts them in global memory.",
     "__constant__|.const "},
    {"unresolved-extern", "Unresolved extern (function|variable) '(.+)'",
     "Device code uses the \\1 \\2, which this file declares but does not define.",
     "Define it in this file or in a header; or compile every file with -rdc=true and link the "
     "one that defines it. If it is defined here, compare the two signatures."},
    {"unresolved-extern", "Undefined reference to '([^']+)'",
     "Device code uses \\1, which none of the linked files defines.",
     "Add the file that defines it to the device link, compiled with -rdc=true. If it is there, "
     "compare the two signatures."},
    {"multiple-definition", "Multiple definition of '([^']+)'",
     "More than one of the linked files defines \\1.",
     "If it is defined in a header, make it inline or static."},
    {"architecture", "'\\.?([^']+)' requires \\.target (\\w+) or higher",
     "The code uses \\1, which GPUs before \\2 do not have.",
     "Compile for \\2 or later alone, or guard the code with #if __CUDA_ARCH__.", "\\1"},
    {"architecture", "'\\.?([^']+)' not supported on \\.target '(\\w+)'",
     "The code uses \\1, which the target \\2 does not have.",
     "Compile for an architecture that has it, or guard the code with #if __CUDA_ARCH__.", "\\1"},
    {"parameter-space",
     "parameter space overflowed \\((\\d+) bytes required, max (\\d+) bytes allowed\\) in function "
     "(\\S+)",
     "The parameters of the kernel \\3 take \\1 bytes, and at most \\2 are allowed.",
     PARAMETER_CURE, "__global__"},
    {"parameter-space", "function '(.+)' uses too much parameter space \\((\\w+) bytes, (\\w+) max",
     "The parameters of the kernel \\1 take \\2 bytes, and at most \\3 are allowed.",
     PARAMETER_CURE, "__global__|.param"},
    {"parameter-space", "Kernel parameter size larger than (\\d+) bytes",
     "The parameters of a kernel take more than \\1 bytes, which this PTX version or target does "
     "not allow.",
     PARAMETER_CURE, "__global__|.param"},
    {"duplicate-label", "Duplicate definition of label '(.+)'",
     "The label \\1 is defined twice in one function. An asm statement is copied each time it is "
     "inlined or unrolled, with its labels.",
     "Put the text of the asm statement in braces, \"{ ... }\", which makes its labels local.",
     "\\1:", true},
    {"registers",
     "Insufficient registers \\((\\d+)\\) .* in function (\\S+)\\. .* target of (\\d+)",
     "One instruction in \\2 needs \\3 registers at once, and the kernel is limited to \\1.",
     REGISTER_CURE, REGISTER_CLUE, true},
    {"registers", "Register allocation failed with register count of '(\\d+)'",
     "The kernel cannot be compiled within its limit of \\1 registers.", REGISTER_CURE,
     REGISTER_CLUE, true},
    {"registers",
     "function '(.+)' with max regcount of (\\d+) calls function '(.+)' with regcount of (\\d+)",
     "The kernel \\1 is limited to \\2 registers, but it calls \\3, which uses \\4.",
     "Compile the file that defines \\3 with -maxrregcount=\\2, or ask for fewer threads or blocks "
     "in the kernel's __launch_bounds__.",
     "__launch_bounds__"},
};

static gboolean make_readable(const GMatchInfo *match, GString *text, G_GNUC_UNUSED void *data)
{
    g_autofree char *word = g_match_info_fetch(match, 0);

    if (word[0] == '0') {
        g_string_append_printf(text, "%" G_GUINT64_FORMAT, g_ascii_strtoull(word, NULL, 16));
        return false;
    }

    g_autofree char *name = demangle(word);
    g_string_append(text, name ? name : word);
    return false;
}

static char *fill_in(const GMatchInfo *match, const char *form)
{
    g_autofree char *text = g_match_info_expand_references(match, form, NULL);

    return g_regex_replace_eval(text_pattern("\\b(_Z\\w+|0x[[:xdigit:]]+)"), text, -1, 0, 0,
                                make_readable, NULL, NULL);
}

static bool line_holds(const Workspace *workspace, const Place *place, const char *clue)
{
    const UserFile *file = workspace_find(workspace, place->path);
    Span line = file ? user_file_line(file, place->line) : (Span){0, 0};
    if (span_is_empty(line))
        return false;

    guint start = file->source->tokens[line.start].id;
    guint end = token_end(&file->source->tokens[line.end - 1]);
    g_auto(GStrv) texts = g_strsplit(clue, "|", -1);
    for (char **text = texts; *text; text++)
        if (g_strstr_len(file->text + start, end - start, *text))
            return true;
    return !*clue;
}

static Place *find_line_with(const Workspace *workspace, const GPtrArray *places, const char *clue)
{
    for (guint i = 0; i < places->len; i++) {
        const Place *place = places->pdata[i];

        if (line_holds(workspace, place, clue))
            return place_new(place->path, place->line);
    }
    return NULL;
}

static Place *find_cause(const Workspace *workspace, const char *clue)
{
    const Reduction *reduction = workspace->reduction;
    Place *place = find_line_with(workspace, reduction->culprits, clue);

    if (!place)
        place = find_line_with(workspace, reduction->needed, clue);
    return place ? place : find_line_with(workspace, reduction->culprits, "");
}

static char *quoted_name(const char *message)
{
    g_autoptr(Diagnostic) diagnostic = diagnostic_parse(message);
    g_autoptr(Words) names = words_new();

    diagnostic_add_names(diagnostic, names);
    return g_strdup(names->len > 0 ? words_at(names, 0) : "");
}

/* Many instructions of a GPU are only in its own variant of the target, such as sm_120a. Whether
 * this one is, ptxas is asked. NULL when it is not. */
static char *cure_by_variant(const Workspace *workspace)
{
    Program changed = *workspace->reduction->repro->program;
    const Invocation *base = changed.invocation;
    const char *message = workspace->failure->message;
    g_autofree char *lack = text_capture(message, "('[^']+' not supported on \\.target )");
    g_autofree char *number = text_capture(message, "on \\.target 'sm_(\\d+)f?'");
    g_autofree char *variant = number ? g_strdup_printf("sm_%sa", number) : NULL;
    g_autoptr(Words) known = lack && variant ? toolkit_architectures(base->toolkit) : NULL;

    if (!known || !words_contain(known, variant))
        return NULL;

    /* PTX that the user wrote names its target itself. */
    bool is_ptx = g_str_has_suffix(words_at(changed.paths, 0), ".ptx");
    g_autofree char *directive = g_strconcat(".target ", variant, NULL);
    g_autoptr(Invocation) invocation = invocation_for_architecture(base, variant);
    g_autoptr(Words) texts = words_new();
    CompileOptions options = judge_options(&workspace->judge);

    for (guint i = 0; is_ptx && i < changed.texts->len; i++)
        g_ptr_array_add(
            texts, text_replace(words_at(changed.texts, i), "\\.target\\s+sm_\\w+", directive));
    changed.texts = is_ptx ? texts : changed.texts;
    changed.invocation = invocation;

    g_autoptr(Outcome) outcome = program_compile(&changed, &options);
    /* What is left of the instruction may have other faults, which show only now. */
    bool has_it = outcome->kind == OUTCOME_COMPILES ||
                  (outcome->kind == OUTCOME_REJECT && outcome->stage == workspace->failure->stage &&
                   !strstr(outcome->log, lack));
    if (!has_it)
        return NULL;
    if (is_ptx)
        return g_strdup_printf("Write %s, and compile with -arch=%s.", directive, variant);
    if (base->tool == TOOL_NVRTC)
        return g_strdup_printf("Compile with -arch=%s, which has it.", variant);
    return g_strdup_printf("Compile for %s, which has it, with -gencode arch=compute_%sa,code=%s. "
                           "-arch=%s can also compile for plain compute_%s, which lacks it.",
                           variant, number, variant, variant, number);
}

void explain_rejection(const Workspace *workspace, Triage *result)
{
    const Outcome *failure = workspace->failure;

    for (guint i = 0; failure->kind == OUTCOME_REJECT && i < G_N_ELEMENTS(explanations); i++) {
        const Explanation *row = &explanations[i];
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(text_pattern(row->pattern), failure->message, 0, &match))
            continue;

        g_autofree char *clue =
            row->clue ? fill_in(match, row->clue) : quoted_name(failure->message);
        char *cure = cure_by_variant(workspace);
        result->rejection = g_new(Rejection, 1);
        *result->rejection =
            (Rejection){row->kind, fill_in(match, row->meaning),
                        cure ? cure : fill_in(match, row->cure), find_cause(workspace, clue)};
        return;
    }
    result->rejection = invalid_code_explain(workspace);
}

bool rejection_may_be_avoided(const Rejection *rejection)
{
    for (guint i = 0; i < G_N_ELEMENTS(explanations); i++)
        if (g_str_equal(explanations[i].kind, rejection->kind))
            return explanations[i].may_be_avoided;
    return false;
}
