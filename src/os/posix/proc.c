#include "os/posix/proc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct line_reader {
    FILE *file;
    char *line; /* without its newline */
    size_t capacity;
} line_reader;

/* A file that cannot be opened has no lines. */
static line_reader open_lines(const char *folder, const char *name)
{
    char path[PATH_MAX];
    bool fits = (size_t)snprintf(path, sizeof path, "%s%s", folder, name) < sizeof path;
    return (line_reader){.file = fits ? fopen(path, "re") : NULL};
}

static bool next_line(line_reader *reader)
{
    if (!reader->file || getline(&reader->line, &reader->capacity, reader->file) < 0)
        return false;
    reader->line[strcspn(reader->line, "\n")] = '\0';
    return true;
}

static void close_lines(line_reader *reader)
{
    if (reader->file)
        fclose(reader->file);
    free(reader->line);
}

/* Points into the reader's line. */
typedef struct mount {
    const char *subtree; /* the folder of the file system that is mounted ... */
    const char *point;   /* ... and where */
    const char *type, *options;
} mount;

/* The kernel writes a path's spaces and backslashes in octal, as \040 and \134. */
static const char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from;) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return text;
}

/* A line of mountinfo is "ID PARENT DEVICE SUBTREE POINT FLAGS... - TYPE SOURCE OPTIONS". */
static bool next_mount(line_reader *reader, mount *found)
{
    while (next_line(reader)) {
        char *head = reader->line, *tail = strstr(head, " - "), *fields[5];
        if (!tail)
            continue;
        *tail = '\0';
        tail += strlen(" - ");
        for (int i = 0; i < 5; i++)
            fields[i] = strsep(&head, " ");
        const char *type = strsep(&tail, " ");
        strsep(&tail, " ");
        if (fields[4] && tail) {
            *found = (mount){unescape(fields[3]), unescape(fields[4]), type, tail};
            return true;
        }
    }
    return false;
}

bool pith_is_mount_point(const char *path)
{
    line_reader mounts = open_lines("", "/proc/self/mountinfo");
    bool found = false;
    for (mount each; !found && next_mount(&mounts, &each);)
        found = strcmp(each.point, path) == 0;
    close_lines(&mounts);
    return found;
}

/* Whether "cpu" is in a list such as "rw,cpu,cpuacct". */
static bool lists_cpu(const char *list)
{
    for (const char *at = list; (at = strstr(at, "cpu")); at++)
        if ((at == list || at[-1] == ',') && (at[3] == ',' || at[3] == '\0'))
            return true;
    return false;
}

/* Number `index` on the file's first line, or 0. */
static long long read_number(const char *folder, const char *name, int index)
{
    line_reader reader = open_lines(folder, name);
    long long number = 0;
    if (next_line(&reader)) {
        char *rest = reader.line;
        for (int i = 0; i <= index; i++)
            number = strtoll(rest, &rest, 10);
    }
    close_lines(&reader);
    return number;
}

/* Without a quota, version 1 says -1 and version 2 "max". */
static unsigned within_quota_of(const char *folder, bool version_2, unsigned cores)
{
    long long quota = read_number(folder, version_2 ? "/cpu.max" : "/cpu.cfs_quota_us", 0);
    if (quota <= 0)
        return cores;
    long long period = version_2 ? read_number(folder, "/cpu.max", 1)
                                 : read_number(folder, "/cpu.cfs_period_us", 0);
    if (period <= 0 || quota / period >= cores)
        return cores;
    return quota < period ? 1 : (unsigned)(quota / period);
}

/* Goes up from `group` to the top of the mount, which in a container is the container's group. */
static unsigned within_mount(const char *root, const mount *m, const char *group, bool version_2,
                             unsigned cores)
{
    size_t hidden = strcmp(m->subtree, "/") == 0 ? 0 : strlen(m->subtree);
    if (strncmp(group, m->subtree, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return cores;
    char folder[PATH_MAX];
    int length = snprintf(folder, sizeof folder, "%s%s%s", root, m->point, group + hidden);
    if ((size_t)length >= sizeof folder)
        return cores;
    char *below = folder + strlen(root) + strlen(m->point);
    for (char *end = folder + length; end; end = strrchr(below, '/')) {
        *end = '\0';
        cores = within_quota_of(folder, version_2, cores);
    }
    return cores;
}

static unsigned within_group(const char *root, const char *group, bool version_2, unsigned cores)
{
    line_reader mounts = open_lines(root, "/proc/self/mountinfo");
    for (mount each; next_mount(&mounts, &each);)
        if (version_2 ? strcmp(each.type, "cgroup2") == 0
                      : strcmp(each.type, "cgroup") == 0 && lists_cpu(each.options))
            cores = within_mount(root, &each, group, version_2, cores);
    close_lines(&mounts);
    return cores;
}

/* A line of the file is "ID:CONTROLLERS:GROUP"; version 2 names no controllers. */
unsigned pith_within_cpu_quota(const char *root, unsigned cores)
{
    line_reader groups = open_lines(root, "/proc/self/cgroup");
    while (next_line(&groups)) {
        char *group = groups.line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && (!*controllers || lists_cpu(controllers)))
            cores = within_group(root, group, !*controllers, cores);
    }
    close_lines(&groups);
    return cores;
}

bool pith_lists_only_in_order_cores(const char *root)
{
    /* ARM's part numbers of the Cortex-A5, A7, A8, A32, A34, A53, A35, A55, A510 and A520. */
    static const char in_order[] = "0xc05 0xc07 0xc08 0xd01 0xd02 0xd03 0xd04 0xd05 0xd46 0xd80";
    size_t cores = 0;
    bool all = true;
    line_reader lines = open_lines(root, "/proc/cpuinfo");
    for (char number[8]; next_line(&lines);) {
        if (sscanf(lines.line, "CPU implementer : %7s", number) == 1) {
            all &= strcmp(number, "0x41") == 0;
        } else if (sscanf(lines.line, "CPU part : %7s", number) == 1) {
            all &= strstr(in_order, number) != NULL;
            cores++;
        }
    }
    close_lines(&lines);
    return cores > 0 && all;
}
