#include "cli/usage.h"

#include "sparse/model.h"

const cli_command_usage cli_commands[CLI_NONE] = {
    [CLI_KERNEL] =
        {"kernel", "MATRIX", "find independent x with [A|S] x = 0",
         "mpirun -np 4 --bind-to none planczos kernel p75.sparse.bin --sm p75.sm -o x.txt",
         CLI_NEEDS_OPERAND},
    [CLI_SOLVE] = {"solve", "MATRIX --rhs FILE", "find x with [A|S] x = b",
                   "planczos solve a.mtx --rhs b.txt --prime '2^255-19' -o x.txt",
                   CLI_NEEDS_OPERAND},
    [CLI_VERIFY] = {"verify", "MATRIX --solution FILE",
                    "check a kernel vector, a solution or a --certificate with GMP",
                    "planczos verify p75.sparse.bin --sm p75.sm --solution x.txt",
                    CLI_NEEDS_OPERAND},
    [CLI_INFO] = {"info", "MATRIX", "describe a matrix", "planczos info p75.sparse.bin --sm p75.sm",
                  CLI_NEEDS_OPERAND},
    [CLI_GEN] = {"gen", "--rows N -o PREFIX",
                 "write a random matrix shaped like a discrete logarithm's",
                 "planczos gen --rows 20000 --bits 512 -o test", CLI_NO_OPERAND},
    [CLI_PLAN] = {"plan", "[MATRIX]", "predict the grid, time, memory and traffic of a solve",
                  "planczos plan --rows 36000000 --weight 250 --bits 795 --ranks 64",
                  CLI_MAY_HAVE_OPERAND},
    [CLI_SELFTEST] = {"selftest", "", "check every kernel against GMP on this node",
                      "planczos selftest --device gpu", CLI_NO_OPERAND},
    [CLI_BENCH] = {"bench", "[SUITE]", "time the suite sparse, dense, lu, solve or primitives",
                   "planczos bench dense --only /512/ --report dense.json", CLI_MAY_HAVE_OPERAND},
    [CLI_WALSH] = {"walsh", "FILE", "find the nonlinearity of a Boolean function or an S-box",
                   "planczos walsh --sbox aes.txt", CLI_NEEDS_OPERAND},
};

enum {
  KERNEL = 1 << CLI_KERNEL,
  SOLVE = 1 << CLI_SOLVE,
  VERIFY = 1 << CLI_VERIFY,
  INFO = 1 << CLI_INFO,
  GEN = 1 << CLI_GEN,
  PLAN = 1 << CLI_PLAN,
  SELFTEST = 1 << CLI_SELFTEST,
  BENCH = 1 << CLI_BENCH,
  WALSH = 1 << CLI_WALSH,
  SOLVERS = KERNEL | SOLVE,
  READERS = SOLVERS | VERIFY | INFO | PLAN
};

#define FLAG(field) .kind = CLI_FLAG, .offset = offsetof(cli_args, field)
#define TEXT(field) .kind = CLI_TEXT, .offset = offsetof(cli_args, field)
#define NUMBER(field, from, to) \
  .kind = CLI_NUMBER, .offset = offsetof(cli_args, field), .least = (from), .most = (to)

#define REAL(field) .kind = CLI_REAL, .offset = offsetof(cli_args, field)
#define CHOICE(field, names) \
  .kind = CLI_CHOICE, .offset = offsetof(cli_args, field), .choices = (names)

static const char *const devices[] = {
    [PL_USE_AUTO] = "auto", [PL_USE_CPU] = "cpu", [PL_USE_GPU] = "gpu"};
static const char *const exchanges[] = {
    [PL_EXCHANGE_AUTO] = "auto", [PL_EXCHANGE_HOST] = "host", [PL_EXCHANGE_DEVICE] = "device"};

const cli_option cli_options[] = {
    {"--sm", "FILE", .commands = READERS, TEXT(sm),
     .help = "the dense columns S, in CADO-NFS's format"},
    {"--rhs", "FILE", .commands = SOLVE | VERIFY, .required_by = SOLVE, TEXT(rhs),
     .help = "right-hand sides: a line for each row, a column for each vector"},
    {"--solution", "FILE", .commands = VERIFY, TEXT(solution),
     .help = "the vectors to check; without --rhs, kernel vectors"},
    {"--certificate", "FILE", .commands = SOLVE | VERIFY, TEXT(certificate),
     .help = "a proof that there is no solution: solve writes it, verify checks it"},
    {"--plot", "FILE", .commands = INFO, TEXT(plot),
     .help = "draw the pattern and the column weights as SVG"},
    {"--prime", "P", .commands = READERS | GEN, TEXT(prime),
     .help = "decimal, 0x..., an expression or @FILE (default: that of --sm)"},
    {"--left", .commands = SOLVERS | VERIFY | PLAN, FLAG(left),
     .help = "x is a row vector: x [A|S] = b"},
    {"--count", "R", .commands = KERNEL | PLAN, NUMBER(count, 1, UINT32_MAX),
     .help = "how many kernel vectors (default: 1)"},
    {"--output", "FILE", "-o", SOLVERS, TEXT(output),
     .help = "the result, as Matrix Market if *.mtx (default: standard output)"},
    {"--output", "PREFIX", "-o", GEN, GEN, TEXT(output),
     .help = "write PREFIX.sparse.bin, PREFIX.sm and PREFIX.kernel.txt"},
    {"--rows", "N", .commands = GEN | PLAN, .required_by = GEN,
     NUMBER(rows, PL_MODEL_LEAST_ROWS, PL_MAX_DIMENSION), .help = "rows, and unknowns"},
    {"--weight", "W", .commands = GEN | PLAN, NUMBER(weight, 1, UINT32_MAX),
     .help = "mean nonzeros in a row (default: 150)"},
    {"--bits", "B", .commands = GEN | PLAN, NUMBER(bits, 16, PL_MAX_BITS),
     .help = "a prime of this size, instead of --prime (default: 512)"},
    {"--ranks", "N", .commands = PLAN, NUMBER(ranks, 1, INT32_MAX),
     .help = "ranks to plan for (default: those started)"},
    {"--bandwidth", "GB/S", .commands = PLAN, REAL(bandwidth),
     .help = "for each rank (default: measured under mpirun, or 10)"},
    {"--latency", "US", .commands = PLAN, REAL(latency),
     .help = "of the network, in microseconds (default: measured, or 5)"},
    {"--disk", "GB/S", .commands = PLAN, REAL(disk),
     .help = "at which all ranks together write a checkpoint (default: 0.5)"},
    {"--memory", "GB", .commands = PLAN, REAL(memory),
     .help = "of a rank's GPU, or without one its host (default: as here)"},
    {"--only", "TEXT", .commands = BENCH, TEXT(only),
     .help = "run just the benchmarks whose names contain TEXT"},
    {"--small", .commands = BENCH, FLAG(small), .help = "use small problems, as on the CPU"},
    {"--sbox", .commands = WALSH, FLAG(sbox),
     .help = "FILE lists an S-box's values, not a truth table's 0s and 1s"},
    {"--spectrum", .commands = WALSH, FLAG(spectrum), .help = "print the Walsh spectrum too"},
    {"--device", "D", .commands = SOLVERS | PLAN | SELFTEST | BENCH | WALSH,
     CHOICE(options.device, devices), .help = "auto, cpu or gpu (default: auto)"},
    {"--grid", "KxS", .commands = SOLVERS | PLAN | SELFTEST, .kind = CLI_GRID,
     .help = "K groups of S ranks; each group holds the matrix in S strips"},
    {"--block", "W", .commands = SOLVERS | PLAN | BENCH, NUMBER(options.block, 1, PL_MAX_BLOCK),
     .help = "the block width, a multiple of K, up to 128"},
    {"--threads", "T", .commands = SOLVERS | VERIFY | PLAN | SELFTEST | BENCH | WALSH,
     NUMBER(options.threads, 1, INT32_MAX),
     .help = "threads for each rank (default: its share of the cores)"},
    {"--seed", "S", .commands = SOLVERS | GEN | SELFTEST | BENCH,
     NUMBER(options.seed, 0, UINT64_MAX), .help = "fixes every random choice (default: 0)"},
    {"--exchange", "E", .commands = SOLVERS | PLAN | SELFTEST, CHOICE(options.exchange, exchanges),
     .help = "auto, host or device: the memory that MPI sends a GPU's blocks from"},
    {"--checkpoint", "DIR", .commands = SOLVERS, TEXT(options.checkpoint),
     .help = "save the state there, and resume from it"},
    {"--checkpoint-every", "T", .commands = SOLVERS, .kind = CLI_DURATION,
     .offset = offsetof(cli_args, options.checkpoint_seconds),
     .help = "a time in s, m or h (default: 30m)"},
    {"--check-every", "I", .commands = SOLVERS, NUMBER(options.check_iterations, 1, UINT64_MAX),
     .help = "iterations between integrity checks (default: by their cost)"},
    {"--max-iterations", "I", .commands = SOLVERS, NUMBER(max_iterations, 1, UINT64_MAX),
     .help = "stop after I iterations of this run, as on a signal"},
    {"--report", "FILE", .commands = SOLVERS | PLAN | BENCH, TEXT(report),
     .help = "write a summary in JSON"},
    {"--quiet", NULL, "-q", READERS | GEN | SELFTEST | BENCH | WALSH, FLAG(quiet),
     .help = "no progress; only warnings and errors"},
    {0},
};

const char *cli_command_name(cli_command command) { return cli_commands[command].name; }

static void print_options(cli_command command) {
  puts("\nOptions:");
  for (const cli_option *o = cli_options; o->name; o++) {
    if (command != CLI_NONE && !(o->commands >> command & 1)) continue;
    int width = printf("  %s%s%s %s", o->alias ? o->alias : "", o->alias ? ", " : "", o->name,
                       o->value ? o->value : "");
    printf("%*s%s\n", 24 - width, "", o->help);
  }
}

static void print_overview(void) {
  puts("planczos solves large sparse linear systems over a prime field, on GPUs and CPUs.\n"
       "A MATRIX is a CADO-NFS .sparse.bin, a Matrix Market or an SMS file, plain or gzipped.\n\n"
       "Usage: [mpirun -np N --bind-to none] planczos COMMAND [OPTIONS]\n"
       "       planczos COMMAND --help | --version\n\nCommands:");
  for (const cli_command_usage *c = cli_commands; c < cli_commands + CLI_NONE; c++)
    printf("  %-9s%-24s%s\n", c->name, c->arguments, c->purpose);
  print_options(CLI_NONE);
  puts("\nExamples:");
  for (const cli_command_usage *c = cli_commands; c < cli_commands + CLI_NONE; c++)
    printf("  %s\n", c->example);
  puts("\nExit codes: 0 a verified result; 1 a check failed; 2 bad usage or input;\n"
       "3 no solution, or the kernel is {0}; 4 out of memory, an I/O or device error,\n"
       "or retries used up; 75 stopped early.");
}

void cli_print_help(cli_command command) {
  if (command == CLI_NONE) {
    print_overview();
    return;
  }
  const cli_command_usage *c = &cli_commands[command];
  printf("planczos %s: %s.\n\nUsage: planczos %s %s%s[OPTIONS]\n", c->name, c->purpose, c->name,
         c->arguments, *c->arguments ? " " : "");
  print_options(command);
  printf("\nExample:\n  %s\n", c->example);
}
