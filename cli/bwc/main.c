/* planczos-bwc: stands in for CADO-NFS's bwc.pl, and starts `planczos kernel`. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/bwc/launch.h"
#include "cli/bwc/request.h"
#include "sparse/input.h"

static const char help[] =
    "planczos-bwc takes the arguments of CADO-NFS's bwc.pl, and solves with planczos.\n\n"
    "Usage: planczos-bwc :complete matrix=FILE [rhs=FILE] prime=P wdir=DIR [KEY=VALUE...] [-d]\n\n"
    "  thr=T or AxB     threads for each rank\n"
    "  mpi=N or AxB     ranks, started by mpiexec=PROGRAM on hosts=A,B or hostfile=FILE\n"
    "  seed=S           fixes every random choice\n"
    "  -d               print the command, and do not run it\n\n"
    "It writes DIR/K.sols0-1.0.txt, and resumes from the checkpoints that it keeps in DIR.\n"
    "Options that tune block Wiedemann are ignored. PLANCZOS_OPTIONS in the environment\n"
    "holds more options for 'planczos kernel'.\n\n"
    "Example:\n"
    "  cado-nfs.py -dlp ... tasks.linalg.bwc.execpath=/usr/local/bin \\\n"
    "    tasks.linalg.bwc.execbin=planczos-bwc\n";

/* Other ranks may start in another folder, and a path that starts with / is no option. */
static const char *absolute(pl_pool *pool, const char *path) {
  char here[PATH_MAX];
  return *path != '/' && getcwd(here, sizeof here) ? bwc_format(pool, "%s/%s", here, path) : path;
}

static const char *find_solver(pl_pool *pool) {
  char self[PATH_MAX] = "";
  const char *slash =
      readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') : NULL;
  return slash ? bwc_format(pool, "%.*s/planczos", (int)(slash - self), self) : "planczos";
}

static uint64_t hash_file(const char *path, uint64_t hash, pl_error *err) {
  static char chunk[1 << 20];
  FILE *file = pl_input_open(path, err);
  if (!file) return hash;
  for (size_t got; (got = fread(chunk, 1, sizeof chunk, file));) hash = pl_hash(chunk, got, hash);
  if (ferror(file)) pl_fail_errno(err, PL_FAILED, path, "read");
  fclose(file);
  return hash;
}

/* CADO-NFS reuses wdir when it filters again, so each problem gets its own checkpoint folder.
 * Users' folders have these names, so the hash must not change. */
static const char *state_folder(pl_pool *pool, const bwc_request *r, const char *wdir) {
  const char *choices = bwc_format(pool, "%s %d %s", r->prime, r->left, r->seed ? r->seed : "0");
  uint64_t hash = hash_file(r->matrix, pl_hash(choices, strlen(choices), 0), pool->device->err);
  if (r->rhs) hash = hash_file(r->rhs, hash, pool->device->err);
  return bwc_format(pool, "%s/planczos-%016" PRIx64, wdir, hash);
}

static void add_launcher(bwc_command *c, const bwc_request *r) {
  bwc_add(c, r->mpiexec ? r->mpiexec : "mpiexec", "-n",
          bwc_format(c->pool, "%zu", r->ranks ? r->ranks : 1), "--map-by", "node", "--bind-to",
          "none", "--oversubscribe", NULL);
  if (!geteuid()) bwc_add(c, "--allow-run-as-root", NULL);
  if (r->hosts)
    bwc_add(c, "--host", r->hosts, NULL);
  else if (r->hostfile)
    bwc_add(c, "--hostfile", absolute(c->pool, r->hostfile), NULL);
  bwc_add_split(c, r->mpi_extra_args);
  bwc_add_split(c, getenv("MPI_EXTRA_ARGS"));
}

static void add_solver(bwc_command *c, const bwc_request *r, const char *wdir, const char *result) {
  pl_pool *pool = c->pool;
  bwc_add_split(c, r->precmd);
  bwc_add(c, find_solver(pool), "kernel", absolute(pool, r->matrix), "--prime", r->prime, NULL);
  if (r->rhs) bwc_add(c, "--sm", absolute(pool, r->rhs), NULL);
  if (r->left) bwc_add(c, "--left", NULL);
  if (r->threads) bwc_add(c, "--threads", bwc_format(pool, "%zu", r->threads), NULL);
  if (r->seed) bwc_add(c, "--seed", r->seed, NULL);
  bwc_add(c, "--checkpoint", state_folder(pool, r, wdir), "-o", result, NULL);
  bwc_add_split(c, getenv("PLANCZOS_OPTIONS"));
}

/* A result that is there may be another matrix's. If it is this one's, the checkpoint has it too.
 */
static pl_status prepare_folder(pl_pool *pool, const char *wdir, const char *result) {
  pl_error *err = pool->device->err;
  if (mkdir(wdir, 0777) && errno != EEXIST) return pl_fail_errno(err, PL_BAD_INPUT, wdir, "create");
  if (rename(result, bwc_format(pool, "%s.old", result)) && errno != ENOENT)
    return pl_fail_errno(err, PL_BAD_INPUT, result, "move aside");
  return err->status;
}

static int run(bwc_command *c, const bwc_request *r) {
  pl_error *err = c->pool->device->err;
  const char *wdir = absolute(c->pool, r->wdir),
             *result = bwc_format(c->pool, "%s/K.sols0-1.0.txt", wdir);
  bool launched = r->ranks > 1 || r->hosts || r->hostfile || r->mpiexec;
  if (launched) add_launcher(c, r);
  add_solver(c, r, wdir, result);
  if (!err->status) bwc_show(c);
  if (err->status || r->dry_run || prepare_folder(c->pool, wdir, result)) return (int)err->status;
  if (launched) return bwc_supervise(c);
  bwc_become(c);
  return (int)err->status;
}

int main(int argc, char **argv) {
  (void)argc;
  static pl_error err;
  pl_device host;
  pl_device_open_cpu(&host, 1, &err);
  pl_pool pool = {.device = &host};
  bwc_command command = {.pool = &pool};
  bwc_request request;
  int code = (int)bwc_parse(&request, &pool, argv);
  if (!code && request.help) fputs(help, stdout);
  if (!code && !request.help) code = run(&command, &request);
  if (err.status) fprintf(stderr, "planczos-bwc: %s\n", err.message);
  free(command.words.items);
  pl_pool_release(&pool);
  return code;
}
