/* Only what changes the meaning of the source is passed on: macros, include folders, the standard
 * and the architectures. The rest could only make libclang refuse. */
#include "checks/arguments.h"

#include "cuda/quoting.h"
#include "sys/text.h"

Language language_of_input(const Invocation *invocation, const char *input)
{
    const Flag *forced = invocation_find_flag(invocation, "x");

    if (invocation->tool == TOOL_PTXAS || text_matches(input, "\\.(o|a|so|ptx|cubin|fatbin)\\z"))
        return LANGUAGE_NONE;
    if (forced && !g_str_equal(forced->value, "cu"))
        return g_str_equal(forced->value, "c") ? LANGUAGE_C : LANGUAGE_CPP;
    if (forced || invocation->tool == TOOL_NVRTC || text_matches(input, "\\.(cu|cuh|h|hpp)\\z"))
        return LANGUAGE_CUDA;
    if (text_matches(input, "\\.(cc|cpp|cxx)\\z"))
        return LANGUAGE_CPP;
    return g_str_has_suffix(input, ".c") ? LANGUAGE_C : LANGUAGE_NONE;
}

/* "750,900a". The first architecture in a -gencode is the one that the source sees. */
static char *architectures_of(const Invocation *invocation)
{
    g_autoptr(Words) values = words_new();

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];
        g_autofree char *number =
            flag->role == ROLE_ARCHITECTURE && flag->value && !g_str_equal(flag->name, "code")
                ? text_capture(flag->value, "(?:compute|sm|lto)_(\\d+[af]?)")
                : NULL;
        g_autofree char *value = number ? text_replace(number, "(\\d+)", "\\g<1>0") : NULL;

        if (value)
            words_add_unique(values, value);
    }
    if (values->len == 0)
        words_add(values, version_compare(invocation->toolkit->version, "13") >= 0 ? "750" : "520");
    return words_join(values, ",");
}

static void add_nvcc_macros(Words *words, const Invocation *invocation, Language language)
{
    static const char *const parts[] = {"MAJOR", "MINOR", "BUILD"};
    static const struct {
        const char *flag, *macro;
    } implied[] = {
        {"dc", "-D__CUDACC_RDC__"},
        {"ewp", "-D__CUDACC_EWP__"},
        {"G", "-D__CUDACC_DEBUG__"},
        {"extended-lambda", "-D__CUDACC_EXTENDED_LAMBDA__"},
        {"expt-extended-lambda", "-D__CUDACC_EXTENDED_LAMBDA__"},
        {"expt-relaxed-constexpr", "-D__CUDACC_RELAXED_CONSTEXPR__"},
    };
    g_auto(GStrv) version = g_strsplit(invocation->toolkit->version, ".", G_N_ELEMENTS(parts));
    const Flag *relocatable = invocation_find_flag(invocation, "rdc");
    const Flag *stream = invocation_find_flag(invocation, "default-stream");

    words_add(words, "-D__NVCC__");
    for (guint i = 0; i < G_N_ELEMENTS(parts) && version[i]; i++)
        words_addf(words, "-D__CUDACC_VER_%s__=%s", parts[i], version[i]);
    if (stream && g_strcmp0(stream->value, "per-thread") == 0)
        words_add(words, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    if (language != LANGUAGE_CUDA)
        return;
    for (guint i = 0; i < G_N_ELEMENTS(implied); i++)
        if (invocation_find_flag(invocation, implied[i].flag))
            words_add(words, implied[i].macro);
    if (relocatable && g_strcmp0(relocatable->value, "true") == 0)
        words_add(words, "-D__CUDACC_RDC__");
}

static void add_host_flags(Words *words, const Flag *flag)
{
    g_autoptr(Words) items = flag->value ? flag_items(flag) : words_copy(flag->words);
    g_autofree char *joined = words_join(items, " ");
    g_autoptr(Words) host = quoting_split(joined, " ", "\"'");

    for (guint i = 0; i < host->len; i++) {
        g_autofree char *word = quoting_remove(words_at(host, i), "\"'");

        if (text_matches(word, "\\A-([DUI]|isystem|iquote|include)\\z") && i + 1 < host->len) {
            words_add(words, word);
            g_ptr_array_add(words, quoting_remove(words_at(host, ++i), "\"'"));
        } else if (text_matches(word,
                                "\\A-([DUI].|f(un)?signed-char\\z|fshort-(enums|wchar)\\z)")) {
            words_add(words, word);
        }
    }
}

static void add_user_flags(Words *words, const Invocation *invocation)
{
    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        if (flag->role == ROLE_HOST_FLAGS)
            add_host_flags(words, flag);
        if (!flag->value || !text_matches(flag->name, "\\A([DUI]|isystem|include)\\z"))
            continue;

        g_autoptr(Words) items = flag_items(flag);
        for (guint j = 0; j < items->len; j++) {
            words_addf(words, "-%s", flag->name);
            words_add(words, words_at(items, j));
        }
    }
}

Words *check_arguments(const Invocation *invocation, Language language)
{
    const Flag *standard = invocation_find_flag(invocation, "std");
    g_autoptr(Words) folders = toolkit_include_folders(invocation->toolkit);
    Words *words = words_new();

    if (language == LANGUAGE_CUDA) {
        g_ptr_array_add(words, architectures_of(invocation));
    } else {
        words_add(words, "-");
        words_add(words, language == LANGUAGE_C ? "-xc" : "-xc++");
    }
    if (language != LANGUAGE_C)
        words_addf(words, "-std=%s", standard ? standard->value : "gnu++17");
    add_nvcc_macros(words, invocation, language);
    add_user_flags(words, invocation);
    for (guint i = 0; i < folders->len; i++) {
        words_add(words, "-isystem");
        words_add(words, words_at(folders, i));
    }
    return words;
}
