/* How many cores this process may use. */
#include "pith/base.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_line(const char *path, const char *prefix, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    while (!found && fgets(line, size, file))
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    fclose(file);
    line[found ? strcspn(line, "\n") : 0] = '\0';
    return found;
}

/* Lowers `cores` to the tightest quota of this process's cgroup (version 2) and its parents. */
static long within_quota(long cores)
{
    char entry[PATH_MAX];
    if (!read_line("/proc/self/cgroup", "0::/", entry, sizeof entry))
        return cores;
    char *group = entry + strlen("0::");
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[PATH_MAX + 32], limit[64], *rest;
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", group);
        if (!read_line(path, "", limit, sizeof limit))
            continue;
        long quota = strtol(limit, &rest, 10), period = strtol(rest, NULL, 10); /* or "max" */
        if (quota > 0 && period > 0 && quota / period < cores)
            cores = quota / period;
    }
    return cores;
}

unsigned pith_usable_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    cores = within_quota(cores);
    return cores > 1 ? (unsigned)cores : 1;
}
