/* Host memory, as the machine and the limits on the process grant it. */
#ifndef FLAG_QUOTA_H
#define FLAG_QUOTA_H

#include <stddef.h>

/* Bytes in all, and to be had now. Where nothing limits them, both are SIZE_MAX. */
typedef struct flag_quota {
    size_t total, available;
} flag_quota;

flag_quota flag_quota_least(flag_quota a, flag_quota b);

flag_quota flag_machine_quota(void);

/* By ulimit -v and -d. It reads no file unless one is set. */
flag_quota flag_ulimit_quota(void);

/* By the cgroups, of either version, of the process with this folder in /proc. */
flag_quota flag_cgroup_quota(const char *process);

#endif
