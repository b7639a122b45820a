/* A file is a list of groups of numbers: its lines or, if it has brackets, what those hold.
 * The notation and the sizes then say whether a group is a row or a whole vector. */
#include "sparse/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "sparse/text.h"

enum { DEEPEST = 8, HEADER_NUMBERS = 3 };

/* All that a title line leaves behind, and that is then forgotten. */
typedef struct {
  size_t groups, first_length, length; /* the last is that of the groups after the first */
  uint64_t second_line;                /* where the second group ends */
  char brackets[DEEPEST];              /* the closing ones that are due */
  size_t depth;
  bool bracketed, rows, vectors; /* the last two say what the notation makes of a group */

  size_t open;    /* numbers in the group that has not ended */
  char separator; /* between them: a space, a comma or a semicolon */
  char last_mark; /* since the last number */
  bool hole;      /* there has been an empty field */
} outline;

typedef struct {
  pl_text in;
  const pl_field *f;
  pl_device *host;
  size_t rows;
  outline o;
  pl_list values;
  mpz_t header[HEADER_NUMBERS]; /* the first numbers, not reduced */
} reader;

static void end_group(reader *r) {
  outline *o = &r->o;
  if (o->open) {
    if (!o->groups) o->first_length = o->length = o->open;
    if (o->groups == 1) o->length = o->open, o->second_line = r->in.line_number;
    if (o->open != o->length)
      pl_text_fail(&r->in, "%zu value%s, but a row has %zu", o->open, pl_plural(o->open),
                   o->length);
    o->groups++;
  }
  o->open = 0;
  o->separator = o->last_mark = '\0';
  o->hole = false;
}

static void check_separator(reader *r) {
  outline *o = &r->o;
  char separator = (char)(o->last_mark ? o->last_mark : ' ');
  if (o->hole) pl_text_fail(&r->in, "an empty field; write 0 if that is what it means");
  if (o->open > 1 && separator != o->separator)
    pl_text_fail(&r->in, "both '%c' and '%c' separate values; is one of them part of a number?",
                 o->separator, separator);
  o->separator = separator;
  o->last_mark = '\0';
}

/* A file that has outgrown every reading is only counted, for the message. */
static void keep_number(reader *r) {
  outline *o = &r->o;
  check_separator(r);
  if (o->bracketed && !o->depth) pl_text_fail(&r->in, "a number outside the brackets");
  if (r->values.count < HEADER_NUMBERS) mpz_set(r->header[r->values.count], r->in.value);
  if (o->open++ && o->separator == ' ' && o->depth && o->brackets[o->depth - 1] == ']')
    o->rows = true;
  if (o->groups > r->rows + 1 && o->length != r->rows) return;
  pl_word *slot = pl_list_push(&r->values, pl_field_bytes(r->f), r->host);
  if (slot) pl_field_set_mpz(r->f, slot, r->in.value);
}

static void check_prime(reader *r, mpz_srcptr stated, const char *whose) {
  mpz_t view;
  char text[2][48];
  if (!mpz_cmp(stated, pl_field_view(r->f, view, r->f->p))) return;
  gmp_snprintf(text[0], sizeof *text, "%Zd", stated);
  gmp_snprintf(text[1], sizeof *text, "%Zd", view);
  pl_text_fail(&r->in, "%s %s differs from the prime given, %s", whose, text[0], text[1]);
}

static void expect(pl_text *in, const char *mark) {
  if (strcmp(pl_text_word(in, "rest of Mod(a, p)"), mark) != 0)
    pl_text_fail(in, "expected '%s' in Mod(a, p)", mark);
}

/* PARI's Mod(a, p), after its first word. */
static void read_residue(reader *r) {
  expect(&r->in, "(");
  pl_text_integer(&r->in, "value");
  keep_number(r);
  expect(&r->in, ",");
  pl_text_integer(&r->in, "modulus");
  check_prime(r, r->in.value, "the modulus");
  expect(&r->in, ")");
}

static void take_bracket(reader *r, char mark) {
  outline *o = &r->o;
  if (mark == '(' || mark == '[') {
    if (o->open || (o->groups && !o->bracketed) || o->depth == DEEPEST)
      pl_text_fail(&r->in, "unexpected '%c'", mark);
    else
      o->brackets[o->depth++] = mark == '(' ? ')' : ']';
    o->bracketed = true;
  } else if (!o->depth || o->brackets[--o->depth] != mark) {
    pl_text_fail(&r->in, "'%c' closes no bracket", mark);
  }
  o->vectors |= mark == ')' && o->open;
  end_group(r);
}

static void take_mark(reader *r, char mark) {
  outline *o = &r->o;
  if (mark == '~') {
    if (!o->bracketed) pl_text_fail(&r->in, "unexpected '~'");
    o->vectors = true;
  } else if (mark == ';' && o->depth) {
    o->rows = true;
    end_group(r);
  } else if (mark == ';' || mark == ',') {
    o->hole |= o->last_mark || !o->open;
    o->last_mark = mark;
  } else {
    take_bracket(r, mark);
  }
}

/* False if the line is a title, which only one before all the values can be. Words that come
 * before a first bracket, as in "b := [", are a name. */
static bool read_line(reader *r) {
  outline *o = &r->o;
  bool first = !r->values.count && !o->depth, named = false;
  while (pl_text_more(&r->in)) {
    const char *word = pl_text_word(&r->in, "value");
    if (*word && strchr(r->in.word_ends, *word)) {
      take_mark(r, *word);
    } else if (!strcmp(word, "Mod")) {
      read_residue(r);
    } else if (first && !pl_text_is_numeric(&r->in)) {
      if (o->hole && !named)
        pl_text_fail(&r->in, "a column has no name; if it is an index, remove it");
      if (o->bracketed || o->open) return false;
      named = true;
    } else if (named && !o->bracketed) {
      return false;
    } else {
      pl_text_evaluate(&r->in, "value");
      keep_number(r);
    }
  }
  if (!o->depth) end_group(r);
  return !named || o->bracketed;
}

/* Takes "rows columns" or the .sm file's "rows columns prime" off the top. Returns its length. */
static size_t take_header(reader *r) {
  outline *o = &r->o;
  size_t length = o->first_length;
  if (o->bracketed || o->groups < 2 || length < 2 || length > HEADER_NUMBERS) return 0;
  bool counts_rows = !mpz_cmp_ui(r->header[0], o->groups - 1);
  if (mpz_cmp_ui(r->header[1], o->length) != 0) return 0;
  if (length == o->length && (o->groups == r->rows || !counts_rows)) return 0;
  if (!counts_rows)
    pl_text_fail(&r->in, "%zu rows, but the header gives another number", o->groups - 1);
  r->in.line_number = 1;
  if (length == HEADER_NUMBERS) check_prime(r, r->header[2], "the header's prime");
  o->groups--;
  o->first_length = o->length;
  return length;
}

static bool groups_are_vectors(reader *r) {
  const outline *o = &r->o;
  if (o->length != r->rows && (o->groups == r->rows || !o->bracketed)) return false;
  if (o->groups == 1) return true;
  if (!o->bracketed || (o->rows && !o->vectors)) return false;
  if (o->vectors || o->groups != r->rows) return o->vectors || o->length == r->rows;
  pl_text_fail(&r->in,
               "%zu lists of %zu values could be rows or vectors; write vectors as (1, 2), "
               "or rows as [1, 2; 3, 4]",
               o->groups, o->length);
  return false;
}

static pl_block arrange(reader *r, pl_pool *pool) {
  const outline *o = &r->o;
  if (o->depth) pl_text_fail(&r->in, "the file ends before '%c'; is it truncated?", o->brackets[0]);
  size_t skipped = take_header(r);
  if (o->first_length != o->length) {
    r->in.line_number = o->second_line;
    pl_text_fail(&r->in, "%zu value%s, but a row has %zu", o->length, pl_plural(o->length),
                 o->first_length);
  }
  bool transposed = groups_are_vectors(r);
  pl_block read = {r->values.items, o->groups, o->length, r->f->words}, out = read;
  if (transposed) out.rows = read.cols, out.cols = read.rows;
  if (out.rows != r->rows || !r->values.count) return (pl_block){NULL, out.rows, out.cols, 0};

  read.data += skipped * read.words;
  out = pl_block_alloc(pool, PL_HOST, r->f, out.rows, out.cols);
  if (out.data && transposed) pl_block_transpose(r->f, out, 0, read);
  if (out.data && !transposed) pl_block_copy(r->host, out, read);
  return out;
}

pl_block pl_table_load(pl_pool *pool, const pl_field *f, const char *path, size_t rows,
                       uint64_t *title_line) {
  reader r = {.f = f, .host = pool->device, .rows = rows};
  mpz_inits(r.header[0], r.header[1], r.header[2], NULL);
  pl_text_open(&r.in, path, r.host->err);
  r.in.word_ends = PL_TEXT_SPACE "()[],;~";
  *title_line = 0;
  while (pl_text_line(&r.in)) {
    if (read_line(&r)) continue;
    *title_line = r.in.line_number;
    r.o = (outline){0};
    r.values.count = 0;
  }
  pl_block out = arrange(&r, pool);
  pl_text_close(&r.in);
  mpz_clears(r.header[0], r.header[1], r.header[2], NULL);
  free(r.values.items);
  return out;
}
