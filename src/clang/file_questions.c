/* Two requests about a file with its #includes and macros. Both take `FILE CACHE ARCHITECTURES
 * ARGUMENT...`, as `check` does.
 *
 * `includes` prints "ENTERED\tIS_SYSTEM\tLINE\tFILE\tHEADER" for each #include that the
 * preprocessor carries out in an ordinary file. ENTERED is 0 where a guard keeps the header out.
 * Paths are escaped.
 *
 * `objections` prints each error, and each warning of undefined behaviour, in the file itself. */
#include "clang/request.h"

#include "clang/checks/parse.h"
#include "clang/cursor.h"

#include <stdio.h>

static const char *const undefined_behaviour[] = {
    "-Warray-bounds",          "-Wdangling",
    "-Wdivision-by-zero",      "-Wformat",
    "-Wfortify-source",        "-Winfinite-recursion",
    "-Winteger-overflow",      "-Wnonnull",
    "-Wnull-dereference",      "-Wreturn-stack-address",
    "-Wreturn-type",           "-Wshift-count-negative",
    "-Wshift-count-overflow",  "-Wuninitialized",
    "-Wunsequenced",           "-Wno-format-extra-args",
    "-Wno-format-zero-length", NULL};

static bool is_system(CXTranslationUnit unit, CXFile file)
{
    return clang_Location_isInSystemHeader(clang_getLocation(unit, file, 1, 1));
}

static char *escaped_path(CXFile file)
{
    g_autofree char *path = string_take(clang_getFileName(file));

    return g_strescape(path, NULL);
}

static void print_include(CXTranslationUnit unit, CXSourceLocation at, CXFile header, bool entered)
{
    Position position = position_of(at);

    if (!header || !position.file || clang_Location_isInSystemHeader(at))
        return;

    g_autofree char *from = escaped_path(position.file), *to = escaped_path(header);
    printf("%d\t%d\t%u\t%s\t%s\n", entered, is_system(unit, header), position.line, from, to);
}

static enum CXChildVisitResult print_directive(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                               CXClientData unit)
{
    if (cursor.kind == CXCursor_InclusionDirective)
        print_include(unit, clang_getCursorLocation(cursor), clang_getIncludedFile(cursor), false);
    return CXChildVisit_Continue;
}

static void print_entry(CXFile header, CXSourceLocation *stack, unsigned depth, CXClientData unit)
{
    if (depth > 0)
        print_include(unit, stack[0], header, true);
}

static void print_includes(CXTranslationUnit unit)
{
    clang_visitChildren(clang_getTranslationUnitCursor(unit), print_directive, unit);
    clang_getInclusions(unit, print_entry, unit);
}

static void print_objections(CXTranslationUnit unit)
{
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        g_autofree char *text = string_take(clang_getDiagnosticSpelling(diagnostic));

        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Warning &&
            !clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic)))
            puts(g_strdelimit(text, "\n", ' '));
        clang_disposeDiagnostic(diagnostic);
    }
}

/* The host side has the device functions too, so one architecture stands for the device side, and
 * only where the file can tell the sides apart. */
static int read_sides(Parser parser, const char *architectures, bool reads_device_side,
                      void (*print)(CXTranslationUnit unit))
{
    g_autofree char *first = g_strndup(architectures, strcspn(architectures, ","));
    const char *sides[] = {NULL, first};
    enum CXErrorCode code = CXError_Success;

    parser.index = clang_createIndex(0, 0);
    parser.is_cuda = !g_str_equal(architectures, "-");
    for (int i = 0; i < 1 + (parser.is_cuda && reads_device_side) && code == CXError_Success; i++) {
        CXTranslationUnit unit = NULL;

        code = parse_file(&parser, sides[i], &unit);
        if (code == CXError_Success)
            print(unit);
        clang_disposeTranslationUnit(unit);
    }
    clang_disposeIndex(parser.index);
    return code != CXError_Success;
}

int request_includes(int argc, char **argv)
{
    if (argc < 3)
        return 2;

    g_autoptr(Words) arguments = words_from_strv(argv + 3);
    Parser parser = {.path = argv[0],
                     .arguments = arguments,
                     .options = CXTranslationUnit_DetailedPreprocessingRecord |
                                CXTranslationUnit_SkipFunctionBodies};
    return read_sides(parser, argv[2], true, print_includes);
}

int request_objections(int argc, char **argv)
{
    g_autofree char *text = NULL;

    if (argc < 3 || !g_file_get_contents(argv[0], &text, NULL, NULL))
        return 2;

    g_autoptr(Words) arguments = words_from_strv(argv + 3);
    for (const char *const *warning = undefined_behaviour; *warning; warning++)
        words_add(arguments, *warning);
    return read_sides((Parser){.path = argv[0], .cache = argv[1], .arguments = arguments}, argv[2],
                      strstr(text, "__CUDA_ARCH"), print_objections);
}
