#include "field/prime.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* These keep an expression from taking long, or from overflowing the stack. */
enum { MAX_TEXT = 4096, MAX_VALUE_BITS = 16384, MAX_DEPTH = 64 };

typedef struct {
  const char *at;
  const char *cause; /* of the first failure */
  const char *failed_at;
  int depth;
} parser;

static void reject(parser *in, const char *cause) {
  if (in->cause) return;
  in->cause = cause;
  in->failed_at = in->at;
}

static bool take(parser *in, const char *symbol) {
  while (isspace((unsigned char)*in->at)) in->at++;
  if (in->cause || strncmp(in->at, symbol, strlen(symbol)) != 0) return false;
  in->at += strlen(symbol);
  return true;
}

static void parse_number(parser *in, mpz_ptr out) {
  bool hex = take(in, "0x") || take(in, "0X");
  char digits[MAX_TEXT + 1];
  size_t length = strspn(in->at, hex ? "0123456789abcdefABCDEF" : "0123456789");
  if (!length) reject(in, "expected a number");
  snprintf(digits, sizeof digits, "%.*s", (int)length, in->at);
  mpz_set_str(out, digits, hex ? 16 : 10);
  in->at += length;
}

static void exponentiate(parser *in, mpz_ptr base, mpz_srcptr exponent) {
  if (mpz_sgn(exponent) < 0)
    reject(in, "a negative exponent");
  else if (mpz_cmp_ui(exponent, MAX_VALUE_BITS / mpz_sizeinbase(base, 2)) > 0)
    reject(in, "a power far above 2^1024");
  else
    mpz_pow_ui(base, base, mpz_get_ui(exponent));
}

static void parse_sum(parser *in, mpz_ptr out);

static void parse_power(parser *in, mpz_ptr out) {
  if (++in->depth > MAX_DEPTH) reject(in, "too deeply nested");
  if (take(in, "(")) {
    parse_sum(in, out);
    if (!take(in, ")")) reject(in, "expected ')'");
  } else {
    parse_number(in, out);
  }
  if (take(in, "^") || take(in, "**")) {
    mpz_t exponent;
    mpz_init(exponent);
    parse_power(in, exponent);
    exponentiate(in, out, exponent);
    mpz_clear(exponent);
  }
  in->depth--;
}

static void parse_product(parser *in, mpz_ptr out) {
  mpz_t factor;
  mpz_init(factor);
  parse_power(in, out);
  for (bool times; (times = take(in, "*")) || take(in, "/");) {
    parse_power(in, factor);
    if (times)
      mpz_mul(out, out, factor);
    else if (mpz_sgn(factor) && mpz_divisible_p(out, factor))
      mpz_divexact(out, out, factor);
    else
      reject(in, "the division is not exact");
    if (mpz_sizeinbase(out, 2) > MAX_VALUE_BITS) reject(in, "a product far above 2^1024");
  }
  mpz_clear(factor);
}

static void parse_sum(parser *in, mpz_ptr out) {
  mpz_t term;
  mpz_init(term);
  take(in, "+");
  parse_product(in, out);
  for (bool plus; (plus = take(in, "+")) || take(in, "-");) {
    parse_product(in, term);
    (plus ? mpz_add : mpz_sub)(out, out, term);
  }
  mpz_clear(term);
}

static pl_status evaluate(pl_field *f, const char *text, size_t length, const char *origin,
                          pl_error *err) {
  if (length > MAX_TEXT)
    return pl_fail(err, PL_BAD_INPUT, "%s: longer than %d characters", origin, MAX_TEXT);
  parser in = {.at = text};
  mpz_t p;
  mpz_init(p);
  parse_sum(&in, p);
  if (in.at != text + length) reject(&in, "expected one of + - * / ^");
  if (in.cause)
    pl_fail(err, PL_BAD_INPUT, "%s: character %td: %s", origin, in.failed_at - text + 1, in.cause);
  else
    pl_field_init(f, p, origin, err);
  mpz_clear(p);
  return err->status;
}

/* A byte order mark, and comments. */
static void blank_out_remarks(char *text) {
  if (!strncmp(text, "\xEF\xBB\xBF", 3)) memset(text, ' ', 3);
  for (char *at = text; (at = strchr(at, '#'));) memset(at, ' ', strcspn(at, "\r\n"));
}

static pl_status evaluate_file(pl_field *f, const char *path, pl_error *err) {
  FILE *file = fopen(path, "rb");
  if (!file) return pl_fail_errno(err, PL_BAD_INPUT, path, "open");
  char text[MAX_TEXT + 2] = {0};
  size_t length = fread(text, 1, MAX_TEXT + 1, file);
  if (ferror(file)) pl_fail_errno(err, PL_BAD_INPUT, path, "read");
  fclose(file);
  blank_out_remarks(text);
  return err->status ? err->status : evaluate(f, text, length, path, err);
}

pl_status pl_field_parse(pl_field *f, const char *text, pl_error *err) {
  if (!text) return pl_fail(err, PL_BAD_INPUT, "no prime was given");
  if (*text == '@') return evaluate_file(f, text + 1, err);
  enum { SHOWN = 40 };
  char origin[SHOWN + 16];
  snprintf(origin, sizeof origin, "prime '%.*s%s'", SHOWN, text, strlen(text) > SHOWN ? "..." : "");
  return evaluate(f, text, strlen(text), origin, err);
}
