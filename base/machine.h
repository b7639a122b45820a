/* The memory of this process and of its machine, as Linux reports them. */
#ifndef PL_BASE_MACHINE_H
#define PL_BASE_MACHINE_H

#include <stdint.h>

/* What this process has resident now, and the most that it has had; 0 if unknown. */
uint64_t pl_machine_resident_bytes(void);
uint64_t pl_machine_peak_bytes(void);

/* The most that each of that many processes could have, by the machine's memory and swap, the
 * control group's limit and the limit on the address space. */
uint64_t pl_machine_share_bytes(int processes);

#endif
