/* The request `objections`: what makes a candidate invalid C++. */
#include "clang/candidate.h"
#include "clang/request.h"

int request_objections(int argc, char **argv)
{
    g_auto(Candidate) candidate = {0};

    if (!candidate_parse(&candidate, argc, argv))
        return 1;
    for (unsigned i = 0; i < clang_getNumDiagnostics(candidate.unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(candidate.unit, i);
        unsigned offset = position_of(clang_getDiagnosticLocation(diagnostic)).offset;
        g_autofree char *text = string_take(clang_getDiagnosticSpelling(diagnostic));

        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            answer(-1, offset, offset, text);
        clang_disposeDiagnostic(diagnostic);
    }
    return 0;
}
