/* The CUDA lexer, syntax, passes, sweep and printer, on plain and on preprocessed text. */
#include "reducer/cuda/preprocessed.h"
#include "tests/fuzz/passes.h"
#include "tests/fuzz/target.h"

static bool is_library(const char *path, G_GNUC_UNUSED const void *data)
{
    return path[0] == '/';
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of_input(data, size);
    g_autoptr(GArray) inclusions = g_array_new(FALSE, FALSE, sizeof(Inclusion));
    g_autoptr(Source) source =
        g_str_has_prefix(text, "# ")
            ? source_from_preprocessed(text, &(HeaderRules){is_library}, inclusions)
            : source_lex(LANGUAGE_CUDA, text, "fuzz.cu");

    run_passes(source, &cuda_grammar, g_str_hash(text));
    return 0;
}
