/* How the ranks on one machine share its cores. */
#ifndef PL_MPI_NODE_H
#define PL_MPI_NODE_H

#include "mpi/grid.h"

typedef struct {
  int rank, ranks; /* on this machine */
  int mask_cores;  /* in this rank's affinity mask */
  int fair_cores;  /* its share of them, at least 1: a core in n masks counts 1/n */
  int idle_cores;  /* that the job may use, but that are in no rank's mask */
} pl_node;

/* Collective. */
pl_node pl_node_survey(const pl_grid *grid);

#endif
