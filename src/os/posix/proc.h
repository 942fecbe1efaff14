/* What Linux tells through /proc. A system without it has no quota and no mount points here. */
#ifndef PITH_OS_POSIX_PROC_H
#define PITH_OS_POSIX_PROC_H

#include <stdbool.h>

/* Lowers `cores` to the tightest CPU quota of this process's cgroup and its parents, in version 1
 * or 2, but not below 1. `root` goes before every path: "" for the real system. */
unsigned pith_within_cpu_quota(const char *root, unsigned cores);

/* Whether /proc/cpuinfo under `root` lists ARM cores, and only ones that run in order. */
bool pith_lists_only_in_order_cores(const char *root);

/* `path` is absolute and without links. */
bool pith_is_mount_point(const char *path);

#endif
