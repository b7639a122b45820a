/* The numbers of sparse/text.h. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sparse/text.h"

enum { DIGITS_IN_A_WORD = 19, SHOWN = 40 };

/* A number without its sign: digits, then perhaps a fraction and an exponent. */
typedef struct {
  size_t whole, fraction; /* how many digits each has */
  long exponent;
} numeral;

static size_t count_digits(const char *text) {
  size_t count = 0;
  while (text[count] >= '0' && text[count] <= '9') count++;
  return count;
}

static bool split_numeral(const char *text, const char *ending, numeral *n) {
  *n = (numeral){.whole = count_digits(text)};
  text += n->whole;
  if (*text == '.') {
    n->fraction = count_digits(++text);
    text += n->fraction;
  }
  if (*text == 'e' || *text == 'E') {
    char *end;
    n->exponent = strtol(++text, &end, 10);
    if (end == text) return false;
    text = end;
  }
  return !strcmp(text, ending) && n->whole + n->fraction;
}

/* Overwrites the text. False if the number is not whole. */
static bool evaluate_numeral(mpz_ptr out, char *text, numeral n) {
  if (n.fraction) memmove(text + n.whole, text + n.whole + 1, n.fraction);
  text[n.whole + n.fraction] = '\0';
  if (n.whole + n.fraction <= DIGITS_IN_A_WORD)
    mpz_set_ui(out, strtoul(text, NULL, 10));
  else
    mpz_set_str(out, text, 10);

  long shift = n.exponent - (long)n.fraction;
  if (!shift) return true;
  mpz_t power;
  mpz_init(power);
  mpz_ui_pow_ui(power, 10, (unsigned long)labs(shift));
  bool whole = shift > 0 || mpz_divisible_p(out, power);
  if (whole) (shift > 0 ? mpz_mul : mpz_divexact)(out, out, power);
  mpz_clear(power);
  return whole;
}

bool pl_text_is_numeric(const pl_text *in) {
  return isdigit((unsigned char)in->word[strspn(in->word, "\"+-.")]);
}

void pl_text_evaluate(pl_text *in, const char *what) {
  bool quoted = *in->word == '"';
  char *sign = in->word + quoted, *text = sign + (*sign == '-' || *sign == '+');
  char shown[SHOWN + 1] = {0};
  memcpy(shown, in->word, strnlen(in->word, SHOWN));
  numeral n;
  if (!split_numeral(text, quoted ? "\"" : "", &n))
    pl_text_fail(in, "the %s '%s' is not a number", what, shown);
  else if (n.whole + n.fraction > PL_MOST_DIGITS)
    pl_text_fail(in, "the %s has more than %d digits", what, PL_MOST_DIGITS);
  else if (n.exponent > PL_MOST_EXPONENT || n.exponent < -PL_MOST_EXPONENT)
    pl_text_fail(in, "the %s '%s' has an exponent beyond %d", what, shown, PL_MOST_EXPONENT);
  else if (!evaluate_numeral(in->value, text, n))
    pl_text_fail(in, "the %s '%s' is not a whole number", what, shown);
  else if (*sign == '-')
    mpz_neg(in->value, in->value);
  if (in->err->status) mpz_set_ui(in->value, 0);
}

/* Nearly every number is a few digits with a space behind them, and is read where it lies. */
static bool read_short(pl_text *in) {
  char *first = in->at + (*in->at == '-'), *end = first;
  uint64_t size = 0;
  for (; *end >= '0' && *end <= '9'; end++) size = 10 * size + (uint64_t)(*end - '0');
  if (end == first || end - first >= DIGITS_IN_A_WORD ||
      (*end != ' ' && *end != '\n' && *end != '\r'))
    return false;
  mpz_set_si(in->value, first == in->at ? (long)size : -(long)size);
  in->at = end;
  return true;
}

void pl_text_integer(pl_text *in, const char *what) {
  if (pl_text_more(in) && read_short(in)) return;
  pl_text_word(in, what);
  pl_text_evaluate(in, what);
}

uint64_t pl_text_count(pl_text *in, const char *what, uint64_t least, uint64_t most) {
  pl_text_integer(in, what);
  if (mpz_cmp_ui(in->value, least) >= 0 && mpz_cmp_ui(in->value, most) <= 0)
    return mpz_get_ui(in->value);
  char shown[SHOWN];
  gmp_snprintf(shown, sizeof shown, "%Zd", in->value);
  pl_text_fail(in, "the %s %s is out of range (%" PRIu64 " to %" PRIu64 ")%s", what, shown, least,
               most, mpz_sgn(in->value) ? "" : "; rows and columns count from 1, not 0");
  return 0;
}
