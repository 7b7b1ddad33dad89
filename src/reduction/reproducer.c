#include "reduction/reduction.h"

#include "reducer/print.h"
#include "reducer/units.h"
#include "sys/files.h"

static char *with_header(const Reproducer *repro, const char *code)
{
    g_autoptr(Words) command = invocation_command(repro->invocation);

    g_free(command->pdata[0]);
    command->pdata[0] = g_strdup(repro->invocation->tool == TOOL_PTXAS  ? "ptxas"
                                 : repro->invocation->tool == TOOL_NVCC ? "nvcc"
                                                                        : "ptxbisect --nvrtc");

    /* ptxas 12.8 to 13.0 refuse a comment that is not ASCII, and a newline would end it. */
    g_autofree char *line = words_quote(command);
    for (char *at = line; *at; at++)
        *at = (char)(g_ascii_isprint(*at) ? *at : '?');
    return g_strdup_printf("// %s\n%s", line, code);
}

static Reproducer *reproducer_of_units(const char *name, const Words *codes,
                                       const Invocation *invocation)
{
    Reproducer *repro = g_new0(Reproducer, 1);
    g_autofree char *stem = path_stem(name);

    repro->name = g_strdup(name);
    repro->invocation = invocation_copy(invocation);
    repro->other_names = words_new();
    repro->other_texts = words_new();
    for (guint i = 1; i < codes->len; i++) {
        words_addf(repro->other_names, "%s-%u%s", stem, i + 1, name + strlen(stem));
        words_add(repro->other_texts, words_at(codes, i));
    }
    g_ptr_array_set_size(repro->invocation->inputs, 0);
    words_add(repro->invocation->inputs, name);
    words_extend(repro->invocation->inputs, repro->other_names);
    repro->text = with_header(repro, words_at(codes, 0));
    return repro;
}

Reproducer *reproducer_new(const char *name, const char *code, const Invocation *invocation)
{
    g_autoptr(Words) codes = words_of(code, NULL);
    g_autoptr(Source) source =
        source_lex(g_str_has_suffix(name, ".ptx") ? LANGUAGE_PTX : LANGUAGE_CUDA, code, name);
    Reproducer *repro = reproducer_of_units(name, codes, invocation);

    repro->tokens = source_size(source);
    return repro;
}

Reproducer *reproducer_of_source(const char *name, const Source *source,
                                 const Invocation *invocation)
{
    g_autoptr(Printed) printed = source_print(source, PRINT_READABLE);
    g_autoptr(Words) codes = printed_units(printed, source);

    for (guint i = codes->len; i > 0 && codes->len > 1; i--)
        if (!words_at(codes, i - 1)[strspn(words_at(codes, i - 1), " \n")])
            g_ptr_array_remove_index(codes, i - 1);

    Reproducer *repro = reproducer_of_units(name, codes, invocation);
    repro->tokens = source_size(source);
    return repro;
}

Scratch *reproducer_unpack(const Reproducer *repro, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new(error);

    for (guint i = 0; scratch && i <= repro->other_names->len; i++) {
        g_autofree char *path =
            scratch_file(scratch, i ? words_at(repro->other_names, i - 1) : repro->name);

        if (!file_write_scratch(path, i ? words_at(repro->other_texts, i - 1) : repro->text, error))
            return NULL;
    }
    return g_steal_pointer(&scratch);
}

Outcome *reproducer_compile(const Reproducer *repro, const Toolkit *toolkit,
                            const CompileOptions *options, GError **error)
{
    g_autoptr(Scratch) scratch = reproducer_unpack(repro, error);

    if (!scratch)
        return NULL;

    g_autoptr(Invocation) invocation = invocation_copy(repro->invocation);
    g_free(invocation->directory);
    invocation->directory = g_strdup(scratch->path);
    g_ptr_array_set_size(invocation->inputs, 0);
    words_add(invocation->inputs, repro->name);
    words_extend(invocation->inputs, repro->other_names);
    if (toolkit)
        invocation_set_toolkit(invocation, toolkit);
    return compile_outcome(invocation, options, error);
}

void reproducer_free(Reproducer *repro)
{
    g_free(repro->name);
    g_free(repro->text);
    invocation_free(repro->invocation);
    g_ptr_array_unref(repro->other_names);
    g_ptr_array_unref(repro->other_texts);
    g_free(repro);
}
