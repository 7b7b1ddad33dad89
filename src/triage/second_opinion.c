/* libclang reads the text that nvcc's stage read, so that the same macros hold. It also objects to
 * valid code that it does not know, such as gcc's builtins, so an error of its own at the same
 * place is not enough. The host compiler has to object there too; or, in the user's own files, the
 * two messages have to be about the same thing. */
#include "triage/second_opinion.h"

#include "cuda/diagnostic.h"
#include "sys/files.h"
#include "sys/text.h"

#include <stdlib.h>

/* Compilers put an error on different lines of a statement, or at the token before. */
#define NEARBY_LINES 3
#define ABOUT_CUDA                                                                                 \
    "__(?:host|device|global|shared|constant)__|device code|(?:kernel|global) function"
#define ABOUT_UNKNOWN_NAME "undefined|undeclared|unknown type|no template named|not a template"
#define NVCC_TRAIT "\\b__nv_is_extended_\\w+ *(\\((?:[^()\\n]++|(?1))*\\))"

static const char *const nvrtc_keywords[] = {"global", "device", "host", "shared", "constant"};

/* Only a CUDA compiler can tell that a rule of CUDA is broken. */
static bool is_about_cuda(const RejectedText *rejected)
{
    return text_matches(rejected->failure->message, ABOUT_CUDA);
}

static void replace_in(char **text, const char *pattern, const char *replacement)
{
    char *replaced = text_replace(*text, pattern, replacement);

    if (replaced) {
        g_free(*text);
        *text = replaced;
    }
}

/* Writes the text for a compiler that is not nvcc, and returns its path or NULL. */
static char *write_text(const RejectedText *rejected, bool is_for_clang)
{
    g_autofree char *text = g_strdup(rejected->text);
    g_autofree char *path = scratch_file(rejected->plan->scratch, "second-opinion.ii");

    replace_in(&text, "^#(?:define|undef) .*", "");
    replace_in(&text, NVCC_TRAIT, "false");
    /* A launch becomes a call, on as many lines. */
    if (!is_about_cuda(rejected))
        replace_in(&text, "(?<!operator)(?<!operator )<<<([^;]*?)>>>(?=\\s*\\()", "/*\\1*/");
    /* clang leaves some errors out in a system header. */
    if (is_for_clang)
        replace_in(&text, "^(# \\d+ \".*\"(?: [12])?) 3(?: 4)?$", "\\1");
    return file_write_scratch(path, text, NULL) ? g_steal_pointer(&path) : NULL;
}

/* Of Diagnostic: the errors that the program prints near the failure's. */
static GPtrArray *errors_nearby(const RejectedText *rejected, const Words *argv)
{
    const Plan *plan = rejected->plan;
    Command command = {argv, plan->directory, plan->environment,
                       .limits = rejected->workspace->judge.failure->criteria.limits};
    g_autoptr(Process) process = process_run(&command);
    g_autofree char *log = text_clean(process->log);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    GPtrArray *errors = g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free);

    for (char **line = lines; *line; line++) {
        g_autoptr(Diagnostic) error = g_ascii_isspace(**line) ? NULL : diagnostic_parse(*line);

        if (error && error->severity == SEVERITY_ERROR &&
            labs((long)error->line - (long)rejected->failure->line) <= NEARBY_LINES &&
            rejected_text_is_in(rejected, error->file))
            g_ptr_array_add(errors, g_steal_pointer(&error));
    }
    return errors;
}

static char *standard_of(const RejectedText *rejected)
{
    const Flag *flag = invocation_find_flag(rejected->invocation, "std");

    for (guint i = 0; !flag && i < rejected->plan->steps->len; i++) {
        const Step *step = rejected->plan->steps->pdata[i];
        g_autofree char *command = words_join(step->argv, " ");
        g_autofree char *year = text_capture(command, " --c\\+\\+(\\d\\d) ");

        if (year)
            return g_strconcat("-std=gnu++", year, NULL);
    }
    return flag ? text_replace(flag->value, "\\A(?:c|gnu)", "-std=gnu") : g_strdup("-std=gnu++17");
}

static void add_nvrtc_source(Words *argv, const Invocation *invocation)
{
    words_add(argv, words_at(invocation->inputs, 0));
    words_add(argv, "-D__CUDACC_RTC__");
    for (guint i = 0; i < G_N_ELEMENTS(nvrtc_keywords); i++)
        words_addf(argv, "-D__%s__=__attribute__((%s))", nvrtc_keywords[i], nvrtc_keywords[i]);
    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        if (flag->role == ROLE_PREPROCESSOR) {
            words_addf(argv, "-%s", flag->name);
            words_add(argv, flag->value);
        }
    }
}

static GPtrArray *errors_of_libclang(const RejectedText *rejected)
{
    Stage stage = rejected->failure->stage;
    g_autofree char *program = path_of_program("ptxbisect-clang");
    g_autofree char *standard = standard_of(rejected);
    g_autofree char *path = rejected->text ? write_text(rejected, true) : NULL;
    g_autoptr(Words) argv = words_of(program, "errors", path, NULL);
    g_autoptr(Words) always = words_of(standard, "-w", "-ferror-limit=0", "-nostdinc", "-undef",
                                       "-fno-spell-checking", "-D__malloc__(...)=__malloc__", NULL);
    g_autoptr(Words) as_cuda = words_of(
        "-xcuda", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
        stage == STAGE_CICC || stage == STAGE_NVRTC ? "--cuda-device-only" : "--cuda-host-only",
        "-Xclang", "-target-sdk-version=11.0", NULL);

    if (stage == STAGE_NVRTC)
        add_nvrtc_source(argv, rejected->copy->invocation);
    else if (!path)
        return g_ptr_array_new();
    words_extend(argv, always);
    if (is_about_cuda(rejected))
        words_extend(argv, as_cuda);
    else
        words_add(argv, "-xc++");
    return errors_nearby(rejected, argv);
}

static const Step *host_compiler_step(const Plan *plan)
{
    for (guint i = 0; i < plan->steps->len; i++) {
        const Step *step = plan->steps->pdata[i];

        if (step->stage == STAGE_PREPROCESS || step->stage == STAGE_HOST)
            return step;
    }
    return NULL;
}

static bool host_compiler_objects(const RejectedText *rejected)
{
    const Step *step = host_compiler_step(rejected->plan);
    /* Neither of the other compilers knows the builtins that tile code is made of. */
    bool has_tiles = invocation_find_flag(rejected->invocation, "enable-tile") ||
                     invocation_find_flag(rejected->invocation, "tile-only");
    g_autofree char *path = step && !has_tiles ? write_text(rejected, false) : NULL;
    g_autofree char *standard = standard_of(rejected);

    if (!path)
        return false;

    g_autoptr(Words) argv = words_of(words_at(step->argv, 0), standard, NULL);
    for (guint i = 1; i < step->argv->len; i++)
        if (text_matches(words_at(step->argv, i), "\\A-[fm]"))
            words_add(argv, words_at(step->argv, i));

    g_autoptr(Words) rest = words_of("-fsyntax-only", "-w", "-xc++-cpp-output", path, NULL);
    words_extend(argv, rest);

    g_autoptr(GPtrArray) errors = errors_nearby(rejected, argv);
    return errors->len > 0;
}

/* A name or a punctuation mark that both quote. Reserved names are what libclang may not know. */
static bool quote_the_same(const char *ours, const char *theirs)
{
    static const char quoted[] = "[\"'](?:\\w+::)*([A-Za-z]\\w*|[;,(){}\\[\\]])[\"']";
    g_autoptr(Words) our_names = text_capture_all(ours, quoted);
    g_autoptr(Words) their_names = text_capture_all(theirs, quoted);

    for (guint i = 0; i < our_names->len; i++)
        if (words_contain(their_names, words_at(our_names, i)))
            return true;
    return false;
}

static bool gives_same_reason(const RejectedText *rejected, const Diagnostic *error)
{
    const char *message = rejected->failure->message;
    bool is_same_line = error->line == rejected->failure->line;

    if (is_about_cuda(rejected))
        return is_same_line && text_matches(error->text, ABOUT_CUDA);
    if (text_matches(error->text, ABOUT_UNKNOWN_NAME) && !text_matches(message, ABOUT_UNKNOWN_NAME))
        return false;
    return (is_same_line || g_str_has_prefix(message, "expected")) &&
           quote_the_same(message, error->text) &&
           workspace_find(rejected->workspace, rejected->path);
}

static char *without_notes(const Diagnostic *error)
{
    return text_replace(error->text, "; note: .*", "");
}

char *second_opinion(const RejectedText *rejected)
{
    g_autoptr(GPtrArray) errors = errors_of_libclang(rejected);
    const Diagnostic *nearest = NULL;

    for (guint i = 0; i < errors->len; i++) {
        const Diagnostic *error = errors->pdata[i];

        if (gives_same_reason(rejected, error))
            return without_notes(error);
        if (!nearest || (error->line == rejected->failure->line && nearest->line != error->line))
            nearest = error;
    }
    if (!nearest || !rejected->text || is_about_cuda(rejected))
        return NULL;
    return host_compiler_objects(rejected) ? without_notes(nearest) : NULL;
}
