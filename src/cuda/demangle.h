#pragma once

/* "void ns::k<float, 4>(float *)" for a mangled name; NULL for any other text. */
char *demangle(const char *symbol);

/* "float, 4" for that name; NULL where the function itself is no template. */
char *demangled_template_arguments(const char *name);
