/* Digests of files and commands. */
#include "nightly/fingerprint.h"

#include "sys/files.h"
#include "sys/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIGEST_DIGITS 32
#define BLOCK_BYTES 65536

/* These reach the stages without appearing in the command. */
static const char *const variables[] = {
    "CPATH",      "CPLUS_INCLUDE_PATH", "INCLUDES",   "SYSTEM_INCLUDES",
    "NVCC_CCBIN", "CUDAFE_FLAGS",       "NVVM_FLAGS", "PTXAS_FLAGS",
};

struct Fingerprints {
    const Corpus *corpus;
    const char *version;
    gint64 began_us;
    GMutex lock;
    GHashTable *files, *programs, *header_lists; /* each to a digest */
    GHashTable *questions; /* a file to the headers that it asks about, one a line */
};

Fingerprints *fingerprints_new(const Corpus *corpus, const char *version)
{
    Fingerprints *prints = g_new0(Fingerprints, 1);

    prints->corpus = corpus;
    prints->version = version;
    prints->began_us = g_get_real_time();
    g_mutex_init(&prints->lock);
    prints->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    prints->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    prints->header_lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    prints->questions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return prints;
}

char *digest_of_words(const Words *words)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    for (guint i = 0; i < words->len; i++)
        g_checksum_update(sum, (const guchar *)words_at(words, i),
                          (gssize)strlen(words_at(words, i)) + 1);
    return g_strndup(g_checksum_get_string(sum), DIGEST_DIGITS);
}

/* Of the file's size and its first `blocks` blocks. Empty where there is no such file. */
static char *digest_of_file(const char *path, guint blocks)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    guchar block[BLOCK_BYTES];
    struct stat status;

    if (fd < 0)
        return g_strdup("");
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        g_checksum_update(sum, (const guchar *)&status.st_size, sizeof status.st_size);
        for (ssize_t length; blocks-- > 0 && (length = read(fd, block, sizeof block)) > 0;)
            g_checksum_update(sum, block, length);
    }
    close(fd);
    return g_strndup(g_checksum_get_string(sum), DIGEST_DIGITS);
}

static const char *recall(Fingerprints *prints, GHashTable *table, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&prints->lock);

    return g_hash_table_lookup(table, name);
}

/* Takes `digest`. Where another thread was first, its digest stays. */
static const char *remember(Fingerprints *prints, GHashTable *table, const char *name, char *digest)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&prints->lock);

    if (g_hash_table_contains(table, name))
        g_free(digest);
    else
        g_hash_table_insert(table, g_strdup(name), digest);
    return g_hash_table_lookup(table, name);
}

static const char *source_digest(Fingerprints *prints, const char *path)
{
    const char *known = recall(prints, prints->files, path);

    return known ? known : remember(prints, prints->files, path, digest_of_file(path, G_MAXUINT));
}

/* A compiler runs to 100 MB, but its first block holds its build id and its layout. */
static const char *program_digest(Fingerprints *prints, const char *program)
{
    const char *known = program ? recall(prints, prints->programs, program) : "";

    if (known)
        return known;

    g_autofree char *path = g_find_program_in_path(program);
    return remember(prints, prints->programs, program, digest_of_file(path ? path : program, 1));
}

char *fingerprint_toolkit(Fingerprints *prints, const Toolkit *toolkit)
{
    g_autofree char *cicc = g_build_filename(toolkit->root, "nvvm", "bin", "cicc", NULL);
    g_autoptr(Words) parts =
        words_of(toolkit->version, program_digest(prints, toolkit->nvcc),
                 program_digest(prints, toolkit->ptxas), program_digest(prints, cicc), NULL);

    return digest_of_words(parts);
}

static const char *host_compiler_digest(Fingerprints *prints, const Invocation *invocation)
{
    const Flag *flag = invocation_find_flag(invocation, "ccbin");
    const char *named = flag ? flag->value : g_getenv("NVCC_CCBIN");
    g_autofree char *program = named && !g_file_test(named, G_FILE_TEST_IS_DIR)
                                   ? g_strdup(named)
                                   : g_build_filename(named ? named : "", "gcc", NULL);

    return program_digest(prints, program);
}

char *fingerprint_command(Fingerprints *prints, const Invocation *invocation, Limits limits)
{
    g_autoptr(Words) parts = invocation_flag_words(invocation, 0);
    bool in_root = g_str_equal(invocation->directory, prints->corpus->root);

    words_extend(parts, invocation->inputs);
    words_add(parts, in_root ? "." : corpus_relative(prints->corpus, invocation->directory));
    words_addf(parts, "%s %g %u", prints->version, limits.cpu_seconds, limits.memory_mb);
    g_ptr_array_add(parts, fingerprint_toolkit(prints, invocation->toolkit));
    if (invocation->tool == TOOL_NVCC) {
        words_add(parts, host_compiler_digest(prints, invocation));
        words_extend(parts, invocation->environment);
        for (guint i = 0; i < G_N_ELEMENTS(variables); i++)
            words_add(parts, g_getenv(variables[i]) ? g_getenv(variables[i]) : "");
    }
    return digest_of_words(parts);
}

/* Where the user's own #include lines are looked up. */
static Words *search_folders(const Invocation *invocation)
{
    g_autofree char *input = path_absolute(words_at(invocation->inputs, 0), invocation->directory);
    Words *folders = words_new();

    g_ptr_array_add(folders, g_path_get_dirname(input));
    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        if (!g_str_equal(flag->name, "I") && !g_str_equal(flag->name, "isystem"))
            continue;

        g_autoptr(Words) items = flag_items(flag);
        for (guint j = 0; j < items->len; j++)
            g_ptr_array_add(folders, path_absolute(words_at(items, j), invocation->directory));
    }
    return folders;
}

static void add_namesakes(Words *parts, const Words *folders, const char *name)
{
    for (guint i = 0; name && i < folders->len; i++) {
        g_autofree char *path = g_build_filename(words_at(folders, i), name, NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            words_addf(parts, "%u %s", i, name);
    }
}

static const char *questions_of(Fingerprints *prints, const char *path)
{
    const char *known = recall(prints, prints->questions, path);

    if (known)
        return known;

    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_text(path, NULL) : NULL;
    g_autoptr(Words) names =
        text && strstr(text, "__has_include")
            ? text_capture_all(text, "__has_include(?:_next)?\\s*\\(\\s*[<\"]([^>\"\\n]+)")
            : words_new();
    return remember(prints, prints->questions, path, words_join(names, "\n"));
}

/* A header that __has_include asks about changes the compile by being there, unread. */
static void add_answers(Fingerprints *prints, Words *parts, const Words *folders, const char *path)
{
    g_auto(GStrv) names = g_strsplit(questions_of(prints, path), "\n", -1);
    g_autoptr(Words) beside = words_new();

    g_ptr_array_add(beside, g_path_get_dirname(path));
    for (char **name = names; *name; name++) {
        add_namesakes(parts, folders, *name);
        add_namesakes(parts, beside, *name);
    }
}

static char *digest_of_headers(Fingerprints *prints, const Words *headers, const Words *folders)
{
    g_autoptr(Words) parts = words_new();

    for (guint i = 0; i < headers->len; i++) {
        const char *header = words_at(headers, i);
        g_autofree char *base = g_path_get_basename(header);

        words_add(parts, source_digest(prints, header));
        add_answers(prints, parts, folders, header);
        add_namesakes(parts, folders, base);
        for (guint j = 0; j < folders->len; j++)
            add_namesakes(parts, folders, path_below(header, words_at(folders, j)));
    }
    return digest_of_words(parts);
}

char *fingerprint_contents(Fingerprints *prints, const Invocation *invocation,
                           const char *headers_id, const Words *headers)
{
    g_autoptr(Words) folders = search_folders(invocation);
    g_autofree char *where = words_join(folders, "\n");
    g_autofree char *name = g_strconcat(headers_id, where, NULL);
    const char *known = recall(prints, prints->header_lists, name);

    if (!known)
        known = remember(prints, prints->header_lists, name,
                         digest_of_headers(prints, headers, folders));

    g_autoptr(Words) parts = words_of(known, NULL);
    for (guint i = 0; i < invocation->inputs->len; i++) {
        g_autofree char *path =
            path_absolute(words_at(invocation->inputs, i), invocation->directory);

        words_add(parts, source_digest(prints, path));
        add_answers(prints, parts, folders, path);
    }
    return digest_of_words(parts);
}

bool fingerprints_outdated(const Fingerprints *prints, const Words *paths)
{
    gint64 now_us = g_get_real_time();

    for (guint i = 0; i < paths->len; i++) {
        struct stat status;

        if (stat(words_at(paths, i), &status) != 0)
            return true;

        /* A time in the future is another machine's clock, and says nothing. */
        gint64 written_us = status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000;
        if (written_us > prints->began_us && written_us <= now_us)
            return true;
    }
    return false;
}

void fingerprints_free(Fingerprints *prints)
{
    g_mutex_clear(&prints->lock);
    g_hash_table_unref(prints->files);
    g_hash_table_unref(prints->programs);
    g_hash_table_unref(prints->header_lists);
    g_hash_table_unref(prints->questions);
    g_free(prints);
}
