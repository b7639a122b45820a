#include "cli/bwc/request.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "field/prime.h"

/* These tune block Wiedemann, or say where its programs and caches are. A * is any ending. */
static const char ignored[] =
    "m n mn ys solutions simd interval interleaving allow_zero_on_rhs cpubinding bwc_bindir "
    "balancing* lingen* mm_* matmul_* l1_cache_size l2_cache_size cache_line_size "
    "local_cache_copy_dir sequential_cache_* no_save_cache rebuild_cache export_cachelist "
    "save_submatrices check_stops checkpoint_precious keep_* skip_* full_report verbose_flags "
    "only_mpi max_ram tuning_* tolerate_failure yes_i_insist ";

typedef struct {
  bwc_request *request;
  pl_pool *pool;
  pl_error *err;
  bool complete;
  const char *thr, *mpi, *nullspace;
} parser;

char *bwc_format(pl_pool *pool, const char *format, ...) {
  static char nothing[] = "";
  va_list args;
  va_start(args, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
  va_end(args);
  char *text = pl_alloc(pool, PL_HOST, size, 1);
  if (!text) return nothing;
  va_start(args, format);
  vsnprintf(text, size, format, args);
  va_end(args);
  return text;
}

static bool is_ignored(const char *key) {
  for (const char *name = ignored; *name; name = strchr(name, ' ') + 1) {
    size_t length = strcspn(name, " *");
    if (!strncmp(key, name, length) && (name[length] == '*' || !key[length])) return true;
  }
  return false;
}

/* The launcher hands these names to ssh, which would take one that starts with - for an option. */
static void add_hosts(parser *in, const char *list) {
  for (const char *c = list; *c; c++)
    if (!isalnum((unsigned char)*c) && (!strchr(".-_:,@", *c) || c == list || c[-1] == ','))
      pl_fail(in->err, PL_BAD_INPUT, "hosts=%s: not a list of host names", list);
  const char *before = in->request->hosts;
  in->request->hosts = before ? bwc_format(in->pool, "%s,%s", before, list) : list;
}

static const char **slot_of(parser *in, const char *key) {
  bwc_request *r = in->request;
  const struct {
    const char *key, **slot;
  } slots[] = {{"matrix", &r->matrix},   {"rhs", &r->rhs},
               {"prime", &r->prime},     {"wdir", &r->wdir},
               {"seed", &r->seed},       {"hostfile", &r->hostfile},
               {"mpiexec", &r->mpiexec}, {"mpi_extra_args", &r->mpi_extra_args},
               {"precmd", &r->precmd},   {"thr", &in->thr},
               {"mpi", &in->mpi},        {"nullspace", &in->nullspace}};
  for (size_t i = 0; i < PL_LENGTH(slots); i++)
    if (!strcmp(key, slots[i].key)) return slots[i].slot;
  return NULL;
}

static void take_parameter(parser *in, const char *key, const char *value) {
  const char **slot = slot_of(in, key);
  if (!strcmp(key, "hosts") && *value)
    add_hosts(in, value);
  else if (slot && *slot)
    pl_fail(in->err, PL_BAD_INPUT, "%s is given twice", key);
  else if (slot && *value)
    *slot = value;
  else if (!slot && !is_ignored(key) && strcmp(key, "hosts") != 0)
    pl_fail(in->err, PL_BAD_INPUT, "the parameter %s is not supported", key);
}

/* Returns how many of the words it took. */
static size_t take_argument(parser *in, char **words) {
  const char *word = words[0], *equals = strchr(word, '=');
  if (!strcmp(word, ":complete"))
    in->complete = true;
  else if (*word == ':')
    pl_fail(in->err, PL_BAD_INPUT, "%s is not supported; planczos only finds kernels (:complete)",
            word);
  else if (!strcmp(word, "-h") || !strcmp(word, "--help"))
    in->request->help = true;
  else if (!strcmp(word, "-d") || !strcmp(word, "--show") || !strcmp(word, "--dry-run"))
    in->request->dry_run = true;
  else if (equals)
    take_parameter(in, bwc_format(in->pool, "%.*s", (int)(equals - word), word), equals + 1);
  else if (!strncmp(word, "--", 2) && words[1])
    return take_parameter(in, word + 2, words[1]), 2;
  else if (strcmp(word, "-v") != 0)
    pl_fail(in->err, PL_BAD_INPUT, "'%s' is not supported; see --help", word);
  return 1;
}

/* N, or the product of AxB. */
static size_t read_split(const char *key, const char *text, pl_error *err) {
  enum { MOST = 1 << 20 };
  if (!text) return 0;
  char *end;
  size_t first = strtoul(text, &end, 10), second = *end == 'x' ? strtoul(end + 1, &end, 10) : 1;
  if (*end || !first || !second || first > MOST || second > MOST / first)
    pl_fail(err, PL_BAD_INPUT, "%s takes a number or AxB, not '%s'", key, text);
  return first * second;
}

static void check_request(parser *in) {
  bwc_request *r = in->request;
  pl_error *err = in->err;
  if (!in->complete) pl_fail(err, PL_BAD_INPUT, "no action; give :complete, or see --help");
  if (!r->prime || !strcmp(r->prime, "2"))
    pl_fail(err, PL_BAD_INPUT,
            "no odd prime= was given; planczos does not work over GF(2), so factorisations need "
            "CADO-NFS's own solver");
  pl_field f;
  pl_field_parse(&f, r->prime, err);
  if (!r->matrix || !r->wdir)
    pl_fail(err, PL_BAD_INPUT, "no %s= was given", r->matrix ? "wdir" : "matrix");
  r->left = in->nullspace && !strcasecmp(in->nullspace, "left");
  if (in->nullspace && !r->left && strcasecmp(in->nullspace, "right") != 0)
    pl_fail(err, PL_BAD_INPUT, "nullspace takes left or right, not '%s'", in->nullspace);
  if (r->left && r->rhs) pl_fail(err, PL_BAD_INPUT, "nullspace=left with rhs= is not supported");
  if (r->seed && r->seed[strspn(r->seed, "0123456789")])
    pl_fail(err, PL_BAD_INPUT, "seed takes a number, not '%s'", r->seed);
  r->threads = read_split("thr", in->thr, err);
  r->ranks = read_split("mpi", in->mpi, err);
}

pl_status bwc_parse(bwc_request *request, pl_pool *pool, char **argv) {
  *request = (bwc_request){0};
  parser in = {.request = request, .pool = pool, .err = pool->device->err};
  for (char **next = argv + (*argv != NULL); *next && !in.err->status;)
    next += take_argument(&in, next);
  if (!request->help) check_request(&in);
  return in.err->status;
}
