/* A file that holds GPU code: what is in it, and what it needs to load. */
#pragma once

#include "doctor/device_code.h"
#include "sys/error.h"
#include "sys/words.h"

typedef struct {
    char *path;
    const char *kind; /* cubin, fatbin, ptx, object, archive, library or program */
    guint host_bits;  /* 0 for a file without host code */
    guint machine;    /* the host code's e_machine */
    GArray *codes;    /* of DeviceCode */
    Words *needed;    /* the shared libraries that it names */
    char *rpath, *runpath;
} Binary;

/* A file of another kind, or a truncated one, is an ERROR_INPUT. */
Binary *binary_open(const char *path, GError **error);

/* The same for bytes in memory, which libelf may write to. */
Binary *binary_parse(const char *path, char *data, gsize size, GError **error);

/* Each once, in the file's order. */
Words *binary_architectures(const Binary *binary);
Words *binary_toolkits(const Binary *binary);

/* Of its host code, or else of its GPU code. */
guint binary_bits(const Binary *binary);

void binary_free(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)
