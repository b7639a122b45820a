#include "mpi/node.h"

#include <sched.h>
#include <string.h>

/* Asking for every core yields those that the scheduler's cpuset allows. */
static int allowed_cores(const cpu_set_t *mask) {
  cpu_set_t all;
  memset(&all, 0xff, sizeof all);
  if (sched_setaffinity(0, sizeof all, &all) || sched_getaffinity(0, sizeof all, &all)) all = *mask;
  sched_setaffinity(0, sizeof *mask, mask);
  return CPU_COUNT(&all);
}

pl_node pl_node_survey(const pl_grid *grid) {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask)) CPU_ZERO(&mask);
  int sharers[CPU_SETSIZE];
  for (size_t core = 0; core < CPU_SETSIZE; core++) sharers[core] = CPU_ISSET(core, &mask) != 0;

  pl_node node = {.mask_cores = CPU_COUNT(&mask)};
  MPI_Comm machine;
  MPI_Comm_split_type(grid->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &node.rank);
  MPI_Comm_size(machine, &node.ranks);
  MPI_Allreduce(MPI_IN_PLACE, sharers, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  MPI_Comm_free(&machine);

  double fair = 1e-6; /* so that three thirds make one */
  int used = 0;
  for (size_t core = 0; core < CPU_SETSIZE; core++) {
    if (CPU_ISSET(core, &mask)) fair += 1.0 / sharers[core];
    used += sharers[core] > 0;
  }
  node.fair_cores = fair < 1 ? 1 : (int)fair;
  int allowed = node.mask_cores ? allowed_cores(&mask) : 0;
  node.idle_cores = allowed > used ? allowed - used : 0;
  return node;
}
