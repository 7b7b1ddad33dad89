#include "clang/candidate.h"

#include <stdio.h>

#define PRELUDE_PATH "/ptxbisect-prelude.h"

/* What reducer/cuda/clang_view.c brings into a candidate. */
static const char prelude[] =
    "template <unsigned long> constexpr bool __instantiated() { return true; }\n"
    "template <class T, T... I> struct __indexes {\n"
    "  template <template <unsigned long...> class S> using in = S<I...>;\n"
    "};\n"
    "template <template <unsigned long...> class S, unsigned long N> using __make_index_seq =\n"
    "  typename __make_integer_seq<__indexes, unsigned long, N>::template in<S>;\n";

bool candidate_parse(Candidate *candidate, int argc, char **argv)
{
    if (argc != 2)
        return false;

    /* As CUDA, the host and device declarations of one function would clash. */
    g_autofree char *standard = g_strconcat("-std=", argv[1], NULL);
    const char *const arguments[] = {
        "-xc++",
        standard,
        "--target=nvptx64-nvidia-cuda",
        "-undef",
        "-nostdinc",
        "-ferror-limit=0",
        "-Wno-everything",
        "-Werror=return-type",
        "-Werror=undefined-inline",
        "-Werror=undefined-internal",
        "-Werror=c++20-extensions",
        "-fno-spell-checking",
        "-D__malloc__(...)=__malloc__",
        "-Dthread_local=",
        "-D__thread=",
        "-include",
        PRELUDE_PATH,
    };
    struct CXUnsavedFile unsaved = {PRELUDE_PATH, prelude, sizeof prelude - 1};

    /* With the first argument set, libclang lists each instantiation among the top-level cursors.
     */
    candidate->index = clang_createIndex(1, 0);
    candidate->unit =
        clang_parseTranslationUnit(candidate->index, argv[0], arguments, G_N_ELEMENTS(arguments),
                                   &unsaved, 1, CXTranslationUnit_KeepGoing);
    return candidate->unit != NULL;
}

void candidate_clear(Candidate *candidate)
{
    g_clear_pointer(&candidate->unit, clang_disposeTranslationUnit);
    g_clear_pointer(&candidate->index, clang_disposeIndex);
}

void answer(int kind, unsigned start, unsigned end, const char *text)
{
    if (!strchr(text, '\n'))
        printf("%d %u %u %s\n", kind, start, end, text);
}
